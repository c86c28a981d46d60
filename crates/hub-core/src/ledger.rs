//! The one ledger of what was spent.
//!
//! Its rows come from two kinds of source. A session's own records list each request by an id, so however often
//! they are read, and in however many forks, a request counts once. A *report*, such as ACP's at the end of a turn
//! or a posted metric, only gives sums, and gives way once the requests behind it are listed.
//!
//! The order in which rows arrive makes no difference to what they cost.

mod settling;
mod usage;

use autopilot_domain::update;
use autopilot_domain::usage::{self as reducer, DOLLAR_LIMIT, RunningTotal, TOKEN_LIMIT, Totals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::Usage;
use autopilot_protocol::fleet::Spent;
use autopilot_protocol::room::{AgentEvent, Record};
use autopilot_protocol::usage::{Charge, Cost, ModelRequest, SessionTotal, Tokens};
use autopilot_text::plain::first_characters;
use autopilot_text::redact::redact;

pub use self::settling::{has_prices, reprice};
pub use self::usage::{Period, merge_usage, usage};
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::prices::PriceTable;
use crate::sql::Database;
use crate::tables::costs::{Account, NewRow, Source};
use crate::transaction::Transaction;
use crate::{log, tables};

/// In characters, of a model's name or a request's id.
const NAME_LENGTH: usize = 200;

/// What an agent reports without naming requests.
struct Report<'a> {
    tokens: Tokens,
    model: Option<&'a str>,
    /// Since its conversation or its process began.
    total_usd: Option<f64>,
    is_estimate: bool,
}

/// Enters what a posted metric adds to the totals that its agent had `before`. The metric is in the log already.
pub(crate) fn enter_metric(
    tx: &Transaction,
    agent: &AgentRef,
    event: &AgentEvent,
    before: Totals,
) -> Result<()> {
    let Some(added) = reducer::increment(before, event) else { return Ok(()) };
    let Some(account) = account_of(tx.db, agent)? else { return Ok(()) };
    let report = Report {
        tokens: Tokens { input: added.tokens_in, output: added.tokens_out, ..Tokens::default() },
        model: None,
        total_usd: added.total_usd,
        is_estimate: added.is_estimated,
    };
    enter_report(tx, &account, &report, event.seq, event.created_at)
}

/// Enters what an agent says at the end of a turn.
pub(crate) fn enter_usage(
    tx: &mut Transaction,
    agent: &AgentRef,
    usage: &Usage,
    now: Timestamp,
) -> Result<()> {
    let Some(account) = account_of(tx.db, agent)? else { return Ok(()) };
    let is_listed = tables::costs::has_requests_since_last_report(tx.db, account.task)?;
    let report = Report {
        tokens: if is_listed { Tokens::default() } else { usage.tokens() },
        model: usage.model.as_deref(),
        // An agent says this of a model whose price it does not know.
        total_usd: usage.total_cost_usd.filter(|total| *total > 0.0),
        is_estimate: false,
    };
    let seq = tables::rooms::last_seq(tx.db, agent.room)? + 1;
    enter_report(tx, &account, &report, seq, now)?;
    announce(tx, &account, now)
}

/// Enters what the records of a live agent's session list, which may start with a past that it resumed or forked.
pub fn enter_live(tx: &mut Transaction, agent: &AgentRef, charges: &[Charge], now: Timestamp) -> Result<()> {
    let Some(account) = account_of(tx.db, agent)? else { return Ok(()) };
    if enter_charges(tx, &account, charges, now, now)? {
        announce(tx, &account, now)?;
    }
    Ok(())
}

/// Enters charges that the task has had since `known_since`, and says whether any was news.
pub(crate) fn enter_charges(
    tx: &Transaction,
    account: &Account,
    charges: &[Charge],
    known_since: Timestamp,
    now: Timestamp,
) -> Result<bool> {
    let live_from = tables::tasks::live_from(tx.db, account.task)?;
    let next_seq = tables::rooms::last_seq(tx.db, account.agent.room)? + 1;
    let prices = tx.host.prices();
    let mut unsettled = settling::Unsettled::default();
    let mut first_request = None;
    for charge in charges {
        let (Charge::Request(ModelRequest { at, .. }) | Charge::Total(SessionTotal { at, .. })) = charge;
        let at = at.unwrap_or(now);
        let seq = if live_from.is_some_and(|live_from| at >= live_from) { next_seq } else { 0 };
        match charge {
            Charge::Request(request) if request.tokens.total() > 0 || request.cost_usd.is_some() => {
                let row = request_row(request, &prices, known_since, seq, at);
                if let Some(at) = enter_request(tx.db, account, &row, &mut unsettled)? {
                    first_request = Some(first_request.unwrap_or(at).min(at));
                }
            }
            Charge::Total(total) if total.cost_usd > 0.0 => {
                let total = RunningTotal {
                    cost_usd: total.cost_usd.min(DOLLAR_LIMIT),
                    output_tokens: total.output_tokens,
                };
                if tables::costs::put_total(tx.db, account, total, seq, at)? {
                    unsettled.add(account.task, at);
                }
            }
            Charge::Request(_) | Charge::Total(_) => {}
        }
    }
    if let Some(at) = first_request {
        tables::costs::empty_reports_from(tx.db, account.task, at)?;
    }
    let has_news = !unsettled.is_empty();
    unsettled.settle(tx.db)?;
    Ok(has_news)
}

/// What the agent spent after the record `seq`, if anything.
pub(crate) fn spent_after(db: &dyn Database, agent: &AgentRef, seq: u64) -> Result<Option<Spent>> {
    let Some(account) = account_of(db, agent)? else { return Ok(None) };
    let cost = tables::cost_sums::of_agent(db, &account, seq + 1)?;
    Ok((cost != Cost::default()).then(|| cost.into()))
}

fn account_of(db: &dyn Database, agent: &AgentRef) -> Result<Option<Account>> {
    let task: Option<TaskNumber> = tables::tasks::of_agent(db, agent)?.map(|(task, _)| task);
    Ok(task.map(|task| Account { task, agent: agent.clone() }))
}

fn request_row<'a>(
    request: &'a ModelRequest,
    prices: &PriceTable,
    known_since: Timestamp,
    seq: u64,
    at: Timestamp,
) -> NewRow<'a> {
    let tokens = bounded(request.tokens);
    let hour_cache = request.hour_cache_tokens.min(tokens.cache_write);
    let model = request.model.as_deref().map(model_name);
    NewRow {
        seq,
        at,
        list_usd: model.as_deref().and_then(|model| prices.of_request(model, tokens, hour_cache)),
        model,
        tokens,
        source: Source::Request {
            id: first_characters(&request.id, NAME_LENGTH),
            known_since,
            hour_cache,
            own_usd: request.cost_usd.map(|cost| cost.clamp(0.0, DOLLAR_LIMIT)),
        },
    }
}

/// Gives the time of the request in this task, if it was news.
fn enter_request(
    db: &dyn Database,
    account: &Account,
    row: &NewRow,
    unsettled: &mut settling::Unsettled,
) -> Result<Option<Timestamp>> {
    let Source::Request { id, known_since, .. } = row.source else { return Ok(None) };
    let listings = tables::costs::listings(db, id)?;
    let counted = listings.iter().find(|listing| !listing.is_copy);
    let own = listings.iter().find(|listing| listing.task == account.task);
    let at = own.map_or(row.at, |own| own.at);
    // The task that counted it may be gone with its room.
    let is_first =
        counted.is_none_or(|counted| own.is_none() && (at, known_since) < (counted.at, counted.known_since));
    match own {
        Some(own) if row.tokens.total() <= own.tokens && !is_first => return Ok(None),
        Some(own) => tables::costs::update(db, own.number, row, own.is_copy && !is_first)?,
        None => tables::costs::insert(db, account, row, !is_first)?,
    }
    if let Some(counted) = counted.filter(|_| is_first) {
        tables::costs::make_copy(db, counted.number)?;
    }
    unsettled.add(account.task, at);
    for other in listings {
        unsettled.add(other.task, other.at);
    }
    Ok(Some(at))
}

fn enter_report(tx: &Transaction, account: &Account, report: &Report, seq: u64, at: Timestamp) -> Result<()> {
    let last = tables::costs::last_reported_total(tx.db, account.task)?;
    // A total covers all that is dated up to it, and a clock can stand still or step back.
    let at = last.map_or(at, |last| at.max(last.at.shifted(1)));
    let said_usd = report.total_usd.map(|said| said.clamp(0.0, DOLLAR_LIMIT));
    let total_usd = said_usd.map(|said| match last {
        Some(last) if said < last.said_usd => last.total_usd + said,
        Some(last) => said + (last.total_usd - last.said_usd),
        None => said,
    });
    let tokens = bounded(report.tokens);
    let model = report.model.map(model_name);
    let row = NewRow {
        seq,
        at,
        list_usd: model.as_deref().and_then(|model| tx.host.prices().of_sum(model, tokens)),
        model,
        tokens,
        source: Source::Report { said_usd, total_usd, is_estimate: report.is_estimate },
    };
    tables::costs::insert(tx.db, account, &row, false)?;
    let mut unsettled = settling::Unsettled::default();
    unsettled.add(account.task, at);
    unsettled.settle(tx.db)
}

/// Appends a metric with what the agent has spent in all, unless the last one said the same.
fn announce(tx: &mut Transaction, account: &Account, now: Timestamp) -> Result<()> {
    let agent = &account.agent;
    let spent = tables::cost_sums::of_agent(tx.db, account, 0)?;
    let totals = Totals {
        tokens_in: spent.tokens.read(),
        tokens_out: spent.tokens.output,
        cost_usd: spent.known_usd(),
    };
    if totals == Totals::of(&tables::room_state::agent(tx.db, agent)?.unwrap_or_default()) {
        return Ok(());
    }
    let event = update::metric(&agent.name, spent).stamp(log::stamp(tx, agent.room, false, now)?);
    log::append(tx, agent.room, &mut Record::AgentEvent { event }, None)
}

fn model_name(name: &str) -> String {
    first_characters(&redact(name), NAME_LENGTH).to_owned()
}

fn bounded(tokens: Tokens) -> Tokens {
    Tokens {
        input: tokens.input.min(TOKEN_LIMIT),
        output: tokens.output.min(TOKEN_LIMIT),
        cache_read: tokens.cache_read.min(TOKEN_LIMIT),
        cache_write: tokens.cache_write.min(TOKEN_LIMIT),
    }
}
