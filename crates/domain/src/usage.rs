//! The reducer for tokens and cost.
//!
//! A metric has running totals, and [`increment`] gives what one added. Dollars often come as a running total too,
//! long after the tokens, and [`share_out`] gives each request its part of them.

mod shares;

use autopilot_protocol::fleet::Spent;
use autopilot_protocol::room::{AgentEvent, EventKind};
use autopilot_protocol::room_state::{Agent, known};

pub use self::shares::{Line, RunningTotal, share_out};
use crate::event::{flag, number};

/// Far above any real report, and low enough that no sum overflows.
pub const TOKEN_LIMIT: u64 = 1 << 40;
pub const DOLLAR_LIMIT: f64 = 1e9;
/// The share of a budget at which the first warning comes.
const NEAR_BUDGET: f64 = 0.8;

/// What an agent has spent since its conversation began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// `None` until the agent says.
    pub cost_usd: Option<f64>,
}

impl Totals {
    pub fn of(agent: &Agent) -> Self {
        Self {
            tokens_in: known(&agent.tokens_in).copied().unwrap_or(0),
            tokens_out: known(&agent.tokens_out).copied().unwrap_or(0),
            cost_usd: known(&agent.cost_usd).copied(),
        }
    }
}

/// What one metric added to its agent's totals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Increment {
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// The running total of dollars, if the metric names one.
    pub total_usd: Option<f64>,
    /// Whether the agent itself only worked the cost out.
    pub is_estimated: bool,
}

/// `None` for an event that is no metric, or adds nothing. A total that falls was started again.
pub fn increment(before: Totals, event: &AgentEvent) -> Option<Increment> {
    if event.kind() != EventKind::Metric {
        return None;
    }
    let added_tokens = |field, before: u64| {
        let Some(total) = number(event, field).map(|count| count as u64) else { return 0 };
        total.checked_sub(before).unwrap_or(total).min(TOKEN_LIMIT)
    };
    let tokens_in = added_tokens("tokens_in", before.tokens_in);
    let tokens_out = added_tokens("tokens_out", before.tokens_out);
    let total_cost = number(event, "cost_usd");
    let has_new_cost = total_cost.is_some() && total_cost != before.cost_usd;
    if tokens_in == 0 && tokens_out == 0 && !has_new_cost {
        return None;
    }
    let is_estimated = flag(event, "estimated") == Some(true);
    Some(Increment { tokens_in, tokens_out, total_usd: total_cost, is_estimated })
}

/// How a day stands against its budget, when that is worth a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BudgetStatus {
    Near,
    Over,
}

impl BudgetStatus {
    pub fn of(spent: Spent, budget_usd: f64) -> Option<Self> {
        if spent.cost_usd >= budget_usd {
            Some(Self::Over)
        } else if spent.cost_usd >= NEAR_BUDGET * budget_usd {
            Some(Self::Near)
        } else {
            None
        }
    }
}
