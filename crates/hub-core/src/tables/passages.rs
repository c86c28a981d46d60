//! `passages`, and the two indexes of their words. The schema deletes a passage's words with it.

use autopilot_protocol::Timestamp;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Row, params};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    Said,
    Output,
}

impl Index {
    fn table(self) -> &'static str {
        match self {
            Self::Said => "said_words",
            Self::Output => "output_words",
        }
    }
}

/// Where a record is kept.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub room: RoomNumber,
    pub task: Option<TaskNumber>,
    pub is_imported: bool,
}

/// The words that one record has for one index.
pub(crate) struct Entry {
    pub index: Index,
    pub seq: u64,
    pub at: Timestamp,
    pub text: String,
    /// The names in `text`, split into their parts.
    pub parts: String,
}

pub(crate) struct Filter<'a> {
    pub room: Option<RoomNumber>,
    pub agent: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

pub(crate) struct Found {
    pub id: i64,
    pub room: RoomNumber,
    pub task: Option<TaskNumber>,
    pub seq: u64,
    pub is_imported: bool,
    pub at: Timestamp,
}

impl FromRow for Found {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            room: row.get(1)?,
            task: row.get(2)?,
            seq: row.get(3)?,
            is_imported: row.get(4)?,
            at: row.get(5)?,
        })
    }
}

pub(crate) fn insert(db: &dyn Database, first_id: i64, entries: &[(Source, Entry)]) -> Result<()> {
    for (id, (source, entry)) in (first_id..).zip(entries) {
        db.execute(
            "INSERT INTO passages (id, room, task, seq, is_imported, is_output, at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![id, source.room, source.task, entry.seq, source.is_imported, entry.index == Index::Output, entry.at],
        )?;
    }
    // Any other statement in between could make FTS5 write out what it has gathered so far.
    for (id, (_, entry)) in (first_id..).zip(entries) {
        let sql = format!(
            "INSERT INTO {} (rowid, text, parts) VALUES (CAST(?1 AS INTEGER), ?2, ?3)",
            entry.index.table()
        );
        db.execute(&sql, params![id, entry.text, entry.parts])?;
    }
    Ok(())
}

/// The id and the time of the passage with the lowest id, and of that with the highest.
pub(crate) fn ends(db: &dyn Database) -> Result<Option<[(i64, Timestamp); 2]>> {
    let lowest = db.optional("SELECT id, at FROM passages ORDER BY id LIMIT 1", &[])?;
    let highest = db.optional("SELECT id, at FROM passages ORDER BY id DESC LIMIT 1", &[])?;
    Ok(lowest.zip(highest).map(Into::into))
}

/// The caller's passages that match an FTS5 `expression`, those with the highest ids first.
pub(crate) fn matching(
    db: &dyn Database,
    caller: &Caller,
    index: Index,
    expression: &str,
    Filter { room, agent, since, until }: &Filter,
    limit: usize,
) -> Result<Vec<Found>> {
    let words = index.table();
    let sql = format!(
        "SELECT passages.id, room, task, seq, is_imported, at
         FROM {words} CROSS JOIN passages ON passages.id = {words}.rowid CROSS JOIN rooms ON rooms.number = room
         WHERE {words} MATCH ?1 AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id) AND room = coalesce(?4, room)
           AND at >= coalesce(?6, at) AND (?7 IS NULL OR at < ?7)
           AND (?5 IS NULL OR ?5 = (SELECT coalesce(program, agent) FROM tasks WHERE tasks.number = task))
         ORDER BY {words}.rowid DESC LIMIT ?8"
    );
    db.all(&sql, params![expression, caller.owner, caller.only_room, room, agent, since, until, limit])
}

/// The room that has the fewest records left to index, and how far it has got.
pub(crate) fn room_behind(db: &dyn Database) -> Result<Option<(RoomNumber, u64)>> {
    db.optional(
        "SELECT number, indexed_seq FROM rooms WHERE indexed_seq < last_seq AND owner > 0
         ORDER BY last_seq - indexed_seq LIMIT 1",
        &[],
    )
}

pub(crate) fn set_indexed_seq(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<()> {
    db.execute("UPDATE rooms SET indexed_seq = ?2 WHERE number = ?1", params![room, seq])
}

pub(crate) fn delete_imported_from(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<()> {
    db.execute(
        "DELETE FROM passages INDEXED BY passages_by_task WHERE task = ?1 AND seq >= ?2 AND is_imported",
        params![task, seq],
    )
}

/// Merges up to `pages` of each index, and says whether there was any work. A negative number starts a merge of the
/// whole index, which is what drops the words of deleted passages.
pub(crate) fn merge(db: &dyn Database, pages: i64) -> Result<bool> {
    let changes = || db.one::<i64>("SELECT total_changes()", &[]);
    let mut has_worked = false;
    for words in [Index::Said, Index::Output].map(Index::table) {
        let before = changes()?;
        db.execute(&format!("INSERT INTO {words} ({words}, rank) VALUES ('merge', {pages})"), &[])?;
        // The command itself counts as one.
        has_worked |= changes()? - before > 1;
    }
    Ok(has_worked)
}
