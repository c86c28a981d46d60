//! `orders`: the commands that each tunnel's agent has yet to take.

use autopilot_protocol::tunnel::AgentCommand;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, Json, params};

/// Returns the command's number, or does nothing if the agent has no tunnel. A prompt has the sequence number
/// of its message.
pub(crate) fn insert(
    db: &dyn Database,
    agent: &AgentRef,
    command: &AgentCommand,
    message_seq: Option<u64>,
) -> Result<Option<u64>> {
    db.optional(
        "INSERT INTO orders (tunnel, message_seq, body)
         SELECT id, ?3, ?4 FROM tunnels WHERE room = ?1 AND agent = ?2 RETURNING number",
        params![agent.room, agent.name, message_seq, Json(command)],
    )
}

/// The commands after `number` with their numbers, oldest first. They are as they were given, secrets and all.
pub fn after(db: &dyn Database, tunnel: &str, number: u64) -> Result<Vec<(u64, AgentCommand)>> {
    let rows: Vec<(u64, Json<AgentCommand>)> = db.all(
        "SELECT number, coalesce(original_orders.body, orders.body)
         FROM orders LEFT JOIN original_orders USING (number)
         WHERE tunnel = ?1 AND number > ?2 ORDER BY number",
        params![tunnel, number],
    )?;
    Ok(rows.into_iter().map(|(number, Json(command))| (number, command)).collect())
}

/// Returns the sequence number of its message, if it was a prompt.
pub(crate) fn delete(db: &dyn Database, tunnel: &str, number: u64) -> Result<Option<u64>> {
    let sql = "DELETE FROM orders WHERE tunnel = ?1 AND number = ?2 RETURNING message_seq";
    Ok(db.optional::<Option<u64>>(sql, params![tunnel, number])?.flatten())
}

pub(crate) fn delete_all(db: &dyn Database, tunnel: &str) -> Result<()> {
    db.execute("DELETE FROM orders WHERE tunnel = ?1", params![tunnel])
}
