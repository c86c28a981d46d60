//! `agent_numbers`. A name with no number counts as the first.

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::{Database, params};

/// Zero if no name with this stem is on record.
pub(crate) fn highest(db: &dyn Database, room: RoomNumber, stem: &str) -> Result<u32> {
    let sql = "SELECT highest FROM agent_numbers WHERE room = ?1 AND stem = ?2";
    Ok(db.optional(sql, params![room, stem])?.unwrap_or(0))
}

pub(crate) fn raise(db: &dyn Database, room: RoomNumber, stem: &str, number: u32) -> Result<()> {
    db.execute(
        "INSERT INTO agent_numbers (room, stem, highest) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET highest = max(highest, excluded.highest)",
        params![room, stem, number],
    )
}
