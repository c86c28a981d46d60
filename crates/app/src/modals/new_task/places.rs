//! Where a new task's agent runs.

use autopilot_model::modals::new_task::{Message, NewTaskDialog};
use autopilot_model::stores::Stores;
use autopilot_protocol::task::Place;

use crate::icon::Icon;
use crate::view::{Element, Look};
use crate::widgets::Button;

/// Empty where there is nothing to choose.
pub(super) fn choices(state: &NewTaskDialog, stores: &Stores, look: Look) -> Vec<Element<'static, Message>> {
    let (places, chosen, runners) = (state.places(stores), state.place(stores), state.runners(stores));
    if places.iter().all(Place::is_local) {
        return Vec::new();
    }
    let choice = |place: Place| {
        let runner =
            runners.iter().find(|runner| matches!(&place, Place::Named(name) if name == runner.name));
        let label = match &place {
            Place::Local => "This computer".to_owned(),
            Place::Sandbox => "A sandbox".to_owned(),
            Place::AnyRunner => "Any runner".to_owned(),
            Place::Named(name) if runner.is_some_and(|runner| !runner.is_connected) => {
                format!("{name} (away)")
            }
            Place::Named(name) => name.clone(),
        };
        let is_chosen = place == chosen;
        let button = Button::new(label, Message::SetPlace(place)).outlined().selected(is_chosen);
        if runner.is_some() { button.icon(Icon::ShieldCheck) } else { button }.view(look)
    };
    places.into_iter().map(choice).collect()
}

pub(super) fn ask_less_toggle(state: &NewTaskDialog, look: Look) -> Element<'static, Message> {
    let symbol = if state.asks_less { Icon::SquareCheck } else { Icon::Square };
    let toggle = Button::new("Let it work without asking", Message::AskLess(!state.asks_less)).icon(symbol);
    toggle.outlined().selected(state.asks_less).view(look)
}
