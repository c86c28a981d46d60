//! `queue` and `original_prompts`: the messages that each agent has yet to take.

use autopilot_protocol::queue::{Prompt, QueueState, QueuedMessage};

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, FromRow, Json, Row, params};

impl FromRow for QueuedMessage {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            seq: row.get(0)?,
            state: row.get::<Json<_>>(1)?.0,
            preview: row.get(2)?,
            remark: row.get(3)?,
        })
    }
}

pub(crate) fn insert(
    db: &dyn Database,
    agent: &AgentRef,
    message: &QueuedMessage,
    masked: &Prompt,
) -> Result<()> {
    let QueuedMessage { seq, state, preview, remark } = message;
    db.execute(
        "INSERT INTO queue (room, agent, seq, state, preview, remark, prompt) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![agent.room, agent.name, seq, Json(state), preview, remark, Json(masked)],
    )
}

pub(crate) fn insert_original(db: &dyn Database, agent: &AgentRef, seq: u64, prompt: &Prompt) -> Result<()> {
    let sql = "INSERT INTO original_prompts (room, seq, prompt) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![agent.room, seq, Json(prompt)])
}

/// Oldest first.
pub fn list(db: &dyn Database, agent: &AgentRef) -> Result<Vec<QueuedMessage>> {
    let sql = "SELECT seq, state, preview, remark FROM queue WHERE room = ?1 AND agent = ?2 ORDER BY seq";
    db.all(sql, params![agent.room, agent.name])
}

pub(crate) fn contains(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<bool> {
    let sql = "SELECT 1 FROM queue WHERE room = ?1 AND agent = ?2 AND seq = ?3";
    db.exists(sql, params![agent.room, agent.name, seq])
}

/// The prompt as it was written, secrets and all.
pub fn prompt(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<Prompt> {
    let Json(prompt) = db.one(
        "SELECT coalesce(original_prompts.prompt, queue.prompt) FROM queue LEFT JOIN original_prompts USING (room, seq)
         WHERE room = ?1 AND agent = ?2 AND seq = ?3",
        params![agent.room, agent.name, seq],
    )?;
    Ok(prompt)
}

pub(crate) fn set_state(
    db: &dyn Database,
    agent: &AgentRef,
    seq: u64,
    state: QueueState,
    remark: Option<&str>,
) -> Result<()> {
    db.execute(
        "UPDATE queue SET state = ?4, remark = ?5 WHERE room = ?1 AND agent = ?2 AND seq = ?3",
        params![agent.room, agent.name, seq, Json(state), remark],
    )
}

pub(crate) fn delete(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<()> {
    let sql = "DELETE FROM queue WHERE room = ?1 AND agent = ?2 AND seq = ?3";
    db.execute(sql, params![agent.room, agent.name, seq])
}
