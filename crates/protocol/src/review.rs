//! Reviewing and shipping what a task changed. All of it comes from git, and none from what an agent reports.

mod check;
mod comment;
mod diff;
mod object_id;
mod operation;
mod pull_request;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::task_id::TaskId;
pub use check::{CheckOffer, CheckOrder, CheckOutcome, CheckOutput, CheckRun, CheckStatus};
pub use comment::{Comment, NewComment};
pub use diff::{
    Changes, DiffLine, DiffQuery, Entry, EntryKind, FileChange, FileDiff, Hunk, HunkRef, LineCount, LineEnd,
    LineKind, Lines, Match, Matches, Range, Side, Span,
};
pub use object_id::ObjectId;
pub use operation::{Operation, OperationKind, OperationOrder, OperationState};
pub use pull_request::{PullRequest, PullRequestComment, PullRequestState, PullRequestSummary};

/// What any key may know of a task's changes. It is part of the [`Task`](crate::task::Task).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChangeSummary {
    /// Rises whenever the task's [`Review`] changes.
    pub revision: u64,
    /// How many files differ from the base, once the hub has looked.
    pub files: Option<u64>,
    pub conflicts_with_base: bool,
    /// Whether its base branch has its commits, or its pull request was merged.
    pub is_merged: bool,
    pub pull_request: Option<PullRequestSummary>,
}

/// The reply of `GET /api/tasks/{id}/review`. Reading it runs no git.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Review {
    pub revision: u64,
    /// `None` until the hub has looked at the checkout.
    pub standing: Option<Standing>,
    /// Why the checkout cannot be read now, with the remedy. `standing` is then how it was last seen.
    pub problem: Option<String>,
    /// `None` while the checkout cannot be reached.
    pub access: Option<Access>,
    /// Whether the checkout is not the task's own, so that the user and other agents may change it too.
    pub is_shared: bool,
    /// The latest [`Review::TURN_LIMIT`], oldest first.
    pub turns: Vec<TurnChanges>,
    /// By path, the [`FileChange::version`] that was marked as viewed.
    pub viewed: BTreeMap<String, String>,
    /// The files as they were at the user's last review.
    pub reviewed: Option<ObjectId>,
    /// The comments that have yet to be sent.
    pub comment_count: u64,
    /// The latest run.
    pub check: Option<CheckRun>,
    pub conflicts: Vec<Conflict>,
    pub pull_request: Option<PullRequest>,
    /// The one under way, or else the last since the hub started.
    pub operation: Option<Operation>,
    /// What the last undo put back, such as `turn 2`, if that can be redone.
    pub redo: Option<String>,
}

impl Review {
    pub const TURN_LIMIT: u64 = 1_000;
}

/// How a task's checkout was when the hub last looked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    /// From the task's base to its latest files. This is [`Range::All`].
    pub span: Span,
    pub files: u64,
    pub lines: LineCount,
    /// How many files differ from `HEAD`.
    pub uncommitted_files: u64,
    /// `None` if `HEAD` is detached.
    pub branch: Option<String>,
    /// The branch that the task's is to be merged into, if there is one.
    pub base: Option<BaseBranch>,
    pub is_merged: bool,
    /// What no checkpoint holds.
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct BaseBranch {
    pub name: String,
    /// The task's commits that it lacks.
    pub ahead: u64,
    /// Its commits that the task lacks.
    pub behind: u64,
}

/// Something that git does not ignore, and that a checkpoint does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub path: String,
    pub reason: LeftOutReason,
    /// In bytes.
    pub size: u64,
    pub modified_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    Large,
    Unreadable,
    /// It is a repository of its own.
    Repository,
    /// Of a submodule, a checkpoint holds only the commit.
    Submodule,
}

impl LeftOutReason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Large => "too large",
            Self::Unreadable => "unreadable",
            Self::Repository => "a repository of its own",
            Self::Submodule => "a submodule with uncommitted changes",
        }
    }
}

/// What may be done to a checkout from here. Each allows all that the ones before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Checkpoints and diffs.
    Read,
    /// Undo and redo.
    Edit,
    /// All that runs a command or a hook: checks, updating, commits, merges and pushes.
    Run,
}

impl Access {
    /// Why this is not enough for what needs `needed`, with the remedy.
    pub fn refusal_of(self, needed: Self) -> Option<&'static str> {
        match needed {
            _ if needed <= self => None,
            Self::Read | Self::Edit => Some(
                "The connector lets the hub only read its files. Start it with --loosest-mode edits to allow that.",
            ),
            Self::Run => Some(
                "The connector lets the hub run no command or hook. Start it with --loosest-mode any to allow that.",
            ),
        }
    }
}

/// What happened to the files during one turn.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TurnChanges {
    pub number: u64,
    /// Its start, on one line.
    pub prompt: Option<String>,
    pub prompt_seq: Option<u64>,
    pub first_seq: u64,
    /// `None` while the turn is open.
    pub last_seq: Option<u64>,
    pub coverage: Coverage,
    pub files: u64,
    pub lines: LineCount,
    /// The names of the other tasks that worked in the checkout meanwhile.
    pub others: Vec<String>,
    pub is_undone: bool,
}

impl TurnChanges {
    pub fn can_be_undone(&self) -> bool {
        self.coverage.allows_undo() && self.files > 0 && !self.is_undone
    }
}

/// How well a turn's two checkpoints tell what happened in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// The turn is open, or its last checkpoint is being taken.
    Pending,
    Exact,
    /// Files changed before the first checkpoint was ready, so the changes count from the checkpoint before.
    LateStart,
    /// Files changed after the turn, before its last checkpoint was ready.
    LateEnd,
    Missing,
}

impl Coverage {
    pub fn allows_undo(self) -> bool {
        matches!(self, Self::Exact | Self::LateEnd)
    }

    /// What the user must know about the turn's changes.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Pending | Self::Exact => None,
            Self::LateStart => Some(
                "Its first checkpoint was late, so it cannot be undone, and its changes may be mixed up with those before it.",
            ),
            Self::LateEnd => Some("Its last checkpoint was late, so it may show changes from after it."),
            Self::Missing => Some("It has no checkpoint, so its changes are unknown and cannot be undone."),
        }
    }
}

/// What would conflict if the task's latest files were merged.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// `None` for the base branch.
    pub task: Option<TaskId>,
    /// The name of that task, or of the base branch.
    pub name: String,
    pub files: Vec<String>,
}

/// The body of `PATCH /api/tasks/{id}/review`, whose reply is the [`Review`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum ReviewEdit {
    /// Looks at the checkout now, unless the task has ended in one that is not its own.
    Refresh,
    /// Asks GitHub how the pull request stands.
    RefreshPullRequest,
    /// Marks this [`FileChange::version`] of a file as viewed, or with `None` takes the mark away.
    MarkViewed {
        path: String,
        version: Option<String>,
    },
    /// [`Range::SinceReview`] starts at these files from now on.
    FinishReview {
        tree: ObjectId,
    },
    AddComment(NewComment),
    EditComment {
        id: u64,
        text: String,
    },
    DeleteComment {
        id: u64,
    },
    StartCheck(CheckOrder),
    StopCheck,
    /// Begins an [`Operation`]. It is refused while another is under way.
    Start {
        operation: OperationOrder,
    },
    /// Gives up an operation that waits for an agent.
    CancelOperation,
    /// Sends the agent one message.
    Send(Feedback),
}

/// What the hub can put into a message for the agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Feedback {
    /// All line comments. They are then gone, and the review is finished at `tree`, which the user has seen.
    Comments { tree: ObjectId },
    /// The failed check, with the end of its output.
    Check,
    /// Asks it to resolve the conflict with this task, or with the base branch.
    Conflict { task: Option<TaskId> },
    /// These of the pull request's comments, and if so said its failed checks.
    PullRequest { comments: Vec<u64>, failed_checks: bool },
}
