//! Finds tasks in `tasks`, without reading their agents.

use std::ops::ControlFlow;

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::Scope;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Row, params};

const WITH_WORKTREE: &str = "SELECT task FROM worktrees UNION ALL
    SELECT number FROM tasks INDEXED BY published_worktrees WHERE published ->> '$.worktree' IS NOT NULL";

pub(crate) struct Selection {
    pub scope: Scope,
    /// Only the tasks that are live at this time.
    pub live_at: Option<Timestamp>,
    pub has_worktree: bool,
    pub room: Option<RoomNumber>,
    pub before: Option<TaskNumber>,
    pub created_before: Option<Timestamp>,
}

/// What a task is searched by.
pub(crate) struct Names {
    pub id: String,
    pub title: Option<String>,
    pub branch: Option<String>,
}

impl FromRow for Names {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self { id: row.get(1)?, title: row.get(2)?, branch: row.get(3)? })
    }
}

/// The newest `limit` of the caller's tasks that pass `test`. That is not in SQL, which knows only ASCII's cases.
pub(crate) fn select(
    db: &dyn Database,
    caller: &Caller,
    &Selection { scope, live_at, has_worktree, room, before, created_before }: &Selection,
    limit: u64,
    test: impl Fn(&Names) -> bool,
) -> Result<Vec<TaskNumber>> {
    let in_scope = match scope {
        Scope::Current => "archived_at IS NULL AND NOT tasks.is_imported",
        Scope::Unarchived => "archived_at IS NULL",
        Scope::Archived => "archived_at IS NOT NULL",
        Scope::All => "1",
    };
    let in_worktree =
        if has_worktree { format!("tasks.number IN ({WITH_WORKTREE})") } else { "1".to_owned() };
    let from_worktrees = format!("({WITH_WORKTREE}) CROSS JOIN tasks ON tasks.number = task");
    let in_room = if room.is_some() { "tasks.room = ?3" } else { "?3 IS NULL" };
    // An import comes newest first, so a task's number does not tell its age.
    let is_older = match before {
        Some(_) => {
            "coalesce(tasks.created_at, 0) <= (SELECT coalesce(created_at, 0) FROM tasks WHERE number = ?4)
             AND (coalesce(tasks.created_at, 0), tasks.number)
                 < (SELECT coalesce(created_at, 0), number FROM tasks WHERE number = ?4)"
        }
        None => "?4 IS NULL",
    };
    let (source, is_live) = match live_at {
        Some(_) => (
            "task_agents INDEXED BY live_agents
             CROSS JOIN tasks ON tasks.number = task AND tasks.agent = task_agents.agent",
            "live_until > ?5",
        ),
        None if has_worktree => (&*from_worktrees, "?5 IS NULL"),
        None => ("tasks", "?5 IS NULL"),
    };
    let sql = format!(
        "SELECT tasks.number, tasks.id, coalesce(user_title, title, first_prompt), branch
         FROM {source} CROSS JOIN rooms ON rooms.number = tasks.room
         WHERE owner = ?1 AND rooms.id = coalesce(?2, rooms.id) AND {in_room} AND {is_older} AND {is_live}
           AND {in_scope} AND {in_worktree} AND (?6 IS NULL OR coalesce(tasks.created_at, 0) < ?6)
         ORDER BY coalesce(tasks.created_at, 0) DESC, tasks.number DESC"
    );
    let mut found = Vec::new();
    db.query(
        &sql,
        params![caller.owner, caller.only_room, room, before, live_at, created_before],
        &mut |row| {
            if test(&Names::from_row(row)?) {
                found.push(row.get(0)?);
            }
            Ok(if (found.len() as u64) < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        },
    )?;
    Ok(found)
}

/// Whether any room has a task that is live or needs the user.
pub fn are_any_live(db: &dyn Database, now: Timestamp) -> Result<bool> {
    db.exists("SELECT 1 FROM task_agents INDEXED BY live_agents WHERE live_until > ?1 LIMIT 1", params![now])
}

/// Whether the task still exists, in a room that the caller sees.
pub fn is_visible(db: &dyn Database, caller: &Caller, task: TaskNumber) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM tasks CROSS JOIN rooms ON rooms.number = room
         WHERE tasks.number = ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id)",
        params![task, caller.owner, caller.only_room],
    )
}
