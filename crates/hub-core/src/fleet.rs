//! What crosses rooms. A room's own transaction never reads or writes any of it.
//!
//! [`collisions`] is a projection that runs after a room's transaction. [`calls`] and [`spending`] gather the
//! rows that each room keeps for itself.

pub mod collisions;
pub mod privacy;

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::{CallSummaries, CallSummary, Spending};
use autopilot_protocol::room::Invalid;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::Owner;
use crate::sql::Database;
use crate::tables;
use crate::transaction::Transaction;

pub const CALLS_PER_PAGE: usize = 5_000;

/// The caller's calls that changed after `revision`, and no earlier than `since`.
pub fn calls(db: &dyn Database, caller: &Caller, revision: u64, since: Timestamp) -> Result<CallSummaries> {
    let rows = tables::call_index::changed_after(db, caller, revision, since, CALLS_PER_PAGE)?;
    Ok(CallSummaries {
        revision: rows.last().map_or(revision, |(revision, _)| *revision),
        has_more: rows.len() == CALLS_PER_PAGE,
        calls: rows.into_iter().map(|(_, call)| call).collect(),
    })
}

/// For a hub whose rooms share no revisions: a page of the calls that changed from `since` on, each with that time.
pub fn calls_by_time(db: &dyn Database, since: Timestamp) -> Result<Vec<(Timestamp, CallSummary)>> {
    tables::call_index::changed_since(db, since, CALLS_PER_PAGE)
}

pub fn budget(db: &dyn Database, caller: &Caller) -> Result<Option<f64>> {
    match caller.only_room {
        Some(_) => Ok(None),
        None => tables::budgets::get(db, caller.owner),
    }
}

/// The first moment of the day that `now` lies in.
pub fn start_of_day(now: Timestamp, utc_offset_ms: i64) -> Timestamp {
    now.shifted(-(now.0 + utc_offset_ms).rem_euclid(Timestamp::DAY))
}

/// By agent and by day, where days begin `utc_offset_ms` before UTC's.
pub fn spending(db: &dyn Database, caller: &Caller, utc_offset_ms: i64, now: Timestamp) -> Result<Spending> {
    let today = start_of_day(now, utc_offset_ms);
    let first_day = today.shifted(-(Spending::DAYS - 1) * Timestamp::DAY);
    let expenses = tables::cost_sums::by_agent_and_day(db, caller, first_day)?;
    Ok(Spending { expenses, today, daily_budget_usd: budget(db, caller)? })
}

pub fn set_budget(tx: &mut Transaction, owner: Owner, daily_usd: Option<f64>) -> Result<()> {
    if daily_usd.is_some_and(|dollars| dollars <= 0.0 || !dollars.is_finite()) {
        return Err(Invalid::new("daily_usd", "must be above zero, or null for no budget").into());
    }
    tables::budgets::set(tx.db, owner, daily_usd)
}
