//! `agent_notes`.

use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::{Database, params};

const OF_AGENT: &str = "task = (SELECT task FROM task_agents WHERE room = ?1 AND agent = ?2)";

pub(crate) fn append(db: &dyn Database, task: TaskNumber, text: &str) -> Result<()> {
    db.execute(
        "INSERT INTO agent_notes (task, text) VALUES (?1, ?2)
         ON CONFLICT (task) DO UPDATE SET text = text || char(10) || excluded.text",
        params![task, text],
    )
}

pub(crate) fn get(db: &dyn Database, agent: &AgentRef) -> Result<Option<String>> {
    db.optional(&format!("SELECT text FROM agent_notes WHERE {OF_AGENT}"), params![agent.room, agent.name])
}

pub(crate) fn delete(db: &dyn Database, agent: &AgentRef) -> Result<()> {
    db.execute(&format!("DELETE FROM agent_notes WHERE {OF_AGENT}"), params![agent.room, agent.name])
}
