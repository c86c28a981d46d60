//! `menus`.

use autopilot_protocol::menus::Menus;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::{Database, Json, params};

/// They are empty for an agent that has reported none.
pub fn get(db: &dyn Database, agent: &AgentRef) -> Result<Menus> {
    let sql = "SELECT menus FROM menus WHERE room = ?1 AND agent = ?2";
    Ok(db.optional(sql, params![agent.room, agent.name])?.map(|Json(menus)| menus).unwrap_or_default())
}

pub(crate) fn put(db: &dyn Database, agent: &AgentRef, menus: &Menus) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO menus (room, agent, menus) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![agent.room, agent.name, Json(menus)])
}
