//! Counts each reply's tokens once, although each of its lines repeats them.

use std::collections::VecDeque;

use autopilot_protocol::agent::Usage;
use autopilot_protocol::{items, stable_hash};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::sum;

/// A reply's count grows from line to line, and each subagent may be in the middle of one.
const GROWING_REPLIES: usize = 64;
/// A compaction, or a subagent that inherits the conversation, writes earlier replies again.
const SETTLED_REPLIES: usize = 512;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    /// Latest first.
    counted: VecDeque<ReplyTokens>,
    /// The hashes of the ids of those before them, latest first.
    settled: VecDeque<u64>,
}

/// Release 0.1.0 stored it as an array, so the order of its fields is fixed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct ReplyTokens {
    id: String,
    read: u64,
    written: u64,
}

impl Tokens {
    /// The tokens of `message` that no earlier line has reported.
    pub(super) fn count(&mut self, message: &Value) -> Option<Usage> {
        let id = message["id"].as_str().filter(|id| !self.settled.contains(&stable_hash(id)))?;
        let tokens = &message["usage"];
        let read = total(tokens, &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]);
        let written = total(tokens, &["output_tokens"]);
        let position = self.counted.iter().position(|reply| reply.id == id);
        let before = position.and_then(|index| self.counted.remove(index)).unwrap_or_default();
        self.counted.push_front(ReplyTokens {
            id: id.to_owned(),
            read: read.max(before.read),
            written: written.max(before.written),
        });
        if self.counted.len() > GROWING_REPLIES
            && let Some(oldest) = self.counted.pop_back()
        {
            self.settled.push_front(stable_hash(&oldest.id));
            self.settled.truncate(SETTLED_REPLIES);
        }
        let usage = Usage {
            tokens_in: read.saturating_sub(before.read),
            tokens_out: written.saturating_sub(before.written),
            total_cost_usd: None,
        };
        (usage != Usage::default()).then_some(usage)
    }
}

/// The outer counts leave out an advisor's tokens and a compaction's. `iterations` has all, or is empty.
fn total(usage: &Value, fields: &[&str]) -> u64 {
    let iterations = items(&usage["iterations"]).map(|iteration| sum(iteration, fields));
    iterations.fold(0, u64::saturating_add).max(sum(usage, fields))
}
