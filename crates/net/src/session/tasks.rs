//! Serves the client's requests about tasks.

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::{LobbyEvent, TaskChange, TaskReply, TaskRequest};
use autopilot_protocol::ids::{BackendId, RoomId, Seq, TaskKey};
use autopilot_protocol::task::{Scope, Task, TaskFilter, TaskId, TaskPage};
use futures::future::try_join3;

use super::context::RequestContext;
use crate::backoff::retry_transient;
use crate::{Client, Error};

impl RequestContext {
    pub(super) async fn serve_task_request(&self, request: TaskRequest) -> TaskReply {
        match request {
            TaskRequest::Start { backend, order, key } => {
                let started = async { self.client(&backend).await?.start_tasks(&order, &key).await }.await;
                TaskReply::Start(backend, order.prompt, started.map_err(ApiError::from))
            }
            TaskRequest::RunnerRepository(room) => {
                let info =
                    async { self.client(&room.backend).await?.runner_repository(&room.name).await }.await;
                TaskReply::RunnerRepository(room, info.map_err(ApiError::from))
            }
            TaskRequest::RunnerModels(room, program) => {
                let models =
                    async { self.client(&room.backend).await?.runner_models(&room.name, &program).await }
                        .await;
                TaskReply::Models(program, models.map_err(ApiError::from))
            }
            TaskRequest::Repository(folder) => {
                let info = self.hub.repository_info(&folder).await;
                TaskReply::Repository(folder, info.map_err(ApiError::from))
            }
            TaskRequest::Models(program) => {
                let models = self.hub.models(&program).await;
                TaskReply::Models(program, models.map_err(ApiError::from))
            }
            TaskRequest::Earlier(room, before) => {
                let filter = TaskFilter { room_id: Some(room.name.to_string()), before, ..page_of_all() };
                let tasks = self.list_tasks(&room.backend, &filter).await;
                TaskReply::Earlier(room, tasks)
            }
            TaskRequest::Search(backend, query) => {
                let filter = TaskFilter { query: Some(query), ..page_of_all() };
                // The tasks that are loaded are still found, and the sidebar says if the backend is away.
                let tasks = self.list_tasks(&backend, &filter).await.unwrap_or_default();
                TaskReply::Search(backend, tasks)
            }
            TaskRequest::Get(key) => {
                let task = retry_transient(|| async { self.client(&key.backend).await?.task(&key.id).await });
                let task = task.await.map(Box::new).map_err(ApiError::from);
                TaskReply::Get(key, task)
            }
            TaskRequest::Removal(key) => {
                let removal = async { self.client(&key.backend).await?.removal(&key.id).await }.await;
                TaskReply::Removal(key, removal.map_err(ApiError::from))
            }
            TaskRequest::Change(key, change) => {
                let task = self.change_task(&key, &change).await;
                TaskReply::Change(key, change, task)
            }
        }
    }

    pub(super) async fn older_of_task(
        &self,
        room: &RoomId,
        task: &TaskId,
        before: Seq,
    ) -> ApiResult<TaskPage> {
        let read = || async { self.client(&room.backend).await?.task_records_before(task, before).await };
        Ok(retry_transient(read).await?)
    }

    async fn list_tasks(&self, backend: &BackendId, filter: &TaskFilter) -> ApiResult<Vec<Task>> {
        Ok(self.client(backend).await?.tasks(filter).await?)
    }

    async fn change_task(&self, key: &TaskKey, change: &TaskChange) -> ApiResult<Option<Box<Task>>> {
        let client = self.client(&key.backend).await?;
        let task = match change {
            TaskChange::Rename(title) => client.rename_task(&key.id, title).await?,
            TaskChange::Archive(shown) => client.archive_task(&key.id, shown.clone()).await?,
            TaskChange::Restore => client.restore_task(&key.id).await?,
            TaskChange::Delete(discard) => {
                client.delete_task(&key.id, discard.clone()).await?;
                return Ok(None);
            }
        };
        Ok(Some(Box::new(task)))
    }
}

/// Several screens of the sidebar. Each room loads its earlier ones on request.
const LATEST_TASKS: u64 = 100;

fn page_of_all() -> TaskFilter {
    TaskFilter { scope: Scope::All, limit: Some(TaskRequest::PAGE as u64), ..TaskFilter::default() }
}

/// What the task list starts from. A hub of release 0.1.0 has no tasks.
pub(super) async fn first_tasks(client: &Client) -> Result<LobbyEvent, Error> {
    let live = TaskFilter { is_live: true, limit: Some(TaskFilter::MAX_LIMIT), ..TaskFilter::default() };
    let latest = TaskFilter { scope: Scope::All, limit: Some(LATEST_TASKS), ..TaskFilter::default() };
    let unfinished = TaskFilter { has_worktree: true, ..TaskFilter::default() };
    let lists = try_join3(client.tasks(&live), client.tasks(&unfinished), client.tasks(&latest));
    let (live, unfinished, latest) = match lists.await {
        Err(error) if error.is_not_found() => Default::default(),
        lists => lists?,
    };
    let is_complete = (latest.len() as u64) < LATEST_TASKS;
    Ok(LobbyEvent::Tasks { tasks: [live, unfinished, latest].concat(), is_complete })
}
