//! Carries out what the user does in a review, as far as that stays within it.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{ReviewRequest, Ticket};
use autopilot_protocol::review::{
    Feedback, HunkRef, ObjectId, OperationOrder, OperationState, Range, Review, ReviewEdit,
};

use super::message::{ReviewMessage, RowAction, SearchMessage};
use super::search::Search;
use super::task_review::TaskReview;
use crate::changes::{Document, RowKey, Stride};
use crate::effect::{Effect, FocusTarget};

impl TaskReview {
    pub(crate) fn update(&mut self, message: ReviewMessage, effects: &mut Vec<Effect>) {
        match message {
            ReviewMessage::SetRange(range) => self.set_range(range),
            ReviewMessage::ShowLastTurn => {
                if let Some(last) = self.turns().last() {
                    self.set_range(Range::Turn(last.number));
                }
            }
            ReviewMessage::Shown(viewport) => self.with_document(|document| document.set_viewport(viewport)),
            ReviewMessage::Next(stride) => self.step(stride, true, effects),
            ReviewMessage::Previous(stride) => self.step(stride, false, effects),
            ReviewMessage::SetAllOpen(is_open) => {
                self.with_document(|document| document.set_all_open(is_open))
            }
            ReviewMessage::Act(key, action) => self.act(key, action, effects),
            ReviewMessage::Search(message) => self.update_search(message, effects),
            ReviewMessage::Draft(id, message) => self.update_draft(id, message, effects),
            ReviewMessage::Edit(edit) => _ = self.edit(*edit, effects),
            ReviewMessage::RestoreComment => self.restore_comment(effects),
            ReviewMessage::SendComments => {
                if let Some(tree) = self.seen_tree().or_else(|| self.review_mark()) {
                    self.edit(ReviewEdit::Send(Feedback::Comments { tree }), effects);
                }
            }
            ReviewMessage::FinishReview => {
                if let Some(tree) = self.seen_tree().or_else(|| Some(self.standing()?.span.to.clone())) {
                    self.edit(ReviewEdit::FinishReview { tree }, effects);
                }
            }
            ReviewMessage::Retry => {
                self.retry();
                self.edit(ReviewEdit::Refresh, effects);
            }
            ReviewMessage::DismissOutcome => {
                if self.refusal.take().is_none() && self.deleted_comment.take().is_none() {
                    self.dismissed_operation = self.operation().map(|operation| operation.id.clone());
                }
            }
            // These reach beyond the review, so the application has seen to them.
            ReviewMessage::ToggleLayout
            | ReviewMessage::Copy(_)
            | ReviewMessage::UndoLastTurn
            | ReviewMessage::Open(_)
            | ReviewMessage::GoToTurn(_) => {}
        }
    }

    /// Sends an edit, unless the same is on its way, as after a double click.
    pub(crate) fn edit(&mut self, edit: ReviewEdit, effects: &mut Vec<Effect>) -> Ticket {
        if let Some((ticket, _)) =
            self.edits_in_flight.iter().find(|(_, sent)| *sent == edit && !is_mark(sent))
        {
            return *ticket;
        }
        // Its row stays until the new files have been read, and a refusal of a second click would hide Redo.
        if let Some((ticket, undo, id)) = &self.last_undo
            && *undo == edit
            && self.review.as_ref().and_then(|review| review.operation.as_ref()).is_some_and(|latest| {
                latest.id == *id
                    && !matches!(latest.state, OperationState::Failed { .. } | OperationState::Cancelled)
            })
        {
            return *ticket;
        }
        let ticket = self.take_ticket();
        self.deleted_comment.take_if(|_| matches!(edit, ReviewEdit::Start { .. }));
        self.refusal.take_if(|_| edit != ReviewEdit::Refresh);
        effects.push(self.request(ReviewRequest::Edit(ticket, edit.clone())));
        self.edits_in_flight.push((ticket, edit));
        ticket
    }

    /// Gives the edit, if it was made. `is_in_dialog` says that a refusal shows there.
    pub(crate) fn on_edited(
        &mut self,
        ticket: Ticket,
        result: ApiResult<Box<Review>>,
        is_in_dialog: bool,
    ) -> Option<ReviewEdit> {
        let index = self.edits_in_flight.iter().position(|(sent, _)| *sent == ticket)?;
        let (_, edit) = self.edits_in_flight.remove(index);
        let outcome = result.as_ref().map(|review| review.revision).map_err(|error| error.message.as_str());
        let is_for_draft = self.on_draft_answered(ticket, outcome);
        match result {
            Ok(review) => {
                if let ReviewEdit::Start {
                    operation: OperationOrder::Commit { .. } | OperationOrder::PullRequest { .. },
                } = edit
                {
                    self.drafts_mut().operation = review.operation.as_ref().map(|begun| begun.id.clone());
                }
                if let ReviewEdit::Start {
                    operation: OperationOrder::UndoFiles { .. } | OperationOrder::UndoHunk(_),
                } = edit
                {
                    self.last_undo =
                        review.operation.as_ref().map(|begun| (ticket, edit.clone(), begun.id.clone()));
                }
                self.take_review(*review);
                Some(edit)
            }
            Err(error) => {
                self.deleted_comment.take_if(|_| matches!(edit, ReviewEdit::DeleteComment { .. }));
                if edit == ReviewEdit::Refresh {
                    self.review_fetch.failure = Some(error);
                } else if !is_for_draft && !is_in_dialog {
                    self.refusal = Some(error.message);
                }
                self.show_viewed_marks();
                None
            }
        }
    }

    /// Whether the user still waits to hear which turns made this hunk.
    pub(crate) fn take_traced_hunk(&mut self, hunk: &HunkRef) -> bool {
        self.traced_hunk.take_if(|traced| traced == hunk).is_some() && self.is_open
    }

    fn set_range(&mut self, range: Range) {
        if *self.range() != range {
            self.drafts_mut().range = range;
            self.close_document();
        }
    }

    /// The files up to which the user has all unreviewed changes in front of them, if the range shows that.
    fn seen_tree(&self) -> Option<ObjectId> {
        let document = self.document.as_ref()?;
        let shows_all = matches!(self.range(), Range::All | Range::SinceReview)
            || self.review_mark().as_ref() == Some(&document.span.from);
        shows_all.then(|| document.span.to.clone())
    }

    /// Where [`Range::SinceReview`] starts.
    fn review_mark(&self) -> Option<ObjectId> {
        self.review.as_ref()?.reviewed.clone().or_else(|| Some(self.standing()?.span.from.clone()))
    }

    pub(super) fn with_document(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(document) = &mut self.document {
            change(document);
        }
    }

    fn step(&mut self, stride: Stride, is_forward: bool, effects: &mut Vec<Effect>) {
        if let Some(document) = &mut self.document {
            document.step(stride, is_forward);
            effects.extend(document.describe_cursor().map(Effect::Announce));
        }
    }

    fn update_search(&mut self, message: SearchMessage, effects: &mut Vec<Effect>) {
        match (message, &mut self.search) {
            (SearchMessage::Open, search) => {
                search.get_or_insert_with(Search::default);
                effects.push(Effect::Focus(FocusTarget::ChangesSearch));
            }
            (SearchMessage::Close, search) => {
                *search = None;
                effects.push(Effect::Focus(FocusTarget::Changes(self.task.clone())));
            }
            (SearchMessage::QueryChanged(query), Some(search)) => search.set_query(query),
            (SearchMessage::Step(step), Some(search)) => search.step(step),
            (SearchMessage::QueryChanged(_) | SearchMessage::Step(_), None) => {}
        }
        self.advance_search();
    }

    fn act(&mut self, clicked: Option<RowKey>, action: RowAction, effects: &mut Vec<Effect>) {
        let Some(document) = &mut self.document else { return };
        // A key takes nothing back unless the user can see what that would be.
        let is_destructive = matches!(action, RowAction::Undo | RowAction::DeleteComment);
        let at_cursor = if is_destructive { document.cursor_in_view() } else { document.current_key() };
        let Some(key) = clicked.or(at_cursor).filter(|key| document.row_at(*key).is_some()) else { return };
        document.cursor = Some(key);
        match action {
            RowAction::ToggleOpen => {
                let is_open = document.section(key).is_some_and(|section| section.is_open());
                document.set_open(key, !is_open);
                document.go_to_header(key);
            }
            RowAction::ToggleViewed => self.toggle_viewed(key, clicked.is_none(), effects),
            RowAction::ShowMoreContext => document.show_more_context(key),
            RowAction::Comment(side) => self.begin_comment(key, side, effects),
            RowAction::DeleteComment => self.delete_comment(key, effects),
            RowAction::ShowOrigin => {
                self.traced_hunk = document.hunk_at(key);
                effects
                    .extend(self.traced_hunk.clone().map(|hunk| self.request(ReviewRequest::Origin(hunk))));
            }
            RowAction::Undo => {
                if let Some(operation) = document.undo_order(key).filter(|_| self.can_undo_in_range()) {
                    self.edit(ReviewEdit::Start { operation }, effects);
                    // Otherwise the same key again would take back whatever moves into its place.
                    self.with_document(|document| document.cursor = None);
                }
            }
        }
    }

    /// With `moves_on`, the cursor leaves a file that has become viewed for the next.
    fn toggle_viewed(&mut self, key: RowKey, moves_on: bool, effects: &mut Vec<Effect>) {
        if !self.has_viewed_marks() {
            return;
        }
        let section = self.document.as_ref().and_then(|document| document.section(key));
        let Some(section) = section.filter(|section| !section.is_outside()) else { return };
        let version = (!section.is_viewed).then(|| section.change.version());
        let moves_on = moves_on && version.is_some();
        self.edit(ReviewEdit::MarkViewed { path: section.change.path.clone(), version }, effects);
        self.show_viewed_marks();
        self.with_document(|document| {
            document.go_to_header(key);
            if moves_on {
                document.step(Stride::File, true);
            }
        });
    }
}

/// Marks toggle, so a third may be the same as a first that is still on its way.
fn is_mark(edit: &ReviewEdit) -> bool {
    matches!(edit, ReviewEdit::MarkViewed { .. })
}
