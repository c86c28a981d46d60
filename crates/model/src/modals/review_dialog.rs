//! The dialogs of a review: undoing turns, running a check, committing, merging, and the pull request.
//!
//! What the user types in them is among the review's drafts, so closing one loses nothing.

mod check_log;
mod file_choice;

use std::collections::BTreeSet;
use std::ops::Range as Between;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::browse::Step;
use autopilot_protocol::client::{ReviewRequest, Ticket};
use autopilot_protocol::digest::Digest;
use autopilot_protocol::ids::TaskKey;
use autopilot_protocol::inquiry::CheckState;
use autopilot_protocol::review::{
    Access, Changes, CheckOffer, CheckOrder, CheckOutput, Feedback, OperationOrder, PullRequest, Range,
    ReviewEdit,
};
use autopilot_protocol::task::Task;

pub use check_log::CheckLog;
pub use file_choice::FileChoice;

use crate::catch_up::pull_request_text;
use crate::context::Context;
use crate::effect::Effect;
use crate::stores::Stores;
use crate::stores::reviews::TaskReview;
use crate::toast::ToastKind;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// Does what the dialog is for.
    Confirm,
    /// Asks again for what could not be read.
    Retry,
    ToggleFile(usize),
    ToggleAllFiles,
    CommitMessageChanged(String),
    TitleChanged(String),
    /// `None` goes back to the report.
    TextChanged(Option<String>),
    ToggleDraft,
    ToggleComment(u64),
    ToggleFailedChecks,
    CommandChanged(String),
    /// Runs the repository's check, and so accepts the text that shows.
    RunRepositoryCheck,
    /// Between two places in the output, each a row's number and a byte of it.
    CopyOutput(Between<(usize, usize)>),
    Edit(Box<ReviewEdit>),
}

#[derive(Debug)]
pub enum Form {
    Undo {
        turn: u64,
        files: FileChoice,
    },
    Check {
        /// `None` until the hub has said.
        offer: Option<ApiResult<Option<CheckOffer>>>,
        /// What the checkout's files suggest, where the repository names no check.
        suggestion: Option<Step>,
        log: Option<CheckLog>,
    },
    Commit(FileChoice),
    Merge,
    Push {
        /// The default text. `None` until the hub has said.
        report: Option<ApiResult<String>>,
        is_draft: bool,
    },
    PullRequest {
        /// Anyone may have written these, so none is chosen for the user.
        comments: BTreeSet<u64>,
        has_failed_checks: bool,
    },
}

#[derive(Debug)]
pub struct ReviewDialog {
    pub task: TaskKey,
    pub form: Form,
    pub error: Option<ApiError>,
    /// The edit that the hub has yet to answer.
    sent: Option<Ticket>,
}

impl Form {
    pub(crate) fn undo(turn: u64, review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        Self::Undo { turn, files: FileChoice::ask(Range::Undo(turn), review, effects) }
    }

    pub(crate) fn check(review: &TaskReview, effects: &mut Vec<Effect>) -> Self {
        effects.push(review.request(ReviewRequest::CheckOffer));
        Self::Check { offer: None, suggestion: None, log: None }
    }

    pub(crate) fn commit(review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        Self::Commit(FileChoice::ask(Range::Uncommitted, review, effects))
    }

    pub(crate) fn merge(review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        review.edit(ReviewEdit::Refresh, effects);
        Self::Merge
    }

    pub(crate) fn push(review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        review.edit(ReviewEdit::Refresh, effects);
        effects.push(review.request(ReviewRequest::Report));
        Self::Push { report: None, is_draft: review.drafts().is_draft_pull_request }
    }

    pub(crate) fn pull_request(review: &mut TaskReview, effects: &mut Vec<Effect>) -> Self {
        review.edit(ReviewEdit::RefreshPullRequest, effects);
        let known = review.review.as_ref().and_then(|review| review.pull_request.as_ref());
        let has_failed_checks =
            known.is_some_and(|request| request.summary().checks == Some(CheckState::Failed));
        Self::PullRequest { comments: BTreeSet::new(), has_failed_checks }
    }

    /// What the checkout must allow for it.
    pub fn access(&self) -> Option<Access> {
        match self {
            Self::Undo { .. } => Some(Access::Edit),
            Self::Check { .. } | Self::Commit(_) | Self::Merge | Self::Push { .. } => Some(Access::Run),
            Self::PullRequest { .. } => None,
        }
    }
}

/// By default, the task's title.
pub fn commit_message<'a>(review: &'a TaskReview, task: &'a Task) -> &'a str {
    review.drafts().commit_message.as_deref().or(task.title.as_deref()).unwrap_or_default()
}

/// By default, the task's title.
pub fn pull_request_title<'a>(review: &'a TaskReview, task: &'a Task) -> &'a str {
    review.drafts().pull_request_title.as_deref().or(task.title.as_deref()).unwrap_or_default()
}

/// The pull request that a push would add to.
pub fn open_pull_request(review: &TaskReview) -> Option<&PullRequest> {
    review.review.as_ref()?.pull_request.as_ref().filter(|request| request.state.is_open())
}

impl ReviewDialog {
    pub(crate) fn new(task: TaskKey, form: Form) -> Self {
        Self { task, form, error: None, sent: None }
    }

    pub fn is_sending(&self) -> bool {
        self.sent.is_some()
    }

    /// The text of a new pull request, once there is one.
    fn pull_request_text<'a>(&'a self, review: &'a TaskReview) -> Option<&'a str> {
        let Form::Push { report, .. } = &self.form else { return None };
        let default = report.as_ref().map(|report| report.as_deref().unwrap_or_default());
        review.drafts().pull_request_text.as_deref().or(default)
    }

    /// What confirming would ask of the hub. `None` while something is missing.
    pub fn order(&self, stores: &Stores) -> Option<ReviewEdit> {
        let (review, task) = (stores.reviews.get(&self.task)?, stores.tasks.get(&self.task)?);
        if self.form.access().is_some_and(|needed| !review.allows(needed)) {
            return None;
        }
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let base = review.standing().and_then(|standing| standing.base.as_ref());
        let operation = match &self.form {
            Form::Undo { turn, files } => {
                files.chosen().next()?;
                // A turn may end while the undo waits, and only what the user saw is to be taken back.
                OperationOrder::UndoTurn { turn: Some(*turn), paths: Some(files.paths()) }
            }
            Form::Commit(files) => {
                files.chosen().next()?;
                let seen = Some(files.loaded()?.span.to.clone());
                OperationOrder::Commit {
                    message: filled(commit_message(review, task))?,
                    paths: Some(files.paths()),
                    seen,
                }
            }
            Form::Merge | Form::Push { .. } if base.is_some_and(|base| base.ahead == 0) => return None,
            Form::Merge => base.map(|_| OperationOrder::Merge)?,
            Form::Push { is_draft, .. } => match open_pull_request(review) {
                Some(open) => OperationOrder::PullRequest {
                    title: open.title.clone(),
                    body: String::new(),
                    is_draft: false,
                },
                None => OperationOrder::PullRequest {
                    title: filled(pull_request_title(review, task))?,
                    body: self.pull_request_text(review)?.to_owned(),
                    is_draft: *is_draft,
                },
            },
            Form::Check { offer, .. } => {
                let command = filled(&review.drafts().check_command);
                let is_accepted = matches!(offer, Some(Ok(Some(offer))) if offer.is_accepted);
                let order =
                    (command.is_some() || is_accepted).then_some(CheckOrder { command, accepted_text: None });
                return order.map(ReviewEdit::StartCheck);
            }
            Form::PullRequest { comments, has_failed_checks } => {
                let request = review.review.as_ref()?.pull_request.as_ref()?;
                let failed_checks =
                    *has_failed_checks && request.summary().checks == Some(CheckState::Failed);
                let comments: Vec<_> = request
                    .comments
                    .iter()
                    .map(|comment| comment.id)
                    .filter(|id| comments.contains(id))
                    .collect();
                let has_any = failed_checks || !comments.is_empty();
                return has_any
                    .then_some(ReviewEdit::Send(Feedback::PullRequest { comments, failed_checks }));
            }
        };
        Some(ReviewEdit::Start { operation })
    }

    pub(super) fn update(&mut self, message: Message, cx: &mut Context<'_>) {
        let review = cx.stores.reviews.get_mut(&self.task);
        match (message, &mut self.form) {
            (Message::Confirm, form) => {
                if let Form::Commit(files) = form {
                    review.drafts_mut().unticked = files.unticked();
                }
                self.send(self.order(cx.stores), cx);
            }
            (Message::Edit(edit), _) => self.send(Some(*edit), cx),
            (Message::Retry, _) => self.retry(review, cx.effects),
            (Message::CommitMessageChanged(text), _) => {
                review.drafts_mut().rewriting().commit_message = Some(text)
            }
            (Message::TitleChanged(text), _) => {
                review.drafts_mut().rewriting().pull_request_title = Some(text)
            }
            (Message::TextChanged(text), _) => review.drafts_mut().rewriting().pull_request_text = text,
            (Message::CommandChanged(text), _) => review.drafts_mut().check_command = text,
            (Message::ToggleFile(index), Form::Undo { files, .. } | Form::Commit(files)) => {
                files.toggle(index)
            }
            (Message::ToggleAllFiles, Form::Undo { files, .. } | Form::Commit(files)) => files.toggle_all(),
            (Message::ToggleDraft, Form::Push { is_draft, .. }) => {
                *is_draft ^= true;
                review.drafts_mut().is_draft_pull_request = *is_draft;
            }
            (Message::ToggleFailedChecks, Form::PullRequest { has_failed_checks, .. }) => {
                *has_failed_checks ^= true
            }
            (Message::ToggleComment(id), Form::PullRequest { comments, .. }) => {
                let was_chosen = comments.remove(&id);
                comments.extend((!was_chosen).then_some(id));
            }
            (Message::RunRepositoryCheck, Form::Check { offer: Some(Ok(Some(offer))), .. }) => {
                let accepted_text = (!offer.is_accepted).then(|| offer.file_text.clone());
                self.send(Some(ReviewEdit::StartCheck(CheckOrder { command: None, accepted_text })), cx);
            }
            (Message::CopyOutput(places), Form::Check { log: Some(log), .. }) => {
                cx.emit(Effect::Copy(log.excerpt(&places)));
                cx.toast(ToastKind::Success, "Copied".to_owned());
            }
            // Another form took this one's place within the same frame.
            _ => {}
        }
    }

    /// Reads on in the output of the latest check.
    pub(crate) fn follow(&mut self, review: &TaskReview, effects: &mut Vec<Effect>) {
        let Form::Check { log, .. } = &mut self.form else { return };
        let Some(run) = review.review.as_ref().and_then(|review| review.check.as_ref()) else { return };
        log.take_if(|log| log.number != run.number);
        let request = log.get_or_insert_with(|| CheckLog::new(run.number)).ask();
        effects.extend(request.map(|request| review.request(request)));
    }

    pub(crate) fn awaits_edit(&self, ticket: Ticket) -> bool {
        self.sent == Some(ticket)
    }

    /// Takes the answer to its own edit.
    pub(crate) fn on_edited(
        &mut self,
        error: Option<ApiError>,
        review: &TaskReview,
        effects: &mut Vec<Effect>,
    ) {
        self.sent = None;
        self.error = error;
        // The check's text has now been accepted, or was refused because it has changed.
        if matches!(&self.form, Form::Check { offer: Some(Ok(Some(_))), .. }) {
            effects.push(review.request(ReviewRequest::CheckOffer));
        }
    }

    pub(crate) fn awaits_changes(&self, ticket: Ticket) -> bool {
        matches!(&self.form, Form::Undo { files, .. } | Form::Commit(files) if files.awaits(ticket))
    }

    pub(crate) fn on_changes(&mut self, changes: ApiResult<Changes>, review: &TaskReview) {
        match &mut self.form {
            Form::Undo { files, .. } => files.on_changes(changes, &[]),
            Form::Commit(files) => files.on_changes(changes, &review.drafts().unticked),
            _ => {}
        }
    }

    pub(crate) fn on_offer(&mut self, result: ApiResult<Option<CheckOffer>>) {
        if let Form::Check { offer, .. } = &mut self.form {
            *offer = Some(result);
        }
    }

    pub(crate) fn on_suggestion(&mut self, step: Option<Step>) {
        if let Form::Check { suggestion, .. } = &mut self.form {
            *suggestion = step;
        }
    }

    pub(crate) fn on_output(&mut self, number: u64, offset: u64, output: ApiResult<CheckOutput>) {
        if let Form::Check { log: Some(log), .. } = &mut self.form {
            log.on_output(number, offset, output);
        }
    }

    /// Only the first counts, so that the text does not change after the user has read it.
    pub(crate) fn on_report(&mut self, digest: ApiResult<Digest>) {
        if let Form::Push { report: report @ None, .. } = &mut self.form {
            *report = Some(digest.map(|digest| pull_request_text(&digest)));
        }
    }

    fn send(&mut self, edit: Option<ReviewEdit>, cx: &mut Context<'_>) {
        if let Some(edit) = edit.filter(|_| self.sent.is_none()) {
            self.error = None;
            self.sent = Some(cx.stores.reviews.get_mut(&self.task).edit(edit, cx.effects));
        }
    }

    fn retry(&mut self, review: &mut TaskReview, effects: &mut Vec<Effect>) {
        self.form = match &self.form {
            Form::Undo { turn, .. } => Form::undo(*turn, review, effects),
            Form::Check { .. } => Form::check(review, effects),
            Form::Commit(_) => Form::commit(review, effects),
            Form::Push { .. } => Form::push(review, effects),
            Form::Merge | Form::PullRequest { .. } => return,
        };
    }
}
