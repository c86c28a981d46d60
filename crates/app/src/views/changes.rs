//! The Changes pane: the choice of range, one list of evidence, files and lines, and the ways to ship.

mod evidence;
mod file_row;
mod footer;
mod hunk_row;
mod line_row;
mod note_row;
mod outcome;
pub(crate) mod purpose;
pub(crate) mod rows;
pub(crate) mod search_bar;
mod summary;
mod toolbar;

use autopilot_model::Message;
use autopilot_model::changes::Destination;
use autopilot_model::stores::reviews::TaskReview;
use autopilot_protocol::ids::TaskKey;
use wgpui::{Anchor, Id, Mark, Role, Scroll, column};

pub(crate) use evidence::{check_line, check_mark, pull_request_mark};
pub(crate) use file_row::file_label;
pub(crate) use note_row::field_id as draft_field_id;
pub(crate) use search_bar::field_id as search_field_id;
pub(crate) use toolbar::controls;

use crate::theme::size;
use crate::view::{Element, ViewContext};

/// Each task has its own list, and so keeps its own position.
pub(crate) fn list_id(task: &TaskKey) -> Id {
    Id::new(("changes", task))
}

pub(crate) fn scroll_to(destination: Destination) -> Scroll {
    match destination {
        Destination::Start => Scroll::Start,
        Destination::End => Scroll::End,
        Destination::Top(key, row, offset) => Scroll::At(Anchor { item: key.into(), row, offset }),
        Destination::BelowHeader(key) => Scroll::At(Anchor { item: key.into(), row: 0, offset: -size::ROW }),
        Destination::Reveal(key) => Scroll::Reveal(key.into()),
        Destination::Center(key, row) => Scroll::Center(Mark { item: key.into(), row, part: 0, byte: 0 }),
    }
}

pub(crate) fn view<'a>(review: &'a TaskReview, cx: ViewContext<'a>) -> Element<'a> {
    column()
        .grow()
        .role(Role::Region)
        .label("Changes pane")
        .block_pointer()
        .focus_home(list_id(&review.task))
        .child(toolbar::view(review, cx))
        .children(search_bar::view(review, cx.look))
        .child(rows::list(list_id(&review.task), review, cx))
        .children(outcome::deleted_comment(review, cx.look))
        .children(outcome::view(review, cx.look))
        .children(footer::view(review, cx.look))
        .map_with(review.task.clone(), Message::Review)
}

/// The list alone, which is all that a scroll needs.
pub(crate) fn list<'a>(review: &'a TaskReview, cx: ViewContext<'a>) -> Element<'a> {
    rows::list(list_id(&review.task), review, cx).map_with(review.task.clone(), Message::Review)
}
