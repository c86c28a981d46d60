//! `terminals` and `payloads`: the sessions that hooks report, and the payloads that were taken in.

use autopilot_protocol::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

pub(crate) struct Terminal<State> {
    pub agent: AgentRef,
    pub watch_until: Timestamp,
    /// What its decoder remembers.
    pub state: State,
}

impl<State: DeserializeOwned> FromRow for Terminal<State> {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            agent: AgentRef::from_row(row)?,
            watch_until: row.get(2)?,
            state: row.get::<Json<_>>(3)?.0,
        })
    }
}

pub(crate) fn get<State: DeserializeOwned>(
    db: &dyn Database,
    session: &str,
) -> Result<Option<Terminal<State>>> {
    db.optional("SELECT room, agent, watch_until, state FROM terminals WHERE session = ?1", params![session])
}

pub(crate) fn put<State: Serialize>(
    db: &dyn Database,
    session: &str,
    terminal: &Terminal<State>,
) -> Result<()> {
    let Terminal { agent, watch_until, state } = terminal;
    db.execute(
        "INSERT OR REPLACE INTO terminals (session, room, agent, watch_until, state)
         VALUES (?1, ?2, ?3, ?4, ?5)",
        params![session, agent.room, agent.name, watch_until, Json(state)],
    )
}

/// The id and the state of each session that may still change without firing a hook.
pub fn watched<State: DeserializeOwned>(db: &dyn Database, now: Timestamp) -> Result<Vec<(String, State)>> {
    let sql = "SELECT session, state FROM terminals WHERE watch_until > ?1";
    let rows: Vec<(String, Json<State>)> = db.all(sql, params![now])?;
    Ok(rows.into_iter().map(|(session, Json(state))| (session, state)).collect())
}

/// Each agent's name, with its session's id.
pub(crate) fn of_room(db: &dyn Database, room: RoomNumber) -> Result<Vec<(String, String)>> {
    db.all("SELECT agent, session FROM terminals WHERE room = ?1", params![room])
}

/// The program's own id for the agent's session.
pub(crate) fn session_of(db: &dyn Database, agent: &AgentRef) -> Result<Option<String>> {
    db.optional(
        "SELECT session FROM terminals WHERE room = ?1 AND agent = ?2",
        params![agent.room, agent.name],
    )
}

pub(crate) fn stop_watching(db: &dyn Database, session: &str) -> Result<()> {
    db.execute("UPDATE terminals SET watch_until = 0 WHERE session = ?1", params![session])
}

pub(crate) fn with_requests(db: &dyn Database) -> Result<Vec<AgentRef>> {
    db.all("SELECT DISTINCT room, agent FROM approvals JOIN terminals USING (room, agent)", &[])
}

/// Returns false if the payload is known already.
pub(crate) fn insert_payload(db: &dyn Database, id: &str, now: Timestamp) -> Result<bool> {
    db.exists("INSERT OR IGNORE INTO payloads (id, taken_at) VALUES (?1, ?2) RETURNING 1", params![id, now])
}

pub(crate) fn delete_payloads_before(db: &dyn Database, cutoff: Timestamp) -> Result<()> {
    db.execute("DELETE FROM payloads WHERE taken_at < ?1", params![cutoff])
}
