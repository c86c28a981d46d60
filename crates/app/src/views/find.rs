//! The bar for finding in a thread.

use autopilot_model::find::{Find, FindMessage, MATCH_LIMIT};
use autopilot_model::{Message, Model, words};
use wgpui::{Edges, Field, Id, Role, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::widgets::{Button, Element, Look, compact_field, text_field};

pub(crate) fn field_id() -> Id {
    Id::new("find")
}

/// The bar, while it is open.
pub(super) fn bar(model: &Model, look: Look) -> Option<Element<'static>> {
    let (find, theme) = (model.find.as_ref()?, look.theme);
    let step = |step| Message::Find(FindMessage::Step(step));
    let changed = |query| Message::Find(FindMessage::QueryChanged(query));
    let field = Field { on_recall: Some(step), ..text_field(&find.query, "Find", changed, step(1), theme) };
    let buttons = [
        ("Previous match", Icon::ChevronUp, step(-1)),
        ("Next match", Icon::ChevronDown, step(1)),
        ("Stop finding", Icon::Cross, Message::Find(FindMessage::Close)),
    ];
    let count =
        text(count(find, model.is_finding_in_history()), theme.metadata().tabular()).role(Role::Status);
    let bar = row()
        .key("find")
        .role(Role::Search)
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::xy(space::S, space::XS) })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(compact_field(field_id(), "Find in thread", field, look).grow())
        .children((!find.query.is_empty()).then_some(count))
        .child(row().key("buttons").children(
            buttons.map(|(label, symbol, message)| Button::new(label, message).icon_only(symbol).view(look)),
        ));
    Some(bar)
}

fn count(find: &Find, is_reading: bool) -> String {
    let more = if is_reading || find.matches.len() == MATCH_LIMIT { "+" } else { "" };
    match find.matches.len() {
        0 if is_reading => "Searching…".to_owned(),
        0 => "No matches".to_owned(),
        count => {
            format!("{} of {}{more}", words::grouped(find.current as u64 + 1), words::grouped(count as u64))
        }
    }
}
