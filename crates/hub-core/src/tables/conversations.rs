//! `conversations`: which task each of the agents' own sessions is, and how much of it was read.

use std::collections::HashMap;

use crate::error::Result;
use crate::ids::{Owner, TaskNumber};
use crate::sql::{Database, params};

pub(crate) struct Conversation {
    pub task: Option<TaskNumber>,
    pub is_deleted: bool,
}

pub(crate) fn get(db: &dyn Database, id: &str) -> Result<Option<Conversation>> {
    let row = db.optional("SELECT task, is_deleted FROM conversations WHERE id = ?1", params![id])?;
    Ok(row.map(|(task, is_deleted)| Conversation { task, is_deleted }))
}

/// It does nothing for a task that is not the host's, or if another task has the conversation.
pub(crate) fn link(db: &dyn Database, id: &str, task: TaskNumber) -> Result<()> {
    db.execute(
        "INSERT INTO conversations (id, task)
         SELECT ?1, tasks.number FROM tasks CROSS JOIN rooms ON rooms.number = room
         WHERE tasks.number = ?2 AND owner = ?3
         ON CONFLICT (id) DO UPDATE SET task = excluded.task, is_deleted = 0, fingerprint = NULL WHERE task IS NULL",
        params![id, task, Owner::HOST],
    )
}

/// `None` has the next import read it again.
pub(crate) fn set_fingerprint(db: &dyn Database, id: &str, fingerprint: Option<&str>) -> Result<()> {
    db.execute(
        "INSERT INTO conversations (id, fingerprint) VALUES (?1, ?2)
         ON CONFLICT (id) DO UPDATE SET fingerprint = excluded.fingerprint",
        params![id, fingerprint],
    )
}

/// The fingerprint of each session that was read, by its id.
pub fn fingerprints(db: &dyn Database) -> Result<HashMap<String, String>> {
    let rows = db.all("SELECT id, fingerprint FROM conversations WHERE fingerprint IS NOT NULL", &[])?;
    Ok(rows.into_iter().collect())
}

/// For a migration.
pub(crate) fn take_over_tasks(db: &dyn Database) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO conversations (id, task)
         SELECT conversation, tasks.number FROM tasks CROSS JOIN rooms ON rooms.number = room
         WHERE conversation IS NOT NULL AND owner = ?1
         UNION ALL SELECT session, task FROM terminals JOIN task_agents USING (room, agent)",
        params![Owner::HOST],
    )
}
