//! What is known of a task's latest files: its check, its conflicts, its base and its pull request.

use autopilot_model::call::exact;
use autopilot_model::stores::reviews::{ReviewMessage, Sheet, TaskReview};
use autopilot_model::words;
use autopilot_protocol::inquiry::CheckState;
use autopilot_protocol::review::{
    Access, CheckOutcome, CheckRun, CheckStatus, Conflict, Feedback, OperationOrder, PullRequest,
    PullRequestState, PullRequestSummary, Range, Review, ReviewEdit,
};
use autopilot_protocol::task::Task;
use wgpui::{Color, Edges, Role, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, size, space};
use crate::view::{Element, Look};
use crate::widgets::{Button, icon};

/// More files than this are only counted.
const MOST_NAMED: usize = 5;
const COMMAND_CHARACTERS: usize = 60;
/// With less room than this beside its buttons, a fact's words have a line to themselves.
const NARROWEST_WORDS: f32 = 200.0;

/// One line of the summary, with what can be done about it. Only its mark has colour.
#[derive(Hash)]
pub(crate) struct Fact {
    symbol: Icon,
    color: Color,
    words: String,
    actions: Vec<(String, ReviewMessage)>,
}

impl Fact {
    pub(super) fn new(symbol: Icon, color: Color, words: impl Into<String>) -> Self {
        Self { symbol, color, words: words.into(), actions: Vec::new() }
    }

    pub(super) fn action(self, label: impl Into<String>, message: impl Into<ReviewMessage>) -> Self {
        self.action_if(true, label, message)
    }

    pub(super) fn action_if(
        mut self,
        is_offered: bool,
        label: impl Into<String>,
        message: impl Into<ReviewMessage>,
    ) -> Self {
        self.actions.extend(is_offered.then(|| (label.into(), message.into())));
        self
    }

    /// Its mark and its words alone.
    pub(crate) fn statement<M>(&self, look: Look) -> Element<'static, M> {
        let style = look.theme.control();
        row()
            .align_start()
            .gap(space::S)
            .padding(Edges::xy(0.0, (size::CONTROL - style.line_height) / 2.0))
            .child(row().height(style.line_height).child(icon(self.symbol, self.color)))
            .child(text(&self.words, style.color(look.theme.muted)).role(Role::Status).grow())
    }

    pub(super) fn view(self, look: Look) -> Element<'static, ReviewMessage> {
        let statement = self.statement(look).grow().min_width(NARROWEST_WORDS);
        // What only shows something is quieter than what does something.
        let button = |(label, message): (String, ReviewMessage)| match message {
            ReviewMessage::Edit(_) | ReviewMessage::Retry => {
                Button::new(label, message).outlined().view(look)
            }
            _ => Button::new(label, message).view(look),
        };
        let buttons = row().gap(space::XS).children(self.actions.into_iter().map(button));
        row().wrap().justify_end().gap(space::XS).child(statement).child(buttons)
    }
}

pub(super) fn facts(state: &TaskReview, task: &Task, theme: &Theme) -> Vec<Fact> {
    let Some(review) = &state.review else { return Vec::new() };
    let mut facts = Vec::from_iter(merged(review, task, theme));
    facts.extend(review.pull_request.as_ref().map(|request| pull_request(request, theme)));
    facts.extend(check(state, review, theme));
    facts.extend(review.conflicts.iter().map(|found| conflict(found, state.range(), task, theme)));
    facts.extend(behind(state, review, theme));
    facts
}

/// `a, b and 3 more`.
pub(super) fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let unnamed = names.len().saturating_sub(MOST_NAMED);
    let named: Vec<_> = names.take(MOST_NAMED).collect();
    let rest =
        if unnamed > 0 { format!(" and {} more", words::grouped(unnamed as u64)) } else { String::new() };
    named.join(", ") + &rest
}

/// How a run went. `is_on_shown` says that its files are the ones in view.
pub(crate) fn check_line(run: &CheckRun, is_on_shown: bool, theme: &Theme) -> Fact {
    let command = exact::one_line(&words::abridged(&run.command, COMMAND_CHARACTERS));
    let (symbol, color, result) = match run.outcome {
        None => return Fact::new(Icon::Dashed, theme.accent, format!("{command} is running…")),
        Some(CheckOutcome::Stopped) => {
            return Fact::new(Icon::Ban, theme.faint, format!("{command} was stopped"));
        }
        Some(CheckOutcome::Lost) => {
            let words = format!("{command} has no result: the hub or the connector ended first");
            return Fact::new(Icon::Question, theme.faint, words);
        }
        Some(CheckOutcome::Passed) => (Icon::CircleCheck, theme.success, "passed"),
        Some(CheckOutcome::Failed { .. }) => (Icon::Warning, theme.danger, "failed"),
    };
    if run.is_stale {
        return Fact::new(
            Icon::Clock,
            theme.warning,
            format!("Stale: {command} {result}, but files have changed since"),
        );
    }
    Fact::new(
        symbol,
        color,
        format!("{command} {result} on {} files", if is_on_shown { "these" } else { "the latest" }),
    )
}

fn check(state: &TaskReview, review: &Review, theme: &Theme) -> Option<Fact> {
    let open = || ReviewMessage::Open(Sheet::Check);
    let can_run = state.allows(Access::Run);
    let Some(run) = &review.check else {
        let is_due =
            can_run && state.standing().is_some_and(|standing| standing.files > 0 && !standing.is_merged);
        return is_due.then(|| {
            Fact::new(Icon::Circle, theme.faint, "No check has run").action("Run a check…", open())
        });
    };
    let is_on_shown = state.document.as_ref().is_none_or(|document| document.span.to == run.tree);
    let has_result = matches!(run.status(), CheckStatus::Passed | CheckStatus::Failed);
    let is_running = run.outcome.is_none();
    let fact = check_line(run, is_on_shown, theme)
        .action(if has_result || is_running || !can_run { "Output" } else { "Run again…" }, open())
        .action_if(is_running, "Stop the check", ReviewEdit::StopCheck)
        .action_if(
            run.status() == CheckStatus::Failed,
            "Send to the agent",
            ReviewEdit::Send(Feedback::Check),
        );
    Some(fact)
}

fn conflict(found: &Conflict, shown: &Range, task: &Task, theme: &Theme) -> Fact {
    let name = exact::one_line(&found.name);
    let other = if found.task.is_some() { format!("“{name}”") } else { name };
    let files = some_of(found.files.iter().map(|path| exact::one_line(path)));
    let ask = ReviewEdit::Send(Feedback::Conflict { task: found.task.clone() });
    let fact = Fact::new(Icon::Fork, theme.warning, format!("Conflicts with {other} in {files}"));
    let fact = match found.task.clone().map(Range::Task) {
        Some(range) => fact.action_if(range != *shown, "Compare", ReviewMessage::SetRange(range)),
        None => fact,
    };
    fact.action_if(!task.is_archived(), "Ask the agent to resolve", ask)
}

/// A base that conflicts has its own line, and an update from it would only be refused.
fn behind(state: &TaskReview, review: &Review, theme: &Theme) -> Option<Fact> {
    let standing = review.standing.as_ref().filter(|standing| !standing.is_merged)?;
    let base = standing.base.as_ref().filter(|base| base.behind > 0)?;
    let name = exact::one_line(&base.name);
    let can_update = state.allows(Access::Run) && review.conflicts.iter().all(|found| found.task.is_some());
    let words = format!("{} behind {name}", words::count(base.behind, "commit"));
    let update = ReviewEdit::Start { operation: OperationOrder::Update };
    Some(Fact::new(Icon::Branch, theme.faint, words).action_if(
        can_update,
        format!("Update from {name}"),
        update,
    ))
}

fn merged(review: &Review, task: &Task, theme: &Theme) -> Option<Fact> {
    task.changes.as_ref().filter(|changes| changes.is_merged)?;
    let standing = review.standing.as_ref();
    let base = standing
        .and_then(|standing| standing.base.as_ref())
        .map(|base| format!(" into {}", exact::one_line(&base.name)));
    let rest = match standing.map_or(0, |standing| standing.uncommitted_files) {
        0 => String::new(),
        files => format!(", with {} not committed", words::count(files, "file")),
    };
    let fact = Fact::new(Icon::Check, theme.success, format!("Merged{}{rest}", base.unwrap_or_default()));
    Some(fact.action_if(!task.is_archived(), "Archive the task", ReviewMessage::Open(Sheet::Archive)))
}

fn pull_request(request: &PullRequest, theme: &Theme) -> Fact {
    let (color, mut words) = pull_request_mark(request.summary(), theme);
    let unsent = request.comments.iter().filter(|comment| !comment.is_sent).count();
    if unsent > 0 {
        words += &format!(", {}", words::count(unsent as u64, "comment"));
    }
    if request.problem.is_some() {
        words += ". This may be out of date";
    }
    Fact::new(Icon::PullRequest, color, format!("Pull request {words}"))
        .action("Details", ReviewMessage::Open(Sheet::PullRequest))
}

/// The colour of a pull request, and words such as `#4 is open, checks passed`.
pub(crate) fn pull_request_mark(request: PullRequestSummary, theme: &Theme) -> (Color, String) {
    let checks = request.checks.filter(|_| request.state.is_open());
    let (color, state) = match request.state {
        PullRequestState::Draft => (theme.faint, "is a draft"),
        PullRequestState::Open => (theme.accent, "is open"),
        PullRequestState::Merged => (theme.success, "was merged"),
        PullRequestState::Closed => (theme.faint, "was closed"),
    };
    let color = if checks == Some(CheckState::Failed) { theme.danger } else { color };
    let checks = checks.map(|checks| format!(", checks {}", checks.describe())).unwrap_or_default();
    (color, format!("#{} {state}{checks}", request.number))
}

pub(crate) fn check_mark(state: CheckState, theme: &Theme) -> (Icon, Color) {
    match state {
        CheckState::Failed => (Icon::Warning, theme.danger),
        CheckState::Running => (Icon::Dashed, theme.accent),
        CheckState::Passed => (Icon::CircleCheck, theme.success),
        CheckState::Cancelled | CheckState::Skipped => (Icon::Ban, theme.faint),
    }
}
