//! `inbox_marks`: which of a room's inbox items are cleared or snoozed.

use autopilot_protocol::inbox::RoomMarks;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::{Database, Json, params};

pub(crate) fn get(db: &dyn Database, room: RoomNumber) -> Result<RoomMarks> {
    let stored = db.optional("SELECT marks FROM inbox_marks WHERE room = ?1", params![room])?;
    Ok(stored.map(|Json(marks)| marks).unwrap_or_default())
}

pub(crate) fn put(db: &dyn Database, room: RoomNumber, marks: &RoomMarks) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO inbox_marks (room, marks) VALUES (?1, ?2)", params![room, Json(marks)])
}
