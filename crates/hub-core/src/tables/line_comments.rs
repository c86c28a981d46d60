//! `line_comments`.

use autopilot_protocol::checkout::LinePlace;
use autopilot_protocol::review::Side;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json, params};

/// It names its line and does not quote it, since a line may hold a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredComment {
    pub place: LinePlace,
    pub side: Side,
    pub text: String,
}

/// With their ids, oldest first.
pub fn all(db: &dyn Database, task: TaskNumber) -> Result<Vec<(u64, StoredComment)>> {
    let sql = "SELECT number, record FROM line_comments WHERE task = ?1 ORDER BY number";
    Ok(db
        .all::<(u64, Json<_>)>(sql, params![task])?
        .into_iter()
        .map(|(id, Json(comment))| (id, comment))
        .collect())
}

pub(crate) fn count(db: &dyn Database, task: TaskNumber) -> Result<u64> {
    db.one("SELECT count(*) FROM line_comments WHERE task = ?1", params![task])
}

pub(crate) fn insert(db: &dyn Database, task: TaskNumber, comment: &StoredComment) -> Result<()> {
    db.execute("INSERT INTO line_comments (task, record) VALUES (?1, ?2)", params![task, Json(comment)])
}

/// Returns whether there was such a comment.
pub(crate) fn set_text(db: &dyn Database, task: TaskNumber, id: u64, text: &str) -> Result<bool> {
    db.exists(
        "UPDATE line_comments SET record = json_set(record, '$.text', ?3) WHERE task = ?1 AND number = ?2 RETURNING 1",
        params![task, id, text],
    )
}

/// Returns whether there was such a comment.
pub(crate) fn delete(db: &dyn Database, task: TaskNumber, id: u64) -> Result<bool> {
    db.exists("DELETE FROM line_comments WHERE task = ?1 AND number = ?2 RETURNING 1", params![task, id])
}
