//! The lists of a task's review: its ranges, its turns, and what can be done with its changes.

use autopilot_model::call::exact;
use autopilot_model::changes::short_prompt;
use autopilot_model::modals::review_dialog::open_pull_request;
use autopilot_model::stores::reviews::{ReviewMessage, Sheet, TaskReview};
use autopilot_model::words;
use autopilot_protocol::review::{Access, Coverage, OperationOrder, Range, ReviewEdit, TurnChanges};
use autopilot_protocol::task::Task;
use autopilot_text::plain::plain;

use super::Options;
use super::line::{Line, Pick};
use crate::icon::Icon;

/// Of the other tasks of a repository, only this many are offered, siblings first.
const MOST_TASKS: usize = 20;

impl Options<'_> {
    pub(crate) fn add_ranges(&mut self, review: &TaskReview) {
        let tasks = &self.cx.model.stores.tasks;
        let Some(task) = tasks.get(&review.task) else { return };
        let is_sibling =
            |other: &Task| task.sibling_group.is_some() && other.sibling_group == task.sibling_group;
        let is_comparable = |other: &Task| {
            let is_near = other.room_id == task.room_id && other.id != task.id && other.changes.is_some();
            is_near && (is_sibling(other) || !other.is_archived() && other.worktree.is_some())
        };
        let of_backend = tasks.iter().filter(|(key, _)| key.backend == review.task.backend);
        let mut others: Vec<_> =
            of_backend.map(|(_, other)| other).filter(|other| is_comparable(other)).collect();
        others.sort_by_key(|other| (!is_sibling(other), std::cmp::Reverse(other.created_at), &other.id));
        others.truncate(MOST_TASKS);

        if !others.is_empty() {
            self.lines.push(Line::Heading("Compare with".to_owned()));
        }
        for other in others {
            let detail = if is_sibling(other) {
                format!("The same prompt, to {}", other.agent)
            } else {
                other.agent.clone()
            };
            let range = ReviewMessage::SetRange(Range::Task(other.id.clone()));
            self.add_review_option(review, Icon::Fork, plain(other.name()), Some(detail), range);
        }
        self.lines.push(Line::Heading("Turns".to_owned()));
        if review.turns().is_empty() {
            self.add_remark("This task has had no turn yet.");
        }
        for turn in review.turns().iter().rev() {
            self.add_turn(review, turn, ReviewMessage::SetRange(Range::Turn(turn.number)));
        }
    }

    pub(crate) fn add_origins(&mut self, review: &TaskReview, turns: &[u64]) {
        for number in turns.iter().rev() {
            let go = ReviewMessage::GoToTurn(*number);
            match review.turn(*number) {
                Some(turn) => self.add_turn(review, turn, go),
                None => self.add_review_option(review, Icon::Nested, format!("Turn {number}"), None, go),
            }
        }
    }

    pub(crate) fn add_review_actions(&mut self, state: &TaskReview) {
        let Some(review) = &state.review else { return self.add_remark("Loading…") };
        let open = ReviewMessage::Open;
        let start = |operation| ReviewMessage::from(ReviewEdit::Start { operation });
        let base = state.standing().and_then(|standing| standing.base.as_ref());
        let name = base.map(|base| exact::one_line(&base.name)).unwrap_or_default();
        let (can_edit, can_run) = (state.allows(Access::Edit), state.allows(Access::Run));
        let push = if open_pull_request(state).is_some() {
            "Push to the pull request…"
        } else {
            "Open a pull request…"
        };
        let undo = state.undoable_turn().map(|turn| turn.number).unwrap_or_default();
        let redo = review.redo.as_deref().map(plain).unwrap_or_default();
        let actions = [
            (can_run, Icon::Commit, "Commit…".to_owned(), open(Sheet::Commit)),
            (can_run && base.is_some(), Icon::Branch, format!("Merge into {name}…"), open(Sheet::Merge)),
            (can_run, Icon::PullRequest, push.to_owned(), open(Sheet::Push)),
            (
                review.pull_request.is_some(),
                Icon::PullRequest,
                "Show the pull request".to_owned(),
                open(Sheet::PullRequest),
            ),
            (
                can_run && base.is_some_and(|base| base.behind > 0),
                Icon::Download,
                format!("Update from {name}"),
                start(OperationOrder::Update),
            ),
            (can_run, Icon::Play, "Run a check…".to_owned(), open(Sheet::Check)),
            (can_edit && undo > 0, Icon::History, format!("Undo turn {undo}…"), open(Sheet::Undo(undo))),
            (
                can_edit && review.redo.is_some(),
                Icon::Refresh,
                format!("Redo {redo}"),
                start(OperationOrder::Redo),
            ),
            (
                review.standing.is_some(),
                Icon::ListChecks,
                "Finish my review".to_owned(),
                ReviewMessage::FinishReview,
            ),
            (true, Icon::ChevronRight, "Fold all files".to_owned(), ReviewMessage::SetAllOpen(false)),
            (true, Icon::ChevronDown, "Unfold all files".to_owned(), ReviewMessage::SetAllOpen(true)),
        ];
        for (_, symbol, title, message) in actions.into_iter().filter(|(is_offered, ..)| *is_offered) {
            self.add_review_option(state, symbol, title, None, message);
        }
        if let Some(obstacle) = state.obstacle_to(Access::Edit).or(state.obstacle_to(Access::Run)) {
            self.add_remark(obstacle);
        }
    }

    fn add_turn(&mut self, review: &TaskReview, turn: &TurnChanges, message: ReviewMessage) {
        let extent = match turn.coverage {
            Coverage::Pending => "under way".to_owned(),
            Coverage::Missing => "no checkpoint".to_owned(),
            _ if turn.files == 0 => "no files changed".to_owned(),
            _ => {
                format!("{}, +{} −{}", words::count(turn.files, "file"), turn.lines.added, turn.lines.removed)
            }
        };
        let detail =
            format!("Turn {} · {extent}{}", turn.number, if turn.is_undone { " · undone" } else { "" });
        self.add_review_option(
            review,
            Icon::Nested,
            short_prompt(turn).unwrap_or_else(|| "No prompt".to_owned()),
            Some(detail),
            message,
        );
    }

    fn add_review_option(
        &mut self,
        review: &TaskReview,
        symbol: Icon,
        title: impl Into<String>,
        detail: Option<String>,
        message: ReviewMessage,
    ) {
        let is_chosen = matches!(&message, ReviewMessage::SetRange(range) if range == review.range());
        self.lines.push(Line::Option {
            symbol,
            title: title.into(),
            detail,
            is_chosen,
            pick: Pick::Review(review.task.clone(), message),
        });
    }
}
