//! A room as it was at some moment. This is the one report that scans the log, within [`LOOK_BACK`].

use std::ops::RangeInclusive;

use autopilot_domain::status;
use autopilot_protocol::fleet::When;
use autopilot_protocol::room::{Page, Record};
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::session::Link;

use super::time::seq_at;
use crate::error::{Error, Result};
use crate::ids::RoomNumber;
use crate::sql::Database;
use crate::tables;

const RECORD_LIMIT: u64 = 120;
const BYTE_LIMIT: usize = 2 * 1024 * 1024;
/// An agent that had no word in this many records before the moment is left out of it.
const LOOK_BACK: u64 = 20_000;

/// The thread of `agent`, or of everyone, and the whole room's state. [`Page::now`] is the moment.
pub fn snapshot(db: &dyn Database, room: RoomNumber, when: When, agent: Option<&str>) -> Result<Page> {
    let mut records = Vec::new();
    let (seq, now) = match when {
        When::At(time) => (seq_at(db, room, time)?, time),
        When::After(call_seq) => {
            let call = tables::call_index::get(db, room, call_seq)?.ok_or(Error::NotFound("call"))?;
            let seq = call.details.last_seq;
            // A collision is recorded just after the call that causes it.
            records = tables::records::of_call(db, room, call_seq, seq + RECORD_LIMIT)?;
            (seq, tables::records::time_at(db, room, seq)?.unwrap_or_default())
        }
    };
    let range = seq.saturating_sub(LOOK_BACK)..=seq;
    records.extend(tables::records::thread(db, room, range.clone(), agent, RECORD_LIMIT, BYTE_LIMIT)?);
    records.sort_by_key(Record::seq);
    records.dedup_by_key(|record| record.seq());
    Ok(Page { records, older: None, last_seq: seq, board: state_at_end(db, room, range)?, now })
}

/// Each fact is set by the latest record of some kind, so those are all that is parsed.
fn state_at_end(db: &dyn Database, room: RoomNumber, range: RangeInclusive<u64>) -> Result<RoomState> {
    let end = *range.end();
    let mut state = RoomState::default();
    for update in tables::records::last_of_each_kind(db, room, range)?.iter().filter_map(status::delta) {
        state.merge(update);
    }
    for (name, agent) in &mut state.agents {
        if let Some(present) = tables::room_state::get::<Agent>(db, room, name)?
            && let Some(Latest { seq, value: mut session }) = present.session
        {
            // Only the present session is stored. If that changed later, the agent was still there.
            if seq > end && session.link != Link::Unknown {
                session.link = Link::Live;
            }
            agent.session = Some(Latest { seq: end, value: session });
        }
    }
    Ok(state)
}
