//! `costs`: the rows of the ledger.

use autopilot_domain::usage::{Line, RunningTotal};
use autopilot_protocol::Timestamp;
use autopilot_protocol::usage::Tokens;

use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::{Database, FromRow, Row, params};

const ROWS_PER_READ: u64 = 5_000;

/// Whom a row is charged to.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub task: TaskNumber,
    pub agent: AgentRef,
}

pub(crate) struct NewRow<'a> {
    pub seq: u64,
    pub at: Timestamp,
    pub model: Option<String>,
    pub tokens: Tokens,
    pub list_usd: Option<f64>,
    pub source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Request { id: &'a str, known_since: Timestamp, hour_cache: u64, own_usd: Option<f64> },
    Report { said_usd: Option<f64>, total_usd: Option<f64>, is_estimate: bool },
}

/// A request as one task lists it.
pub(crate) struct Listing {
    pub number: i64,
    pub task: TaskNumber,
    pub at: Timestamp,
    pub known_since: Timestamp,
    pub is_copy: bool,
    /// Of all kinds.
    pub tokens: u64,
}

impl FromRow for Listing {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            number: row.get(0)?,
            task: row.get(1)?,
            at: row.get(2)?,
            known_since: row.get(3)?,
            is_copy: row.get(4)?,
            tokens: row.get(5)?,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ReportedTotal {
    pub at: Timestamp,
    pub said_usd: f64,
    pub total_usd: f64,
}

/// A row of one task's bill.
pub(crate) struct BillRow {
    pub line: Line,
    pub number: i64,
    pub request: Option<String>,
    pub is_copy: bool,
    pub share_usd: Option<f64>,
    pub is_estimate: bool,
}

impl FromRow for BillRow {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let output_tokens = row.get(7)?;
        let total = row.get::<Option<f64>>(6)?.map(|cost_usd| RunningTotal { cost_usd, output_tokens });
        Ok(Self {
            line: Line { tokens: tokens(row)?, list_usd: row.get(4)?, reported_usd: row.get(5)?, total },
            number: row.get(8)?,
            request: row.get(9)?,
            is_copy: row.get(10)?,
            share_usd: row.get(11)?,
            is_estimate: row.get(12)?,
        })
    }
}

/// A row that names its model.
pub(crate) struct PricedRow {
    pub tokens: Tokens,
    /// `None` for a report.
    pub hour_cache: Option<u64>,
    pub model: String,
    pub list_usd: Option<f64>,
    pub number: i64,
    pub task: TaskNumber,
    pub at: Timestamp,
}

impl FromRow for PricedRow {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            tokens: tokens(row)?,
            hour_cache: row.get(4)?,
            model: row.get(5)?,
            list_usd: row.get(6)?,
            number: row.get(7)?,
            task: row.get(8)?,
            at: row.get(9)?,
        })
    }
}

/// The first four columns.
fn tokens(row: &dyn Row) -> Result<Tokens> {
    Ok(Tokens { input: row.get(0)?, output: row.get(1)?, cache_read: row.get(2)?, cache_write: row.get(3)? })
}

pub(crate) fn insert(db: &dyn Database, account: &Account, row: &NewRow, is_copy: bool) -> Result<()> {
    const COMMON: &str =
        "room, task, agent, seq, at, model, input, output, cache_read, cache_write, list_usd";
    const COMMON_VALUES: &str = "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11";
    let (Account { task, agent }, NewRow { seq, at, model, tokens, list_usd, source }) = (account, row);
    let Tokens { input, output, cache_read, cache_write } = tokens;
    let common = params![
        agent.room,
        *task,
        agent.name,
        *seq,
        *at,
        *model,
        *input,
        *output,
        *cache_read,
        *cache_write,
        *list_usd
    ];
    match source {
        Source::Request { id, known_since, hour_cache, own_usd } => db.execute(
            &format!(
                "INSERT INTO costs ({COMMON}, request, known_since, hour_cache, own_usd, is_copy)
                 VALUES ({COMMON_VALUES}, ?12, ?13, ?14, ?15, ?16)"
            ),
            &[&common[..], params![id, known_since, hour_cache, own_usd, is_copy]].concat(),
        ),
        Source::Report { said_usd, total_usd, is_estimate } => db.execute(
            &format!(
                "INSERT INTO costs ({COMMON}, said_usd, total_usd, is_estimate, is_report)
                 VALUES ({COMMON_VALUES}, ?12, ?13, ?14, 1)"
            ),
            &[&common[..], params![said_usd, total_usd, is_estimate]].concat(),
        ),
    }
}

/// For a request whose counts have grown. It keeps its time.
pub(crate) fn update(db: &dyn Database, number: i64, row: &NewRow, is_copy: bool) -> Result<()> {
    let Source::Request { hour_cache, own_usd, .. } = row.source else { return Ok(()) };
    let Tokens { input, output, cache_read, cache_write } = row.tokens;
    db.execute(
        "UPDATE costs SET input = ?2, output = ?3, cache_read = ?4, cache_write = ?5, hour_cache = ?6, own_usd = ?7,
             list_usd = ?8, is_copy = ?9
         WHERE number = ?1",
        params![number, input, output, cache_read, cache_write, hour_cache, own_usd, row.list_usd, is_copy],
    )
}

pub(crate) fn make_copy(db: &dyn Database, number: i64) -> Result<()> {
    db.execute("UPDATE costs SET is_copy = 1, share_usd = NULL WHERE number = ?1", params![number])
}

pub(crate) fn listings(db: &dyn Database, request: &str) -> Result<Vec<Listing>> {
    db.all(
        "SELECT number, task, at, known_since, is_copy, input + output + cache_read + cache_write FROM costs
         WHERE request = ?1",
        params![request],
    )
}

/// Stores a total from the session's own records, and says whether it was news. One moment has one such total.
pub(crate) fn put_total(
    db: &dyn Database,
    Account { task, agent }: &Account,
    RunningTotal { cost_usd, output_tokens }: RunningTotal,
    seq: u64,
    at: Timestamp,
) -> Result<bool> {
    let stored: Option<(i64, f64)> = db.optional(
        "SELECT number, total_usd FROM costs INDEXED BY cost_totals
         WHERE task = ?1 AND at = ?2 AND total_usd IS NOT NULL AND NOT is_report",
        params![task, at],
    )?;
    match stored {
        Some((_, stored_usd)) if stored_usd >= cost_usd => return Ok(false),
        Some((number, _)) => db.execute(
            "UPDATE costs SET total_usd = ?2, total_output = ?3 WHERE number = ?1",
            params![number, cost_usd, output_tokens],
        )?,
        None => db.execute(
            "INSERT INTO costs (room, task, agent, seq, at, total_usd, total_output)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![agent.room, task, agent.name, seq, at, cost_usd, output_tokens],
        )?,
    }
    Ok(true)
}

pub(crate) fn last_reported_total(db: &dyn Database, task: TaskNumber) -> Result<Option<ReportedTotal>> {
    let row = db.optional(
        "SELECT at, said_usd, total_usd FROM costs INDEXED BY cost_totals
         WHERE task = ?1 AND total_usd IS NOT NULL AND is_report ORDER BY at DESC LIMIT 1",
        params![task],
    )?;
    Ok(row.map(|(at, said_usd, total_usd)| ReportedTotal { at, said_usd, total_usd }))
}

pub(crate) fn has_requests_since_last_report(db: &dyn Database, task: TaskNumber) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM costs WHERE task = ?1 AND request IS NOT NULL
           AND at > (SELECT coalesce(max(at), 0) FROM costs INDEXED BY cost_reports WHERE task = ?1 AND is_report)",
        params![task],
    )
}

/// The reports from `at` on keep only their totals, since the requests that they summed up are now listed.
pub(crate) fn empty_reports_from(db: &dyn Database, task: TaskNumber, at: Timestamp) -> Result<()> {
    db.execute(
        "UPDATE costs INDEXED BY cost_reports
         SET input = 0, output = 0, cache_read = 0, cache_write = 0, own_usd = NULL, list_usd = NULL
         WHERE task = ?1 AND at >= ?2 AND is_report",
        params![task, at],
    )
}

pub(crate) fn has_total_from(db: &dyn Database, task: TaskNumber, at: Timestamp) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM costs INDEXED BY cost_totals WHERE task = ?1 AND at >= ?2 AND total_usd IS NOT NULL",
        params![task, at],
    )
}

/// The time of the last total before `at`, and the highest total by then.
pub(crate) fn total_before(
    db: &dyn Database,
    task: TaskNumber,
    at: Timestamp,
) -> Result<Option<(Timestamp, RunningTotal)>> {
    // A total that falls is rare, so the highest is among the last few.
    let row = db.optional(
        "SELECT max(at) OVER (), total_usd, total_output FROM (
             SELECT at, total_usd, total_output FROM costs INDEXED BY cost_totals
             WHERE task = ?1 AND at < ?2 AND total_usd IS NOT NULL ORDER BY at DESC LIMIT 16)
         ORDER BY total_usd DESC, at DESC LIMIT 1",
        params![task, at],
    )?;
    Ok(row.map(|(at, cost_usd, output_tokens)| (at, RunningTotal { cost_usd, output_tokens })))
}

/// The task's rows after a time, in order. A copy has what was reported for the request that it is a copy of.
pub(crate) fn bill(db: &dyn Database, task: TaskNumber, after: Option<Timestamp>) -> Result<Vec<BillRow>> {
    db.all(
        "SELECT input, output, cache_read, cache_write, list_usd,
             coalesce(own_usd, iif(is_copy, (
                 SELECT counted.share_usd FROM costs AS counted
                 WHERE counted.request = costs.request AND NOT counted.is_copy), NULL)),
             total_usd, total_output, number, request, is_copy, share_usd, is_estimate
         FROM costs WHERE task = ?1 AND at > ?2 ORDER BY at, total_usd IS NOT NULL, number",
        params![task, after.unwrap_or(Timestamp(i64::MIN))],
    )
}

pub(crate) fn set_share(
    db: &dyn Database,
    number: i64,
    share_usd: Option<f64>,
    is_estimate: bool,
) -> Result<()> {
    db.execute(
        "UPDATE costs SET share_usd = ?2, is_estimate = ?3 WHERE number = ?1",
        params![number, share_usd, is_estimate],
    )
}

/// Some of the rows after the one with this number.
pub(crate) fn priced_after(db: &dyn Database, number: i64) -> Result<Vec<PricedRow>> {
    db.all(
        "SELECT input, output, cache_read, cache_write, iif(is_report, NULL, hour_cache), model, list_usd, number,
             task, at
         FROM costs WHERE number > ?1 AND model IS NOT NULL ORDER BY number LIMIT ?2",
        params![number, ROWS_PER_READ],
    )
}

pub(crate) fn set_list_price(db: &dyn Database, number: i64, list_usd: Option<f64>) -> Result<()> {
    db.execute("UPDATE costs SET list_usd = ?2 WHERE number = ?1", params![number, list_usd])
}

/// Charges all that one task spent to another.
pub(crate) fn transfer(db: &dyn Database, from: TaskNumber, to: &Account) -> Result<()> {
    db.execute(
        "UPDATE costs SET task = ?2, room = ?3, agent = ?4 WHERE task = ?1",
        params![from, to.task, to.agent.room, to.agent.name],
    )
}

/// Moves the rows of the table that came before this one here, and says whether there were any.
///
/// Their dollars become running totals, so that they stand when an import lists the requests behind them.
pub(crate) fn take_over_spending(db: &dyn Database) -> Result<bool> {
    db.execute_script(
        "INSERT INTO costs (room, task, agent, seq, at, input, output, share_usd, total_usd, said_usd, is_estimate,
             is_report)
         SELECT room, task, agent, seq, at, tokens_in, tokens_out, cost,
             iif(cost IS NULL, NULL, sum(cost) OVER (PARTITION BY task ORDER BY at, seq)),
             iif(cost IS NULL, NULL, coalesce((
                 SELECT state ->> '$.cost_usd.value' FROM board
                 WHERE board.room = spending.room AND kind = 'agent' AND name = spending.agent), 0)),
             is_estimated, 1
         FROM spending LEFT JOIN task_agents USING (room, agent) ORDER BY at, seq;
         DROP TABLE spending",
    )?;
    db.exists("SELECT 1 FROM costs", &[])
}
