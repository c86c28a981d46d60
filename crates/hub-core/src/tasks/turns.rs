//! Tells a task's turns from its records alone, so that live records and a migration's replay agree.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{AgentEvent, EventKind, Record};
use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::TurnOutcome;

use crate::tables::tasks::{PendingPrompt, TurnState};

/// What a record says about turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signal {
    Prompted {
        message_seq: u64,
    },
    Working,
    /// The agent said or did something.
    Output,
    Stopped(Option<TurnOutcome>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TurnChange {
    Opened { first_seq: u64, prompt_seq: Option<u64>, at: Timestamp },
    Closed { last_seq: u64, outcome: Option<TurnOutcome>, at: Option<Timestamp> },
}

impl Signal {
    pub(super) fn of(record: &Record) -> Option<Self> {
        match record {
            Record::Message(message) if message.to.is_some() => {
                Some(Self::Prompted { message_seq: message.seq })
            }
            Record::Taken(taken) => Some(Self::Prompted { message_seq: taken.message_seq }),
            Record::Message(_) => Some(Self::Output),
            Record::ToolCall { call } => (!call.by_hub).then_some(Self::Output),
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

/// Applies the signal of the record `seq`.
pub(super) fn advance(state: &mut TurnState, signal: Signal, seq: u64, at: Timestamp) -> Vec<TurnChange> {
    let mut changes = Vec::new();
    // Whatever follows a prompt either starts its turn or shows that it started none.
    let prompt = state.prompt.take();
    match signal {
        Signal::Prompted { message_seq } => {
            state.prompt = Some(PendingPrompt { message_seq, delivered_seq: seq })
        }
        Signal::Output => {}
        Signal::Working if state.is_open && prompt.is_none() => {}
        Signal::Working => {
            let first_seq = prompt.map_or(seq, |prompt| prompt.delivered_seq);
            if state.is_open {
                // A new prompt overtook the turn, and nothing says when or how that one ended.
                changes.push(TurnChange::Closed { last_seq: first_seq - 1, outcome: None, at: None });
            }
            let prompt_seq = prompt.map(|prompt| prompt.message_seq);
            changes.push(TurnChange::Opened { first_seq, prompt_seq, at });
            state.is_open = true;
        }
        Signal::Stopped(outcome) => {
            if state.is_open {
                changes.push(TurnChange::Closed { last_seq: seq, outcome, at: Some(at) });
            }
            state.is_open = false;
        }
    }
    changes
}
