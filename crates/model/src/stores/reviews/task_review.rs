//! One task's review, and what can be read from it.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::{Request, ReviewRequest, Ticket};
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::review::{
    Access, Comment, HunkRef, NewComment, Operation, OperationState, Range, Review, ReviewEdit, Standing,
    TurnChanges,
};

use super::drafts::Drafts;
use super::fetch::{Fetch, Tickets};
use super::search::Search;
use crate::changes::{Document, Layout};
use crate::effect::Effect;
use crate::storage::Register;

#[derive(Debug)]
pub struct TaskReview {
    pub task: TaskKey,
    /// The one with the highest revision.
    pub review: Option<Review>,
    /// The files of the chosen range.
    pub document: Option<Document>,
    /// As they are placed in that.
    pub comments: Vec<Comment>,
    pub search: Option<Search>,
    /// Why the hub did not do what was last asked of it.
    pub refusal: Option<String>,
    /// The comment that was deleted last, while that can be undone.
    pub deleted_comment: Option<NewComment>,
    /// Whether the task's publisher lets the user read its changes and no more.
    pub is_read_only: bool,
    pub(super) drafts: Drafts,
    /// The draft that the user is in, as opposed to those that were left for later.
    pub(super) edited_draft: Option<u64>,
    pub(super) has_unsaved_drafts: bool,
    pub(super) layout: Layout,
    pub(super) review_fetch: Fetch,
    pub(super) changes_fetch: Fetch,
    pub(super) comments_fetch: Fetch,
    /// The revision of the review when the comments were last asked for.
    pub(super) comments_revision: u64,
    pub(super) diffs_in_flight: usize,
    pub(super) edits_in_flight: Vec<(Ticket, ReviewEdit)>,
    /// The last undo of a file or a hunk that was asked for here, with the id of its operation.
    pub(super) last_undo: Option<(Ticket, ReviewEdit, String)>,
    /// The hunk whose turns were last asked for.
    pub(super) traced_hunk: Option<HunkRef>,
    pub(super) dismissed_operation: Option<String>,
    /// Whether the pane has shown it since the last update.
    pub(super) is_open: bool,
    pub(super) tickets: Tickets,
}

impl TaskReview {
    pub(super) fn new(task: TaskKey, drafts: Drafts) -> Self {
        Self {
            task,
            review: None,
            document: None,
            comments: Vec::new(),
            search: None,
            refusal: None,
            deleted_comment: None,
            is_read_only: false,
            drafts,
            edited_draft: None,
            has_unsaved_drafts: false,
            layout: Layout::default(),
            review_fetch: Fetch::default(),
            changes_fetch: Fetch::default(),
            comments_fetch: Fetch::default(),
            comments_revision: 0,
            diffs_in_flight: 0,
            edits_in_flight: Vec::new(),
            last_undo: None,
            traced_hunk: None,
            dismissed_operation: None,
            is_open: false,
            tickets: Tickets::default(),
        }
    }

    pub fn drafts(&self) -> &Drafts {
        &self.drafts
    }

    pub fn range(&self) -> &Range {
        &self.drafts.range
    }

    pub fn standing(&self) -> Option<&Standing> {
        self.review.as_ref()?.standing.as_ref()
    }

    /// Oldest first.
    pub fn turns(&self) -> &[TurnChanges] {
        self.review.as_ref().map_or(&[], |review| &review.turns)
    }

    pub fn turn(&self, number: u64) -> Option<&TurnChanges> {
        self.turns().iter().rfind(|turn| turn.number == number)
    }

    /// The turn that the record `seq` ended.
    pub fn turn_ending_at(&self, seq: u64) -> Option<&TurnChanges> {
        let turns = self.turns();
        let index = turns.partition_point(|turn| turn.last_seq.is_some_and(|last| last < seq));
        turns.get(index).filter(|turn| turn.last_seq == Some(seq))
    }

    /// The last turn that changed a file and is not undone, if that can be undone.
    pub fn undoable_turn(&self) -> Option<&TurnChanges> {
        self.turns()
            .iter()
            .rfind(|turn| turn.files > 0 && !turn.is_undone)
            .filter(|turn| turn.can_be_undone())
    }

    pub fn comment(&self, id: u64) -> Option<&Comment> {
        self.comments.iter().find(|comment| comment.id == id)
    }

    /// Why what shows is missing, or may be out of date.
    pub fn failure(&self) -> Option<&ApiError> {
        [&self.review_fetch, &self.changes_fetch, &self.comments_fetch]
            .into_iter()
            .find_map(|fetch| fetch.failure.as_ref())
    }

    /// Whether the hub has yet to say something that is to show.
    pub fn is_loading(&self) -> bool {
        self.review_fetch.is_in_flight()
            || self.changes_fetch.is_in_flight()
            || self.is_sending(|edit| *edit == ReviewEdit::Refresh)
            || self.is_open && self.document.as_ref().is_some_and(Document::is_loading)
    }

    /// Whether the hub has yet to answer such an edit.
    pub fn is_sending(&self, is_such: impl Fn(&ReviewEdit) -> bool) -> bool {
        self.edits_in_flight.iter().any(|(_, edit)| is_such(edit))
    }

    /// The operation under way, or the last until the user has put that away.
    pub fn operation(&self) -> Option<&Operation> {
        let operation = self.review.as_ref()?.operation.as_ref()?;
        let is_news = self.dismissed_operation.as_ref() != Some(&operation.id);
        (is_news && operation.state != OperationState::Cancelled).then_some(operation)
    }

    pub fn allows(&self, needed: Access) -> bool {
        self.obstacle_to(needed).is_none()
    }

    /// Why the checkout does not allow what needs this much, with the remedy.
    pub fn obstacle_to(&self, needed: Access) -> Option<&'static str> {
        match self.review.as_ref().and_then(|review| review.access) {
            _ if self.is_read_only => Some("Its publisher lets you only read these changes."),
            Some(access) => access.refusal_of(needed),
            None => Some("Its checkout cannot be reached now, so nothing can be done to it."),
        }
    }

    /// Beside another task, a file that was viewed has lines that were not.
    pub fn has_viewed_marks(&self) -> bool {
        !matches!(self.range(), Range::Task(_))
    }

    /// Whether the files and hunks that show can be taken back one by one.
    pub fn can_undo_in_range(&self) -> bool {
        let is_own_work = match self.range() {
            Range::All | Range::SinceReview | Range::Uncommitted => true,
            Range::Turn(number) => self.turn(*number).is_some_and(TurnChanges::can_be_undone),
            Range::Task(_) | Range::Undo(_) => false,
        };
        is_own_work && self.allows(Access::Edit)
    }

    pub(crate) fn drafts_mut(&mut self) -> &mut Drafts {
        self.has_unsaved_drafts = true;
        &mut self.drafts
    }

    pub(crate) fn take_ticket(&mut self) -> Ticket {
        self.tickets.take()
    }

    pub(crate) fn request(&self, request: ReviewRequest) -> Effect {
        Request::Review(self.task.clone(), request).into()
    }

    pub(super) fn save(&mut self, register: &mut Register, effects: &mut Vec<Effect>) {
        if std::mem::take(&mut self.has_unsaved_drafts) {
            let mut drafts = self.drafts.clone();
            drafts.comments.retain(|draft| !draft.is_stored() && !draft.is_blank());
            register.store(&self.task.to_string(), (drafts != Drafts::default()).then_some(&drafts), effects);
        }
    }
}
