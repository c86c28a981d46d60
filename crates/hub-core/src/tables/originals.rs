//! `original_requests` and `original_orders`: the unmasked form of what waits. The schema deletes each row with
//! its request or its command.

use autopilot_protocol::room::Record;
use autopilot_protocol::tunnel::AgentCommand;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::ids::RoomNumber;
use crate::sql::{Database, Json, params};

/// The request in `record` must be waiting.
pub(crate) fn insert_request(db: &dyn Database, room: RoomNumber, record: &Record) -> Result<()> {
    db.execute(
        "INSERT INTO original_requests (room, id, frame) SELECT room, id, ?3 FROM approvals
         WHERE room = ?1 AND seq = ?2",
        params![room, record.seq(), Json(record)],
    )
}

pub(crate) fn insert_command(db: &dyn Database, number: u64, command: &AgentCommand) -> Result<()> {
    db.execute("INSERT INTO original_orders (number, body) VALUES (?1, ?2)", params![number, Json(command)])
}

/// The record of each request that has an original: as the log has it, and as it was asked.
pub(crate) fn requests<T: DeserializeOwned>(db: &dyn Database, room: RoomNumber) -> Result<Vec<(T, T)>> {
    let rows: Vec<(Json<T>, Json<T>)> = db.all(
        "SELECT records.frame, original_requests.frame
         FROM original_requests CROSS JOIN approvals USING (room, id) CROSS JOIN records USING (room, seq)
         WHERE room = ?1",
        params![room],
    )?;
    Ok(rows.into_iter().map(|(Json(masked), Json(original))| (masked, original)).collect())
}

/// For a deletion that the user asked for. The schema counts those of originals itself.
pub(crate) fn count_erasure(db: &dyn Database) -> Result<()> {
    db.execute("UPDATE erasures SET total = total + 1", &[])
}

/// How often something was deleted that must leave no trace. When it rises, the embedder should clear what its
/// database still holds of deleted rows.
pub fn erasures(db: &dyn Database) -> Result<u64> {
    db.one("SELECT total FROM erasures", &[])
}
