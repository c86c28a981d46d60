//! `held_asks`.

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::{Database, params};

pub(crate) struct HeldAsk<'a> {
    pub id: &'a str,
    pub key_id: &'a str,
    pub is_message: bool,
    pub frame: &'a str,
}

/// A message that is there stays as it is, and anything else is replaced.
pub(crate) fn put(db: &dyn Database, room: RoomNumber, ask: &HeldAsk) -> Result<()> {
    db.execute(
        "INSERT INTO held_asks (room, id, key_id, is_message, bytes, frame) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET key_id = ?3, bytes = ?5, frame = ?6 WHERE NOT is_message",
        params![room, ask.id, ask.key_id, ask.is_message, ask.frame.len(), ask.frame],
    )
}

/// How many others the room has, and their bytes.
pub(crate) fn count_beside(db: &dyn Database, room: RoomNumber, id: &str) -> Result<(u64, usize)> {
    db.one(
        "SELECT count(*), coalesce(sum(bytes), 0) FROM held_asks WHERE room = ?1 AND id != ?2",
        params![room, id],
    )
}

/// Oldest first.
pub fn frames(db: &dyn Database, room: RoomNumber) -> Result<Vec<String>> {
    db.all("SELECT frame FROM held_asks WHERE room = ?1 ORDER BY number", params![room])
}

/// Gives whether it was a message, if it was there.
pub(crate) fn delete(db: &dyn Database, room: RoomNumber, id: &str) -> Result<Option<bool>> {
    db.optional("DELETE FROM held_asks WHERE room = ?1 AND id = ?2 RETURNING is_message", params![room, id])
}

pub(crate) fn delete_all(db: &dyn Database, room: RoomNumber) -> Result<()> {
    db.execute("DELETE FROM held_asks WHERE room = ?1", params![room])
}

pub(crate) fn delete_of_key(db: &dyn Database, key_id: &str) -> Result<()> {
    db.execute("DELETE FROM held_asks WHERE key_id = ?1", params![key_id])
}

/// For a database that has all of the hub's keys.
pub(crate) fn delete_of_unknown_keys(db: &dyn Database) -> Result<()> {
    db.execute("DELETE FROM held_asks WHERE key_id NOT IN (SELECT id FROM keys)", &[])
}
