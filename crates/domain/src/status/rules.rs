//! An agent's status at some moment. All times are on the backend's clock.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::{Agent, Latest, OpenCalls, Status, known};
use autopilot_protocol::session::{Link, Origin};

/// An agent that is silent this long is offline, unless its process is known to live.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(120);
/// One that lives, and is silent this long in a turn, is stuck. A running call gets twice as long.
const STALL_LIMIT: Duration = Duration::from_secs(10 * 60);

const MINUTES_PER_HOUR: u64 = 60;
const MINUTES_PER_DAY: u64 = 24 * MINUTES_PER_HOUR;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assessment {
    pub status: Status,
    /// A few words that say why.
    pub note: Option<String>,
    /// When to assess again if nothing is heard. It is always in the future.
    pub changes_at: Option<Timestamp>,
    /// Whether the hub is starting its process. The wire has no status for that, and calls it offline.
    pub is_starting: bool,
}

impl Assessment {
    fn lasting(status: Status, note: Option<String>) -> Self {
        Self { status, note, changes_at: None, is_starting: false }
    }

    /// The status in the words that the user reads.
    pub fn describe(&self) -> &'static str {
        if self.is_starting { "starting" } else { self.status.describe() }
    }
}

/// Why an agent is stuck, or will be, though it has not said so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    /// The record that it goes back to.
    pub seq: u64,
    /// This is in the future while the agent has yet to be silent for long enough.
    pub since: Timestamp,
    pub reason: String,
}

/// The first rule that applies at `now` decides.
pub fn assess(agent: &Agent, now: Timestamp) -> Assessment {
    let last_seen = agent.last_seen.unwrap_or(Latest { seq: 0, value: now });
    // An agent that speaks after saying goodbye is back.
    let said = agent
        .said
        .filter(|said| said.value != Status::Offline || said.seq >= last_seen.seq)
        .map(|said| said.value);
    let detail = known(&agent.detail).cloned().flatten();
    let error = known(&agent.error).cloned().flatten();
    let session = known(&agent.session);
    let link = session.map_or(Link::Unknown, |session| session.link);

    if link == Link::Awaited {
        // A set-up or a sign-in comes before the agent is there.
        match agent.calls() {
            OpenCalls { total: 0, .. } => {}
            OpenCalls { awaiting_approval: 0, .. } => {
                return Assessment::lasting(Status::Working, Some("starting".to_owned()));
            }
            OpenCalls { .. } => return Assessment::lasting(Status::Waiting, None),
        }
        let is_starting = session.is_some_and(|session| session.origin == Origin::Local);
        let note = (!is_starting).then(|| "not connected yet".to_owned());
        return Assessment { is_starting, ..Assessment::lasting(Status::Offline, note) };
    }
    if said == Some(Status::Offline) || link == Link::Ended {
        return Assessment::lasting(Status::Offline, detail);
    }
    if agent.calls().awaiting_approval > 0 {
        return Assessment::lasting(Status::Waiting, None);
    }
    if link == Link::Lost {
        return Assessment::lasting(Status::Offline, Some("tunnel dropped".to_owned()));
    }
    if said == Some(Status::Stuck) || error.is_some() {
        return Assessment::lasting(Status::Stuck, error.or(detail));
    }
    if let Some(stall) = stall(agent).filter(|stall| stall.since <= now) {
        return Assessment::lasting(Status::Stuck, Some(stall.reason));
    }

    let silence = now.since(last_seen.value);
    let minutes = silence.as_secs() / 60;
    let is_alive = is_alive(agent);
    if silence >= SILENCE_LIMIT && !is_alive {
        return no_signal(last_seen.value, minutes);
    }
    if agent.is_in_turn() {
        let note = match minutes {
            0 => detail.filter(|_| said == Some(Status::Working)),
            _ => Some(format!("quiet for {minutes} min")),
        };
        let changes_at = Some(minutes_after(last_seen.value, minutes + 1));
        return Assessment { status: Status::Working, note, changes_at, is_starting: false };
    }
    Assessment {
        status: Status::Idle,
        note: detail.filter(|_| said == Some(Status::Idle)),
        changes_at: (!is_alive).then_some(last_seen.value + SILENCE_LIMIT),
        is_starting: false,
    }
}

/// How `agent` is stuck, or how it will be if nothing is heard.
pub fn stall(agent: &Agent) -> Option<Stall> {
    if let Some(Some(repeat)) = known(&agent.repeat) {
        let reason = format!("failed {} times: {}", repeat.times, repeat.summary);
        return Some(Stall { seq: repeat.seq, since: repeat.since, reason });
    }
    if !is_alive(agent) || !agent.is_in_turn() {
        return None;
    }
    let (limit, during) = match agent.calls() {
        OpenCalls { total: 0, .. } => (STALL_LIMIT, "turn"),
        OpenCalls { awaiting_approval: 0, .. } => (2 * STALL_LIMIT, "call"),
        OpenCalls { .. } => return None,
    };
    let last_seen = agent.last_seen?;
    let reason = format!("silent for over {} min in a {during}", limit.as_secs() / 60);
    Some(Stall { seq: last_seen.seq, since: last_seen.value + limit, reason })
}

/// Whether something other than its own words shows that it lives.
fn is_alive(agent: &Agent) -> bool {
    let Some(session) = known(&agent.session) else { return false };
    // Interrupting a terminal fires no hook, so there a living process does not prove a turn.
    let may_be_interrupted = session.origin == Origin::Terminal
        && known(&agent.said) == Some(&Status::Working)
        && agent.calls().total == 0;
    session.link == Link::Live && !may_be_interrupted
}

fn no_signal(last_seen: Timestamp, minutes: u64) -> Assessment {
    let (unit, unit_minutes) = if minutes < 2 * MINUTES_PER_HOUR {
        ("min", 1)
    } else if minutes < 2 * MINUTES_PER_DAY {
        ("h", MINUTES_PER_HOUR)
    } else {
        ("days", MINUTES_PER_DAY)
    };
    let count = minutes / unit_minutes;
    Assessment {
        status: Status::Offline,
        note: Some(format!("no signal for {count} {unit}")),
        changes_at: Some(minutes_after(last_seen, (count + 1) * unit_minutes)),
        is_starting: false,
    }
}

fn minutes_after(start: Timestamp, minutes: u64) -> Timestamp {
    start + Duration::from_secs(60 * minutes)
}
