//! Requests to models, and what they cost.

use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::fleet::{Certainty, Spent};
use crate::task::TaskId;

/// The four kinds of token that are billed. None is part of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tokens {
    #[serde(rename = "input_tokens")]
    pub input: u64,
    #[serde(rename = "output_tokens")]
    pub output: u64,
    #[serde(rename = "cache_read_tokens")]
    pub cache_read: u64,
    #[serde(rename = "cache_write_tokens")]
    pub cache_write: u64,
}

impl Tokens {
    /// All that the model was given, from the cache or not.
    pub fn read(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    pub fn total(&self) -> u64 {
        self.read().saturating_add(self.output)
    }

    /// What each count has grown by.
    #[must_use]
    pub fn since(self, before: Self) -> Self {
        Self {
            input: self.input.saturating_sub(before.input),
            output: self.output.saturating_sub(before.output),
            cache_read: self.cache_read.saturating_sub(before.cache_read),
            cache_write: self.cache_write.saturating_sub(before.cache_write),
        }
    }

    /// For an API whose count of the input includes the cached tokens.
    pub fn with_cache_inside(read: u64, cache_read: u64, cache_write: u64, output: u64) -> Self {
        let input = read.saturating_sub(cache_read).saturating_sub(cache_write);
        Self { input, output, cache_read, cache_write }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
    }
}

/// An item of the bill in a session's own records.
#[derive(Clone, Debug, PartialEq)]
pub enum Charge {
    Request(ModelRequest),
    Total(SessionTotal),
}

/// One request to a model. It may be told again, with counts that have grown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelRequest {
    /// The same wherever the request is recorded, such as in a fork of its session.
    pub id: String,
    pub at: Option<Timestamp>,
    pub model: Option<String>,
    pub tokens: Tokens,
    /// The part of [`Tokens::cache_write`] that is cached for an hour, which costs more.
    pub hour_cache_tokens: u64,
    /// Where the agent says.
    pub cost_usd: Option<f64>,
}

/// What an agent says its conversation has cost so far, with whatever that was resumed or forked from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SessionTotal {
    pub at: Option<Timestamp>,
    pub cost_usd: f64,
    /// The output that it covers, where the agent says. A process that was killed leaves its own out of later totals.
    pub output_tokens: Option<u64>,
}

/// A sum of requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cost {
    #[serde(flatten)]
    pub tokens: Tokens,
    /// What agents reported, and the list price of all else that has one.
    #[serde(deserialize_with = "crate::numbers::float")]
    pub cost_usd: f64,
    /// The part of `cost_usd` that is worked out from list prices.
    #[serde(deserialize_with = "crate::numbers::float")]
    pub list_price_usd: f64,
    /// The tokens that `cost_usd` leaves out, since nothing gives their price.
    pub unpriced_tokens: u64,
}

impl Cost {
    pub fn certainty(&self) -> Certainty {
        if self.unpriced_tokens > 0 {
            Certainty::Unknown
        } else if self.list_price_usd > 0.0 {
            Certainty::Estimated
        } else {
            Certainty::Reported
        }
    }

    /// `None` if no token has a price.
    pub fn known_usd(&self) -> Option<f64> {
        (self.cost_usd > 0.0 || self.unpriced_tokens < self.tokens.total()).then_some(self.cost_usd)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.cost_usd += other.cost_usd;
        self.list_price_usd += other.list_price_usd;
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }
}

impl From<Cost> for Spent {
    fn from(cost: Cost) -> Self {
        Self {
            tokens_in: cost.tokens.read(),
            tokens_out: cost.tokens.output,
            cost_usd: cost.cost_usd,
            certainty: cost.certainty(),
        }
    }
}

/// The query of `GET /api/usage`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UsageQuery {
    /// Inclusive.
    pub since: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
    /// The IANA name of the zone whose days are meant.
    pub time_zone: Option<String>,
    /// How far local time is ahead of UTC, for a hub that is given no zone or does not know it.
    pub utc_offset_min: i16,
}

/// The reply of `GET /api/usage`. Days are in order, and the other lists have the most costly first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UsageReport {
    pub total: Cost,
    /// Only those on which something was spent.
    pub days: Vec<DayCost>,
    pub models: Vec<ModelCost>,
    pub repositories: Vec<RepositoryCost>,
    /// At most [`UsageReport::TASK_LIMIT`].
    pub tasks: Vec<TaskCost>,
    /// How many tasks spent anything.
    pub task_count: u64,
    pub prices: PriceSource,
}

impl UsageReport {
    pub const TASK_LIMIT: usize = 100;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DayCost {
    /// Such as `2026-02-09`.
    pub day: String,
    pub starts_at: Timestamp,
    #[serde(flatten)]
    pub cost: Cost,
    pub models: Vec<ModelCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModelCost {
    /// `None` for tokens whose agent did not name its model.
    pub model: Option<String>,
    #[serde(flatten)]
    pub cost: Cost,
}

/// What was spent in one room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RepositoryCost {
    /// `None` for a room that is no repository's.
    pub repository: Option<String>,
    pub room_id: String,
    pub name: String,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskCost {
    /// `None` once the task is deleted, since what it spent stays.
    pub task: Option<TaskId>,
    pub title: Option<String>,
    /// The agent's name in its room.
    pub agent: String,
    pub room_id: String,
    #[serde(flatten)]
    pub cost: Cost,
}

/// Where list prices come from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PriceSource {
    /// The day on which the table that ships with Autopilot was taken.
    pub as_of: String,
    pub credit: String,
    /// The file in which the user can add and override prices. Only the hub's own operator is told.
    pub file: Option<String>,
    /// Why that file is not in use, if it is not.
    pub problem: Option<String>,
}
