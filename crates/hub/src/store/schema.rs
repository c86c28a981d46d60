//! The database's shape, and the steps that bring an older one up to it.

use std::path::Path;

use rusqlite::Connection;

/// Step `n` takes `user_version` from `n` to `n + 1`. A released step never changes.
const MIGRATIONS: [&str; 4] =
    [include_str!("v1.sql"), include_str!("v2.sql"), include_str!("v3.sql"), include_str!("v4.sql")];
const FIRST_WITH_LEDGER: usize = 4;

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("a newer Autopilot wrote it (format {0}). Update this one")]
    TooNew(usize),
    #[error("{0}. It was left as it is: restore it from a backup, or move it away to start afresh")]
    Sqlite(#[from] rusqlite::Error),
}

pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open(path)?;
    db.set_prepared_statement_cache_capacity(128);
    // FULL, so that what was acknowledged survives a power cut as well as a crash.
    db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")?;
    // Otherwise each job's savepoint spills into a temporary file.
    db.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(db)
}

pub(super) fn migrate(db: &mut Connection) -> Result<(), OpenError> {
    let version: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let steps = MIGRATIONS.get(version..).ok_or(OpenError::TooNew(version))?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    for (step, reached) in steps.iter().zip(version + 1..) {
        let transaction = db.transaction()?;
        transaction.execute_batch(step)?;
        if reached == FIRST_WITH_LEDGER {
            super::ledger::enter_history(&transaction)?;
        }
        transaction.pragma_update(None, "user_version", reached)?;
        transaction.commit()?;
    }
    Ok(())
}
