use autopilot_protocol::Timestamp;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::Database;
use crate::tables;

/// The last sequence number at or before `time`. Times rise with them, so this is a binary search.
pub(super) fn seq_at(db: &dyn Database, room: RoomNumber, time: Timestamp) -> Result<u64> {
    let mut low = 0;
    let mut high = tables::rooms::last_seq(db, room)?;
    while low < high {
        let middle = (low + high).div_ceil(2);
        if tables::records::time_at(db, room, middle)?.is_none_or(|at| at <= time) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    Ok(low)
}
