//! Reads the sessions of a program that keeps them in SQLite. The program's own module gives the queries.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::terminal::Transcript;
use rusqlite::{Connection, OpenFlags, Result};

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
pub(super) fn lines(file: &Path, query: &str, session: &str) -> Result<String> {
    let database = open(file)?;
    let mut statement = database.prepare(query)?;
    statement.query_map([session], |row| Ok(row.get::<_, String>(0)? + "\n"))?.collect()
}

fn open(file: &Path) -> Result<Connection> {
    Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)
}
