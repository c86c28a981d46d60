//! Reads the sessions of a program that keeps them in SQLite. The program's own module gives the queries.

use std::path::{Path, PathBuf};

use autopilot_agents::program::SessionRef;
use autopilot_protocol::Timestamp;
use autopilot_protocol::terminal::Transcript;
use rusqlite::{Connection, OpenFlags, Result};
use url::Url;

pub(super) fn sessions(file: &Path, query: &str, limit: usize) -> Result<Vec<Transcript>> {
    let database = open(file)?;
    let mut statement = database.prepare(query)?;
    let rows = statement.query_map([], |row| {
        Ok(Transcript {
            id: row.get(0)?,
            title: row.get(1)?,
            folder: row.get(2)?,
            changed_at: Timestamp(row.get(3)?),
            ..Transcript::default()
        })
    })?;
    // A row that cannot be read costs only its own session.
    Ok(rows.flatten().take(limit).collect())
}

/// It is empty if there is no such session.
pub(crate) fn lines(file: &Path, query: &str, session: &str) -> Result<String> {
    let database = open(file)?;
    let mut statement = database.prepare(query)?;
    statement.query_map([session], |row| Ok(row.get::<_, String>(0)? + "\n"))?.collect()
}

/// A session of the user's or of a subagent, and how it stands.
pub(crate) struct Listed {
    pub session: SessionRef,
    pub made_at: Timestamp,
    pub changed_at: Timestamp,
    pub bytes: u64,
}

/// One session and its subagents, or else all.
pub(crate) fn inventory(file: &Path, query: &str, session: Option<&str>) -> Result<Vec<Listed>> {
    let database = open(file)?;
    let mut statement = database.prepare(query)?;
    let rows = statement.query_map([session], |row| {
        Ok(Listed {
            session: SessionRef { id: row.get(0)?, parent: row.get(1)? },
            made_at: Timestamp(row.get(2)?),
            changed_at: Timestamp(row.get(3)?),
            bytes: row.get::<_, f64>(4)? as u64,
        })
    })?;
    rows.collect()
}

pub(crate) fn log_of(file: &Path) -> PathBuf {
    let mut log = file.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}

/// Even a reader makes a write-ahead log beside the file, unless it is told that nobody writes. With no log there,
/// nobody does.
fn open(file: &Path) -> Result<Connection> {
    match Url::from_file_path(file) {
        Ok(url) if !log_of(file).exists() => {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            Connection::open_with_flags(format!("{url}?immutable=1"), flags)
        }
        _ => Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY),
    }
}
