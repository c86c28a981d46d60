//! The database's shape, and the steps that bring an older one up to it.

use std::fs::File;
use std::io::Read;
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
    #[error("{0}. {REMEDY}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("its start is missing or damaged. {REMEDY}")]
    Headless,
}

const REMEDY: &str =
    "It was left as it is: restore it from a backup, or move it and any hub.db-wal away to start afresh";
const HEADER: &[u8; 16] = b"SQLite format 3\0";

/// Opens a database, and gives its version. SQLite alone would take a stump for a new one, and discard its log.
pub(crate) fn inspect(path: &Path) -> Result<(Connection, usize), OpenError> {
    let mut header = Vec::new();
    let is_read =
        File::open(path).and_then(|file| file.take(HEADER.len() as u64).read_to_end(&mut header)).is_ok();
    let has_log = path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
    if is_read && header != HEADER && (has_log || !header.is_empty()) {
        return Err(OpenError::Headless);
    }
    let db = connect(path)?;
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > MIGRATIONS.len() { Err(OpenError::TooNew(version)) } else { Ok((db, version)) }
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

/// Opens a database for the writer, in the current format.
pub(super) fn open(path: &Path) -> Result<Connection, OpenError> {
    let (mut db, version) = inspect(path)?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    for (step, reached) in MIGRATIONS[version..].iter().zip(version + 1..) {
        let transaction = db.transaction()?;
        transaction.execute_batch(step)?;
        if reached == FIRST_WITH_LEDGER {
            super::ledger::enter_history(&transaction)?;
        }
        transaction.pragma_update(None, "user_version", reached)?;
        transaction.commit()?;
    }
    Ok(db)
}
