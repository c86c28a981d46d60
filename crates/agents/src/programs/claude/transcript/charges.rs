//! The requests in a transcript, and the total with which a session ends.

use std::collections::VecDeque;

use autopilot_protocol::usage::{Charge, ModelRequest, SessionTotal, Tokens};
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{sum, text_of};

/// A reply's count grows from line to line, and each subagent may be in the middle of one.
const GROWING_REPLIES: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Charges {
    /// Each line of a reply repeats its counts, and is no news unless they grew. Latest first.
    counted: VecDeque<CountedReply>,
    /// Of the latest dated line, since a total has no time of its own.
    latest_at: Option<Timestamp>,
}

/// Release 0.1.0 stored it as an array, so the order of its fields is fixed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct CountedReply {
    id: String,
    read: u64,
    written: u64,
}

impl Charges {
    pub(super) fn on_line(&mut self, line: &Value) -> Vec<Charge> {
        let at = Timestamp::deserialize(&line["timestamp"]).ok();
        self.latest_at = self.latest_at.max(at);
        if line["type"] == "cost-state" {
            return Vec::from_iter(self.total(line));
        }
        let message = &line["message"];
        let Some(id) = message["id"].as_str() else { return Vec::new() };
        let requests = requests(id, message, at.or(self.latest_at));
        let mut tokens = Tokens::default();
        requests.iter().for_each(|request| tokens += request.tokens);
        if !self.has_grown(id, tokens) {
            return Vec::new();
        }
        requests.into_iter().map(Charge::Request).collect()
    }

    fn total(&self, line: &Value) -> Option<Charge> {
        let models = line["modelUsage"].as_object();
        let output = models.map(|models| models.values().map(|model| sum(model, &["outputTokens"])));
        Some(Charge::Total(SessionTotal {
            at: self.latest_at,
            cost_usd: line["totalCostUSD"].as_f64()?,
            output_tokens: output.and_then(|counts| counts.reduce(u64::saturating_add)),
        }))
    }

    fn has_grown(&mut self, id: &str, tokens: Tokens) -> bool {
        let position = self.counted.iter().position(|reply| reply.id == id);
        let before = position.and_then(|index| self.counted.remove(index)).unwrap_or_default();
        let (read, written) = (tokens.read().max(before.read), tokens.output.max(before.written));
        self.counted.truncate(GROWING_REPLIES - 1);
        self.counted.push_front(CountedReply { id: id.to_owned(), read, written });
        read > before.read || written > before.written
    }
}

/// The outer counts leave out an advisor's tokens and a compaction's. `iterations` has all, or is empty. An advisor
/// is another model, and so a request of its own.
fn requests(id: &str, message: &Value, at: Option<Timestamp>) -> Vec<ModelRequest> {
    let usage = &message["usage"];
    let request = |id, model: &Value, usage: &Value| ModelRequest {
        id,
        at,
        model: text_of(model),
        tokens: Tokens {
            input: sum(usage, &["input_tokens"]),
            output: sum(usage, &["output_tokens"]),
            cache_read: sum(usage, &["cache_read_input_tokens"]),
            cache_write: sum(usage, &["cache_creation_input_tokens"]),
        },
        hour_cache_tokens: sum(&usage["cache_creation"], &["ephemeral_1h_input_tokens"]),
        cost_usd: None,
    };
    let outer = request(id.to_owned(), &message["model"], usage);
    let mut own = ModelRequest { tokens: Tokens::default(), hour_cache_tokens: 0, ..outer.clone() };
    let mut others = Vec::new();
    for (index, iteration) in items(&usage["iterations"]).enumerate() {
        let part = request(format!("{id}#{index}"), &iteration["model"], iteration);
        if part.model.is_some() && part.model != own.model {
            others.push(part);
        } else {
            own.tokens += part.tokens;
            own.hour_cache_tokens = own.hour_cache_tokens.saturating_add(part.hour_cache_tokens);
        }
    }
    let is_itemized = !others.is_empty() || own.tokens.total() > outer.tokens.total();
    [if is_itemized { own } else { outer }].into_iter().chain(others).collect()
}
