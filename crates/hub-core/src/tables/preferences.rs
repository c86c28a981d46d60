//! `preferences`: the hub's own few values.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::sql::{Database, Json, params};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preference {
    /// The fingerprint of the prices that the ledger's rows have.
    Prices,
    /// Whether sessions are imported as they appear and grow.
    IsFollowing,
    /// How many days an ended task is kept.
    TaskDays,
    /// How far the search indexes are cleared of what was deleted.
    Compaction,
}

pub(crate) fn get<T: DeserializeOwned>(db: &dyn Database, name: Preference) -> Result<Option<T>> {
    let value = db.optional("SELECT value FROM preferences WHERE name = ?1", params![Json(name)])?;
    Ok(value.map(|Json(value)| value))
}

pub(crate) fn set<T: Serialize>(db: &dyn Database, name: Preference, value: &T) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO preferences VALUES (?1, ?2)", params![Json(name), Json(value)])
}
