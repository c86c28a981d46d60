//! What crosses rooms. A room's own transaction never reads or writes any of it.
//!
//! [`collisions`] is a projection that runs after a room's transaction. [`calls`] and [`spending`] gather the
//! rows that each room keeps for itself.

pub mod collisions;
pub mod privacy;

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::{CallSummaries, Spending};
use autopilot_protocol::room::Invalid;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::Owner;
use crate::sql::Database;
use crate::tables;
use crate::transaction::Transaction;

const CALLS_PER_PAGE: usize = 5_000;

/// The caller's calls that changed after `revision`, and no earlier than `since`.
pub fn calls(db: &dyn Database, caller: &Caller, revision: u64, since: Timestamp) -> Result<CallSummaries> {
    let rows = tables::call_index::changed_after(db, caller, revision, since, CALLS_PER_PAGE)?;
    Ok(CallSummaries {
        revision: rows.last().map_or(revision, |(revision, _)| *revision),
        has_more: rows.len() == CALLS_PER_PAGE,
        calls: rows.into_iter().map(|(_, call)| call).collect(),
    })
}

/// By agent and by day, where days begin `utc_offset_ms` before UTC's.
pub fn spending(db: &dyn Database, caller: &Caller, utc_offset_ms: i64, now: Timestamp) -> Result<Spending> {
    let today = now.shifted(-(now.0 + utc_offset_ms).rem_euclid(Timestamp::DAY));
    let first_day = today.shifted(-(Spending::DAYS - 1) * Timestamp::DAY);
    let expenses = tables::cost_sums::by_agent_and_day(db, caller, first_day)?;
    let daily_budget_usd = match caller.only_room {
        Some(_) => None,
        None => tables::budgets::get(db, caller.owner)?,
    };
    Ok(Spending { expenses, today, daily_budget_usd })
}

pub fn set_budget(tx: &mut Transaction, owner: Owner, daily_usd: Option<f64>) -> Result<()> {
    if daily_usd.is_some_and(|dollars| dollars <= 0.0 || !dollars.is_finite()) {
        return Err(Invalid::new("daily_usd", "must be above zero, or null for no budget").into());
    }
    tables::budgets::set(tx.db, owner, daily_usd)
}
