//! The line above a hunk, which leads to more context, to its turn, and to undoing it.

use autopilot_model::call::exact;
use autopilot_model::changes::{FileLines, RowKey};
use autopilot_model::stores::reviews::{ReviewMessage, RowAction};
use autopilot_model::words;
use autopilot_protocol::review::{OperationOrder, ReviewEdit};
use wgpui::{Edges, Role, row, text};

use super::line_row::with_cursor;
use super::purpose::Purpose;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::widgets::icon;

#[derive(Hash)]
pub(super) struct HunkRow<'a> {
    pub lines: &'a FileLines,
    pub hunk: usize,
    pub key: RowKey,
    pub purpose: Purpose,
    pub has_cursor: bool,
    pub look: Look,
}

impl HunkRow<'_> {
    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let Self { lines, hunk, key, look, .. } = self;
        let theme = look.theme;
        let head = &lines.hunks[hunk];
        let place = format!("at line {} of {}", head.new.start, exact::one_line(&lines.query.path));
        let context = if head.skipped > 0 {
            let skipped = words::count(head.skipped.into(), "line");
            expander(&skipped, format!("Show more lines {place}"), key, look)
                .child(text(exact::one_line(&head.heading), theme.metadata()).ellipsis())
        } else {
            row()
        };
        let action = |words, label: String, message| {
            control(label, message, look).child(text(words, theme.metadata()))
        };
        let origin = (self.purpose != Purpose::Reading).then(|| {
            let message = ReviewMessage::Act(Some(key), RowAction::ShowOrigin);
            action("Go to turn", format!("Go to the turn that made the hunk {place}"), message)
        });
        let undo = self.purpose.can_undo().then(|| {
            let edit = ReviewEdit::Start { operation: OperationOrder::UndoHunk(lines.hunk_ref(hunk)) };
            // After an undo, the next hunk's button moves under the pointer.
            action("Undo", format!("Undo the hunk {place}"), edit.clone().into()).key(edit).deliberate()
        });
        let bar = row()
            .padding(Edges { right: space::S, ..Edges::ZERO })
            .background(theme.app)
            .child(context.grow())
            .children(origin)
            .children(undo);
        with_cursor(bar, self.has_cursor, theme)
    }
}

/// Ends a file that may go on after its last hunk.
pub(super) fn more((key, look): (RowKey, Look)) -> Element<'static, ReviewMessage> {
    expander("More lines", "Show more lines below".to_owned(), key, look).background(look.theme.app)
}

fn expander(words: &str, label: String, key: RowKey, look: Look) -> Element<'static, ReviewMessage> {
    let theme = look.theme;
    control(label, ReviewMessage::Act(Some(key), RowAction::ShowMoreContext), look)
        .padding(Edges::xy(space::L, 0.0))
        .gap(space::S)
        .child(icon(Icon::More, theme.faint))
        .child(text(words, theme.metadata().color(theme.muted)))
}

/// Quieter than a button, since every hunk has three.
fn control(label: String, message: ReviewMessage, look: Look) -> Element<'static, ReviewMessage> {
    row()
        .height(look.target(size::CONTROL))
        .min_width(look.target(size::CONTROL))
        .padding(Edges::xy(space::S, 0.0))
        .hover(look.theme.hover)
        .role(Role::Button)
        .label(label)
        .on_activate(message)
}
