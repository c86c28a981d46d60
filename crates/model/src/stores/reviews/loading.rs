//! What a review asks its hub for, and what it makes of the answers. The hub says when a review has changed, so
//! nothing is polled.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::{ReviewRequest, Ticket};
use autopilot_protocol::review::{
    Changes, Coverage, DiffQuery, FileDiff, Matches, Range, Review, ReviewEdit, Span,
};
use autopilot_protocol::task::Task;

use super::fetch::Fetch;
use super::task_review::TaskReview;
use crate::changes::{Document, Layout};
use crate::effect::{Effect, ScrollTarget};
use crate::stores::tasks::Tasks;

/// A browser has six connections to a host, and other requests must get through too.
const DIFFS_IN_FLIGHT: usize = 4;

/// How much of a review is on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attention {
    /// Only the lines that end its turns.
    Thread,
    Pane(Layout),
}

impl TaskReview {
    pub(super) fn follow(&mut self, attention: Attention, tasks: &Tasks, effects: &mut Vec<Effect>) {
        let Some(revision) = tasks.get(&self.task).and_then(revision_of) else { return };
        if self.review.as_ref().is_none_or(|review| review.revision < revision)
            && let Some(ticket) = self.review_fetch.begin(revision, &mut self.tickets)
        {
            effects.push(self.request(ReviewRequest::Review(ticket)));
        }
        let Attention::Pane(layout) = attention else { return self.on_left() };
        if !std::mem::replace(&mut self.is_open, true) {
            self.edit(ReviewEdit::Refresh, effects);
        }
        self.layout = layout;
        self.follow_changes(tasks, effects);
        self.follow_comments(effects);
        self.follow_document(effects);
    }

    pub(super) fn on_left(&mut self) {
        self.is_open = false;
    }

    /// A hub that was restarted has forgotten its operation, and its revision does not say so.
    pub(super) fn on_reconnected(&mut self) {
        self.retry();
        if self.operation().is_some_and(|operation| !operation.state.is_final()) {
            self.review_fetch = Fetch::default();
            self.review = self.review.take().map(|review| Review { revision: 0, ..review });
        }
    }

    pub(super) fn retry(&mut self) {
        for fetch in [&mut self.review_fetch, &mut self.changes_fetch, &mut self.comments_fetch] {
            fetch.retry();
        }
        if let Some(document) = &mut self.document {
            document.retry();
        }
    }

    /// Answers that are still on their way for it are then ignored.
    pub(super) fn close_document(&mut self) {
        self.document = None;
        self.comments.clear();
        self.traced_hunk = None;
        self.changes_fetch = Fetch::default();
        self.comments_fetch = Fetch::default();
    }

    pub(crate) fn on_review(&mut self, ticket: Ticket, review: ApiResult<Box<Review>>) {
        if let Some(review) = self.review_fetch.finish(ticket, review) {
            self.take_review(*review);
        }
    }

    pub(crate) fn on_changes(&mut self, ticket: Ticket, changes: ApiResult<Changes>) {
        let Some(changes) = self.changes_fetch.finish(ticket, changes) else { return };
        self.keeping_draft_in_view(|review| {
            match &mut review.document {
                Some(document) => document.refresh(changes),
                None => review.document = Some(Document::new(changes, review.layout)),
            }
            review.show_viewed_marks();
            review.show_notes();
        });
    }

    pub(crate) fn on_diff(&mut self, query: DiffQuery, diff: ApiResult<FileDiff>) {
        self.diffs_in_flight = self.diffs_in_flight.saturating_sub(1);
        self.keeping_draft_in_view(|review| review.with_document(|document| document.on_diff(query, diff)));
        self.advance_search();
    }

    pub(crate) fn on_matches(&mut self, span: &Span, query: &str, matches: ApiResult<Matches>) {
        if let Some(search) = &mut self.search {
            search.on_matches(span, query, matches);
        }
        self.advance_search();
    }

    pub(super) fn advance_search(&mut self) {
        if let Some((search, document)) = self.search.as_mut().zip(self.document.as_mut()) {
            search.advance(document);
        }
    }

    /// Replies may come in any order, so the highest revision stands.
    pub(super) fn take_review(&mut self, review: Review) {
        if self.review.as_ref().is_none_or(|known| known.revision <= review.revision) {
            self.review = Some(review);
            self.review_fetch.failure = None;
        }
        let operation = self.review.as_ref().and_then(|review| review.operation.as_ref());
        if let Some(kind) = operation.filter(|done| self.drafts.are_used_by(done)).map(|done| done.kind) {
            self.drafts_mut().clear_texts_of(kind);
        }
        self.show_viewed_marks();
    }

    /// A mark shows at once, and goes again if the hub refuses it.
    pub(super) fn show_viewed_marks(&mut self) {
        if !self.has_viewed_marks() {
            return;
        }
        let Some((review, document)) = self.review.as_ref().zip(self.document.as_mut()) else { return };
        let mut viewed = review.viewed.clone();
        for (_, edit) in &self.edits_in_flight {
            match edit {
                ReviewEdit::MarkViewed { path, version: Some(version) } => {
                    viewed.insert(path.clone(), version.clone());
                }
                ReviewEdit::MarkViewed { path, version: None } => _ = viewed.remove(path),
                _ => {}
            }
        }
        document.set_viewed(&viewed);
    }

    fn follow_changes(&mut self, tasks: &Tasks, effects: &mut Vec<Effect>) {
        let Some(Review { standing: Some(standing), turns, reviewed, .. }) = &self.review else { return };
        let (latest, fetch, tickets) = (&standing.span, &mut self.changes_fetch, &mut self.tickets);
        let ticket = match &self.drafts.range {
            Range::All => fetch.begin(latest, tickets),
            Range::SinceReview => fetch.begin((latest, reviewed), tickets),
            Range::Uncommitted | Range::Undo(_) => fetch.begin(standing, tickets),
            Range::Turn(number) => {
                let turn = turns.iter().rfind(|turn| turn.number == *number);
                let is_open = turn.is_none_or(|turn| turn.coverage == Coverage::Pending);
                fetch.begin((turn, is_open.then_some(latest)), tickets)
            }
            Range::Task(other) => {
                let revision = tasks.get(&self.task.backend.task(other)).and_then(revision_of);
                fetch.begin((latest, revision), tickets)
            }
        };
        effects
            .extend(ticket.map(|ticket| self.request(ReviewRequest::Changes(ticket, self.range().clone()))));
    }

    fn follow_document(&mut self, effects: &mut Vec<Effect>) {
        let Some(document) = &mut self.document else { return };
        document.set_layout(self.layout);
        let queries = document.load(DIFFS_IN_FLIGHT.saturating_sub(self.diffs_in_flight));
        self.diffs_in_flight += queries.len();
        let search = self.search.as_mut().and_then(|search| search.ask(&document.span));
        let scrolls =
            document.take_destinations().into_iter().map(|to| ScrollTarget::Changes(self.task.clone(), to));
        effects.extend(scrolls.map(Effect::Scroll));
        let requests = queries.into_iter().map(ReviewRequest::Diff).chain(search);
        effects.extend(requests.map(|request| self.request(request)));
    }
}

fn revision_of(task: &Task) -> Option<u64> {
    Some(task.changes.as_ref()?.revision)
}
