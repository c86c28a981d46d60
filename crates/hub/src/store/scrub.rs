//! Clears what was deleted from the disk, and gives its space back.
//!
//! SQLite zeroes a deleted row, but earlier forms of its page stay in the write-ahead log and in the database's
//! file until the log is copied back and cut.

use std::time::Duration;

use autopilot_hub_core::{Result, originals};
use rusqlite::Connection;

use super::sqlite::{Sqlite, storage_error};

/// How long readers are waited for. Nothing is written meanwhile.
const PATIENCE: Duration = Duration::from_millis(250);
/// What rusqlite gives each connection.
const USUAL_PATIENCE: Duration = Duration::from_secs(5);

/// So that the log stays within the data folder's reserve.
const PAGES_PER_SHRINK: u32 = 512;
const SHRINKS_PER_COMMIT: usize = 16;

/// It starts from zero, so that a hub also clears what its last run was killed in the middle of.
#[derive(Default)]
pub(super) struct Scrubber {
    /// The number of erasures that are off the disk.
    cleared: u64,
    /// Their number at the last try. Readers are waited for once for each, so that a stuck one stalls nothing.
    tried: u64,
}

impl Scrubber {
    /// What cannot be cleared now is tried again after the next commit, and there is one each minute.
    pub(super) fn after_commit(&mut self, connection: &Connection) {
        if let Err(error) = self.scrub(connection) {
            tracing::warn!(%error, "deleted text may stay in hub.db-wal for now");
        }
    }

    fn scrub(&mut self, connection: &Connection) -> Result<()> {
        let erasures = originals::erasures(&Sqlite(connection))?;
        if erasures == self.cleared {
            return Ok(());
        }
        let patience = if erasures == self.tried { Duration::ZERO } else { PATIENCE };
        self.tried = erasures;
        // Moving pages writes to the log too, which on a full disk has room only once it is cut.
        if cut_log(connection, patience).map_err(storage_error)?
            && shrink(connection, patience).map_err(storage_error)?
        {
            self.cleared = erasures;
        }
        Ok(())
    }
}

/// Cuts free pages off the file. It returns false if some are left for the next commit.
fn shrink(connection: &Connection, patience: Duration) -> rusqlite::Result<bool> {
    let free_pages = || connection.pragma_query_value(None, "freelist_count", |row| row.get::<_, u32>(0));
    for _ in 0..SHRINKS_PER_COMMIT {
        let before = free_pages()?;
        if before == 0 {
            return Ok(true);
        }
        connection.pragma(None, "incremental_vacuum", PAGES_PER_SHRINK, |_| Ok(()))?;
        if !cut_log(connection, patience)? {
            return Ok(false);
        }
        // A file that could not be rebuilt keeps its free pages.
        if free_pages()? == before {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns false if a reader was in the way.
fn cut_log(connection: &Connection, patience: Duration) -> rusqlite::Result<bool> {
    connection.busy_timeout(patience)?;
    let is_busy = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    connection.busy_timeout(USUAL_PATIENCE)?;
    Ok(!is_busy?)
}
