//! What each record tells of agents and to-dos.

use autopilot_protocol::room::MessageKind;
use autopilot_protocol::room::{AgentEvent, CallRecord, EventKind, Message, Record, SenderType};
use autopilot_protocol::room_state::{Agent, Latest, ReportedError, RoomState, Status};

use crate::event::{flag, number, text, todo};

/// The facts that `record` adds to its room's state, if it adds any.
pub fn delta(record: &Record) -> Option<RoomState> {
    let seq = record.seq();
    let agent = match record {
        Record::Message(message) => return message_delta(message),
        Record::AgentEvent { event } => return Some(event_delta(event)),
        Record::ToolCall { call } => call_facts(call),
        Record::Chunk(chunk) => Agent { last_seen: latest(seq, chunk.created_at), ..Agent::default() },
        Record::Session(news) => Agent { session: latest(seq, news.session.clone()), ..Agent::default() },
        Record::Taken(_) => return None,
    };
    Some(RoomState::of_agent(record.agent(), agent))
}

fn message_delta(message: &Message) -> Option<RoomState> {
    let mut state = RoomState::default();
    if let Some(color) = &message.color {
        state.chat_colors.insert(message.sender.clone(), latest(message.seq, color.clone()));
    }
    // A notice or an error is the hub's own word about the agent.
    let is_own_word = message.sender_type == SenderType::Agent
        && matches!(message.kind, MessageKind::Reply | MessageKind::Thinking);
    if let Some(at) = message.created_at.filter(|_| is_own_word) {
        state.wrote_at.insert(message.sender.clone(), latest(message.seq, at));
    }
    (state != RoomState::default()).then_some(state)
}

fn call_facts(call: &CallRecord) -> Agent {
    let seq = call.seq;
    let mut agent = Agent {
        color: call.color.clone().and_then(|color| latest(seq, color)),
        open_calls: latest(seq, call.open_calls),
        ..Agent::default()
    };
    if !call.by_hub {
        agent.last_seen = latest(seq, call.created_at);
        agent.error = latest(seq, None);
    }
    if call.is_outcome() {
        agent.repeat = latest(seq, call.repeat.clone());
    }
    agent
}

fn event_delta(event: &AgentEvent) -> RoomState {
    let mut state = RoomState::of_agent(&event.agent, event_facts(event));
    if event.kind() == EventKind::TaskUpdate
        && let Some(id) = text(event, "task_id").or_else(|| text(event, "subject"))
    {
        state.todos.insert(id, todo(event));
    }
    state
}

fn event_facts(event: &AgentEvent) -> Agent {
    let seq = event.seq;
    let claimed_status = || latest(seq, Status::reported(&text(event, "status")?)?);
    let mut agent = Agent {
        last_seen: latest(seq, event.created_at),
        color: event.color.clone().and_then(|color| latest(seq, color)),
        error: latest(seq, None),
        ..Agent::default()
    };
    match event.kind() {
        EventKind::StatusChange => {
            agent.said = claimed_status();
            agent.detail = latest(seq, text(event, "detail"));
            agent.repeat = latest(seq, None);
            agent.changed_at = latest(seq, event.created_at);
            if agent.said.is_some_and(|said| said.value == Status::Working) {
                agent.has_worked = latest(seq, true);
            } else if flag(event, "interrupted") == Some(true) {
                agent.has_worked = latest(seq, false);
            } else if agent.said.is_some_and(|said| said.value == Status::Idle) {
                agent.finished_at = latest(seq, event.created_at);
            }
        }
        EventKind::Heartbeat => {
            agent.said = claimed_status();
            // A bare heartbeat shows that the process lives, not that an error is over.
            if agent.said.is_none() {
                agent.error = None;
            }
        }
        EventKind::Error => {
            let message = text(event, "message").unwrap_or_else(|| "error".to_owned());
            agent.last_error = latest(seq, ReportedError { message: message.clone(), at: event.created_at });
            agent.error = latest(seq, Some(message));
            agent.changed_at = latest(seq, event.created_at);
        }
        EventKind::Metric => {
            if flag(event, "by_hub") == Some(true) {
                agent = Agent::default();
            }
            agent.tokens_in = number(event, "tokens_in").and_then(|count| latest(seq, count as u64));
            agent.tokens_out = number(event, "tokens_out").and_then(|count| latest(seq, count as u64));
            agent.cost_usd = number(event, "cost_usd").and_then(|dollars| latest(seq, dollars));
        }
        EventKind::TaskUpdate | EventKind::ToolUse | EventKind::Other => {}
    }
    agent
}

fn latest<T>(seq: u64, value: T) -> Option<Latest<T>> {
    Some(Latest { seq, value })
}
