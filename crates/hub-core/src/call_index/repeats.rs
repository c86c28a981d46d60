//! Notices an agent that makes the same failing call again and again.

use autopilot_protocol::fleet::Repeat;
use autopilot_protocol::op::CallState;
use autopilot_protocol::room_state::known;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::tables;
use crate::tables::call_index::IndexedCall;

/// This many failures of one call, among the last [`WINDOW`] calls, are a loop.
const FAILURES: usize = 3;
const WINDOW: usize = 8;

/// What the agent keeps failing at in this turn, now that `latest` has ended.
pub(crate) fn find_repeat(
    db: &dyn Database,
    agent: &AgentRef,
    latest: &IndexedCall,
) -> Result<Option<Repeat>> {
    let state = tables::room_state::agent(db, agent)?.unwrap_or_default();
    let previous = known(&state.repeat).cloned().flatten();
    let has_failed = latest.summary.state == CallState::Failed;
    if previous.is_none() && !has_failed {
        return Ok(None);
    }
    let turn_seq = state.changed_at.map_or(0, |changed| changed.seq);
    let mut recent = tables::call_index::last_active(db, agent, turn_seq, WINDOW)?;
    // Trying again after changing a file is ordinary work.
    recent.truncate(recent.iter().position(IndexedCall::has_changed_files).unwrap_or(WINDOW));
    let mut counted = recent.iter().map(|call| (&call.summary, failures_in_a_row(&recent, call)));
    let Some((call, failures)) = counted.find(|(_, failures)| *failures >= FAILURES) else { return Ok(None) };

    let summary = format!("{} {}", call.name, call.preview);
    Ok(Some(match previous.filter(|previous| previous.summary == summary) {
        Some(previous) if has_failed && call.seq == latest.summary.seq => {
            Repeat { times: previous.times.saturating_add(1), ..previous }
        }
        Some(previous) => previous,
        None => Repeat {
            summary,
            times: failures as u32,
            seq: call.seq,
            since: call.ended_at.unwrap_or_default(),
        },
    }))
}

/// How often calls like `call` have failed since one ended otherwise. `recent` has the latest first.
fn failures_in_a_row(recent: &[IndexedCall], call: &IndexedCall) -> usize {
    recent
        .iter()
        .filter(|other| other.details.fingerprint == call.details.fingerprint)
        .map(|other| other.summary.state)
        .filter(|state| !state.is_open())
        .take_while(|state| *state == CallState::Failed)
        .count()
}
