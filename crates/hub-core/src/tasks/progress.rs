//! Whether a task is done with what it was given, for those who wait on it.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::Need;
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::{Link, Origin};
use autopilot_protocol::task::{Progress, TurnOutcome};

use super::summary;
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables;

/// A message counts from when it is stored, so there is no moment before its turn at which the task seems done.
pub fn progress(db: &dyn Database, number: TaskNumber, now: Timestamp) -> Result<Progress> {
    let task = summary::get(db, number, now)?;
    if let Some(item) = task.attention.iter().find(|item| item.need.is_request() || item.need == Need::Stuck)
    {
        return Ok(Progress::NeedsUser { summary: item.summary.clone() });
    }
    let agent = tables::tasks::get(db, number)?.agent;
    let state = tables::room_state::agent(db, &agent)?.unwrap_or_default();
    if is_busy(db, &agent, now)? {
        return Ok(Progress::Busy);
    }
    let last_turn = tables::turns::after(db, number, task.turn_count.saturating_sub(1), 1)?.pop();
    let last_success = state.finished_at.map(|finished| finished.seq);
    let since = last_turn.as_ref().map(|turn| turn.first_seq).max(last_success);
    if let Some(error) = state.last_error.filter(|error| Some(error.seq) > since) {
        return Ok(Progress::Failed { cause: error.value.message });
    }
    Ok(match last_turn.and_then(|turn| turn.outcome) {
        Some(TurnOutcome::Finished) => Progress::Finished,
        Some(TurnOutcome::Interrupted) | None => Progress::Idle,
    })
}

/// Whether the agent is starting, is in a turn, or has a message to begin on.
pub(crate) fn is_busy(db: &dyn Database, agent: &AgentRef, now: Timestamp) -> Result<bool> {
    let state = &tables::room_state::agent(db, agent)?.unwrap_or_default();
    match known(&state.session).map(|session| (session.link, session.origin)) {
        Some((Link::Awaited, Origin::Local | Origin::Worker)) => return Ok(true),
        Some((Link::Live | Link::Lost, _)) => {}
        _ if assess(state, now).status == Status::Offline => return Ok(false),
        _ => {}
    }
    let turns = tables::tasks::of_agent(db, agent)?.map(|(_, turns)| turns).unwrap_or_default();
    let has_message = tables::queue::list(db, agent)?.iter().any(|message| !message.state.awaits_user());
    Ok(has_message || turns.prompt.is_some() || turns.opened_by.is_some())
}
