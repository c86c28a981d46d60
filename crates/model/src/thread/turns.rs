//! Where turns ended, and what the records prove of each.
//!
//! History loads backwards and in pieces, so the agents' words are kept as they came, and a turn is worked out
//! when its line is drawn.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::Certainty;
use autopilot_protocol::room_state::{Agent, Latest, Status, known};

use super::entry::UNDATED_BEFORE;
use crate::words;

/// The most changes of status that are looked at between two entries.
const MOST_IN_A_GAP: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// It was stopped, or it failed.
    Interrupted,
    /// Its agent left, and did not say whether it was done.
    WentOffline,
}

/// A turn that is over. Whatever is `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurnEnd<'a> {
    pub agent: &'a str,
    /// The record that ended it.
    pub seq: u64,
    pub ending: Ending,
    pub duration: Option<Duration>,
    pub cost_usd: Option<f64>,
}

impl TurnEnd<'_> {
    /// `Finished in 12.0s · $0.04`. `certainty` is that of its task's cost.
    pub fn describe(&self, certainty: Certainty) -> String {
        let (ending, link) = match self.ending {
            Ending::Finished => ("Finished", "in"),
            Ending::Interrupted => ("Interrupted", "after"),
            Ending::WentOffline => ("Went offline", "after"),
        };
        let length = self.duration.map(|length| format!(" {link} {}", words::duration(length)));
        let cost = self.cost_usd.map(|cost| format!(" · {}", words::price(cost, certainty)));
        format!("{ending}{}{}", length.unwrap_or_default(), cost.unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug)]
struct Change {
    /// `None` is the start of a turn. An agent also stops when it has just started, outside any turn.
    stop: Option<Ending>,
    at: Timestamp,
}

/// One agent's words, by their records.
#[derive(Clone, Debug, Default)]
struct Words {
    changes: BTreeMap<u64, Change>,
    /// Running totals, in dollars.
    costs: BTreeMap<u64, f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Turns {
    agents: BTreeMap<String, Words>,
    /// The agent of each change that is a stop.
    stops: BTreeMap<u64, String>,
}

impl Turns {
    /// Takes in the facts that one record gave of the agent `name`.
    pub(crate) fn learn(&mut self, name: &str, facts: &Agent) {
        if let Some(Latest { seq, value }) = facts.cost_usd {
            self.agents.entry(name.to_owned()).or_default().costs.insert(seq, value);
        }
        let Some(Latest { seq, value: at }) = facts.changed_at else { return };
        let stop = match known(&facts.said) {
            Some(Status::Working) => None,
            Some(Status::Idle) if facts.finished_at.is_some() => Some(Ending::Finished),
            Some(Status::Idle) => Some(Ending::Interrupted),
            Some(Status::Offline) => Some(Ending::WentOffline),
            Some(Status::Stuck | Status::Waiting) | None => return,
        };
        self.agents.entry(name.to_owned()).or_default().changes.insert(seq, Change { stop, at });
        if stop.is_some() {
            self.stops.insert(seq, name.to_owned());
        }
    }

    /// The turns that ended with one of the records `seqs`. `is_whole` says that no older records exist.
    pub fn ended_in(&self, seqs: Range<u64>, is_whole: bool) -> impl Iterator<Item = TurnEnd<'_>> {
        let stops = self.stops.range(seqs.start..seqs.end.max(seqs.start)).take(MOST_IN_A_GAP);
        stops.filter_map(move |(seq, agent)| self.agents.get(agent)?.turn_ending_at(*seq, agent, is_whole))
    }

    pub(super) fn forget_before(&mut self, seq: u64) {
        self.stops = self.stops.split_off(&seq);
        self.agents.retain(|_, words| {
            words.changes = words.changes.split_off(&seq);
            words.costs = words.costs.split_off(&seq);
            !words.changes.is_empty() || !words.costs.is_empty()
        });
    }
}

impl Words {
    fn turn_ending_at<'a>(&self, seq: u64, agent: &'a str, is_whole: bool) -> Option<TurnEnd<'a>> {
        let end = self.changes.get(&seq)?;
        let bare = TurnEnd { agent, seq, ending: end.stop?, duration: None, cost_usd: None };
        let mut earlier = self.changes.range(..seq).rev();
        let Some((&start_seq, start)) = earlier.next() else {
            // Its start has not loaded, and only finishing proves that there was a turn.
            return (bare.ending == Ending::Finished).then_some(bare);
        };
        if start.stop.is_some() {
            return None;
        }
        // After two starts in a row, nothing says from which of them to count.
        if earlier.next().is_some_and(|(_, before)| before.stop.is_none()) {
            return Some(bare);
        }
        let duration = (start.at.0 > UNDATED_BEFORE).then(|| end.at.since(start.at));
        Some(TurnEnd { duration, cost_usd: self.cost(start_seq, seq, is_whole), ..bare })
    }

    /// The rise of the total over a turn. A total can come just after its turn's end.
    fn cost(&self, start: u64, end: u64, is_whole: bool) -> Option<f64> {
        let next = self.changes.range((Bound::Excluded(end), Bound::Unbounded)).next();
        let (_, total) = self.costs.range(start..next.map_or(u64::MAX, |(seq, _)| *seq)).next_back()?;
        let earlier: Vec<_> = self.changes.range(..start).rev().take(2).collect();
        let last_total = self.costs.range(..start).next_back();
        let before = match (&earlier[..], last_total) {
            // The turn before had its own total, and the agent has not started again since.
            ([_, (last_start, Change { stop: None, .. })], Some((seq, total))) if seq > *last_start => *total,
            ([] | [_], None) if is_whole => 0.0,
            _ => return None,
        };
        Some(total - before).filter(|cost| *cost > 0.0)
    }
}
