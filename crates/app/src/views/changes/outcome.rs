//! How the last operation goes, or why the hub refused one. It stands still while the list scrolls.

use autopilot_model::stores::reviews::{ReviewMessage, TaskReview};
use autopilot_model::words;
use autopilot_protocol::review::{Operation, OperationKind, OperationOrder, OperationState, ReviewEdit};
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row, scroll_box, text};

use super::evidence::Fact;
use crate::icon::Icon;
use crate::theme::{radius, space};
use crate::view::{Element, Look};
use crate::widgets::Button;

const TALLEST_OUTPUT: f32 = 160.0;
/// A success may name every file, and must not take the list's room.
const SUMMARY_CHARACTERS: usize = 120;

pub(super) fn deleted_comment(review: &TaskReview, look: Look) -> Option<Element<'static, ReviewMessage>> {
    review.deleted_comment.as_ref()?;
    let fact = Fact::new(Icon::Trash, look.theme.faint, "The comment was deleted.");
    let dismiss = Button::new("Dismiss this", ReviewMessage::DismissOutcome).icon_only(Icon::Cross);
    let line = row()
        .key("deleted comment")
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, look.theme.hairline)
        .child(fact.action("Bring it back", ReviewMessage::RestoreComment).view(look).grow());
    Some(line.child(dismiss.view(look)))
}

pub(super) fn view(review: &TaskReview, look: Look) -> Option<Element<'static, ReviewMessage>> {
    let theme = look.theme;
    let operation = review.operation();
    let failure = review.refusal.as_deref().or(match operation.map(|operation| &operation.state) {
        Some(OperationState::Failed { cause }) => Some(cause),
        _ => None,
    });
    let failure = failure.map(plain);
    let (fact, output) = match &failure {
        Some(cause) => {
            let (first, rest) = cause.split_once('\n').unwrap_or((cause, ""));
            (
                Fact::new(Icon::Warning, theme.danger, first),
                Some(rest.trim_matches('\n')).filter(|rest| !rest.is_empty()),
            )
        }
        None => (progress(operation?, review, look)?, None),
    };
    let is_over = failure.is_some() || operation.is_some_and(|operation| operation.state.is_final());
    let dismiss = Button::new("Dismiss this", ReviewMessage::DismissOutcome).icon_only(Icon::Cross);
    let output = output.map(|printed| {
        let lines = column().padding(Edges::all(space::S)).child(text(printed, theme.code()));
        scroll_box(Id::new("operation output"), lines)
            .max_height(TALLEST_OUTPUT)
            .radius(radius::CONTROL)
            .background(theme.app)
    });
    let whole = column()
        .key("outcome")
        .when(failure.is_some(), |whole| whole.role(Role::Alert))
        .gap(space::XS)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .background(theme.raised)
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(
            row().gap(space::XS).child(fact.view(look).grow()).children(is_over.then(|| dismiss.view(look))),
        )
        .children(output);
    Some(whole)
}

fn progress(operation: &Operation, review: &TaskReview, look: Look) -> Option<Fact> {
    let theme = look.theme;
    let (noun, doing) = match operation.kind {
        OperationKind::Undo => ("undo", "Undoing…"),
        OperationKind::Redo => ("redo", "Redoing…"),
        OperationKind::Update => ("update", "Updating from the base…"),
        OperationKind::Commit => ("commit", "Committing…"),
        OperationKind::Merge => ("merge", "Merging…"),
        OperationKind::PullRequest => ("push", "Pushing…"),
    };
    Some(match &operation.state {
        OperationState::Waiting { task } => {
            let words = format!("The {noun} waits for “{}” to end its turn", plain(task));
            Fact::new(Icon::Hourglass, theme.waiting, words).action("Cancel", ReviewEdit::CancelOperation)
        }
        OperationState::Running => Fact::new(Icon::Dashed, theme.accent, doing),
        OperationState::Done { summary } => {
            let can_redo = operation.kind == OperationKind::Undo
                && review.review.as_ref().is_some_and(|review| review.redo.is_some());
            let redo = ReviewEdit::Start { operation: OperationOrder::Redo };
            let summary = plain(summary);
            let (deed, warnings) = summary.split_once('\n').unwrap_or((&summary, ""));
            let deed = words::abridged(deed, SUMMARY_CHARACTERS);
            let fact = match warnings {
                "" => Fact::new(Icon::Check, theme.success, deed),
                _ => {
                    Fact::new(Icon::Warning, theme.warning, format!("{deed} {}", warnings.replace('\n', " ")))
                }
            };
            fact.action_if(can_redo, "Redo", redo)
        }
        OperationState::Failed { .. } | OperationState::Cancelled => return None,
    })
}
