//! The task routes.

use autopilot_protocol::ids::Seq;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::room::{Message, Room};
use autopilot_protocol::session::Steering;
use autopilot_protocol::task::{
    Confirmation, Discard, Progress, Removal, RepositoryInfo, Scope, Task, TaskFilter, TaskId, TaskMessage,
    TaskOrder, TaskPage,
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{Client, Error};

impl Client {
    /// The newest first.
    pub async fn tasks(&self, filter: &TaskFilter) -> Result<Vec<Task>, Error> {
        let TaskFilter {
            created_before,
            scope,
            is_live,
            has_worktree,
            is_settled,
            query,
            reference,
            room_id,
            before,
            limit,
        } = filter;
        let request = self
            .request(Method::GET, &["tasks"])
            .query(&[
                ("archived", *scope == Scope::Archived),
                ("all", *scope == Scope::All),
                ("imported", *scope == Scope::Unarchived),
                ("live", *is_live),
                ("worktree", *has_worktree),
                ("settled", *is_settled),
            ])
            .query(&[("query", query), ("reference", reference), ("room_id", room_id)])
            .query(&[("before", before)])
            .query(&[("created_before", created_before)])
            .query(&[("limit", limit)]);
        self.json(request).await
    }

    pub async fn task(&self, id: &TaskId) -> Result<Task, Error> {
        self.json(self.request(Method::GET, &["tasks", id.as_str()])).await
    }

    /// Kinds of record that this version does not know are left out.
    pub(crate) async fn task_records_before(&self, id: &TaskId, Seq(seq): Seq) -> Result<TaskPage, Error> {
        let request = self.request(Method::GET, &["tasks", id.as_str(), "records"]);
        let TaskPage { items, older, newer } = self.json(request.query(&[("before_seq", seq)])).await?;
        Ok(TaskPage { items: items.iter().filter_map(crate::rooms::record).collect(), older, newer })
    }

    /// The rooms for a client that lists tasks itself: without the agents of archived and long-ended tasks.
    pub async fn rooms_beside_tasks(&self) -> Result<Vec<Room>, Error> {
        self.json(self.request(Method::GET, &["rooms"]).query(&[("tasks", true)])).await
    }

    /// Queues a message for the task's agent, and starts that again if it has ended.
    pub async fn send_to_task(
        &self,
        id: &TaskId,
        message: &TaskMessage,
        key: &str,
    ) -> Result<Message, Error> {
        self.post(&["tasks", id.as_str(), "messages"], key, message).await
    }

    /// Starts a task for each agent of `order`. Sent again with the same `key`, it starts no more.
    pub async fn start_tasks(&self, order: &TaskOrder, key: &str) -> Result<Vec<Task>, Error> {
        self.post(&["tasks"], key, order).await
    }

    pub async fn repository_info(&self, folder: &str) -> Result<RepositoryInfo, Error> {
        self.json(self.request(Method::GET, &["local", "repository"]).query(&[("path", folder)])).await
    }

    /// The models that an agent program offers.
    pub async fn models(&self, program: &str) -> Result<Vec<SettingChoice>, Error> {
        self.json(self.request(Method::GET, &["local", "agents", program, "models"])).await
    }

    pub async fn rename_task(&self, id: &TaskId, title: &str) -> Result<Task, Error> {
        self.json(self.request(Method::PATCH, &["tasks", id.as_str()]).json(&json!({"title": title}))).await
    }

    /// What removing the task's worktree would put at stake.
    pub async fn removal(&self, id: &TaskId) -> Result<Removal, Error> {
        self.json(self.request(Method::GET, &["tasks", id.as_str(), "removal"])).await
    }

    /// Ends its agent and removes its worktree, and keeps its work. It removes no ignored file beyond `shown`.
    pub async fn archive_task(&self, id: &TaskId, shown: Removal) -> Result<Task, Error> {
        let request = self.request(Method::POST, &["tasks", id.as_str(), "archive"]);
        self.json(request.json(&Confirmation { shown: Some(shown) })).await
    }

    /// Brings its worktree back, with its uncommitted work.
    pub async fn restore_task(&self, id: &TaskId) -> Result<Task, Error> {
        self.json(self.request(Method::POST, &["tasks", id.as_str(), "restore"])).await
    }

    /// Returns once the task is not busy, or else after a while.
    pub async fn wait_for_task(&self, id: &TaskId) -> Result<Progress, Error> {
        self.json(self.request(Method::GET, &["tasks", id.as_str(), "wait"])).await
    }

    /// A page of the task's records, with every secret masked.
    pub async fn masked_task_records(&self, id: &TaskId, since_seq: u64) -> Result<TaskPage<Value>, Error> {
        let request = self.request(Method::GET, &["tasks", id.as_str(), "records"]);
        self.json(request.query(&[("since_seq", since_seq)]).query(&[("masked", true)])).await
    }

    /// Ends its turn or its set-up, and holds the messages that wait for it.
    pub async fn stop_task(&self, task: &Task) -> Result<(), Error> {
        let request = self.request(Method::POST, &["rooms", &task.room_id, "agents", &task.agent_name]);
        self.send(request.json(&Steering::Pause)).await.map(drop)
    }

    /// The hub refuses if more would be lost than `discard` allows.
    pub async fn delete_task(&self, id: &TaskId, discard: Discard) -> Result<(), Error> {
        let request = self.request(Method::DELETE, &["tasks", id.as_str()]);
        let request = match discard {
            Discard::NoWork => request,
            Discard::Shown(removal) => request.json(&Confirmation { shown: Some(removal) }),
            Discard::Everything => request.query(&[("discard", true)]),
        };
        self.send(request).await.map(drop)
    }
}
