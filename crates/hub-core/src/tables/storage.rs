//! Counts of what the host's user has stored.

use autopilot_protocol::Timestamp;
use autopilot_protocol::storage::Storage;
use autopilot_protocol::task::TaskId;

use crate::error::Result;
use crate::ids::Owner;
use crate::sql::{Database, params};

const OWN: &str = "room IN (SELECT number FROM rooms WHERE owner = ?1)";

/// Only its counts are filled in.
pub(crate) fn counts(db: &dyn Database, owner: Owner) -> Result<Storage> {
    let (tasks, imported_tasks, oldest) = db.one(
        &format!(
            "SELECT count(*), count(*) FILTER (WHERE is_imported), min(created_at) FROM tasks WHERE {OWN}"
        ),
        params![owner],
    )?;
    Ok(Storage {
        rooms: db.one("SELECT count(*) FROM rooms WHERE owner = ?1", params![owner])?,
        requests: db
            .one(&format!("SELECT count(request) FROM costs WHERE {OWN} AND NOT is_copy"), params![owner])?,
        tasks,
        imported_tasks,
        oldest,
        ..Storage::default()
    })
}

/// The hub's own tasks with no worktree or archived work, none of whose agents has been live since `cutoff`.
pub(crate) fn tasks_over_by(db: &dyn Database, owner: Owner, cutoff: Timestamp) -> Result<Vec<TaskId>> {
    let sql = format!(
        "SELECT id FROM tasks
         WHERE number IN (SELECT task FROM task_agents INDEXED BY live_agents WHERE live_until < ?2) AND {OWN}
           AND NOT EXISTS (SELECT 1 FROM task_agents WHERE task = number AND live_until >= ?2)
           AND published IS NULL AND NOT EXISTS (SELECT 1 FROM worktrees WHERE task = number)"
    );
    Ok(db.all::<String>(&sql, params![owner, cutoff])?.into_iter().map(TaskId::new).collect())
}
