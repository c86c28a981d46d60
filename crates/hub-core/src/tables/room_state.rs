//! `board`: agents and to-dos as of each room's last record, so that opening a room reads no history.

use std::collections::BTreeMap;

use autopilot_protocol::room_state::{Agent, RoomState, Todo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, Json, params};

pub(crate) trait Entry: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

impl Entry for Agent {
    const KIND: &'static str = "agent";
}

impl Entry for Todo {
    const KIND: &'static str = "task";
}

pub(crate) fn get<T: Entry>(db: &dyn Database, room: RoomNumber, name: &str) -> Result<Option<T>> {
    let sql = "SELECT state FROM board WHERE room = ?1 AND kind = ?2 AND name = ?3";
    Ok(db.optional(sql, params![room, T::KIND, name])?.map(|Json(entry)| entry))
}

pub(crate) fn put<T: Entry>(db: &dyn Database, room: RoomNumber, name: &str, entry: &T) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO board (room, kind, name, state) VALUES (?1, ?2, ?3, ?4)",
        params![room, T::KIND, name, Json(entry)],
    )
}

pub(crate) fn all<T: Entry>(db: &dyn Database, room: RoomNumber) -> Result<BTreeMap<String, T>> {
    let sql = "SELECT name, state FROM board WHERE room = ?1 AND kind = ?2";
    let rows: Vec<(String, Json<T>)> = db.all(sql, params![room, T::KIND])?;
    Ok(rows.into_iter().map(|(name, Json(entry))| (name, entry)).collect())
}

/// The agents of tasks that are not archived: all that have not ended, and the `ended_limit` that ended last.
pub(crate) fn current_agents(
    db: &dyn Database,
    room: RoomNumber,
    ended_limit: u64,
) -> Result<BTreeMap<String, Agent>> {
    const CURRENT: &str =
        "SELECT agent FROM task_agents INDEXED BY current_agents WHERE room = ?1 AND NOT is_archived";
    let sql = format!(
        "SELECT name, state FROM (
             {CURRENT} AND ended_seq IS NULL
             UNION ALL SELECT * FROM ({CURRENT} AND ended_seq IS NOT NULL ORDER BY ended_seq DESC LIMIT ?2))
         CROSS JOIN board ON room = ?1 AND kind = 'agent' AND name = agent"
    );
    let rows: Vec<(String, Json<Agent>)> = db.all(&sql, params![room, ended_limit])?;
    Ok(rows.into_iter().map(|(name, Json(agent))| (name, agent)).collect())
}

pub(crate) fn agent(db: &dyn Database, agent: &AgentRef) -> Result<Option<Agent>> {
    get(db, agent.room, &agent.name)
}

pub fn state(db: &dyn Database, room: RoomNumber) -> Result<RoomState> {
    Ok(RoomState { agents: all(db, room)?, todos: all(db, room)?, ..RoomState::default() })
}
