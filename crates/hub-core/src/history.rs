//! The ways of reading a room's log.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Page;
use serde_json::value::RawValue;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::rooms::{self, Listed};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::records::{EventFilter, RawRecord, after, events, messages};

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
            records.extend(tables::records::unfinished_before(db, room, oldest)?);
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
