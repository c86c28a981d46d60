//! `recent`: the repositories that were explored last.

use autopilot_protocol::Timestamp;

use crate::error::Result;
use crate::sql::{Database, params};

pub(crate) fn put(db: &dyn Database, target: &str, now: Timestamp) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO recent (target, explored_at) VALUES (?1, ?2)", params![target, now])
}

pub(crate) fn truncate(db: &dyn Database, length: usize) -> Result<()> {
    db.execute(
        "DELETE FROM recent WHERE rowid NOT IN (SELECT rowid FROM recent ORDER BY explored_at DESC LIMIT ?1)",
        params![length],
    )
}

/// Latest first.
pub(crate) fn all(db: &dyn Database) -> Result<Vec<String>> {
    db.all("SELECT target FROM recent ORDER BY explored_at DESC", &[])
}
