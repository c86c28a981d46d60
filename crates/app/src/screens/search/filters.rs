//! What a search is narrowed to.

use autopilot_model::Message;
use autopilot_model::modals::picker::Picker;
use autopilot_model::period::Period;
use autopilot_model::screens::search::{self, Facet, SearchScreen};
use autopilot_text::plain::plain;
use wgpui::{column, row};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::views::period::date_fields;
use crate::widgets::Button;

/// A repository's name can be a long path.
const WIDEST_FILTER: f32 = 200.0;

pub(super) fn view(screen: &SearchScreen, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let filter = |subject: &str, facet, choice: Option<&str>| {
        let choice = choice.map(plain);
        let button =
            Button::new(choice.as_deref().unwrap_or(subject), Message::OpenPicker(Picker::Search(facet)));
        let button = if choice.is_some() { button.outlined().selected(true) } else { button };
        let label = format!("{subject}: {}", choice.as_deref().unwrap_or("any"));
        button.opens_list().view(look).key(facet).max_width(WIDEST_FILTER).label(label)
    };
    let room = screen.room.as_ref().map(|room| cx.model.stores.rooms.title(room).unwrap_or("A deleted room"));
    let period = Some(screen.period.period).filter(|period| *period != Period::All);
    let clear = Button::new("Clear filters", search::Message::ClearFilters);
    let filters = row()
        .wrap()
        .gap(space::XS)
        .child(filter("Repository", Facet::Repository, room))
        .child(filter("Agent", Facet::Agent, screen.agent.as_deref()))
        .child(filter("Date", Facet::Period, period.map(Period::name)))
        .children(screen.is_filtered().then(|| clear.view(look)));
    let dates = date_fields("search", &screen.period, look);
    column()
        .key("filters")
        .gap(space::S)
        .child(filters)
        .children(dates.map(|fields| fields.map(|message| search::Message::Period(message).into())))
}
