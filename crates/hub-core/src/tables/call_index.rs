//! `ledger`: a row for each call, named by the sequence number of its first record.

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Outcome;
use autopilot_protocol::fleet::{CallSummary, Collision};
use autopilot_protocol::op::CallState;
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::{Database, FromRow, Json, Row, params};
use crate::test_commands::TestCommand;

pub(crate) struct IndexedCall {
    pub summary: CallSummary,
    pub details: CallDetails,
}

/// What the hub keeps of a call for its own use.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CallDetails {
    pub id: String,
    pub run_id: String,
    pub root_seq: Option<u64>,
    /// Whether a report has named its tool.
    pub has_name: bool,
    /// The record that set its state.
    pub state_seq: u64,
    pub last_seq: u64,
    /// The record that holds its request.
    pub asked_seq: Option<u64>,
    /// The record that holds its diffs.
    pub diffs_seq: Option<u64>,
    pub outcome: Option<Outcome>,
    /// Equal for calls that do the same.
    pub fingerprint: u64,
    /// The start of its command.
    pub command: Option<String>,
    /// What its whole command proves, if that runs tests. Release 0.1.0 stored neither this nor the status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<TestCommand>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Those that it edits, as the agent spelled them.
    pub files: Vec<String>,
    pub error: Option<String>,
    pub collisions: Vec<Collision>,
}

impl IndexedCall {
    /// A post may call a command completed whatever it returned.
    pub(crate) fn has_failed(&self) -> bool {
        match self.summary.state {
            CallState::Completed => self.details.exit_code.is_some_and(|code| code != 0),
            state => state == CallState::Failed,
        }
    }

    pub(crate) fn has_changed_files(&self) -> bool {
        self.summary.state == CallState::Completed && !self.details.files.is_empty()
    }
}

impl FromRow for IndexedCall {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let (Json(summary), Json(details)) = FromRow::from_row(row)?;
        Ok(Self { summary, details })
    }
}

/// Gives the row a new revision.
pub(crate) fn put(db: &dyn Database, room: RoomNumber, call: &IndexedCall, now: Timestamp) -> Result<()> {
    let IndexedCall { summary, details } = call;
    db.execute(
        "INSERT OR REPLACE INTO ledger (room, seq, agent, last_seq, asked_seq, changed_at, deed, notes)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![
            room,
            summary.seq,
            summary.agent,
            details.last_seq,
            details.asked_seq,
            now,
            Json(summary),
            Json(details),
        ],
    )
}

pub(crate) fn get(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Option<IndexedCall>> {
    db.optional("SELECT deed, notes FROM ledger WHERE room = ?1 AND seq = ?2", params![room, seq])
}

/// The agent's calls with a record after `seq`, in the order in which they began.
pub(crate) fn active_after(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<Vec<IndexedCall>> {
    db.all(
        "SELECT deed, notes FROM ledger WHERE room = ?1 AND agent = ?2 AND last_seq > ?3 ORDER BY seq",
        params![agent.room, agent.name, seq],
    )
}

/// The agent's calls with a record after `seq`, the last active first.
pub(crate) fn last_active(
    db: &dyn Database,
    agent: &AgentRef,
    seq: u64,
    limit: usize,
) -> Result<Vec<IndexedCall>> {
    db.all(
        "SELECT deed, notes FROM ledger WHERE room = ?1 AND agent = ?2 AND last_seq > ?3
         ORDER BY last_seq DESC LIMIT ?4",
        params![agent.room, agent.name, seq, limit],
    )
}

/// The calls that asked for permission, latest first.
pub(crate) fn last_requests(db: &dyn Database, room: RoomNumber, limit: usize) -> Result<Vec<IndexedCall>> {
    db.all(
        "SELECT deed, notes FROM ledger WHERE room = ?1 AND asked_seq IS NOT NULL
         ORDER BY asked_seq DESC LIMIT ?2",
        params![room, limit],
    )
}

/// The caller's calls with their revisions, in that order.
pub(crate) fn changed_after(
    db: &dyn Database,
    caller: &Caller,
    revision: u64,
    since: Timestamp,
    limit: usize,
) -> Result<Vec<(u64, CallSummary)>> {
    let rows: Vec<(u64, Json<CallSummary>)> = db.all(
        "SELECT revision, deed FROM ledger CROSS JOIN rooms ON number = room
         WHERE revision > ?1 AND changed_at >= ?2 AND owner = ?3 AND id = coalesce(?4, id)
         ORDER BY revision LIMIT ?5",
        params![revision, since, caller.owner, caller.only_room, limit],
    )?;
    Ok(rows.into_iter().map(|(revision, Json(call))| (revision, call)).collect())
}

/// The calls of all rooms that changed from `since` on, each with that time, in that order.
pub(crate) fn changed_since(
    db: &dyn Database,
    since: Timestamp,
    limit: usize,
) -> Result<Vec<(Timestamp, CallSummary)>> {
    let rows: Vec<(Timestamp, Json<CallSummary>)> = db.all(
        "SELECT changed_at, deed FROM ledger WHERE changed_at >= ?1 ORDER BY changed_at LIMIT ?2",
        params![since, limit],
    )?;
    Ok(rows.into_iter().map(|(at, Json(call))| (at, call)).collect())
}
