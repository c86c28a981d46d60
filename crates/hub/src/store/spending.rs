//! What was spent when. Agents report running totals, so each row is what one report added.

use autopilot_domain::usage::{self, Tally, Totals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::{Expense, Spending, Spent};
use autopilot_protocol::room::{EventKind, Record};
use autopilot_protocol::room_state::Agent;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::Write;
use super::keys::{Caller, Owner};
use super::rooms::RoomNumber;

/// Takes in a metric, given what was known of its agent `before`.
pub(super) fn enter(
    db: &Connection,
    room: RoomNumber,
    record: &Record,
    before: impl FnOnce() -> rusqlite::Result<Option<Agent>>,
) -> rusqlite::Result<()> {
    let Record::AgentEvent { event } = record else { return Ok(()) };
    if event.kind() != EventKind::Metric {
        return Ok(());
    }
    let before = Totals::of(&before()?.unwrap_or_default());
    let Some(added) = usage::increment(before, event) else { return Ok(()) };
    let at = event.created_at.0;
    let add =
        "INSERT INTO spending (room, agent, seq, at, tokens_in, tokens_out) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    db.prepare_cached(add)?.execute(params![
        room.0,
        event.agent,
        event.seq,
        at,
        added.tokens_in,
        added.tokens_out
    ])?;
    let Some(cost) = added.cost_usd else { return Ok(()) };
    let unpriced = "SELECT total(tokens_in + tokens_out), min(at) FROM spending INDEXED BY unpriced WHERE room = ?1 AND agent = ?2 AND cost IS NULL";
    let (tokens, from): (f64, i64) =
        db.prepare_cached(unpriced)?.query_row(params![room.0, event.agent], |row| row.try_into())?;
    let share = "UPDATE spending INDEXED BY unpriced SET cost = iif(?3 > 0, ?4 * (tokens_in + tokens_out) / ?3, ?4), priced_from = ?5, priced_to = ?6, is_estimated = ?7
                 WHERE room = ?1 AND agent = ?2 AND cost IS NULL";
    db.prepare_cached(share)?
        .execute(params![room.0, event.agent, tokens, cost, from, at, added.is_estimated])
        .map(drop)
}

/// What [`spent`] reads, but for whether a shared cost reaches out of the rows at hand.
const SUMS: &str =
    "total(tokens_in), total(tokens_out), total(cost), total(iif(cost IS NULL, tokens_in + tokens_out, 0))";

fn spent(row: &Row, rate: Option<f64>) -> rusqlite::Result<Spent> {
    let tally = Tally {
        tokens_in: row.get::<_, f64>(0)? as u64,
        tokens_out: row.get::<_, f64>(1)? as u64,
        cost_usd: row.get(2)?,
        unpriced_tokens: row.get::<_, f64>(3)? as u64,
        is_estimated: row.get::<_, Option<bool>>(4)? == Some(true),
    };
    Ok(tally.price(rate))
}

/// What a token has cost the agents in this room whose names start alike, as `claude` and `claude-2` do.
fn rate(db: &Connection, room: RoomNumber, agent: &str) -> rusqlite::Result<Option<f64>> {
    let sql = "SELECT sum(cost) / sum(tokens_in + tokens_out) FROM spending
               WHERE room = ?1 AND agent >= ?2 AND agent < ?2 || '.' AND cost IS NOT NULL AND tokens_in + tokens_out > 0";
    let program =
        agent.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix('-').unwrap_or(agent);
    db.prepare_cached(sql)?.query_row(params![room.0, program], |row| row.get(0))
}

/// What an agent spent after a sequence number, if it said.
pub(super) fn after(
    db: &Connection,
    room: RoomNumber,
    agent: &str,
    seq: u64,
) -> rusqlite::Result<Option<Spent>> {
    let sql = format!(
        "SELECT {SUMS}, max(is_estimated) OR min(priced_from) < min(at) FROM spending WHERE room = ?1 AND agent = ?2 AND seq > ?3 GROUP BY agent"
    );
    let rate = rate(db, room, agent)?;
    db.prepare_cached(&sql)?.query_row(params![room.0, agent, seq], |row| spent(row, rate)).optional()
}

/// By agent and by day, where days begin `utc_offset` milliseconds before UTC's.
pub(crate) fn by_day(
    db: &Connection,
    caller: &Caller,
    utc_offset: i64,
    now: Timestamp,
) -> rusqlite::Result<Spending> {
    let today = now.0 - (now.0 + utc_offset).rem_euclid(Timestamp::DAY);
    let first = today - (Spending::DAYS - 1) * Timestamp::DAY;
    let mut query = db.prepare_cached(&format!(
        "SELECT {SUMS}, max(is_estimated) OR min(priced_from) < min(at) OR max(priced_to) > max(at), room, id, agent, (at - ?3) / ?4 AS day
         FROM rooms CROSS JOIN spending INDEXED BY spending_by_age ON room = number
         WHERE owner = ?1 AND id = coalesce(?2, id) AND at >= ?3 GROUP BY room, agent, day"
    ))?;
    let expense = |row: &Row| {
        let (agent, has_unpriced): (String, bool) = (row.get(7)?, row.get::<_, f64>(3)? > 0.0);
        let rate = if has_unpriced { rate(db, RoomNumber(row.get(5)?), &agent)? } else { None };
        let day = Timestamp(first + row.get::<_, i64>(8)? * Timestamp::DAY);
        Ok(Expense { room_id: row.get(6)?, agent, day, spent: spent(row, rate)? })
    };
    let expenses = query
        .query_map(params![caller.owner.0, caller.only_room, first, Timestamp::DAY], expense)?
        .collect::<Result<_, _>>()?;
    let budget = db
        .query_row("SELECT daily_usd FROM budgets WHERE owner = ?1", [caller.owner.0], |row| row.get(0))
        .optional()?;
    Ok(Spending {
        expenses,
        today: Timestamp(today),
        daily_budget_usd: budget.filter(|_| caller.only_room.is_none()),
    })
}

impl Write<'_> {
    pub(crate) fn set_budget(&self, owner: Owner, daily_usd: Option<f64>) -> rusqlite::Result<()> {
        self.db.execute("DELETE FROM budgets WHERE owner = ?1", [owner.0])?;
        self.db
            .execute("INSERT INTO budgets SELECT ?1, ?2 WHERE ?2 IS NOT NULL", params![owner.0, daily_usd])
            .map(drop)
    }
}
