//! The reducer for what needs the user. All times are on the backend's clock.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Waiting;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, Status, known};
use autopilot_protocol::session::Link;
pub use autopilot_protocol::task::Need;

use crate::status;

/// Work that ended longer ago than this is history rather than news.
const NEWS_LIMIT: Duration = Duration::from_secs(24 * 3600);

/// Names an item within its room for good, by the sequence number of the record that it goes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    Record(u64),
    /// Nothing, or nothing new, came after the record. The same record can later name the finished work.
    Stall(u64),
}

impl Cause {
    pub fn seq(self) -> u64 {
        match self {
            Self::Record(seq) | Self::Stall(seq) => seq,
        }
    }

    /// The one number that clients store for a cleared item. Stalls count down from the top of its range.
    pub fn storage_key(self) -> u64 {
        match self {
            Self::Record(seq) => seq,
            Self::Stall(seq) => u64::MAX - seq,
        }
    }
}

/// One thing that waits for the user.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub cause: Cause,
    pub agent: String,
    pub need: Need,
    pub summary: String,
    pub since: Timestamp,
    /// The id by which a request is answered.
    pub approval: Option<String>,
}

/// The room's requests, and then what its agents need apart from those.
pub fn of_room(room: &Room, now: Timestamp) -> impl Iterator<Item = Item> {
    let states = room.agents.iter().filter_map(move |(name, agent)| of_agent(name, agent, now));
    room.waiting.iter().map(of_request).chain(states)
}

pub fn of_request(waiting: &Waiting) -> Item {
    Item {
        cause: Cause::Record(waiting.seq),
        agent: waiting.agent.clone(),
        need: if waiting.is_question { Need::Question } else { Need::Approval },
        summary: waiting.summary.clone(),
        since: waiting.since,
        approval: waiting.approval.clone(),
    }
}

/// What an agent needs apart from answers: it is stuck, hit an error, or finished.
pub fn of_agent(name: &str, agent: &Agent, now: Timestamp) -> Option<Item> {
    let item = |cause, need, summary, since| {
        Some(Item { cause, agent: name.to_owned(), need, summary, since, approval: None })
    };
    if let Some(stall) = status::stall(agent)
        && stall.since <= now
        && status::assess(agent, now).status == Status::Stuck
    {
        return item(Cause::Stall(stall.seq), Need::Stuck, stall.reason, stall.since);
    }

    let changed = agent.changed_at?;
    let is_news = now.since(changed.value) < NEWS_LIMIT;
    let session = known(&agent.session);
    if let Some(error) = &agent.error
        && let Some(message) = &error.value
    {
        let has_ended = session.is_some_and(|session| session.link == Link::Ended);
        if has_ended && !is_news {
            return None;
        }
        return item(Cause::Record(error.seq), Need::Error, message.clone(), changed.value);
    }

    let detail = known(&agent.detail).cloned().flatten();
    match known(&agent.said)? {
        Status::Stuck => {
            item(Cause::Record(changed.seq), Need::Stuck, detail.unwrap_or_default(), changed.value)
        }
        Status::Idle | Status::Offline if is_news => {
            // The work is named after its start, so that going offline afterwards is no second item.
            let start = agent.has_worked.filter(|worked| worked.value)?;
            let summary = detail.or_else(|| session?.title.clone()).unwrap_or_default();
            item(Cause::Record(start.seq), Need::Finished, summary, changed.value)
        }
        _ => None,
    }
}

/// When the first of the room's agents that is silent now will count as stuck.
pub fn next_stall(room: &Room, now: Timestamp) -> Option<Timestamp> {
    let stalls = room.agents.values().filter_map(status::stall);
    stalls.map(|stall| stall.since).filter(|since| *since > now).min()
}
