//! What a coding agent does, in one vocabulary whichever way it is heard.
//!
//! Each dialect's decoder gives [`AgentUpdate`]s. A hub files them as a room's records, and a replay as ops.

use autopilot_text::redact::{redact_json, redact_string};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::op::{CallReport, CallState};
use crate::room::{DEPTH_LIMIT, MessageKind, NewEvent, depth};
use crate::room_state::Status;
use crate::session::Fact;

/// The most bytes of a call's result that are kept whole. With [`INPUT_LIMIT`], it fits a tunnel's frame.
const RESULT_LIMIT: usize = 12 * 1024 * 1024;
/// The same for its input, and for all else that it reports.
const INPUT_LIMIT: usize = 2 * 1024 * 1024;

/// One thing that an agent did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentUpdate {
    /// It was given this prompt, by someone other than the hub.
    Prompt(String),
    /// More of a message. One that has another id or kind ends the one before.
    Text {
        /// The message's id.
        id: String,
        /// Whether it is a reply or a thought.
        kind: MessageKind,
        /// The new text.
        text: String,
    },
    /// The message is whole.
    TextEnd,
    /// Something for the user to know.
    Notice(String),
    /// Something went wrong: the cause and the remedy.
    Failed(String),
    /// News of a tool call, which may ask for approval.
    Call(Box<CallReport>),
    /// A request no longer waits here.
    Withdraw {
        /// Which.
        approval: String,
        /// Why.
        reason: String,
    },
    /// A turn began or ended.
    Turn(TurnEvent),
    /// A step of its plan is new or changed.
    Task {
        /// Unique to this agent.
        id: String,
        /// What it is about.
        subject: Option<String>,
        /// `pending`, `in_progress`, `completed` or `deleted`.
        status: String,
    },
    /// What it spent.
    Usage(Usage),
    /// News of its session.
    Session(Fact),
    /// Its own id for the conversation, by which that is resumed.
    Conversation(String),
    /// It has begun on the order with this number.
    Took(u64),
    /// Its process is gone.
    Ended,
}

/// Where an agent is in its conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEvent {
    /// It waits for a first prompt.
    Ready,
    /// It works.
    Began,
    /// It is done.
    Finished,
    /// It was stopped, or failed.
    Interrupted,
}

/// Tokens since the last report, and dollars since the conversation began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Read, from the cache or not.
    pub tokens_in: u64,
    /// Written.
    pub tokens_out: u64,
    /// Where the agent says.
    #[serde(deserialize_with = "crate::numbers::optional")]
    pub total_cost_usd: Option<f64>,
}

impl AgentUpdate {
    /// A call's new state.
    pub fn call(run_id: &str, id: &str, state: CallState, report: CallReport) -> Self {
        Self::Call(Box::new(CallReport {
            id: id.to_owned(),
            run_id: run_id.to_owned(),
            state: Some(state),
            ..report
        }))
    }

    /// Masks its secrets, and cuts output that is too long or too deep to store. A request is never cut.
    pub fn sanitize(&mut self) {
        match self {
            Self::Prompt(text) | Self::Text { text, .. } | Self::Notice(text) | Self::Failed(text) => {
                redact_string(text)
            }
            Self::Task { subject: Some(text), .. } | Self::Session(Fact::Title(text)) => redact_string(text),
            Self::Call(call) => {
                call.result.iter_mut().for_each(|result| fit(result, RESULT_LIMIT));
                call.input
                    .iter_mut()
                    .chain(&mut call.error_details)
                    .for_each(|value| fit(value, INPUT_LIMIT));
                let diffs = call
                    .diffs
                    .iter_mut()
                    .flatten()
                    .flat_map(|diff| diff.old.iter_mut().chain([&mut diff.new]));
                let log = call.log.iter_mut().map(|line| &mut line.message);
                for text in call.error.iter_mut().chain(log).chain(diffs) {
                    cut_middle(text);
                    redact_string(text);
                }
                if let Some(approval) = &mut call.approval {
                    redact_json(&mut approval.input);
                    let diffs =
                        approval.diffs.iter_mut().flat_map(|diff| diff.old.iter_mut().chain([&mut diff.new]));
                    diffs
                        .chain(approval.choices.iter_mut().map(|choice| &mut choice.label))
                        .chain(&mut approval.remark)
                        .for_each(redact_string);
                }
            }
            _ => {}
        }
    }

    /// The agent event that stands for it, given the tokens that `agent` had read and written before.
    pub fn event(&self, agent: &str, tokens_before: (u64, u64)) -> Option<NewEvent> {
        let status = |status: Status, was_interrupted: bool| {
            ("status_change", json!({"status": status, "interrupted": was_interrupted}))
        };
        let (event_type, data) = match self {
            Self::Turn(TurnEvent::Began) => status(Status::Working, false),
            Self::Turn(turn) => status(Status::Idle, *turn != TurnEvent::Finished),
            Self::Ended => status(Status::Offline, false),
            Self::Failed(message) => ("error", json!({"message": message})),
            Self::Task { id, subject, status } => (
                "task_update",
                json!({"task_id": format!("{agent}/{id}"), "subject": subject, "status": status}),
            ),
            Self::Usage(usage) => {
                let (read, written) = (
                    tokens_before.0.saturating_add(usage.tokens_in),
                    tokens_before.1.saturating_add(usage.tokens_out),
                );
                (
                    "metric",
                    json!({"tokens_in": read, "tokens_out": written, "cost_usd": usage.total_cost_usd}),
                )
            }
            _ => return None,
        };
        let mut data: Map<String, Value> = serde_json::from_value(data).ok()?;
        // The conversation itself shows all of this.
        data.insert("inline".to_owned(), false.into());
        Some(NewEvent { agent: agent.to_owned(), event_type: event_type.to_owned(), data, color: None })
    }
}

/// Whether a request's arguments can be stored and shown whole. One that cannot must not be allowed from here.
pub fn can_show_whole(input: &Value) -> bool {
    is_within(input, INPUT_LIMIT)
}

fn is_within(value: &Value, bytes: usize) -> bool {
    depth(value) <= DEPTH_LIMIT && value.to_string().len() <= bytes
}

fn fit(value: &mut Value, bytes: usize) {
    redact_json(value);
    if !is_within(value, bytes) {
        let mut text = text_of(value).unwrap_or_else(|| value.to_string());
        cut_middle(&mut text);
        *value = text.into();
    }
}

fn cut_middle(text: &mut String) {
    // Room is left for the remark, so that cutting twice cuts no more.
    const KEPT: usize = INPUT_LIMIT / 4;
    if text.len() > INPUT_LIMIT / 2 + 100 {
        let middle = text.floor_char_boundary(KEPT)..text.ceil_char_boundary(text.len() - KEPT);
        text.replace_range(middle.clone(), &format!("\n[{} bytes left out]\n", middle.len()));
    }
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
