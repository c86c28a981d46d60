//! All agents at once: their calls on a time axis, what they spent, and stopping them.

use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::call::CallState;

/// A tool call in a few words and times. Its card has the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallSummary {
    pub room_id: String,
    /// The sequence number of its first record, which names it in that room.
    pub seq: u64,
    pub agent: String,
    /// How many subagents deep it is.
    pub depth: u8,
    /// The tool's name.
    pub name: String,
    /// Its arguments, in a few words.
    pub preview: String,
    #[serde(flatten, with = "crate::call::state_fields")]
    #[schemars(with = "crate::call::state_fields::Fields")]
    pub state: CallState,
    pub began_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// When it began to wait for a person.
    pub asked_at: Option<Timestamp>,
    /// When the wait ended.
    pub answered_at: Option<Timestamp>,
}

/// The reply of `GET /api/fleet/calls`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallSummaries {
    /// Those that are new or changed.
    pub calls: Vec<CallSummary>,
    /// The `after` of the next request.
    pub revision: u64,
    /// Whether that has more already.
    pub has_more: bool,
}

/// Another live agent's edit of a file that a call edits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    pub path: String,
    pub agent: String,
    /// When its edit ended.
    pub at: Timestamp,
    pub room_id: String,
    /// Its call's [`CallSummary::seq`].
    pub seq: u64,
}

/// A call that keeps failing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Repeat {
    /// The tool and its arguments, in a few words.
    pub summary: String,
    pub times: u32,
    /// The [`CallSummary::seq`] of the failure that was one too many.
    pub seq: u64,
    pub since: Timestamp,
}

/// How far a cost can be trusted, from the best case to the worst.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// The agent said so.
    #[default]
    Reported,
    /// Some of it was worked out from list prices.
    Estimated,
    /// Some tokens have no price, so it is at least this much.
    Unknown,
}

/// Tokens and their cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    /// Read, from the cache or not.
    pub tokens_in: u64,
    pub tokens_out: u64,
    pub cost_usd: f64,
    pub certainty: Certainty,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        self.tokens_in.saturating_add(self.tokens_out)
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.tokens_in = self.tokens_in.saturating_add(other.tokens_in);
        self.tokens_out = self.tokens_out.saturating_add(other.tokens_out);
        self.cost_usd += other.cost_usd;
        self.certainty = self.certainty.max(other.certainty);
    }
}

impl std::iter::Sum for Spent {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        let mut total = Self::default();
        for part in parts {
            total += part;
        }
        total
    }
}

/// What one agent spent in one day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expense {
    pub room_id: String,
    pub agent: String,
    /// The day's first moment.
    pub day: Timestamp,
    pub spent: Spent,
}

/// The reply of `GET /api/fleet/spending`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spending {
    /// Of the last [`Spending::DAYS`] days.
    pub expenses: Vec<Expense>,
    /// The first moment of the present day.
    pub today: Timestamp,
    /// What a day may cost.
    pub daily_budget_usd: Option<f64>,
}

impl Spending {
    /// How many days it covers.
    pub const DAYS: i64 = 7;
}

/// The body of `PUT /api/fleet/budget`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub daily_usd: Option<f64>,
}

/// A moment in a room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    At(Timestamp),
    /// The last word on the call with this [`CallSummary::seq`].
    After(u64),
}

/// An agent that "stop all" found at work.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct StopResult {
    pub room_id: String,
    pub agent: String,
    /// Why it could not be stopped, and what to do instead.
    pub obstacle: Option<String>,
    /// Whether the obstacle is that messages are queued for it. It was told to stop all the same.
    #[serde(default)]
    pub has_queue: bool,
    /// The room's last record before the stop. Only a later one can show that the agent has stopped.
    #[serde(default)]
    pub after_seq: u64,
}
