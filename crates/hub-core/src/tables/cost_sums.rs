//! Sums over `costs`. A copy of another task's request is in none of them.

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::Expense;
use autopilot_protocol::usage::{Cost, Tokens};

use super::costs::Account;
use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Row, params};

/// The columns of a [`Cost`]. They are floats, so that they cannot overflow.
const SUMS: &str = "total(input), total(output), total(cache_read), total(cache_write),
    total(coalesce(own_usd, share_usd, list_usd)),
    total(iif(is_estimate OR coalesce(own_usd, share_usd) IS NULL, coalesce(own_usd, share_usd, list_usd), 0)),
    total(iif(coalesce(own_usd, share_usd, list_usd) IS NULL, input + output + cache_read + cache_write, 0))";
const SUM_COLUMNS: usize = 7;
const COUNTS: &str =
    "NOT is_copy AND (input + output + cache_read + cache_write > 0 OR coalesce(own_usd, share_usd) > 0)";
/// The days of every time zone begin at a multiple of this. `costs_by_time` is in these units.
const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;

impl FromRow for Cost {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let count = |index| row.get::<f64>(index).map(|count| count as u64);
        Ok(Self {
            tokens: Tokens {
                input: count(0)?,
                output: count(1)?,
                cache_read: count(2)?,
                cache_write: count(3)?,
            },
            cost_usd: row.get(4)?,
            list_price_usd: row.get(5)?,
            unpriced_tokens: count(6)?,
        })
    }
}

/// What one task spent on one model in a quarter of an hour.
pub(crate) struct Slice {
    pub cost: Cost,
    pub at: Timestamp,
    /// `None` for what a task that was deleted before there was this ledger had spent.
    pub task: Option<TaskNumber>,
    pub agent: String,
    pub model: Option<String>,
}

impl FromRow for Slice {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            cost: Cost::from_row(row)?,
            at: row.get(SUM_COLUMNS)?,
            task: row.get(SUM_COLUMNS + 1)?,
            agent: row.get(SUM_COLUMNS + 2)?,
            model: row.get(SUM_COLUMNS + 3)?,
        })
    }
}

impl FromRow for Expense {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            spent: Cost::from_row(row)?.into(),
            room_id: row.get(SUM_COLUMNS)?,
            agent: row.get(SUM_COLUMNS + 1)?,
            day: row.get(SUM_COLUMNS + 2)?,
        })
    }
}

pub(crate) fn of_task(db: &dyn Database, task: TaskNumber) -> Result<Cost> {
    db.one(&format!("SELECT {SUMS} FROM costs WHERE task = ?1 AND {COUNTS}"), params![task])
}

/// What one of a task's agents spent from the record `seq` on.
pub(crate) fn of_agent(db: &dyn Database, account: &Account, seq: u64) -> Result<Cost> {
    let sql = format!("SELECT {SUMS} FROM costs WHERE task = ?1 AND agent = ?2 AND seq >= ?3 AND {COUNTS}");
    db.one(&sql, params![account.task, account.agent.name, seq])
}

pub(crate) fn slices(
    db: &dyn Database,
    room: RoomNumber,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
) -> Result<Vec<Slice>> {
    let sql = format!(
        "SELECT {SUMS}, at, task, agent, model FROM costs INDEXED BY costs_by_time
         WHERE room = ?1 AND at / {QUARTER_HOUR_MS} BETWEEN ?4 AND ?5 AND at >= ?2 AND at < ?3 AND {COUNTS}
         GROUP BY at / {QUARTER_HOUR_MS}, task, model"
    );
    let (since, until) = (since.unwrap_or(Timestamp(i64::MIN)), until.unwrap_or(Timestamp(i64::MAX)));
    let (first, last) = (since.0 / QUARTER_HOUR_MS, until.0 / QUARTER_HOUR_MS);
    db.all(&sql, params![room, since, until, first, last])
}

/// For days of 24 hours, counted from `first_day`.
pub(crate) fn by_agent_and_day(
    db: &dyn Database,
    caller: &Caller,
    first_day: Timestamp,
) -> Result<Vec<Expense>> {
    let sql = format!(
        "SELECT {SUMS}, id, agent, ?3 + ?4 * CAST((at - ?3) / ?4 AS INTEGER) AS day
         FROM rooms CROSS JOIN costs INDEXED BY costs_by_time ON room = rooms.number
         WHERE owner = ?1 AND id = coalesce(?2, id) AND at / {QUARTER_HOUR_MS} >= ?5 AND at >= ?3 AND {COUNTS}
         GROUP BY room, agent, day"
    );
    let first_quarter = first_day.0 / QUARTER_HOUR_MS;
    db.all(&sql, params![caller.owner, caller.only_room, first_day, Timestamp::DAY, first_quarter])
}
