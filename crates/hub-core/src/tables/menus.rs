//! `menus`.

use autopilot_protocol::menus::{Menus, SettingChoice};

use crate::error::Result;
use crate::ids::{AgentRef, Owner};
use crate::sql::{Database, Json, params};

/// They are empty for an agent that has reported none.
pub fn get(db: &dyn Database, agent: &AgentRef) -> Result<Menus> {
    let sql = "SELECT menus FROM menus WHERE room = ?1 AND agent = ?2";
    Ok(db.optional(sql, params![agent.room, agent.name])?.map(|Json(menus)| menus).unwrap_or_default())
}

/// The models that the newest of the owner's tasks with this program was offered.
pub fn last_offered_models(db: &dyn Database, owner: Owner, program: &str) -> Result<Vec<SettingChoice>> {
    let choices = db.optional(
        "SELECT setting.value -> '$.choices'
         FROM tasks CROSS JOIN menus USING (room, agent) CROSS JOIN rooms ON rooms.number = tasks.room
             CROSS JOIN json_each(menus.menus, '$.settings') AS setting
         WHERE program = ?1 AND owner = ?2 AND setting.value ->> '$.kind' = 'model'
             AND json_array_length(setting.value, '$.choices') > 0
         ORDER BY tasks.number DESC LIMIT 1",
        params![program, owner],
    )?;
    Ok(choices.map(|Json(choices)| choices).unwrap_or_default())
}

pub(crate) fn put(db: &dyn Database, agent: &AgentRef, menus: &Menus) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO menus (room, agent, menus) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![agent.room, agent.name, Json(menus)])
}
