//! `calls`: where each tool call stands, by the id that its agent gave it.

use autopilot_protocol::approval::Waiting;
use autopilot_protocol::op::CallState;
use autopilot_protocol::room_state::OpenCalls;

use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

pub(crate) struct TrackedCall {
    /// Its first record.
    pub call_seq: u64,
    pub name: Option<String>,
    pub state: CallState,
    /// The record that set `state`.
    pub state_seq: u64,
    /// The outermost call that it is under.
    pub root_seq: Option<u64>,
    /// Its entry in the room's summary, while it awaits approval.
    pub waiting: Option<Waiting>,
}

impl FromRow for TrackedCall {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            call_seq: row.get(0)?,
            name: row.get(1)?,
            state: row.get::<Json<_>>(2)?.0,
            state_seq: row.get(3)?,
            root_seq: row.get(4)?,
            waiting: row.get::<Option<Json<_>>>(5)?.map(|Json(waiting)| waiting),
        })
    }
}

pub(crate) fn get(
    db: &dyn Database,
    agent: &AgentRef,
    run_id: &str,
    id: &str,
) -> Result<Option<TrackedCall>> {
    db.optional(
        "SELECT call_seq, name, state, state_seq, root_seq, waiting FROM calls
         WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND id = ?4",
        params![agent.room, agent.name, run_id, id],
    )
}

pub(crate) fn put(
    db: &dyn Database,
    agent: &AgentRef,
    run_id: &str,
    id: &str,
    call: &TrackedCall,
) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO calls
             (room, agent, run_id, id, call_seq, name, state, state_seq, is_open, root_seq, waiting)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        params![
            agent.room,
            agent.name,
            run_id,
            id,
            call.call_seq,
            call.name,
            Json(call.state),
            call.state_seq,
            call.state.is_open(),
            call.root_seq,
            call.waiting.as_ref().map(Json),
        ],
    )
}

pub(crate) fn count_open(db: &dyn Database, agent: &AgentRef) -> Result<OpenCalls> {
    let (total, awaiting_approval) = db.one(
        "SELECT count(*), count(*) FILTER (WHERE state = ?3) FROM calls INDEXED BY open_calls
         WHERE room = ?1 AND agent = ?2 AND is_open",
        params![agent.room, agent.name, Json(CallState::AwaitingApproval)],
    )?;
    Ok(OpenCalls { total, awaiting_approval })
}

/// The run, the id and the state of each open call, oldest first.
pub(crate) fn open(db: &dyn Database, agent: &AgentRef) -> Result<Vec<(String, String, CallState)>> {
    let rows = db.all(
        "SELECT run_id, id, state FROM calls INDEXED BY open_calls
         WHERE room = ?1 AND agent = ?2 AND is_open ORDER BY call_seq",
        params![agent.room, agent.name],
    )?;
    Ok(rows.into_iter().map(|(run_id, id, Json(state))| (run_id, id, state)).collect())
}

pub(crate) fn waiting(db: &dyn Database, room: RoomNumber) -> Result<Vec<Waiting>> {
    let rows = db.all(
        "SELECT waiting FROM calls INDEXED BY open_calls
         WHERE room = ?1 AND is_open AND waiting IS NOT NULL ORDER BY state_seq",
        params![room],
    )?;
    Ok(rows.into_iter().map(|Json(waiting)| waiting).collect())
}

pub(crate) fn agents_with_open_calls(db: &dyn Database) -> Result<Vec<AgentRef>> {
    db.all("SELECT DISTINCT room, agent FROM calls INDEXED BY open_calls WHERE is_open", &[])
}
