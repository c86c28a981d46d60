//! A room's log: appending to it, and the ways of reading it.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{AgentEvent, Message, Page, Post, Record, Stamp};
use autopilot_protocol::tunnel::AgentCommand;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde_json::value::RawValue;

use super::agents::{self, AgentRef};
use super::rooms::{self, RoomNumber};
use super::tunnels;
use super::{ANNOUNCED_FRAME_LIMIT, Change, Json, Write, ledger, new_id, spending};
use crate::error::Error;

/// A page ends once it holds this much, however few records that is.
const PAGE_BYTES: usize = 4 * 1024 * 1024;
/// The latest page also holds the heartbeats among this many last records.
const HEARTBEAT_SPAN: u64 = 100;
pub(crate) const NO_LIMIT: u64 = i64::MAX as u64;

/// A record as stored, to be passed on without parsing it.
pub(crate) struct Stored {
    pub seq: u64,
    pub frame: Box<RawValue>,
}

impl Write<'_> {
    /// Appends `post`, or gives what an earlier post with the same key stored.
    pub(crate) fn post(
        &mut self,
        room: RoomNumber,
        post: Post,
        key: Option<&str>,
        now: Timestamp,
    ) -> Result<Record, Error> {
        let kind = match post {
            Post::Message(_) => "message",
            Post::Event(_) => "event",
            Post::Call(_) => "call",
        };
        if key.is_some() {
            // With `kind` bound, SQLite would plan it anew each time, in case a partial index applies.
            let sql = format!(
                "SELECT frame FROM records WHERE room = ?1 AND kind = '{kind}' AND idempotency_key = ?2"
            );
            if let Some(Json(earlier)) =
                self.db.prepare_cached(&sql)?.query_row(params![room.0, key], |row| row.get(0)).optional()?
            {
                return Ok(earlier);
            }
        }
        let record = match post {
            Post::Message(mut message) => {
                let stamp = self.stamp(room, true, now)?;
                if let Some(agent) = message.to.clone() {
                    let seat = tunnels::of_seat(self.db, &AgentRef { room, agent })?.seat;
                    self.order(
                        &seat,
                        &AgentCommand::Prompt {
                            text: message.content.clone(),
                            context: message.context.take(),
                        },
                        Some(stamp.seq),
                    )?;
                }
                Record::Message(message.stamp(stamp, key.map(str::to_owned)))
            }
            Post::Event(event) => {
                if event.ends_run() {
                    self.cancel_calls(room, &event.agent, "The run ended first.", now)?;
                }
                Record::AgentEvent { event: event.stamp(self.stamp(room, false, now)?) }
            }
            Post::Call(call) => self.track_call(room, *call, false, now)?,
        };
        Ok(self.keep(room, record, key)?)
    }

    /// Appends a record, with all that is worked out from it.
    pub(super) fn keep(
        &mut self,
        room: RoomNumber,
        mut record: Record,
        key: Option<&str>,
    ) -> rusqlite::Result<Record> {
        let seat = AgentRef { room, agent: record.agent().to_owned() };
        spending::enter(self.db, room, &record, || agents::agent(self.db, &seat))?;
        let entry = ledger::enter(self.db, room, &record)?;
        if let (Record::ToolCall { call }, Some(entry)) = (&mut record, &entry)
            && call.is_outcome()
        {
            call.repeat = self.repeat(&seat, entry)?;
        }
        self.append(room, &record, key)?;
        entry
            .map(|entry| self.touch_files(room, entry, record.created_at().unwrap_or_default()))
            .transpose()?;
        Ok(record)
    }

    /// Takes the room's next sequence number.
    pub(super) fn stamp(
        &self,
        room: RoomNumber,
        is_message: bool,
        now: Timestamp,
    ) -> rusqlite::Result<Stamp> {
        let advance =
            "UPDATE rooms SET last_seq = last_seq + 1, message_count = message_count + ?2 WHERE number = ?1";
        self.db.prepare_cached(advance)?.execute(params![room.0, is_message])?;
        let mut query = self.db.prepare_cached("SELECT id, last_seq FROM rooms WHERE number = ?1")?;
        query.query_row([room.0], |row| {
            Ok(Stamp { id: new_id(), room_id: row.get(0)?, seq: row.get(1)?, created_at: now })
        })
    }

    pub(super) fn append(
        &mut self,
        room: RoomNumber,
        record: &Record,
        key: Option<&str>,
    ) -> rusqlite::Result<()> {
        let (kind, author, event_type) = match record {
            Record::Message(message) => ("message", &message.sender, None),
            Record::AgentEvent { event } => ("event", &event.agent, Some(&event.event_type)),
            Record::ToolCall { call } => ("call", &call.agent, None),
            Record::Chunk(chunk) => ("chunk", &chunk.agent, None),
            Record::Taken(taken) => ("taken", &taken.agent, None),
            Record::Session(record) => ("session", &record.agent, None),
        };
        let frame = serde_json::to_string(record).expect("a record has string keys");
        let (seq, created_at) = (record.seq(), record.created_at().unwrap_or_default().0);
        let sql =
            "INSERT INTO records (room, seq, kind, author, event_type, created_at, idempotency_key, frame)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
        self.db
            .prepare_cached(sql)?
            .execute(params![room.0, seq, kind, author, event_type, created_at, key, frame])?;
        if let Some(news) = autopilot_domain::status::delta(record) {
            self.update_board(room, news)?;
        }
        self.changes.push(Change::Record {
            room,
            seq,
            frame: (frame.len() <= ANNOUNCED_FRAME_LIMIT).then(|| frame.into()),
        });
        Ok(())
    }
}

fn read_stored(row: &rusqlite::Row) -> rusqlite::Result<Stored> {
    Ok(Stored { seq: row.get(0)?, frame: row.get::<_, Json<_>>(1)?.0 })
}

/// The rows of `sql` up to [`PAGE_BYTES`].
fn stored(db: &Connection, sql: &str, parameters: impl Params) -> rusqlite::Result<Vec<Stored>> {
    let mut query = db.prepare_cached(sql)?;
    let rows = query.query_map(parameters, read_stored)?;
    let mut bytes = 0;
    rows.take_while(|row| {
        let had_room = bytes < PAGE_BYTES;
        bytes += row.as_ref().map_or(0, |row| row.frame.get().len());
        had_room
    })
    .collect()
}

/// The next records after `seq`, oldest first.
pub(crate) fn after(db: &Connection, room: RoomNumber, seq: u64, limit: u64) -> Result<Vec<Stored>, Error> {
    let sql = "SELECT seq, frame FROM records WHERE room = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3";
    Ok(stored(db, sql, params![room.0, seq, limit])?)
}

/// The latest records before `before_seq`. Heartbeats do not count, or a quiet week would hide the chat.
pub(crate) fn page(
    db: &Connection,
    room: RoomNumber,
    before_seq: Option<u64>,
    limit: u64,
) -> Result<Page<Box<RawValue>>, Error> {
    let sql = "SELECT seq, frame FROM records INDEXED BY without_heartbeats
               WHERE room = ?1 AND seq < ?2 AND event_type IS NOT 'heartbeat' ORDER BY seq DESC LIMIT ?3";
    let mut records = stored(db, sql, params![room.0, before_seq.unwrap_or(NO_LIMIT), limit])?;
    let oldest = records.last().map(|record| record.seq);
    let has_older = !stored(db, sql, params![room.0, oldest.unwrap_or(0), 1])?.is_empty();
    let last_seq = rooms::last_seq(db, room)?;
    if before_seq.is_none() {
        let sql = "SELECT seq, frame FROM records WHERE room = ?1 AND seq > ?2 AND event_type = 'heartbeat'";
        records.extend(stored(db, sql, params![room.0, last_seq.saturating_sub(HEARTBEAT_SPAN)])?);
        // However much came after them, requests that wait and messages that are being written are part of the present.
        // CROSS fixes the order of the join. SQLite would otherwise walk the whole room.
        let open = "SELECT seq, frame FROM approvals CROSS JOIN records USING (room, seq) WHERE room = ?1 AND seq < ?2
                    UNION ALL SELECT records.seq, frame FROM approvals
                        CROSS JOIN ledger ON ledger.room = ?1 AND asked_seq = approvals.seq AND last_seq > asked_seq
                        CROSS JOIN records ON records.room = ?1 AND records.seq = last_seq WHERE approvals.room = ?1 AND last_seq < ?2
                    UNION ALL SELECT seq, frame FROM records INDEXED BY chunks WHERE room = ?1 AND seq < ?2 AND kind = 'chunk'";
        records.extend(
            db.prepare_cached(open)?
                .query_map(params![room.0, oldest], read_stored)?
                .collect::<Result<Vec<_>, _>>()?,
        );
    }
    records.sort_by_key(|record| record.seq);
    Ok(Page {
        records: records.into_iter().map(|record| record.frame).collect(),
        older: oldest.filter(|_| has_older),
        last_seq,
        board: rooms::board(db, room)?,
        now: Timestamp::now(),
    })
}

/// The last `limit` messages between two sequence numbers, oldest first.
pub(crate) fn messages(
    db: &Connection,
    room: RoomNumber,
    after_seq: u64,
    before_seq: u64,
    limit: u64,
) -> Result<Vec<Message>, Error> {
    let mut query = db.prepare_cached(
        "SELECT frame FROM records INDEXED BY messages
         WHERE room = ?1 AND kind = 'message' AND seq > ?2 AND seq < ?3 ORDER BY seq DESC LIMIT ?4",
    )?;
    let rows = query.query_map(params![room.0, after_seq, before_seq, limit], |row| {
        Ok(row.get::<_, Json<Message>>(0)?.0)
    })?;
    let mut messages = rows.collect::<Result<Vec<_>, _>>()?;
    messages.reverse();
    Ok(messages)
}

/// Which events to read.
pub(crate) struct EventFilter {
    pub agent: Option<String>,
    pub event_type: Option<String>,
    pub since: Option<Timestamp>,
    pub since_seq: Option<u64>,
    pub limit: u64,
}

/// The first events after the filter's start, or with no start the latest. Oldest first either way.
pub(crate) fn events(
    db: &Connection,
    room: RoomNumber,
    filter: &EventFilter,
) -> Result<Vec<AgentEvent>, Error> {
    let EventFilter { agent, event_type, since, since_seq, limit } = filter;
    let direction = if since.is_some() || since_seq.is_some() { "ASC" } else { "DESC" };
    let mut query = db.prepare_cached(&format!(
        "SELECT frame -> '$.event' FROM records
         WHERE room = ?1 AND seq > ?2 AND +kind = 'event' AND created_at > ?3
           AND author = coalesce(?4, author) AND event_type = coalesce(?5, event_type)
         ORDER BY seq {direction} LIMIT ?6"
    ))?;
    let parameters = params![
        room.0,
        since_seq.unwrap_or(0),
        since.map_or(i64::MIN, |since| since.0),
        agent,
        event_type,
        limit
    ];
    let rows = query.query_map(parameters, |row| Ok(row.get::<_, Json<AgentEvent>>(0)?.0))?;
    let mut events = rows.collect::<Result<Vec<_>, _>>()?;
    events.sort_by_key(|event| event.seq);
    Ok(events)
}
