//! `viewed_files`.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, params};

pub(crate) fn all(db: &dyn Database, task: TaskNumber) -> Result<BTreeMap<String, String>> {
    let rows: Vec<(String, String)> =
        db.all("SELECT path, version FROM viewed_files WHERE task = ?1", params![task])?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn set(db: &dyn Database, task: TaskNumber, path: &str, version: Option<&str>) -> Result<()> {
    match version {
        Some(version) => db.execute(
            "INSERT OR REPLACE INTO viewed_files (task, path, version) VALUES (?1, ?2, ?3)",
            params![task, path, version],
        ),
        None => db.execute("DELETE FROM viewed_files WHERE task = ?1 AND path = ?2", params![task, path]),
    }
}
