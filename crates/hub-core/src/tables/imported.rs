//! `imported_threads`, `imported_blocks` and `imported_images`: what was read from agents' own files.
//!
//! A block's text has a line for each record: its sequence number, a space, and its frame.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Record;
use serde_json::value::RawValue;

use super::images::Content;
use super::records::{PAGE_BYTES, RawRecord};
use super::task_records::Side;
use crate::error::{Error, Result};
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Json, Packed, Row, Unpacked, params};

pub(crate) struct Thread {
    pub conversation: String,
    pub agent: String,
    pub revision: u64,
    pub last_seq: u64,
    pub limits: Option<Limits>,
    pub kept: Option<Kept>,
}

/// The bytes of a session's transcript, and of each of its subagents', by their ids.
pub type Sizes = BTreeMap<String, u64>;

/// The start of a thread that its files can no longer give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kept {
    pub last_seq: u64,
    pub until: Timestamp,
}

/// Where the imported part of a task ends, once the hub has seen the task live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub live_from: Timestamp,
    pub seq_limit: u64,
}

impl FromRow for Thread {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let limits = row.get::<Option<_>>(4)?.zip(row.get::<Option<_>>(5)?);
        let kept = row.get::<Option<_>>(6)?.zip(row.get::<Option<_>>(7)?);
        Ok(Self {
            conversation: row.get(0)?,
            agent: row.get(1)?,
            revision: row.get(2)?,
            last_seq: row.get(3)?,
            limits: limits.map(|(live_from, seq_limit)| Limits { live_from, seq_limit }),
            kept: kept.map(|(last_seq, until)| Kept { last_seq, until }),
        })
    }
}

pub(crate) struct Block {
    pub first_seq: u64,
    pub last_seq: u64,
    /// Equal for blocks with the same text.
    pub digest: u64,
    pub records: Packed,
}

/// Adds `record` to the text of a block.
pub(crate) fn write_line(text: &mut String, record: &Record) {
    let frame = serde_json::to_string(record).expect("a record has string keys");
    writeln!(text, "{} {frame}", record.seq()).expect("a string takes any text");
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = (u64, &str)> {
    text.split('\n')
        .filter_map(|line| line.split_once(' '))
        .filter_map(|(seq, frame)| Some((seq.parse().ok()?, frame)))
}

fn damaged(error: impl std::error::Error) -> Error {
    Error::Storage(error.to_string())
}

pub(crate) fn thread(db: &dyn Database, task: TaskNumber) -> Result<Option<Thread>> {
    db.optional(
        "SELECT conversation, agent, revision, last_seq, live_from, seq_limit, kept_seq, kept_until
         FROM imported_threads WHERE task = ?1",
        params![task],
    )
}

pub(crate) fn insert_thread(
    db: &dyn Database,
    task: TaskNumber,
    conversation: &str,
    agent: &str,
) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO imported_threads (task, conversation, agent) VALUES (?1, ?2, ?3)",
        params![task, conversation, agent],
    )
}

pub(crate) fn set_limits(db: &dyn Database, task: TaskNumber, limits: Limits) -> Result<()> {
    db.execute(
        "UPDATE imported_threads SET live_from = ?2, seq_limit = ?3 WHERE task = ?1",
        params![task, limits.live_from, limits.seq_limit],
    )
}

pub(crate) fn set_kept(db: &dyn Database, task: TaskNumber, kept: Kept) -> Result<()> {
    db.execute(
        "UPDATE imported_threads SET kept_seq = ?2, kept_until = ?3 WHERE task = ?1",
        params![task, kept.last_seq, kept.until],
    )
}

/// Gives the sizes that were stored before.
pub(crate) fn replace_sizes(db: &dyn Database, task: TaskNumber, sizes: &Sizes) -> Result<Sizes> {
    let Json(before) = db.one("SELECT sizes FROM imported_threads WHERE task = ?1", params![task])?;
    db.execute("UPDATE imported_threads SET sizes = ?2 WHERE task = ?1", params![task, Json(sizes)])?;
    Ok(before)
}

/// Notes that the thread's blocks have changed.
pub(crate) fn revise(db: &dyn Database, task: TaskNumber) -> Result<()> {
    db.execute(
        "UPDATE imported_threads
         SET revision = revision + 1, last_seq = (SELECT coalesce(max(last_seq), 0) FROM imported_blocks WHERE task = ?1)
         WHERE task = ?1",
        params![task],
    )
}

pub(crate) fn has_block(db: &dyn Database, task: TaskNumber, block: &Block) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM imported_blocks WHERE task = ?1 AND last_seq = ?2 AND digest = ?3",
        params![task, block.last_seq, block.digest],
    )
}

pub(crate) fn insert_block(db: &dyn Database, task: TaskNumber, block: &Block) -> Result<()> {
    db.execute(
        "INSERT INTO imported_blocks (task, first_seq, last_seq, digest, records) VALUES (?1, ?2, ?3, ?4, ?5)",
        params![task, block.first_seq, block.last_seq, block.digest, block.records],
    )
}

/// Deletes the blocks that reach `seq`, with their images, and gives the first sequence number of those.
pub(crate) fn delete_from(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<Option<u64>> {
    let sql = "DELETE FROM imported_blocks WHERE task = ?1 AND last_seq >= ?2 RETURNING first_seq";
    let Some(first_seq) = db.all::<u64>(sql, params![task, seq])?.into_iter().min() else { return Ok(None) };
    db.execute("DELETE FROM imported_images WHERE task = ?1 AND seq >= ?2", params![task, first_seq])?;
    Ok(Some(first_seq))
}

/// The records on one side of a sequence number, the nearest first.
pub(crate) fn records(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<RawRecord>> {
    let mut records = Vec::new();
    let mut bytes = 0;
    let mut side = side;
    while (records.len() as u64) < limit && bytes < PAGE_BYTES {
        let Some((first_seq, last_seq, Unpacked(text))) = nearest_block(db, task, side)? else { break };
        let lines: Vec<_> = match side {
            Side::Before(bound) => lines(&text).rev().filter(|(seq, _)| *seq < bound).collect(),
            Side::After(bound) => lines(&text).filter(|(seq, _)| *seq > bound).collect(),
        };
        for (seq, frame) in
            lines.into_iter().take((limit - records.len() as u64).try_into().unwrap_or(usize::MAX))
        {
            bytes += frame.len();
            records.push(RawRecord { seq, frame: RawValue::from_string(frame.to_owned()).map_err(damaged)? });
        }
        side = match side {
            Side::Before(_) => Side::Before(first_seq),
            Side::After(_) => Side::After(last_seq),
        };
    }
    Ok(records)
}

fn nearest_block(db: &dyn Database, task: TaskNumber, side: Side) -> Result<Option<(u64, u64, Unpacked)>> {
    const COLUMNS: &str = "SELECT first_seq, last_seq, records FROM imported_blocks WHERE task = ?1";
    match side {
        Side::Before(seq) => db.optional(
            &format!("{COLUMNS} AND first_seq < ?2 ORDER BY last_seq DESC LIMIT 1"),
            params![task, seq],
        ),
        Side::After(seq) => {
            db.optional(&format!("{COLUMNS} AND last_seq > ?2 ORDER BY last_seq LIMIT 1"), params![task, seq])
        }
    }
}

pub(crate) fn has_records(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool> {
    let (sql, seq) = match side {
        Side::Before(seq) => ("SELECT 1 FROM imported_blocks WHERE task = ?1 AND first_seq < ?2", seq),
        Side::After(seq) => ("SELECT 1 FROM imported_blocks WHERE task = ?1 AND last_seq > ?2", seq),
    };
    db.exists(sql, params![task, seq])
}

/// Reads single records. It keeps the last block, since the next record is often in it too.
#[derive(Default)]
pub(crate) struct Reader {
    last: Option<(TaskNumber, std::ops::RangeInclusive<u64>, String)>,
}

impl Reader {
    pub(crate) fn record(&mut self, db: &dyn Database, task: TaskNumber, seq: u64) -> Result<Option<Record>> {
        if !self.last.as_ref().is_some_and(|(last, range, _)| *last == task && range.contains(&seq)) {
            let block = nearest_block(db, task, Side::After(seq.saturating_sub(1)))?;
            self.last = block.map(|(first_seq, last_seq, Unpacked(text))| (task, first_seq..=last_seq, text));
        }
        let line = self.last.as_ref().and_then(|(_, _, text)| lines(text).find(|(found, _)| *found == seq));
        line.map(|(_, frame)| serde_json::from_str(frame).map_err(damaged)).transpose()
    }
}

pub(crate) fn insert_image(
    db: &dyn Database,
    task: TaskNumber,
    seq: u64,
    position: usize,
    content: &Content,
) -> Result<()> {
    let sql = "INSERT INTO imported_images (task, seq, position, content) VALUES (?1, ?2, ?3, ?4)";
    db.execute(sql, params![task, seq, position, content])
}

/// An image of a task in this room.
pub(crate) fn image(
    db: &dyn Database,
    room: RoomNumber,
    task: TaskNumber,
    seq: u64,
    position: u64,
) -> Result<Option<Content>> {
    db.optional(
        "SELECT content FROM imported_images CROSS JOIN tasks ON number = task
         WHERE room = ?1 AND task = ?2 AND seq = ?3 AND position = ?4",
        params![room, task, seq, position],
    )
}
