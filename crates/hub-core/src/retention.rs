//! What time takes away: old events, dead links, the calls and turns of agents that vanished, and old tasks if the
//! user wants that.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::Link;
use autopilot_protocol::storage::{Expiring, Retention, Storage};
use autopilot_protocol::task::TaskId;

use crate::error::Result;
use crate::ids::{AgentRef, Owner};
use crate::sql::Database;
use crate::tables::preferences::Preference;
use crate::transaction::Transaction;
use crate::{calls, tables, tasks};

/// Small enough that posts are not kept waiting.
const EVENTS_PER_DELETION: usize = 2_000;
/// How long a hook's payload is recognised if it comes again.
const PAYLOAD_RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
pub const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 60);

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

/// What the host's user has stored, and how long it is kept. The embedder adds the folder and its size.
pub fn storage(db: &dyn Database, now: Timestamp) -> Result<Storage> {
    let mut expiring = Vec::new();
    for days in Retention::OFFERED_DAYS {
        expiring.push(Expiring { days, tasks: tasks_older_than(db, days, now)?.len() as u64 });
    }
    let retention = Retention { task_days: task_days(db)? };
    Ok(Storage { retention, expiring, ..tables::storage::counts(db, Owner::HOST)? })
}

pub fn set_retention(tx: &mut Transaction, retention: Retention) -> Result<()> {
    if retention.task_days == Some(0) {
        return Err(Invalid::new("task_days", "must be above zero, or null to keep tasks for ever").into());
    }
    tables::preferences::set(tx.db, Preference::TaskDays, &retention.task_days)
}

/// The host's tasks that are due to be deleted.
pub fn expired_tasks(db: &dyn Database, now: Timestamp) -> Result<Vec<TaskId>> {
    task_days(db)?.map_or(Ok(Vec::new()), |days| tasks_older_than(db, days, now))
}

fn task_days(db: &dyn Database) -> Result<Option<u32>> {
    Ok(tables::preferences::get(db, Preference::TaskDays)?.flatten())
}

/// It counts from midnight, so tasks expire together, and the search indexes are rewritten once a day.
fn tasks_older_than(db: &dyn Database, days: u32, now: Timestamp) -> Result<Vec<TaskId>> {
    let midnight = now.shifted(-now.0.rem_euclid(Timestamp::DAY));
    tables::storage::tasks_over_by(db, Owner::HOST, midnight.shifted(-i64::from(days) * Timestamp::DAY))
}

fn cutoff(retention: Duration, now: Timestamp) -> Timestamp {
    now.shifted(-i64::try_from(retention.as_millis()).unwrap_or(i64::MAX))
}

fn has_vanished(db: &dyn Database, agent: &AgentRef, now: Timestamp) -> Result<bool> {
    // That is for its publisher to say.
    if tables::rooms::is_copy(db, agent.room)? {
        return Ok(false);
    }
    let agent = tables::room_state::agent(db, agent)?.unwrap_or_default();
    // An agent that waits for a person is silent for a reason.
    let is_waiting = known(&agent.open_calls).is_some_and(|calls| calls.awaiting_approval > 0);
    let is_reachable =
        known(&agent.session).is_some_and(|session| matches!(session.link, Link::Live | Link::Lost));
    let is_silent = known(&agent.last_seen).is_some_and(|seen| now.since(*seen) >= ABANDONED_AFTER);
    Ok(is_silent && !is_waiting && !is_reachable)
}
