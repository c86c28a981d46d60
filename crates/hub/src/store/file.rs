//! Opens the database's file, or refuses it and leaves it as it is.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use autopilot_hub_core::{Error, Host, migrations};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::sqlite::Sqlite;

const REMEDY: &str =
    "It was left as it is: restore it from a backup, or move it and any hub.db-wal away to start afresh";
const HEADER: &[u8; 16] = b"SQLite format 3\0";
/// More than `hub-core` has statements.
const STATEMENT_CACHE_CAPACITY: usize = 384;
/// A log that one large commit made longer is cut back to this.
const LOG_BYTES_KEPT: i64 = 4 * 1024 * 1024;
/// Enough for the pages of one batch of an import.
const WRITER_CACHE_KIB: i64 = 8 * 1024;
/// An upgrade reads every record, so that of a larger file is announced.
const SLOW_UPGRADE_BYTES: u64 = 32 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("a newer Autopilot wrote it (format {0}). Update this one")]
    TooNew(usize),
    #[error("{0}. {REMEDY}")]
    Sqlite(#[from] rusqlite::Error),
    #[error(
        "it could not be upgraded ({0}), and was left as it is. \
         Check the disk's free space, and start again. If it is damaged, restore it from a backup"
    )]
    Migration(String),
    #[error("its start is missing or damaged. {REMEDY}")]
    MissingHeader,
}

/// Connects to a database that this release can use.
pub(crate) fn inspect(path: &Path) -> Result<Connection, OpenError> {
    // SQLite alone would take a stump for a new database, and discard its log.
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEADER.len() as u64).read_to_end(&mut header));
    let has_log = path.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
    if read.is_ok() && header != HEADER && (has_log || !header.is_empty()) {
        return Err(OpenError::MissingHeader);
    }
    let connection = connect(path)?;
    let version = schema_version(&connection)?;
    if version > migrations::LATEST_VERSION {
        return Err(OpenError::TooNew(version));
    }
    Ok(connection)
}

pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    // Otherwise a statement that comes near a partial index is compiled again whenever its values are bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // FULL, so that what was acknowledged survives a power cut as well as a crash.
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")?;
    // On macOS a plain sync leaves the data in the drive's cache. Other systems ignore this.
    connection.pragma_update(None, "fullfsync", true)?;
    // Otherwise each job's savepoint spills into a temporary file.
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(connection)
}

/// Connects, and migrates to the current format.
pub(super) fn open_for_writing(path: &Path, host: &dyn Host) -> Result<Connection, OpenError> {
    let connection = inspect(path)?;
    // A new file takes this up at once, and an older one when it is rebuilt.
    if !gives_space_back(&connection)? {
        connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    if schema_version(&connection)? != migrations::LATEST_VERSION {
        upgrade(&connection, path, host)?;
    }
    if !gives_space_back(&connection)?
        && let Err(error) = rebuild(&connection)
    {
        tracing::warn!(%error, "{path:?} cannot shrink until a hub starts with room on the disk for two copies of it");
    }
    connection.pragma_update(None, "journal_size_limit", LOG_BYTES_KEPT)?;
    connection.pragma_update(None, "cache_size", -WRITER_CACHE_KIB)?;
    // A deleted row may have held a secret. An upgrade deletes none, and would be much slower with this.
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

fn upgrade(connection: &Connection, path: &Path, host: &dyn Host) -> Result<(), OpenError> {
    if path.metadata().is_ok_and(|file| file.len() > SLOW_UPGRADE_BYTES) {
        tracing::warn!("upgrading {path:?}, which happens once and may take a few minutes");
    }
    migrations::migrate(&Sqlite(connection), host).map_err(|error| match error {
        Error::Storage(cause) => OpenError::Migration(cause),
        other => OpenError::Migration(other.to_string()),
    })?;
    // The log would otherwise keep the upgrade's size for as long as this hub runs.
    connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?;
    Ok(())
}

fn gives_space_back(connection: &Connection) -> rusqlite::Result<bool> {
    connection.pragma_query_value(None, "auto_vacuum", |row| row.get(0))
}

/// This also drops whatever release 0.1.0 deleted, which it left readable.
fn rebuild(connection: &Connection) -> rusqlite::Result<()> {
    // The copy that is made on the way could be larger than the memory.
    connection.pragma_update(None, "temp_store", "FILE")?;
    let rebuilt = connection.execute_batch("VACUUM");
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?;
    rebuilt
}

fn schema_version(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
