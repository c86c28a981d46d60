//! A room as it was at some moment.

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::When;
use autopilot_protocol::room::{Page, Record};
use autopilot_protocol::room_state::{Latest, RoomState};
use autopilot_protocol::session::{Link, Session};
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::rooms::{self, RoomNumber};
use super::{Json, ledger};
use crate::error::Error;

const RECORDS: usize = 120;
const RECORD_BYTES: usize = 2 * 1024 * 1024;
/// An agent that had no word in this many records before the moment is left out of it.
const LOOK_BACK: u64 = 20_000;

/// The last sequence number at or before `time`. Times rise with them, so this halves its way there.
pub(super) fn seq_at(db: &Connection, room: RoomNumber, time: Timestamp) -> Result<u64, Error> {
    let (mut low, mut high) = (0, rooms::last_seq(db, room)?);
    while low < high {
        let middle = (low + high).div_ceil(2);
        if time_of(db, room, middle)?.is_none_or(|at| at <= time) { low = middle } else { high = middle - 1 }
    }
    Ok(low)
}

/// The time of the last record at or before `seq`.
pub(super) fn time_of(db: &Connection, room: RoomNumber, seq: u64) -> rusqlite::Result<Option<Timestamp>> {
    let sql = "SELECT created_at FROM records WHERE room = ?1 AND seq <= ?2 ORDER BY seq DESC LIMIT 1";
    db.prepare_cached(sql)?.query_row(params![room.0, seq], |row| row.get(0).map(Timestamp)).optional()
}

/// The thread of `agent`, or of everyone, and the whole board. [`Page::now`] is the moment.
pub(crate) fn page(
    db: &Connection,
    room: RoomNumber,
    when: &When,
    agent: Option<&str>,
) -> Result<Page, Error> {
    let (seq, now, mut records) = match *when {
        When::At(time) => (seq_at(db, room, time)?, time, Vec::new()),
        When::After(call) => {
            let last = ledger::entry(db, room, call)?.ok_or(Error::NotFound("call"))?.notes.last_seq;
            let sql = "SELECT frame FROM records WHERE room = ?1 AND seq BETWEEN ?2 AND ?3 + ?4
                       AND (seq = ?2 OR (kind = 'call' AND frame ->> '$.call.call_seq' = ?2))";
            // A collision is told of just after the call that causes it.
            let own = read(db, sql, params![room.0, call, last, RECORDS])?;
            (last, time_of(db, room, last)?.unwrap_or_default(), own)
        }
    };
    let from = seq.saturating_sub(LOOK_BACK);
    let mut query = db.prepare_cached(
        "SELECT frame, octet_length(frame) FROM records WHERE room = ?1 AND seq BETWEEN ?2 AND ?3 AND event_type IS NOT 'heartbeat'
           AND (?4 IS NULL OR author = ?4 OR (kind = 'message' AND frame ->> '$.to' = ?4)) ORDER BY seq DESC LIMIT ?5",
    )?;
    let mut bytes = 0;
    for row in query
        .query_map(params![room.0, from, seq, agent, RECORDS], |row| <(Json<Record>, usize)>::try_from(row))?
    {
        let (Json(record), size) = row?;
        records.push(record);
        bytes += size;
        if bytes > RECORD_BYTES {
            break;
        }
    }
    records.sort_by_key(Record::seq);
    records.dedup_by_key(|record| record.seq());
    Ok(Page { records, older: None, last_seq: seq, board: board(db, room, from, seq)?, now })
}

/// Each fact is set by the latest record of some kind, so those are all that is read.
fn board(db: &Connection, room: RoomNumber, from: u64, to: u64) -> Result<RoomState, Error> {
    let sql = "SELECT frame FROM records WHERE room = ?1 AND seq IN (
                   SELECT seq FROM (SELECT seq, event_type, row_number() OVER (PARTITION BY author, kind, event_type ORDER BY seq DESC) AS age
                                    FROM records WHERE room = ?1 AND seq BETWEEN ?2 AND ?3 AND kind IN ('event', 'call'))
                   WHERE age <= CASE event_type WHEN 'task_update' THEN 200 ELSE 4 END)";
    let mut board = RoomState::default();
    read(db, sql, params![room.0, from, to])?
        .iter()
        .filter_map(autopilot_domain::status::delta)
        .for_each(|news| board.merge(news));
    // Only the present session is kept. One that has ended since said goodbye later.
    for (name, present) in rooms::board(db, room)?.agents {
        if let Some((agent, session)) = board.agents.get_mut(&name).zip(present.session) {
            let link = if session.seq <= to || session.value.link == Link::Unknown {
                session.value.link
            } else {
                Link::Live
            };
            agent.session = Some(Latest { seq: to, value: Session { link, ..session.value } });
        }
    }
    Ok(board)
}

fn read(db: &Connection, sql: &str, parameters: impl Params) -> rusqlite::Result<Vec<Record>> {
    db.prepare_cached(sql)?.query_map(parameters, |row| Ok(row.get::<_, Json<_>>(0)?.0))?.collect()
}
