//! The reducer for tokens and cost.
//!
//! Agents report running totals. [`Totals`] folds those, [`increment`] gives what one report added, and
//! [`Tally::price`] turns a sum of increments into a cost that says how far it can be trusted.

use autopilot_protocol::agent::Usage;
use autopilot_protocol::fleet::{Certainty, Spent};
use autopilot_protocol::room::{AgentEvent, EventKind};
use autopilot_protocol::room_state::{Agent, known};

use crate::event::{flag, number};

/// Far above any real report, and low enough that no sum overflows.
const TOKEN_LIMIT: u64 = 1 << 40;
const DOLLAR_LIMIT: f64 = 1e9;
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

    #[must_use]
    pub fn plus(self, usage: Usage) -> Self {
        Self {
            tokens_in: self.tokens_in.saturating_add(usage.tokens_in),
            tokens_out: self.tokens_out.saturating_add(usage.tokens_out),
            cost_usd: usage.total_cost_usd.or(self.cost_usd),
        }
    }
}

/// What one metric added to its agent's totals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Increment {
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// The price of these tokens and of all earlier ones that have none yet, if the metric names a cost.
    pub cost_usd: Option<f64>,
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
    let cost_usd = total_cost.map(|total| {
        let before = before.cost_usd.filter(|before| *before <= total).unwrap_or(0.0);
        (total - before).min(DOLLAR_LIMIT)
    });
    Some(Increment { tokens_in, tokens_out, cost_usd, is_estimated: flag(event, "estimated") == Some(true) })
}

/// A sum of increments.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// The cost of the tokens that have a price.
    pub cost_usd: f64,
    pub unpriced_tokens: u64,
    /// Whether part of the cost was estimated, or is a share of a price that also covers other tokens.
    pub is_estimated: bool,
}

impl Tally {
    /// Prices the remaining tokens at `dollars_per_token`, where such a rate is known.
    pub fn price(self, dollars_per_token: Option<f64>) -> Spent {
        let certainty = match (self.unpriced_tokens, dollars_per_token) {
            (0, _) if !self.is_estimated => Certainty::Reported,
            (0, _) | (_, Some(_)) => Certainty::Estimated,
            (_, None) => Certainty::Unknown,
        };
        let cost_usd = self.cost_usd + self.unpriced_tokens as f64 * dollars_per_token.unwrap_or(0.0);
        Spent { tokens_in: self.tokens_in, tokens_out: self.tokens_out, cost_usd, certainty }
    }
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
