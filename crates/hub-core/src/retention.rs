//! What time takes away: old events, dead links, and the calls and turns of agents that vanished.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::Link;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::transaction::Transaction;
use crate::{calls, tables, tasks};

/// Small enough that posts are not kept waiting.
const EVENTS_PER_DELETION: usize = 2_000;
/// How long a hook's payload is recognised if it comes again.
const PAYLOAD_RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 60);

/// Does all but expire events.
pub fn clean_up(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    tables::keys::delete_expired_links(tx.db, now)?;
    tables::terminals::delete_payloads_before(tx.db, cutoff(PAYLOAD_RETENTION, now))?;
    for agent in tables::calls::agents_with_open_calls(tx.db)? {
        if has_vanished(tx.db, &agent, now)? {
            calls::close_open(tx, &agent, "The agent gave no signal for 30 minutes.", now)?;
        }
    }
    for agent in tables::turns::agents_in_open_turns(tx.db)? {
        if has_vanished(tx.db, &agent, now)? {
            tasks::abandon_turn(tx, &agent)?;
        }
    }
    Ok(())
}

/// Deletes some of the events that are older than `retention`. Call it until it returns false.
pub fn expire_events(tx: &mut Transaction, retention: Duration, now: Timestamp) -> Result<bool> {
    tables::records::delete_events_before(tx.db, cutoff(retention, now), EVENTS_PER_DELETION)
}

fn cutoff(retention: Duration, now: Timestamp) -> Timestamp {
    now.shifted(-i64::try_from(retention.as_millis()).unwrap_or(i64::MAX))
}

fn has_vanished(db: &dyn Database, agent: &AgentRef, now: Timestamp) -> Result<bool> {
    let agent = tables::room_state::agent(db, agent)?.unwrap_or_default();
    // An agent that waits for a person is silent for a reason.
    let is_waiting = known(&agent.open_calls).is_some_and(|calls| calls.awaiting_approval > 0);
    let is_reachable =
        known(&agent.session).is_some_and(|session| matches!(session.link, Link::Live | Link::Lost));
    let is_silent = known(&agent.last_seen).is_some_and(|seen| now.since(*seen) >= ABANDONED_AFTER);
    Ok(is_silent && !is_waiting && !is_reachable)
}
