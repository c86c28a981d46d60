//! `rooms`, and the `tasks` and `tunnels` that are in each.

use autopilot_hub_core::sql::{Json, ToSql, params};
use autopilot_hub_core::{Caller, Error, Owner, Result};
use autopilot_protocol::Timestamp;
use autopilot_protocol::task::TaskId;
use serde::Deserialize;

use super::{Directory, Id};

/// A search asks each room, and one request may make only so many others.
const ROOM_LIMIT: u32 = 2_000;
const FULL: Error = Error::Conflict("This team hub has 2,000 rooms, which is the most. Delete some first.");

pub(crate) struct Entry<'a> {
    pub id: &'a str,
    pub owner: Owner,
    pub idempotency_key: Option<&'a str>,
    pub repository: Option<&'a str>,
    pub is_published: bool,
}

/// The rooms that could have something for a request.
#[derive(Clone, Copy)]
pub(crate) enum Having {
    Anything,
    Tasks,
    LiveTasks,
    Worktrees,
    ChangesSince(Timestamp),
    /// One of the latest tasks that were made no later than this.
    LatestTasks {
        count: u64,
        until: Option<Timestamp>,
    },
}

#[derive(Deserialize)]
pub(crate) struct Listed {
    pub number: u64,
    pub id: String,
    /// Of a room that is quiet.
    pub summary: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct TaskPlace {
    pub room_id: String,
    pub room_number: u64,
    pub created_at: i64,
}

/// How a room stands for as long as nothing happens in it.
pub(crate) struct Quiet {
    pub since: Timestamp,
    pub summary: Option<String>,
    pub has_live_tasks: bool,
}

impl Directory {
    /// Gives the room's id. That is an earlier room's if one has this id, idempotency key or repository.
    pub(crate) async fn add_room(&self, entry: &Entry<'_>) -> Result<String> {
        let Entry { id, owner, idempotency_key, repository, is_published } = entry;
        self.execute(
            "INSERT OR IGNORE INTO rooms (id, owner, idempotency_key, repository, is_published)
             SELECT ?1, ?2, ?3, ?4, ?5 WHERE (SELECT count(*) FROM rooms) < ?6",
            params![id, owner, idempotency_key, repository, is_published, ROOM_LIMIT],
        )
        .await?;
        let sql = "SELECT id FROM rooms WHERE id = ?1 OR (owner = ?2 AND (idempotency_key = ?3 OR repository = ?4))";
        let Id { id } =
            self.optional(sql, params![id, owner, idempotency_key, repository]).await?.ok_or(FULL)?;
        Ok(id)
    }

    pub(crate) async fn remove_room(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM rooms WHERE id = ?1", params![id]).await
    }

    /// Those of the caller's rooms, newest first.
    pub(crate) async fn rooms(&self, caller: &Caller, having: Having) -> Result<Vec<Listed>> {
        const VISIBLE: &str = "owner = ?1 AND rooms.id = coalesce(?2, rooms.id)";
        const HAS_TASKS: &str = "EXISTS (SELECT 1 FROM tasks WHERE room_id = rooms.id)";
        let mut parameters = params![caller.owner, caller.only_room].to_vec();
        let condition = match &having {
            Having::Anything => "1".to_owned(),
            Having::Tasks => HAS_TASKS.to_owned(),
            Having::LiveTasks => format!("{HAS_TASKS} AND coalesce(has_live_tasks, 1)"),
            Having::Worktrees => "is_published".to_owned(),
            Having::ChangesSince(time) => {
                parameters.push(time.to_sql());
                "(quiet_since IS NULL OR quiet_since >= ?3)".to_owned()
            }
            Having::LatestTasks { count, until } => {
                parameters.extend([count.to_sql(), until.to_sql()]);
                // Tasks of one millisecond may lie on either side of a page's end, so all of those count.
                format!(
                    "id IN (SELECT room_id FROM tasks WHERE created_at <= coalesce(?4, created_at) AND created_at >= coalesce((
                         SELECT created_at FROM tasks JOIN rooms ON rooms.id = room_id
                         WHERE {VISIBLE} AND (?4 IS NULL OR created_at < ?4) ORDER BY created_at DESC LIMIT 1 OFFSET ?3), 0))"
                )
            }
        };
        let sql = format!(
            "SELECT number, id, summary FROM rooms WHERE {VISIBLE} AND {condition} ORDER BY number DESC"
        );
        self.all(&sql, &parameters).await
    }

    /// Whoever owns them.
    pub(crate) async fn all_rooms(&self) -> Result<Vec<String>> {
        Ok(self.all("SELECT id FROM rooms", &[]).await?.into_iter().map(|Id { id }| id).collect())
    }

    pub(crate) async fn require_room(&self, caller: &Caller, id: &str) -> Result<()> {
        let sql = "SELECT id FROM rooms WHERE id = ?1 AND owner = ?2 AND id = coalesce(?3, id)";
        let found: Option<Id> = self.optional(sql, params![id, caller.owner, caller.only_room]).await?;
        found.map(drop).ok_or(Error::NotFound("room"))
    }

    pub(crate) async fn set_quiet(&self, id: &str, quiet: Option<&Quiet>) -> Result<()> {
        let since = quiet.map(|quiet| quiet.since);
        let summary = quiet.and_then(|quiet| quiet.summary.as_deref());
        self.execute(
            "UPDATE rooms SET quiet_since = ?2, summary = ?3, has_live_tasks = ?4 WHERE id = ?1",
            params![id, since, summary, quiet.map(|quiet| quiet.has_live_tasks)],
        )
        .await
    }

    /// Each with the time at which it was made.
    pub(crate) async fn add_tasks(&self, room_id: &str, tasks: &[(TaskId, i64)]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO tasks SELECT value ->> 0, ?1, value ->> 1 FROM json_each(?2)";
        self.execute(sql, params![room_id, Json(tasks)]).await
    }

    pub(crate) async fn remove_tasks(&self, room_id: &str, tasks: &[TaskId]) -> Result<()> {
        let sql = "DELETE FROM tasks WHERE room_id = ?1 AND id IN (SELECT value FROM json_each(?2))";
        self.execute(sql, params![room_id, Json(tasks)]).await
    }

    pub(crate) async fn place_of_task(&self, id: &str) -> Result<TaskPlace> {
        let sql = "SELECT room_id, number AS room_number, created_at FROM tasks JOIN rooms ON rooms.id = room_id WHERE tasks.id = ?1";
        self.optional(sql, params![id]).await?.ok_or(Error::NotFound("task"))
    }

    pub(crate) async fn add_tunnel(&self, id: &str, room_id: &str) -> Result<()> {
        self.execute("INSERT INTO tunnels VALUES (?1, ?2)", params![id, room_id]).await
    }

    pub(crate) async fn room_of_tunnel(&self, id: &str) -> Result<Option<String>> {
        let found = self.optional("SELECT room_id AS id FROM tunnels WHERE id = ?1", params![id]).await?;
        Ok(found.map(|Id { id }| id))
    }
}
