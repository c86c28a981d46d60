use autopilot_protocol::Timestamp;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::Database;
use crate::tables;

/// The last sequence number before anything happened after `time`. A clock may have stepped back since, so later
/// records can have earlier times.
pub(super) fn seq_at(db: &dyn Database, room: RoomNumber, time: Timestamp) -> Result<u64> {
    match tables::records::first_after(db, room, time)? {
        Some(first) => Ok(first - 1),
        None => tables::rooms::last_seq(db, room),
    }
}
