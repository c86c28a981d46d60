//! Which tasks to list.

use crate::Timestamp;
use crate::task_id::TaskId;

/// The query of `GET /api/tasks`, which lists the newest first. By default it gives the current tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TaskFilter {
    pub scope: Scope,
    /// Only the tasks that have not ended, or that need the user.
    pub is_live: bool,
    /// Only the tasks for which the hub made a worktree.
    pub has_worktree: bool,
    /// Whether to wait until the changes to files that the hub has noticed are counted.
    pub is_settled: bool,
    /// Only those whose title or branch holds this text, in any case. Archived tasks are searched too.
    pub query: Option<String>,
    /// Only those whose id starts so or whose branch has this name. Archived tasks are searched too.
    pub reference: Option<String>,
    pub room_id: Option<String>,
    /// Only those that were made before this one.
    pub before: Option<TaskId>,
    /// [`TaskFilter::DEFAULT_LIMIT`] if none is given, and at most [`TaskFilter::MAX_LIMIT`].
    pub limit: Option<u64>,
    pub created_before: Option<Timestamp>,
}

impl TaskFilter {
    pub const DEFAULT_LIMIT: u64 = 200;
    pub const MAX_LIMIT: u64 = 1000;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The tasks that are neither archived nor only imported.
    #[default]
    Current,
    /// The current tasks and the imported ones.
    Unarchived,
    Archived,
    All,
}
