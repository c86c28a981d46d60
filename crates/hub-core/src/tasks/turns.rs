//! Tells a task's turns from its records alone, so that live records and a migration's replay agree.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{AgentEvent, EventKind, Record};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::TurnOutcome;

use crate::tables::tasks::{PendingPrompt, TurnState};

/// What a record says about turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signal {
    Prompted {
        message_seq: u64,
    },
    Working,
    /// The agent said or did something, which began with this record.
    Output {
        first_seq: u64,
    },
    Stopped(Option<TurnOutcome>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TurnChange {
    Opened { first_seq: u64, prompt_seq: Option<u64>, at: Timestamp },
    Closed { last_seq: u64, outcome: Option<TurnOutcome>, at: Option<Timestamp> },
}

impl Signal {
    pub(crate) fn of(record: &Record) -> Option<Self> {
        match record {
            Record::Message(message) if message.to.is_some() => {
                Some(Self::Prompted { message_seq: message.seq })
            }
            Record::Taken(taken) if taken.is_withdrawn => None,
            Record::Taken(taken) => Some(Self::Prompted { message_seq: taken.message_seq }),
            Record::Message(message) => {
                Some(Self::Output { first_seq: message.first_seq.unwrap_or(message.seq) })
            }
            Record::ToolCall { call } => (!call.by_hub).then_some(Self::Output { first_seq: call.seq }),
            Record::AgentEvent { event } => Self::of_event(event),
            // These are deleted as later records replace them, so a replay would not see them.
            Record::Chunk(_) | Record::Session(_) => None,
        }
    }

    fn of_event(event: &AgentEvent) -> Option<Self> {
        if !matches!(event.kind(), EventKind::StatusChange | EventKind::Heartbeat) {
            return None;
        }
        let was_interrupted = event.data.get("interrupted").is_some_and(|flag| *flag == true);
        match Status::reported(event.data.get("status")?.as_str()?)? {
            Status::Working => Some(Self::Working),
            Status::Idle | Status::Offline if was_interrupted => {
                Some(Self::Stopped(Some(TurnOutcome::Interrupted)))
            }
            Status::Idle => Some(Self::Stopped(Some(TurnOutcome::Finished))),
            // An agent that leaves in a turn does not say whether it was done.
            Status::Offline => Some(Self::Stopped(None)),
            Status::Stuck | Status::Waiting => None,
        }
    }
}

/// Applies the signal that `agent` gave in the record `seq`.
pub(crate) fn advance(
    state: &mut TurnState,
    agent: &str,
    signal: Signal,
    seq: u64,
    at: Timestamp,
) -> Vec<TurnChange> {
    let mut changes = Vec::new();
    let is_own_turn = state.opened_by.as_deref() == Some(agent);
    match signal {
        Signal::Prompted { message_seq } => {
            state.prompt = Some(PendingPrompt { message_seq, delivered_seq: seq });
        }
        // Output that follows a prompt shows that it started no turn.
        Signal::Output { first_seq } => {
            state.prompt.take_if(|prompt| prompt.delivered_seq < first_seq);
        }
        Signal::Working if is_own_turn && state.prompt.is_none() => {}
        Signal::Working => {
            let prompt = state.prompt.take();
            let first_seq = prompt.map_or(seq, |prompt| prompt.delivered_seq);
            if state.opened_by.replace(agent.to_owned()).is_some() {
                // The new turn overtook the last, and nothing says when or how that one ended.
                changes.push(TurnChange::Closed { last_seq: first_seq - 1, outcome: None, at: None });
            }
            let prompt_seq = prompt.map(|prompt| prompt.message_seq);
            changes.push(TurnChange::Opened { first_seq, prompt_seq, at });
        }
        // Another process of the same conversation may end while this turn goes on.
        Signal::Stopped(_) if state.opened_by.is_some() && !is_own_turn => {}
        Signal::Stopped(outcome) => {
            if is_own_turn {
                changes.push(TurnChange::Closed { last_seq: seq, outcome, at: Some(at) });
            }
            *state = TurnState::default();
        }
    }
    changes
}
