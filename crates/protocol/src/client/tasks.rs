//! What the client asks of tasks, and what it hears back.

use crate::api_error::ApiResult;
use crate::ids::{BackendId, RoomId, TaskKey};
use crate::menus::SettingChoice;
use crate::task::{Discard, Removal, RepositoryInfo, Task, TaskId, TaskOrder};

/// Each is answered by the [`TaskReply`] of the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum TaskRequest {
    /// Starts tasks, once for each idempotency key.
    Start {
        backend: BackendId,
        order: Box<TaskOrder>,
        key: String,
    },
    /// What the repository around this folder offers a new task.
    Repository(String),
    /// The models of the agent program with this name.
    Models(String),
    /// What the runner of this room offers a new task.
    RunnerRepository(RoomId),
    /// Answered by [`TaskReply::Models`].
    RunnerModels(RoomId, String),
    /// A page of all the tasks of a room: the latest, or those before this one.
    Earlier(RoomId, Option<TaskId>),
    /// The tasks whose title or branch holds this text. It ends any search before it.
    Search(BackendId, String),
    Get(TaskKey),
    Removal(TaskKey),
    Change(TaskKey, TaskChange),
}

impl TaskRequest {
    /// The most tasks in the answer to [`Self::Earlier`] or [`Self::Search`].
    pub const PAGE: usize = 50;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TaskChange {
    Rename(String),
    /// With what the user was told is at stake.
    Archive(Removal),
    Restore,
    Delete(Discard),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TaskReply {
    /// With the prompt of the order.
    Start(BackendId, String, ApiResult<Vec<Task>>),
    Repository(String, ApiResult<RepositoryInfo>),
    RunnerRepository(RoomId, ApiResult<RepositoryInfo>),
    Models(String, ApiResult<Vec<SettingChoice>>),
    Earlier(RoomId, ApiResult<Vec<Task>>),
    Search(BackendId, Vec<Task>),
    Get(TaskKey, ApiResult<Box<Task>>),
    Removal(TaskKey, ApiResult<Removal>),
    /// With the task as it is now, unless it was deleted.
    Change(TaskKey, TaskChange, ApiResult<Option<Box<Task>>>),
}
