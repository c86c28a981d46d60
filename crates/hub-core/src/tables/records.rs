//! `records`: each room's log, as the frames that announced it.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use autopilot_domain::{bulk, raw_json};
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, Decision};
use autopilot_protocol::op::Diff;
use autopilot_protocol::room::{Chunk, Message, Post, Record};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, FromRow, Json, Packed, Row, UNBOUNDED, Unpacked, Value, params};

/// A page ends once it holds this much, however few records that is.
pub(super) const PAGE_BYTES: usize = 4 * 1024 * 1024;

/// A call's frame that is longer than a page of the database is packed.
const PACKED_FROM: usize = 4 * 1024;

/// A record as stored, to be passed on without parsing it.
pub struct RawRecord {
    pub seq: u64,
    pub frame: Box<RawValue>,
}

impl RawRecord {
    pub(crate) fn of(record: &Record) -> Result<Self> {
        Ok(Self { seq: record.seq(), frame: serde_json::value::to_raw_value(record).map_err(damaged)? })
    }

    /// The event or the call in it, or else all of it. That is how a post is answered.
    pub fn into_content(self) -> Result<Box<RawValue>> {
        for name in ["event", "call"] {
            if let Some(content) = raw_json::field(self.frame.get(), name).map_err(damaged)? {
                return Ok(content.to_owned());
            }
        }
        Ok(self.frame)
    }

    pub fn parse(&self) -> Result<Record> {
        parse(self.frame.get())
    }
}

impl FromRow for RawRecord {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let Unpacked(frame) = row.get(1)?;
        Ok(Self { seq: row.get(0)?, frame: RawValue::from_string(frame).map_err(damaged)? })
    }
}

impl FromRow for Record {
    fn from_row(row: &dyn Row) -> Result<Self> {
        parse(&row.get::<Unpacked>(0)?.0)
    }
}

fn parse(frame: &str) -> Result<Record> {
    bulk::read_record(frame).map_err(damaged)
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn damaged(error: serde_json::Error) -> Error {
    Error::Storage(error.to_string())
}

pub struct EventFilter {
    pub agent: Option<String>,
    pub event_type: Option<String>,
    pub since: Option<Timestamp>,
    pub since_seq: Option<u64>,
    pub limit: u64,
}

pub(super) fn raw_page(db: &dyn Database, sql: &str, parameters: &[Value]) -> Result<Vec<RawRecord>> {
    let mut bytes = 0;
    db.take_until(sql, parameters, |record: &RawRecord| {
        bytes += record.frame.get().len();
        bytes >= PAGE_BYTES
    })
}

pub(crate) fn fill_a_page(records: &[RawRecord]) -> bool {
    records.iter().map(|record| record.frame.get().len()).sum::<usize>() >= PAGE_BYTES
}

fn parsed<T: DeserializeOwned>(db: &dyn Database, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
    Ok(db.all(sql, parameters)?.into_iter().map(|Json(value)| value).collect())
}

/// `frame` is `record` as JSON.
pub(crate) fn insert(
    db: &dyn Database,
    room: RoomNumber,
    record: &Record,
    frame: &str,
    idempotency_key: Option<&str>,
) -> Result<()> {
    let (kind, author, event_type) = match record {
        Record::Message(message) => ("message", &message.sender, None),
        Record::AgentEvent { event } => ("event", &event.agent, Some(&event.event_type)),
        Record::ToolCall { call } => ("call", &call.agent, None),
        Record::Chunk(chunk) => ("chunk", &chunk.agent, None),
        Record::Taken(taken) => ("taken", &taken.agent, None),
        Record::Session(record) => ("session", &record.agent, None),
    };
    let created_at = record.created_at().unwrap_or_default();
    let stub = stub_of(record).filter(|_| frame.len() > PACKED_FROM);
    let packed = stub.is_some().then(|| Packed::new(frame));
    let frame = stub.map_or(Cow::Borrowed(frame), |call| json!({"call": call}).to_string().into());
    let is_passing = matches!(record, Record::Chunk(_) | Record::Session(_));
    let is_late = is_passing || first_after(db, room, created_at)?.is_some();
    db.execute(
        "INSERT INTO records (room, seq, kind, author, event_type, created_at, idempotency_key, frame, packed, is_late)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        params![room, record.seq(), kind, author, event_type, created_at, idempotency_key, *frame, packed, is_late],
    )
}

/// What queries read of a call whose frame is packed.
#[derive(Serialize)]
struct CallStub<'a> {
    call_seq: u64,
    decision: Option<&'a Decision>,
}

/// A request is never packed, since several queries read it while it waits.
fn stub_of(record: &Record) -> Option<CallStub<'_>> {
    let Record::ToolCall { call } = record else { return None };
    let stub = CallStub { call_seq: call.call_seq, decision: call.report.decision.as_ref() };
    call.report.approval.is_none().then_some(stub)
}

/// What an earlier post of this kind stored under `key`.
pub(crate) fn by_idempotency_key(
    db: &dyn Database,
    room: RoomNumber,
    post: &Post,
    key: &str,
) -> Result<Option<Record>> {
    let kind = match post {
        Post::Message(_) => "message",
        Post::Event(_) => "event",
        Post::Call(_) => "call",
    };
    // With `kind` bound, SQLite would plan the query anew each time, in case a partial index applies.
    let sql = format!(
        "SELECT coalesce(packed, frame) FROM records WHERE room = ?1 AND kind = '{kind}' AND idempotency_key = ?2"
    );
    db.optional(&sql, params![room, key])
}

/// The next records after `seq`, oldest first.
pub fn after(db: &dyn Database, room: RoomNumber, seq: u64, limit: u64) -> Result<Vec<RawRecord>> {
    let sql =
        "SELECT seq, coalesce(packed, frame) FROM records WHERE room = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3";
    raw_page(db, sql, params![room, seq, limit])
}

/// The next records after `seq` that may have words to find, and the sequence number up to which those are all.
pub(crate) fn indexable_after(
    db: &dyn Database,
    room: RoomNumber,
    seq: u64,
    limit: u64,
    byte_limit: usize,
) -> Result<(Vec<RawRecord>, u64)> {
    let mut bytes = 0;
    let records = db.take_until(
        "SELECT seq, coalesce(packed, frame) FROM records
         WHERE room = ?1 AND seq > ?2 AND (+kind IN ('message', 'call') OR event_type = 'tool_use')
         ORDER BY seq LIMIT ?3",
        params![room, seq, limit],
        |record: &RawRecord| {
            bytes += record.frame.get().len();
            bytes >= byte_limit
        },
    )?;
    let reached_seq = match records.last() {
        Some(last) if bytes >= byte_limit || records.len() as u64 == limit => last.seq,
        _ => super::rooms::last_seq(db, room)?,
    };
    Ok((records, reached_seq))
}

/// The records before `seq` other than heartbeats, latest first.
pub(crate) fn before(db: &dyn Database, room: RoomNumber, seq: u64, limit: u64) -> Result<Vec<RawRecord>> {
    let sql = "SELECT seq, coalesce(packed, frame) FROM records INDEXED BY without_heartbeats
               WHERE room = ?1 AND seq < ?2 AND event_type IS NOT 'heartbeat' ORDER BY seq DESC LIMIT ?3";
    raw_page(db, sql, params![room, seq, limit])
}

/// Whether there is a record other than a heartbeat before `seq`.
pub(crate) fn exists_before(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<bool> {
    let sql = "SELECT 1 FROM records INDEXED BY without_heartbeats
               WHERE room = ?1 AND seq < ?2 AND event_type IS NOT 'heartbeat' LIMIT 1";
    db.exists(sql, params![room, seq])
}

pub(crate) fn heartbeats_after(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<RawRecord>> {
    let sql = "SELECT seq, coalesce(packed, frame) FROM records WHERE room = ?1 AND seq > ?2 AND event_type = 'heartbeat'";
    raw_page(db, sql, params![room, seq])
}

/// Of the records before `seq`: each request that waits, and the last word on its call.
pub(crate) fn requests_before(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<RawRecord>> {
    // CROSS fixes the order of each join. SQLite would otherwise walk the whole room.
    db.all(
        "SELECT seq, coalesce(packed, frame) FROM approvals CROSS JOIN records USING (room, seq) WHERE room = ?1 AND seq < ?2
         UNION ALL
         SELECT records.seq, coalesce(packed, frame) FROM approvals
             CROSS JOIN ledger ON ledger.room = ?1 AND asked_seq = approvals.seq AND last_seq > asked_seq
             CROSS JOIN records ON records.room = ?1 AND records.seq = last_seq
             WHERE approvals.room = ?1 AND last_seq < ?2",
        params![room, seq],
    )
}

/// Oldest first.
pub(crate) fn chunks_before(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<Chunk>> {
    let sql = "SELECT frame FROM records INDEXED BY chunks WHERE room = ?1 AND seq < ?2 AND kind = 'chunk' ORDER BY seq";
    parsed(db, sql, params![room, seq])
}

/// The last `limit` messages before a sequence number, oldest first.
pub fn messages(
    db: &dyn Database,
    room: RoomNumber,
    before_seq: Option<u64>,
    limit: u64,
) -> Result<Vec<Message>> {
    let sql = "SELECT frame FROM records INDEXED BY messages
               WHERE room = ?1 AND kind = 'message' AND seq < ?2 ORDER BY seq DESC LIMIT ?3";
    let mut messages = parsed(db, sql, params![room, before_seq.unwrap_or(UNBOUNDED), limit])?;
    messages.reverse();
    Ok(messages)
}

/// Of the messages after `seq`, oldest first.
pub fn message_seqs(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<u64>> {
    let sql = "SELECT seq FROM records INDEXED BY messages WHERE room = ?1 AND kind = 'message' AND seq > ?2 ORDER BY seq";
    db.all(sql, params![room, seq])
}

/// As many of these records as a page holds, oldest first.
pub fn with_seqs(db: &dyn Database, room: RoomNumber, seqs: &[u64]) -> Result<Vec<RawRecord>> {
    let sql = "SELECT seq, coalesce(packed, frame) FROM records
               WHERE room = ?1 AND seq IN (SELECT value FROM json_each(?2)) ORDER BY seq";
    raw_page(db, sql, params![room, Json(seqs)])
}

pub(crate) fn message(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Message>> {
    let sql = "SELECT frame FROM records WHERE room = ?1 AND seq = ?2 AND kind = 'message'";
    Ok(parsed(db, sql, params![room, seq])?.pop())
}

/// Of the first events after the filter's start, or with no start the latest. Oldest first either way.
pub fn event_seqs(db: &dyn Database, room: RoomNumber, filter: &EventFilter) -> Result<Vec<u64>> {
    let EventFilter { agent, event_type, since, since_seq, limit } = filter;
    let direction = if since.is_some() || since_seq.is_some() { "ASC" } else { "DESC" };
    let sql = format!(
        "SELECT seq FROM records
         WHERE room = ?1 AND seq > ?2 AND +kind = 'event' AND (?3 IS NULL OR created_at > ?3)
           AND author = coalesce(?4, author) AND event_type = coalesce(?5, event_type)
         ORDER BY seq {direction} LIMIT ?6"
    );
    let mut seqs = db.all(&sql, params![room, since_seq.unwrap_or(0), since, agent, event_type, limit])?;
    seqs.sort_unstable();
    Ok(seqs)
}

pub(crate) fn last_chunk(db: &dyn Database, agent: &AgentRef) -> Result<Option<Chunk>> {
    let sql = "SELECT frame FROM records INDEXED BY chunks
               WHERE room = ?1 AND author = ?2 AND kind = 'chunk' ORDER BY seq DESC LIMIT 1";
    Ok(parsed(db, sql, params![agent.room, agent.name])?.pop())
}

/// Oldest first.
pub(crate) fn chunks(db: &dyn Database, agent: &AgentRef) -> Result<Vec<Chunk>> {
    let sql = "SELECT frame FROM records INDEXED BY chunks
               WHERE room = ?1 AND author = ?2 AND kind = 'chunk' ORDER BY seq";
    parsed(db, sql, params![agent.room, agent.name])
}

pub(crate) fn delete_chunks(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    db.execute(
        "DELETE FROM records INDEXED BY chunks WHERE room = ?1 AND author = ?2 AND kind = 'chunk'",
        params![agent.room, agent.name],
    )
}

pub(crate) fn delete_message(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<()> {
    db.execute("DELETE FROM records WHERE room = ?1 AND seq = ?2 AND kind = 'message'", params![room, seq])
}

pub(crate) fn delete_session(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    db.execute(
        "DELETE FROM records INDEXED BY sessions WHERE room = ?1 AND author = ?2 AND kind = 'session'",
        params![agent.room, agent.name],
    )
}

/// Returns whether there were any.
pub(crate) fn delete_events_before(db: &dyn Database, cutoff: Timestamp, limit: usize) -> Result<bool> {
    db.exists(
        "DELETE FROM records
         WHERE rowid IN (SELECT rowid FROM records WHERE kind = 'event' AND created_at < ?1 LIMIT ?2)
         RETURNING 1",
        params![cutoff, limit],
    )
}

pub(crate) fn get(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Record>> {
    db.optional(
        "SELECT coalesce(packed, frame) FROM records WHERE room = ?1 AND seq = ?2",
        params![room, seq],
    )
}

pub(crate) fn author(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<String>> {
    db.optional("SELECT author FROM records WHERE room = ?1 AND seq = ?2", params![room, seq])
}

pub(crate) fn diffs(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<Diff>> {
    Ok(match get(db, room, seq)? {
        Some(Record::ToolCall { call }) => call.report.diffs.unwrap_or_default(),
        _ => Vec::new(),
    })
}

pub(crate) fn approval(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Approval>> {
    let sql = "SELECT frame -> '$.call.approval' FROM records WHERE room = ?1 AND seq = ?2";
    Ok(parsed(db, sql, params![room, seq])?.pop())
}

pub(crate) fn decision(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Decision>> {
    let sql = "SELECT coalesce(frame -> '$.call.decision', 'null') FROM records WHERE room = ?1 AND seq = ?2";
    Ok(parsed::<Option<Decision>>(db, sql, params![room, seq])?.pop().flatten())
}

/// The first record that is dated after `time`.
pub(crate) fn first_after(db: &dyn Database, room: RoomNumber, time: Timestamp) -> Result<Option<u64>> {
    db.optional(
        "SELECT seq FROM records INDEXED BY records_by_time
         WHERE room = ?1 AND created_at > ?2 AND NOT is_late ORDER BY created_at, seq LIMIT 1",
        params![room, time],
    )
}

/// The time of the last record at or before `seq`.
pub(crate) fn time_at(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Timestamp>> {
    db.optional(
        "SELECT created_at FROM records WHERE room = ?1 AND seq <= ?2 ORDER BY seq DESC LIMIT 1",
        params![room, seq],
    )
}

/// The records up to `last_seq` of the call that began at `call_seq`.
pub(crate) fn of_call(
    db: &dyn Database,
    room: RoomNumber,
    call_seq: u64,
    last_seq: u64,
) -> Result<Vec<Record>> {
    let sql = "SELECT coalesce(packed, frame) FROM records WHERE room = ?1 AND seq BETWEEN ?2 AND ?3
                 AND (seq = ?2 OR (kind = 'call' AND frame ->> '$.call.call_seq' = ?2))";
    db.all(sql, params![room, call_seq, last_seq])
}

/// The thread of `agent`, or of everyone, latest first. It ends with the record that passes `byte_limit`.
pub(crate) fn thread(
    db: &dyn Database,
    room: RoomNumber,
    range: RangeInclusive<u64>,
    agent: Option<&str>,
    limit: u64,
    byte_limit: usize,
) -> Result<Vec<Record>> {
    let mut bytes = 0;
    let rows = db.take_until(
        "SELECT seq, coalesce(packed, frame) FROM records
         WHERE room = ?1 AND seq BETWEEN ?2 AND ?3 AND event_type IS NOT 'heartbeat'
           AND (?4 IS NULL OR author = ?4 OR (kind = 'message' AND frame ->> '$.to' = ?4))
         ORDER BY seq DESC LIMIT ?5",
        params![room, range.start(), range.end(), agent, limit],
        |record: &RawRecord| {
            bytes += record.frame.get().len();
            bytes > byte_limit
        },
    )?;
    rows.iter().map(RawRecord::parse).collect()
}

/// Each agent's last few calls and events of each type, and more of those that update to-dos.
pub(crate) fn last_of_each_kind(
    db: &dyn Database,
    room: RoomNumber,
    range: RangeInclusive<u64>,
) -> Result<Vec<Record>> {
    let sql = "SELECT coalesce(packed, frame) FROM records WHERE room = ?1 AND seq IN (
                   SELECT seq FROM (
                       SELECT seq, event_type,
                           row_number() OVER (PARTITION BY author, kind, event_type ORDER BY seq DESC) AS age
                       FROM records WHERE room = ?1 AND seq BETWEEN ?2 AND ?3 AND kind IN ('event', 'call'))
                   WHERE age <= CASE event_type WHEN 'task_update' THEN 200 ELSE 4 END)";
    db.all(sql, params![room, range.start(), range.end()])
}

/// The sequence numbers of the messages that an agent took off its queue.
pub(crate) fn taken_messages(db: &dyn Database, room: RoomNumber) -> Result<Vec<u64>> {
    db.all("SELECT frame ->> '$.message_seq' FROM records WHERE room = ?1 AND kind = 'taken'", params![room])
}

pub(crate) fn created_at(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<Timestamp>> {
    db.optional("SELECT created_at FROM records WHERE room = ?1 AND seq = ?2", params![room, seq])
}
