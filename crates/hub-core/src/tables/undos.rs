//! `undos`: for each task, a stack of what can be redone.

use autopilot_protocol::checkout::Snapshot;
use autopilot_protocol::review::ObjectId;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json, params};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    /// What was put back, such as `turn 2`.
    pub label: String,
    /// The turns that it took back whole.
    pub turns: Vec<u64>,
    pub before: Snapshot,
    /// The files as they were planned, and once they are written, as they came out.
    pub after: ObjectId,
    /// It is stored before the first file is written, so that one that is cut short can be redone.
    pub is_finished: bool,
}

/// Oldest first.
pub fn all(db: &dyn Database, task: TaskNumber) -> Result<Vec<Undo>> {
    let rows: Vec<Json<_>> =
        db.all("SELECT record FROM undos WHERE task = ?1 ORDER BY number", params![task])?;
    Ok(rows.into_iter().map(|Json(undo)| undo).collect())
}

pub fn push(db: &dyn Database, task: TaskNumber, undo: &Undo) -> Result<()> {
    db.execute("INSERT INTO undos (task, record) VALUES (?1, ?2)", params![task, Json(undo)])
}

pub fn pop(db: &dyn Database, task: TaskNumber) -> Result<()> {
    db.execute(
        "DELETE FROM undos WHERE number = (SELECT max(number) FROM undos WHERE task = ?1)",
        params![task],
    )
}
