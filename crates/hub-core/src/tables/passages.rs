//! `passages`, and the two indexes of their words. The schema deletes a passage's words with it.

use std::collections::HashMap;

use autopilot_protocol::Timestamp;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{Owner, RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, MAX_INTEGER, Row, params};

const HOUR_MS: i64 = 3_600_000;
/// Within an hour ids are close together, which keeps the indexes small.
const IDS_PER_HOUR: i64 = 1 << 28;
const LAST_HOUR: i64 = MAX_INTEGER / IDS_PER_HOUR - 1;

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

pub(crate) fn insert(db: &dyn Database, entries: &[(Source, Entry)]) -> Result<()> {
    let mut next_ids = HashMap::new();
    let mut numbered = Vec::with_capacity(entries.len());
    for (source, entry) in entries {
        let hour = first_id_of_hour(entry.at);
        let id = match next_ids.get(&hour) {
            Some(id) => *id,
            None => first_free_id(db, hour)?,
        };
        next_ids.insert(hour, id + 1);
        numbered.push((id, source, entry));
    }
    // FTS5 writes a segment whenever an id is lower than the one before.
    numbered.sort_by_key(|(id, ..)| *id);
    for (id, source, entry) in &numbered {
        db.execute(
            "INSERT INTO passages (id, room, task, seq, is_imported, is_output, at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![id, source.room, source.task, entry.seq, source.is_imported, entry.index == Index::Output, entry.at],
        )?;
    }
    // Any other statement in between could make FTS5 write out what it has gathered so far.
    for (id, _, entry) in &numbered {
        let sql = format!(
            "INSERT INTO {} (rowid, text, parts) VALUES (CAST(?1 AS INTEGER), ?2, ?3)",
            entry.index.table()
        );
        db.execute(&sql, params![id, entry.text, entry.parts])?;
    }
    Ok(())
}

fn first_id_of_hour(at: Timestamp) -> i64 {
    (at.0 / HOUR_MS).clamp(0, LAST_HOUR) * IDS_PER_HOUR
}

fn first_free_id(db: &dyn Database, first_of_hour: i64) -> Result<i64> {
    db.one(
        "SELECT coalesce(max(id) + 1, ?1) FROM passages WHERE id >= ?1 AND id < ?2",
        params![first_of_hour, first_of_hour + IDS_PER_HOUR],
    )
}

/// The caller's passages that match an FTS5 `expression`, those with the highest ids below `below` first.
pub(crate) fn matching(
    db: &dyn Database,
    caller: &Caller,
    index: Index,
    expression: &str,
    Filter { room, agent, since, until }: &Filter,
    below: Option<i64>,
    limit: usize,
) -> Result<Vec<Found>> {
    let words = index.table();
    let lowest = since.map_or(0, first_id_of_hour);
    let below = below.or(until.map(|until| first_id_of_hour(until) + IDS_PER_HOUR)).unwrap_or(MAX_INTEGER);
    let sql = format!(
        "SELECT passages.id, room, task, seq, is_imported, at
         FROM {words} CROSS JOIN passages ON passages.id = {words}.rowid CROSS JOIN rooms ON rooms.number = room
         WHERE {words} MATCH ?1 AND {words}.rowid >= CAST(?9 AS INTEGER) AND {words}.rowid < CAST(?10 AS INTEGER)
           AND owner = ?2 AND rooms.id = coalesce(?3, rooms.id) AND room = coalesce(?4, room)
           AND at >= coalesce(?6, at) AND (?7 IS NULL OR at < ?7)
           AND (?5 IS NULL OR ?5 COLLATE NOCASE = (SELECT coalesce(program, agent) FROM tasks WHERE tasks.number = task))
         ORDER BY {words}.rowid DESC LIMIT ?8"
    );
    db.all(
        &sql,
        params![expression, caller.owner, caller.only_room, room, agent, since, until, limit, lowest, below],
    )
}

/// Of the caller's tasks that have a title other than their first prompt, the latest first.
pub(crate) fn titles(
    db: &dyn Database,
    caller: &Caller,
    Filter { room, agent, since, until }: &Filter,
) -> Result<Vec<(TaskNumber, String, Timestamp)>> {
    db.all(
        "SELECT tasks.number, coalesce(user_title, title), coalesce(tasks.created_at, 0) AS at
         FROM tasks CROSS JOIN rooms ON rooms.number = room
         WHERE coalesce(user_title, title) IS NOT NULL AND coalesce(user_title, title) IS NOT first_prompt
           AND owner = ?1 AND rooms.id = coalesce(?2, rooms.id) AND room = coalesce(?3, room)
           AND (?4 IS NULL OR ?4 COLLATE NOCASE = coalesce(program, agent))
           AND at >= coalesce(?5, at) AND (?6 IS NULL OR at < ?6)
         ORDER BY at DESC",
        params![caller.owner, caller.only_room, room, agent, since, until],
    )
}

/// The room that has the fewest records left to index, and how far it has got.
pub(crate) fn room_behind(db: &dyn Database) -> Result<Option<(RoomNumber, u64)>> {
    db.optional(
        "SELECT number, indexed_seq FROM rooms WHERE indexed_seq < last_seq AND owner <> ?1
         ORDER BY last_seq - indexed_seq LIMIT 1",
        params![Owner::NOBODY],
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
