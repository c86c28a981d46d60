//! `spending`: what each metric added to its agent's totals.

use autopilot_domain::usage::Tally;
use autopilot_protocol::Timestamp;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Row, params};

/// The first four columns of a [`Tally`]. They are floats, so that they cannot overflow.
const SUMS: &str =
    "total(tokens_in), total(tokens_out), total(cost), total(iif(cost IS NULL, tokens_in + tokens_out, 0))";

/// The last column says whether a cost was an estimate, or was shared with rows outside these sums.
impl FromRow for Tally {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            tokens_in: row.get::<f64>(0)? as u64,
            tokens_out: row.get::<f64>(1)? as u64,
            cost_usd: row.get(2)?,
            unpriced_tokens: row.get::<f64>(3)? as u64,
            is_estimated: row.get::<Option<bool>>(4)?.unwrap_or(false),
        })
    }
}

pub(crate) struct DailyTally {
    pub tally: Tally,
    pub agent: AgentRef,
    pub room_id: String,
    /// Counted from zero at the first day asked for.
    pub day: i64,
}

impl FromRow for DailyTally {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            tally: Tally::from_row(row)?,
            agent: AgentRef { room: row.get(5)?, name: row.get(6)? },
            room_id: row.get(7)?,
            day: row.get(8)?,
        })
    }
}

pub(crate) fn insert_unpriced(
    db: &dyn Database,
    agent: &AgentRef,
    seq: u64,
    tokens_in: u64,
    tokens_out: u64,
    at: Timestamp,
) -> Result<()> {
    db.execute(
        "INSERT INTO spending (room, agent, seq, at, tokens_in, tokens_out) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        params![agent.room, agent.name, seq, at, tokens_in, tokens_out],
    )
}

/// Shares a cost out over the agent's unpriced rows, by their tokens. There must be at least one.
pub(crate) fn price(
    db: &dyn Database,
    agent: &AgentRef,
    cost_usd: f64,
    is_estimated: bool,
    at: Timestamp,
) -> Result<()> {
    let (tokens, from): (f64, Timestamp) = db.one(
        "SELECT total(tokens_in + tokens_out), min(at) FROM spending INDEXED BY unpriced
         WHERE room = ?1 AND agent = ?2 AND cost IS NULL",
        params![agent.room, agent.name],
    )?;
    db.execute(
        "UPDATE spending INDEXED BY unpriced
         SET cost = iif(?3 > 0, ?4 * (tokens_in + tokens_out) / ?3, ?4),
             priced_from = ?5, priced_to = ?6, is_estimated = ?7
         WHERE room = ?1 AND agent = ?2 AND cost IS NULL",
        params![agent.room, agent.name, tokens, cost_usd, from, at, is_estimated],
    )
}

/// Dollars for a token, over the room's agents that are named `stem`, `stem-2` and so on.
pub(crate) fn rate(db: &dyn Database, room: RoomNumber, stem: &str) -> Result<Option<f64>> {
    db.one(
        "SELECT sum(cost) / sum(tokens_in + tokens_out) FROM spending
         WHERE room = ?1 AND agent >= ?2 AND agent < ?2 || '.'
           AND cost IS NOT NULL AND tokens_in + tokens_out > 0",
        params![room, stem],
    )
}

pub(crate) fn after(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<Option<Tally>> {
    let sql = format!(
        "SELECT {SUMS}, max(is_estimated) OR min(priced_from) < min(at) FROM spending
         WHERE room = ?1 AND agent = ?2 AND seq > ?3 GROUP BY agent"
    );
    db.optional(&sql, params![agent.room, agent.name, seq])
}

pub(crate) fn by_day(db: &dyn Database, caller: &Caller, first_day: Timestamp) -> Result<Vec<DailyTally>> {
    let sql = format!(
        "SELECT {SUMS}, max(is_estimated) OR min(priced_from) < min(at) OR max(priced_to) > max(at),
             room, agent, id, CAST((at - ?3) / ?4 AS INTEGER) AS day
         FROM rooms CROSS JOIN spending INDEXED BY spending_by_age ON room = number
         WHERE owner = ?1 AND id = coalesce(?2, id) AND at >= ?3 GROUP BY room, agent, day"
    );
    db.all(&sql, params![caller.owner, caller.only_room, first_day, Timestamp::DAY])
}

/// The dollars that the task's agents reported, if they reported any.
pub(crate) fn cost_of_task(db: &dyn Database, task: TaskNumber) -> Result<Option<f64>> {
    db.one(
        "SELECT sum(cost) FROM task_agents CROSS JOIN spending USING (room, agent) WHERE task = ?1",
        params![task],
    )
}
