use autopilot_domain::status::delta;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{AgentEvent, Record};
use autopilot_protocol::room_state::{Agent, Latest, RoomState};
use autopilot_protocol::session::{Link, Origin, Session};
use serde_json::{Value, json};

pub(crate) const MINUTE: i64 = 60_000;

/// An event's type and its data.
pub(crate) type Event = (&'static str, Value);

pub(crate) fn says(status: &str) -> Event {
    ("status_change", json!({"status": status}))
}

/// An event of the agent `a`, at time zero.
pub(crate) fn event(seq: u64, (event_type, data): &Event) -> AgentEvent {
    AgentEvent {
        id: seq.to_string(),
        room_id: "room".to_owned(),
        agent: "a".to_owned(),
        event_type: (*event_type).to_owned(),
        data: data.as_object().expect("data is an object").clone(),
        created_at: Timestamp(0),
        color: None,
        seq,
    }
}

pub(crate) fn fold(events: impl IntoIterator<Item = AgentEvent>) -> RoomState {
    let mut state = RoomState::default();
    for event in events {
        state.merge(delta(&Record::AgentEvent { event }).expect("an event tells of its agent"));
    }
    state
}

pub(crate) fn state_after(events: &[Event]) -> RoomState {
    fold(events.iter().zip(1..).map(|(data, seq)| event(seq, data)))
}

pub(crate) fn agent_after(events: &[Event]) -> Agent {
    state_after(events).agents.remove("a").unwrap_or_default()
}

pub(crate) fn with_session(agent: Agent, origin: Origin, link: Link) -> Agent {
    let session = Session { origin, link, ..Session::default() };
    Agent { session: Some(Latest { seq: 0, value: session }), ..agent }
}
