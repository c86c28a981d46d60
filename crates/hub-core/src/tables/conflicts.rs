//! `conflicts`.

use autopilot_protocol::task::TaskId;

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json, params};

/// Each task that `task` conflicts with, and the files.
pub(crate) fn of(db: &dyn Database, task: TaskNumber) -> Result<Vec<(TaskNumber, Vec<String>)>> {
    let rows: Vec<(_, Json<_>)> =
        db.all("SELECT other, files FROM conflicts WHERE task = ?1 ORDER BY other", params![task])?;
    Ok(rows.into_iter().map(|(other, Json(files))| (other, files)).collect())
}

pub(crate) fn ids(db: &dyn Database, task: TaskNumber) -> Result<Vec<TaskId>> {
    let sql = "SELECT id FROM conflicts CROSS JOIN tasks ON number = other WHERE task = ?1 ORDER BY other";
    Ok(db.all::<String>(sql, params![task])?.into_iter().map(TaskId::new).collect())
}

pub(crate) fn clear(db: &dyn Database, task: TaskNumber) -> Result<()> {
    db.execute("DELETE FROM conflicts WHERE task = ?1 OR other = ?1", params![task])
}

pub(crate) fn insert(
    db: &dyn Database,
    task: TaskNumber,
    other: TaskNumber,
    files: &Vec<String>,
) -> Result<()> {
    db.execute(
        "INSERT INTO conflicts (task, other, files) VALUES (?1, ?2, ?3), (?2, ?1, ?3)",
        params![task, other, Json(files)],
    )
}
