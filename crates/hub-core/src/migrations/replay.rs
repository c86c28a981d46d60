use autopilot_protocol::room::{Frame, Record};

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::Database;
use crate::tables;

const RECORDS_PER_READ: u64 = 1_000;

/// Visits a room's records in order, in bounded memory. A frame that is no known record stays in the log as
/// it is, and adds nothing to the new tables.
pub(super) fn for_each_record(
    db: &dyn Database,
    room: RoomNumber,
    mut visit: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let mut seq = 0;
    loop {
        let page = tables::records::after(db, room, seq, RECORDS_PER_READ)?;
        let Some(last) = page.last() else { return Ok(()) };
        seq = last.seq;
        for stored in page {
            let frame = serde_json::from_str(stored.frame.get()).ok();
            if let Some(Frame::Record(record)) = frame.as_ref().and_then(Frame::from_json) {
                visit(record)?;
            }
        }
    }
}
