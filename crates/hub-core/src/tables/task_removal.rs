//! Deletes a task from every table that has a part of it.

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::{Database, params};

/// Each has a row's `room` and `agent`.
const AGENT_TABLES: [&str; 8] =
    ["approvals", "calls", "ledger", "menus", "queue", "terminals", "touches", "tunnels"];

/// The room's count of messages stays, since clients tell what is unread by how far it has risen.
pub(crate) fn delete_records(db: &dyn Database, room: RoomNumber, task: TaskNumber) -> Result<()> {
    let sql = "DELETE FROM records WHERE room = ?1 AND seq IN (SELECT seq FROM task_records WHERE task = ?2)";
    db.execute(sql, params![room, task])
}

/// Leaves what the agent spent.
pub(crate) fn delete_agent(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    let parameters = params![agent.room, agent.name];
    for table in AGENT_TABLES {
        db.execute(&format!("DELETE FROM {table} WHERE room = ?1 AND agent = ?2"), parameters)?;
    }
    db.execute("DELETE FROM board WHERE room = ?1 AND kind = 'agent' AND name = ?2", parameters)?;
    db.execute(
        "DELETE FROM board WHERE room = ?1 AND kind = 'task' AND state ->> '$.agent.value' = ?2",
        parameters,
    )
}

/// For an agent that only posts: its heartbeats, and its spending.
pub(crate) fn delete_reports(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    let parameters = params![agent.room, agent.name];
    db.execute(
        "DELETE FROM records WHERE room = ?1 AND author = ?2 AND event_type = 'heartbeat'",
        parameters,
    )?;
    db.execute("DELETE FROM costs WHERE room = ?1 AND agent = ?2", parameters)
}

/// Foreign keys delete its turns, its worktree and the lists of its agents and records.
pub(crate) fn delete_task(db: &dyn Database, task: TaskNumber) -> Result<()> {
    db.execute("DELETE FROM tasks WHERE number = ?1", params![task])
}
