//! The bar for finding in the changes, or in a file.

use autopilot_model::stores::reviews::{ReviewMessage, Search, SearchMessage, TaskReview};
use autopilot_model::words;
use autopilot_protocol::api_error::ApiError;
use wgpui::{Edges, Field, Id, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{Button, compact_field, error_notice, text_field};

pub(crate) fn field_id() -> Id {
    Id::new("find in changes")
}

pub(super) fn view(review: &TaskReview, look: Look) -> Option<Element<'static, ReviewMessage>> {
    let search = review.search.as_ref()?;
    let failure = search.matches.as_ref().and_then(|matches| matches.as_ref().err());
    let bar = bar(field_id(), "Text to find in the changes", &search.query, count(search), failure, look);
    Some(bar.map(ReviewMessage::Search))
}

pub(crate) fn bar(
    id: Id,
    label: &str,
    query: &str,
    count: Option<String>,
    failure: Option<&ApiError>,
    look: Look,
) -> Element<'static, SearchMessage> {
    let theme = look.theme;
    let field = Field {
        autofocus: false,
        on_recall: Some(SearchMessage::Step),
        ..text_field(query, "Find", SearchMessage::QueryChanged, SearchMessage::Step(1), theme)
    };
    let button =
        |label, symbol, message: SearchMessage| Button::new(label, message).icon_only(symbol).view(look);
    let bar = row()
        .gap(space::S)
        .child(compact_field(id, label, field, look).grow())
        .children(count.map(|count| text(count, theme.metadata().tabular()).role(Role::Status)))
        .child(row().key("buttons").children([
            button("Previous match", Icon::ChevronUp, SearchMessage::Step(-1)),
            button("Next match", Icon::ChevronDown, SearchMessage::Step(1)),
            button("Stop finding", Icon::Cross, SearchMessage::Close),
        ]));
    column()
        .key("find")
        .role(Role::Search)
        .gap(space::XS)
        .padding(Edges::xy(space::S, space::XS))
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(bar)
        .children(failure.map(|error| error_notice(&error.message, theme.metadata(), theme)))
}

fn count(search: &Search) -> Option<String> {
    Some(match &search.matches {
        _ if search.query.is_empty() => return None,
        None => "Searching…".to_owned(),
        Some(Err(_)) => return None,
        Some(Ok(matches)) if matches.lines.is_empty() => "No matches".to_owned(),
        Some(Ok(matches)) => {
            let (current, all) = (search.current as u64 + 1, matches.lines.len() as u64);
            format!(
                "{} of {}{}",
                words::grouped(current),
                words::grouped(all),
                if matches.is_cut { "+" } else { "" }
            )
        }
    })
}
