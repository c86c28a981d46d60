//! What changes a task's files or its repository. One runs at a time, and goes on if its client leaves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HunkRef, ObjectId, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OperationOrder {
    /// Takes back this turn and all later ones, and keeps what was changed between and after them.
    UndoTurn {
        /// By default, the last that changed a file and is not undone.
        turn: Option<u64>,
        /// By default all, which is refused if another task worked in the checkout meanwhile.
        paths: Option<Vec<String>>,
    },
    /// Takes back what `span` did to these files.
    UndoFiles {
        span: Span,
        paths: Vec<String>,
    },
    UndoHunk(HunkRef),
    /// Takes back the last undo.
    Redo,
    /// Merges the base branch into the task's, and keeps its uncommitted work.
    Update,
    Commit {
        message: String,
        /// By default, all that changed during the task.
        paths: Option<Vec<String>>,
        /// The files that the user saw. The commit is refused if a chosen one has changed since.
        seen: Option<ObjectId>,
    },
    /// Merges the task's commits into its base branch.
    Merge,
    /// Pushes the task's branch, and opens a pull request unless it has one.
    PullRequest {
        title: String,
        body: String,
        #[serde(default)]
        is_draft: bool,
    },
}

impl OperationOrder {
    pub fn kind(&self) -> OperationKind {
        match self {
            Self::UndoTurn { .. } | Self::UndoFiles { .. } | Self::UndoHunk(_) => OperationKind::Undo,
            Self::Redo => OperationKind::Redo,
            Self::Update => OperationKind::Update,
            Self::Commit { .. } => OperationKind::Commit,
            Self::Merge => OperationKind::Merge,
            Self::PullRequest { .. } => OperationKind::PullRequest,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OperationKind {
    Undo,
    Redo,
    Update,
    Commit,
    Merge,
    PullRequest,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    pub id: String,
    pub kind: OperationKind,
    pub state: OperationState,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OperationState {
    /// For the turn of the task with this name to end.
    Waiting {
        task: String,
    },
    Running,
    /// What it did, in whole sentences. Each further line is a warning.
    Done {
        summary: String,
    },
    /// The cause and the remedy. It may go on over several lines with what git or a hook printed.
    Failed {
        cause: String,
    },
    Cancelled,
}

impl OperationState {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Waiting { .. } | Self::Running)
    }
}
