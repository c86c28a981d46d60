//! `board`: agents and to-dos as of each room's last record, so that opening a room reads no history.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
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

/// The agents that have neither ended nor been silent for days.
pub(crate) fn live_agents(db: &dyn Database, room: RoomNumber, now: Timestamp) -> Result<Vec<String>> {
    db.all(
        "SELECT agent FROM task_agents INDEXED BY unended_agents
         WHERE room = ?1 AND ended_seq IS NULL AND live_until > ?2 AND NOT is_archived",
        params![room, now],
    )
}

/// The agents of current tasks that are not live, and that needed the user after `since`. The latest come first.
pub(crate) fn past_agents(
    db: &dyn Database,
    room: RoomNumber,
    since: Option<Timestamp>,
    limit: u64,
    now: Timestamp,
) -> Result<Vec<String>> {
    db.all(
        "SELECT agent FROM task_agents INDEXED BY current_agents
         WHERE room = ?1 AND live_until > ?2 AND NOT is_archived AND NOT is_imported
           AND (ended_seq IS NOT NULL OR live_until <= ?4)
         ORDER BY live_until DESC, ended_seq DESC LIMIT ?3",
        params![room, since.unwrap_or(Timestamp(i64::MIN)), limit, now],
    )
}

/// The agents that may have done something after the record `seq`, which was stored at `time`.
pub(crate) fn active_agents(
    db: &dyn Database,
    room: RoomNumber,
    seq: u64,
    time: Timestamp,
) -> Result<Vec<String>> {
    db.all(
        "SELECT agent FROM task_agents INDEXED BY unended_agents
         WHERE room = ?1 AND ended_seq IS NULL AND live_until > ?3
         UNION ALL
         SELECT agent FROM task_agents INDEXED BY ended_agents WHERE room = ?1 AND ended_seq > ?2 AND NOT is_imported",
        params![room, seq, time],
    )
}

/// All agents but those that were only imported.
pub(crate) fn own_agents(db: &dyn Database, room: RoomNumber) -> Result<Vec<String>> {
    db.all("SELECT agent FROM task_agents WHERE room = ?1 AND NOT is_imported", params![room])
}

pub(crate) fn agents(
    db: &dyn Database,
    room: RoomNumber,
    names: impl IntoIterator<Item = String>,
) -> Result<BTreeMap<String, Agent>> {
    let mut agents = BTreeMap::new();
    for name in names {
        if !agents.contains_key(&name)
            && let Some(agent) = get(db, room, &name)?
        {
            agents.insert(name, agent);
        }
    }
    Ok(agents)
}

/// The agents with these names, and their to-dos.
pub(crate) fn of_agents(
    db: &dyn Database,
    room: RoomNumber,
    names: impl IntoIterator<Item = String>,
) -> Result<RoomState> {
    let mut state = RoomState { agents: agents(db, room, names)?, ..RoomState::default() };
    for name in state.agents.keys() {
        let todos: Vec<(String, Json<Todo>)> = db.all(
            "SELECT name, state FROM board INDEXED BY todos_by_agent
             WHERE room = ?1 AND kind = 'task' AND state ->> '$.agent.value' = ?2",
            params![room, name],
        )?;
        state.todos.extend(todos.into_iter().map(|(id, Json(todo))| (id, todo)));
    }
    Ok(state)
}

pub(crate) fn agent(db: &dyn Database, agent: &AgentRef) -> Result<Option<Agent>> {
    get(db, agent.room, &agent.name)
}

pub fn state(db: &dyn Database, room: RoomNumber) -> Result<RoomState> {
    Ok(RoomState { agents: all(db, room)?, todos: all(db, room)?, ..RoomState::default() })
}
