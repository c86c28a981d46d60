//! `approvals`: the requests that wait for an answer.

use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::CallReport;
use autopilot_protocol::room::Record;

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::{Database, Json, params};

/// Returns false, and changes nothing, if the id is taken.
pub(crate) fn insert(
    db: &dyn Database,
    agent: &AgentRef,
    id: &str,
    call: &CallReport,
    seq: u64,
) -> Result<bool> {
    db.exists(
        "INSERT OR IGNORE INTO approvals (room, id, agent, run_id, call_id, seq)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING 1",
        params![agent.room, id, agent.name, call.run_id, call.id, seq],
    )
}

/// The request as it was made, secrets and all, and the agent that made it.
pub(crate) fn get(db: &dyn Database, room: RoomNumber, id: &str) -> Result<Option<(AgentRef, Approval)>> {
    let row: Option<(String, Json<Record>)> = db.optional(
        "SELECT agent, coalesce(original_requests.frame, records.frame)
         FROM approvals JOIN records USING (room, seq) LEFT JOIN original_requests USING (room, id)
         WHERE room = ?1 AND id = ?2",
        params![room, id],
    )?;
    let Some((name, Json(Record::ToolCall { call }))) = row else { return Ok(None) };
    Ok(call.report.approval.map(|approval| (AgentRef { room, name }, *approval)))
}

/// Whether the request that waits under `id` is the one in the record `seq`.
pub(crate) fn is_waiting(db: &dyn Database, room: RoomNumber, id: &str, seq: u64) -> Result<bool> {
    db.exists("SELECT 1 FROM approvals WHERE room = ?1 AND id = ?2 AND seq = ?3", params![room, id, seq])
}

/// The id of each request in the room, with its tool's name. Oldest first.
pub(crate) fn with_tools(db: &dyn Database, room: RoomNumber) -> Result<Vec<(String, String)>> {
    db.all(
        "SELECT id, coalesce(frame ->> '$.call.name', '') FROM approvals JOIN records USING (room, seq)
         WHERE room = ?1 ORDER BY seq",
        params![room],
    )
}

/// The rooms in which a request waits.
pub fn rooms(db: &dyn Database) -> Result<Vec<RoomNumber>> {
    db.all("SELECT DISTINCT room FROM approvals", &[])
}

pub(crate) fn ids_of_agent(db: &dyn Database, agent: &AgentRef) -> Result<Vec<String>> {
    db.all("SELECT id FROM approvals WHERE room = ?1 AND agent = ?2", params![agent.room, agent.name])
}

pub(crate) fn ids_of_call(db: &dyn Database, agent: &AgentRef, call: &CallReport) -> Result<Vec<String>> {
    db.all(
        "SELECT id FROM approvals WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND call_id = ?4",
        params![agent.room, agent.name, call.run_id, call.id],
    )
}

pub(crate) fn delete_of_task(db: &dyn Database, room: RoomNumber, task: TaskNumber) -> Result<()> {
    db.execute(
        "DELETE FROM approvals WHERE room = ?1 AND agent IN (SELECT agent FROM task_agents WHERE task = ?2)",
        params![room, task],
    )
}

/// Returns the run and the id of the request's call.
pub(crate) fn delete(db: &dyn Database, room: RoomNumber, id: &str) -> Result<(String, String)> {
    db.one("DELETE FROM approvals WHERE room = ?1 AND id = ?2 RETURNING run_id, call_id", params![room, id])
}
