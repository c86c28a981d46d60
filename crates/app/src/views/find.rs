//! The bar for finding in a thread.

use autopilot_model::find::{Find, FindMessage, MATCH_LIMIT};
use autopilot_model::{Message, ThreadId, words};
use wgpui::{Edges, Field, Id, Role, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, compact_field, text_field};

pub(crate) fn field_id() -> Id {
    Id::new("find")
}

/// The bar, while it is open on this thread.
pub(crate) fn bar(thread: &ThreadId, cx: ViewContext<'_>) -> Option<Element<'static>> {
    let find = cx.model.find.as_ref().filter(|find| find.thread == *thread)?;
    let look = cx.look;
    let theme = look.theme;
    let field = Field {
        on_recall: Some(FindMessage::Step),
        autofocus: !find.is_at_hit(),
        ..text_field(&find.query, "Find", FindMessage::QueryChanged, FindMessage::Step(1), theme)
    };
    let button =
        |label, symbol, message: FindMessage| Button::new(label, message).icon_only(symbol).view(look);
    let buttons = row().key("buttons").children([
        button("Previous match", Icon::ChevronUp, FindMessage::Step(-1)),
        button("Next match", Icon::ChevronDown, FindMessage::Step(1)),
        button("Stop finding", Icon::Cross, FindMessage::Close),
    ]);
    let count =
        text(count(find, is_loading_history(find, cx)), theme.metadata().tabular()).role(Role::Status);
    let bar = row()
        .key("find")
        .role(Role::Search)
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::xy(space::S, space::XS) })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(compact_field(field_id(), "Find in thread", field, look).grow())
        .children((!find.query.is_empty()).then_some(count))
        .child(buttons);
    Some(bar.map(Message::Find))
}

fn is_loading_history(find: &Find, cx: ViewContext<'_>) -> bool {
    let ThreadId::Conversation(id) = &find.thread else { return false };
    find.wants_more()
        && cx.model.stores.rooms.conversation(id).is_some_and(|conversation| conversation.older.exists())
}

fn count(find: &Find, is_loading: bool) -> String {
    let more = if is_loading || find.is_at_hit() || find.matches.len() == MATCH_LIMIT { "+" } else { "" };
    match find.matches.len() {
        0 if is_loading => "Searching…".to_owned(),
        0 => "No matches".to_owned(),
        count => {
            format!("{} of {}{more}", words::grouped(find.current as u64 + 1), words::grouped(count as u64))
        }
    }
}
