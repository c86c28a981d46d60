//! The ways of reading a room's log.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Chunk, Page, Record};
use serde_json::value::RawValue;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::rooms::{self, Listed};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::records::{
    EventFilter, RawRecord, after, event_seqs, message_seqs, messages, with_seqs,
};

/// The latest page also holds the heartbeats among this many last records.
const HEARTBEAT_SPAN: u64 = 100;

/// The latest records before `before_seq`. Heartbeats do not count, or a quiet week would hide the chat.
///
/// Its board has the `listed` agents, and those that have a record on the page.
pub fn page(
    db: &dyn Database,
    room: RoomNumber,
    before_seq: Option<u64>,
    limit: u64,
    listed: Listed,
    now: Timestamp,
) -> Result<Page<Box<RawValue>>> {
    let last_seq = tables::rooms::last_seq(db, room)?;
    let mut records = tables::records::before(db, room, before_seq.unwrap_or(last_seq + 1), limit)?;
    let mut older = None;
    if let Some(oldest) = records.last().map(|record| record.seq)
        && tables::records::exists_before(db, room, oldest)?
    {
        older = Some(oldest);
    }
    if before_seq.is_none() {
        records.extend(tables::records::heartbeats_after(db, room, last_seq.saturating_sub(HEARTBEAT_SPAN))?);
        // Requests that wait and messages that are being written are part of the present, whatever their age.
        if let Some(oldest) = older {
            records.extend(tables::records::requests_before(db, room, oldest)?);
            records.extend(beginnings_before(db, room, oldest)?);
        }
    }
    records.sort_by_key(|record| record.seq);
    let names = match listed {
        Listed::All => tables::room_state::own_agents(db, room)?,
        _ => {
            let mut names = rooms::agent_names(db, room, listed, now)?;
            for record in &records {
                names.extend(tables::records::author(db, room, record.seq)?);
            }
            names
        }
    };
    let board = tables::room_state::of_agents(db, room, names)?;
    Ok(Page {
        records: records.into_iter().map(|record| record.frame).collect(),
        older,
        last_seq,
        board,
        now,
    })
}

/// All that each unfinished message had said before `seq`, as one chunk in the place of its first.
fn beginnings_before(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<RawRecord>> {
    let mut beginnings: BTreeMap<u64, Chunk> = BTreeMap::new();
    for chunk in tables::records::chunks_before(db, room, seq)? {
        match beginnings.get_mut(&chunk.first_seq) {
            Some(beginning) => beginning.text.push_str(&chunk.text),
            None => _ = beginnings.insert(chunk.first_seq, chunk),
        }
    }
    beginnings.into_values().map(|chunk| RawRecord::of(&Record::Chunk(chunk))).collect()
}
