//! `touches`: each agent's last finished edit of a file, and those that are still open. It spans rooms.

use std::path::Path;

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, FromRow, Row, params};

pub(crate) struct EditingCall {
    pub agent: AgentRef,
    pub seq: u64,
}

impl FromRow for EditingCall {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self { agent: AgentRef::from_row(row)?, seq: row.get(2)? })
    }
}

pub(crate) fn put(db: &dyn Database, path: &str, agent: &AgentRef, seq: u64, is_done: bool) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO touches (path, room, seq, agent, is_done) VALUES (?1, ?2, ?3, ?4, ?5)",
        params![path, agent.room, seq, agent.name, is_done],
    )
}

pub(crate) fn delete_of_call(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<()> {
    db.execute("DELETE FROM touches WHERE room = ?1 AND seq = ?2", params![room, seq])
}

pub(crate) fn delete_done(db: &dyn Database, path: &str, agent: &AgentRef) -> Result<()> {
    db.execute(
        "DELETE FROM touches WHERE path = ?1 AND room = ?2 AND agent = ?3 AND is_done",
        params![path, agent.room, agent.name],
    )
}

/// The edits of `path` by the same owner's other agents. A relative path means nothing outside its room.
pub(crate) fn by_others(db: &dyn Database, path: &str, agent: &AgentRef) -> Result<Vec<EditingCall>> {
    db.all(
        "SELECT room, agent, seq FROM touches CROSS JOIN rooms ON number = room
         WHERE path = ?1 AND (room, agent) != (?2, ?3) AND (room = ?2 OR ?4)
           AND owner = (SELECT owner FROM rooms WHERE number = ?2)",
        params![path, agent.room, agent.name, Path::new(path).has_root()],
    )
}
