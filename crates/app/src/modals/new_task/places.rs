//! Where a new task's agent runs.

use autopilot_model::modals::new_task::{Message, NewTaskDialog};
use autopilot_protocol::task::Place;

use crate::icon::Icon;
use crate::view::{Element, Look};
use crate::widgets::Button;

/// Empty where there is nothing to choose.
pub(super) fn choices(state: &NewTaskDialog, chosen: &Place, look: Look) -> Vec<Element<'static, Message>> {
    let mut places: Vec<_> = state.repository.iter().flatten().flat_map(|info| &info.places).collect();
    // One that was chosen last time is still what the order would name.
    if !places.contains(&chosen) {
        places.push(chosen);
    }
    if places == [&Place::Local] {
        return Vec::new();
    }
    let choice = |place: &Place| {
        let label = match place {
            Place::Local => "This computer",
            Place::Sandbox => "A sandbox",
            Place::Named(name) => name,
        };
        Button::new(label, Message::SetPlace(place.clone())).outlined().selected(place == chosen).view(look)
    };
    places.into_iter().map(choice).collect()
}

pub(super) fn ask_less_toggle(state: &NewTaskDialog, look: Look) -> Element<'static, Message> {
    let symbol = if state.asks_less { Icon::SquareCheck } else { Icon::Square };
    let toggle = Button::new("Let it work without asking", Message::AskLess(!state.asks_less)).icon(symbol);
    toggle.outlined().selected(state.asks_less).view(look)
}
