//! List prices: the table that ships with Autopilot, and the user's own over it.

use std::collections::BTreeMap;

use autopilot_protocol::stable_hash;
use autopilot_protocol::usage::Tokens;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Number;

const SHIPPED: &str = include_str!("../../../assets/prices/prices.json");
/// Claude Code adds this to a model's name to ask for its long context.
const LONG_CONTEXT_MARK: &str = "[1m]";

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Serialize)]
struct Rate(f64);

impl<'de> Deserialize<'de> for Rate {
    /// It goes through [`Number`] for the reason that [`autopilot_protocol::numbers`] gives.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rate = Number::deserialize(deserializer)?.as_f64().filter(|rate| (0.0..=1e6).contains(rate));
        rate.map(Self).ok_or_else(|| D::Error::custom("a price must be from 0 to 1,000,000"))
    }
}

/// What one model costs. A kind of cached token with no rate is billed as the nearest kind that has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: Rate,
    output: Rate,
    cache_read: Option<Rate>,
    cache_write: Option<Rate>,
    hour_cache_write: Option<Rate>,
    /// The price of all of a request that reads more than its `above_tokens`.
    long: Option<Box<Price>>,
    #[serde(default)]
    above_tokens: u64,
}

impl Price {
    fn of(&self, tokens: Tokens, hour_cache: u64) -> f64 {
        let cache_write = self.cache_write.unwrap_or(self.input);
        let parts = [
            (tokens.input, self.input),
            (tokens.output, self.output),
            (tokens.cache_read, self.cache_read.unwrap_or(self.input)),
            (tokens.cache_write.saturating_sub(hour_cache), cache_write),
            (hour_cache, self.hour_cache_write.unwrap_or(cache_write)),
        ];
        parts.iter().map(|(count, Rate(rate))| *count as f64 * rate).sum::<f64>() / 1e6
    }
}

#[derive(Debug, Deserialize)]
pub struct PriceTable {
    pub as_of: String,
    pub credit: String,
    models: BTreeMap<String, Price>,
}

impl PriceTable {
    /// The shipped table, in which each of `own` replaces or adds a model.
    pub fn new(own: BTreeMap<String, Price>) -> Self {
        let mut table: Self = serde_json::from_str(SHIPPED).expect("the shipped prices are valid");
        table.models.extend(own);
        table
    }

    pub(crate) fn of_request(&self, model: &str, tokens: Tokens, hour_cache: u64) -> Option<f64> {
        let price = self.find(model)?;
        let long = price.long.as_deref().filter(|long| tokens.read() > long.above_tokens);
        Some(long.unwrap_or(price).of(tokens, hour_cache))
    }

    /// For the tokens of several requests, of which nothing says that any was long.
    pub(crate) fn of_sum(&self, model: &str, tokens: Tokens) -> Option<f64> {
        Some(self.find(model)?.of(tokens, 0))
    }

    /// Equal for tables with the same prices.
    pub(crate) fn fingerprint(&self) -> u64 {
        stable_hash(&serde_json::to_string(&self.models).expect("models have string keys"))
    }

    /// A name is never matched to one that is merely like it. Only what is no part of the name is dropped.
    fn find(&self, model: &str) -> Option<&Price> {
        let without_provider = model.rsplit('/').next().unwrap_or(model);
        let bare = without_provider.strip_suffix(LONG_CONTEXT_MARK).unwrap_or(without_provider);
        self.models.get(model).or_else(|| self.models.get(bare))
    }
}
