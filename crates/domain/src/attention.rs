//! The reducer for what needs the user. All times are on the backend's clock.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Waiting;
pub use autopilot_protocol::inbox::{Absence, Need};
use autopilot_protocol::inbox::{Mark, Standing};
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, Latest, ReportedError, Status, known};
use autopilot_protocol::session::Link;

use crate::status::{self, Stall};

/// Work that ended longer ago than this is history rather than news.
pub const NEWS_LIMIT: Duration = Duration::from_secs(24 * 3600);
/// A tunnel that drops usually comes back at once, and its agent works on meanwhile.
const LOST_LIMIT: Duration = Duration::from_secs(10 * 60);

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
    pub absence: Option<Absence>,
    pub summary: String,
    pub since: Timestamp,
    /// The id by which a request is answered.
    pub approval: Option<String>,
}

impl Item {
    pub fn is_named_by(&self, mark: &Mark) -> bool {
        (self.cause.seq(), self.need) == (mark.seq, mark.need)
    }

    /// What the one of `marks` that is in force says of it. Whatever was stored, a request is never cleared.
    pub fn standing(&self, marks: &[Mark], now: Timestamp) -> Option<Standing> {
        let standing = marks.iter().find(|mark| self.is_named_by(mark))?.standing;
        let is_in_force = match standing {
            Standing::Open => true,
            Standing::Snoozed { until } => now < until,
            Standing::Cleared => !self.need.is_request(),
        };
        is_in_force.then_some(standing)
    }
}

/// Puts `mark` among a room's `marks`, in place of its item's last one, and drops those whose items are gone.
pub fn add_mark(marks: &mut Vec<Mark>, mark: Mark, items: &[Item]) {
    marks.retain(|old| !old.is_for_same_item(&mark) && items.iter().any(|item| item.is_named_by(old)));
    marks.push(mark);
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
        absence: None,
        summary: waiting.wish.as_ref().unwrap_or(&waiting.summary).clone(),
        since: waiting.since,
        approval: waiting.approval.clone(),
    }
}

/// What an agent needs apart from answers: it is stuck, hit an error, went away or finished.
pub fn of_agent(name: &str, agent: &Agent, now: Timestamp) -> Option<Item> {
    let item = |cause, need, summary, since| Item {
        cause,
        agent: name.to_owned(),
        need,
        absence: None,
        summary,
        since,
        approval: None,
    };
    let stuck = |stall: Stall| item(Cause::Stall(stall.seq), Need::Stuck, stall.reason, stall.since);
    if let Some(stall) = status::stall(agent)
        && stall.since <= now
        && status::assess(agent, now).status == Status::Stuck
    {
        return Some(stuck(stall));
    }
    if let Some(stall) = lost_in_turn(agent).filter(|stall| stall.since <= now) {
        return Some(Item { absence: Some(Absence::LostTunnel), ..stuck(stall) });
    }

    let changed = agent.changed_at?;
    let if_news = |item: Item| (now.since(item.since) < NEWS_LIMIT).then_some(item);
    let session = known(&agent.session);
    if let Some(error) = &agent.error
        && let Some(message) = &error.value
    {
        let item = item(Cause::Record(error.seq), Need::Error, message.clone(), changed.value);
        let has_ended = session.is_some_and(|session| session.link == Link::Ended);
        return if has_ended { if_news(item) } else { Some(item) };
    }

    let detail = known(&agent.detail).cloned().flatten();
    let said = *known(&agent.said)?;
    if said == Status::Offline
        && let Some(Latest { seq, value: error }) = fatal_error(agent)
    {
        return if_news(item(Cause::Record(*seq), Need::Error, error.message.clone(), error.at));
    }
    match said {
        Status::Stuck => {
            Some(item(Cause::Record(changed.seq), Need::Stuck, detail.unwrap_or_default(), changed.value))
        }
        Status::Idle | Status::Offline => {
            // The work is named after its start, so that going offline afterwards is no second item.
            let start = agent.has_worked.filter(|worked| worked.value)?;
            let finished = agent.finished_at.filter(|finished| finished.seq > start.seq);
            let ended = |summary| {
                item(Cause::Record(start.seq), Need::Finished, summary, finished.unwrap_or(changed).value)
            };
            if_news(if said == Status::Offline && finished.is_none() {
                let summary = detail.unwrap_or_else(|| "Nothing says that its work was done.".to_owned());
                Item { absence: Some(Absence::WentOffline), ..ended(summary) }
            } else {
                ended(detail.or_else(|| session?.title.clone()).unwrap_or_default())
            })
        }
        Status::Working | Status::Waiting => None,
    }
}

/// Its last error, unless it has begun or ended a turn since.
fn fatal_error(agent: &Agent) -> Option<&Latest<ReportedError>> {
    let last_turn =
        agent.has_worked.map(|worked| worked.seq).max(agent.finished_at.map(|finished| finished.seq));
    agent.last_error.as_ref().filter(|error| Some(error.seq) > last_turn)
}

/// An agent that waits for an answer has an item already.
fn lost_in_turn(agent: &Agent) -> Option<Stall> {
    let session = agent.session.as_ref().filter(|session| session.value.link == Link::Lost)?;
    let last_seen = *known(&agent.last_seen)?;
    (agent.is_in_turn() && agent.calls().awaiting_approval == 0).then(|| Stall {
        seq: session.seq,
        since: last_seen + LOST_LIMIT,
        reason: format!("It was in a turn, and was last heard over {} min ago.", LOST_LIMIT.as_secs() / 60),
    })
}

/// When the first of the room's agents that is silent now will count as stuck.
pub fn next_stall(room: &Room, now: Timestamp) -> Option<Timestamp> {
    let stalls = room.agents.values().flat_map(|agent| [status::stall(agent), lost_in_turn(agent)]).flatten();
    stalls.map(|stall| stall.since).filter(|since| *since > now).min()
}
