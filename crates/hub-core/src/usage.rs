//! What was spent when. Agents report running totals, so each stored row is what one report added.

use autopilot_domain::usage::{self, Tally, Totals};
use autopilot_protocol::fleet::Spent;
use autopilot_protocol::room::{AgentEvent, EventKind};
use autopilot_protocol::room_state::Agent;

use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::tables;

/// Stores what a metric adds to what was known of its agent `before`. Other events add nothing.
pub(crate) fn record(
    db: &dyn Database,
    agent: &AgentRef,
    event: &AgentEvent,
    before: impl FnOnce() -> Result<Option<Agent>>,
) -> Result<()> {
    if event.kind() != EventKind::Metric {
        return Ok(());
    }
    let before = Totals::of(&before()?.unwrap_or_default());
    let Some(added) = usage::increment(before, event) else { return Ok(()) };
    let at = event.created_at;
    tables::spending::insert_unpriced(db, agent, event.seq, added.tokens_in, added.tokens_out, at)?;
    match added.cost_usd {
        Some(cost_usd) => tables::spending::price(db, agent, cost_usd, added.is_estimated, at),
        None => Ok(()),
    }
}

/// Prices the tokens that have no cost yet at the rate of the agents whose names start alike.
pub(crate) fn estimate(db: &dyn Database, agent: &AgentRef, tally: Tally) -> Result<Spent> {
    let rate = match tally.unpriced_tokens {
        0 => None,
        _ => tables::spending::rate(db, agent.room, agent.name_without_number())?,
    };
    Ok(tally.price(rate))
}
