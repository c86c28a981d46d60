//! What a room stores.
//!
//! A `seq` is a record's place in its room. A `created_at` is when the backend stored it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Timestamp;
use crate::fleet::Repeat;
use crate::image::ImageRef;
use crate::op::{Author, CallReport, CallState, Voice};
use crate::room_state::OpenCalls;
use crate::session::Session;

/// Whether a person or an agent wrote a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SenderType {
    #[default]
    Human,
    Agent,
}

/// What an agent's message is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    Thinking,
    /// Something about it that the user should know.
    Notice,
    /// A failure, with its remedy.
    Error,
    #[default]
    #[serde(other)]
    Reply,
}

impl MessageKind {
    /// How it reads in a thread.
    pub fn voice(self) -> Voice {
        match self {
            Self::Reply => Voice::Assistant,
            Self::Thinking => Voice::Thinking,
            Self::Notice => Voice::System,
            Self::Error => Voice::Error,
        }
    }

    fn is_reply(&self) -> bool {
        *self == Self::Reply
    }
}

/// A chat message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub id: String,
    pub room_id: String,
    /// Who wrote it, in their own words.
    pub sender: String,
    #[serde(default)]
    pub sender_type: SenderType,
    /// Markdown.
    pub content: String,
    /// The sender's colour, unchecked.
    pub color: Option<String>,
    pub seq: u64,
    pub created_at: Option<Timestamp>,
    /// The key that it was posted with, by which its sender knows it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    /// What it is, if an agent wrote it.
    #[serde(default, skip_serializing_if = "MessageKind::is_reply")]
    pub kind: MessageKind,
    /// The agent that it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The place of its first [`Chunk`], if it was streamed. It replaces them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_seq: Option<u64>,
    /// The place of the call that it introduced, if it came after that. It reads before the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_seq: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRef>,
    /// Whether `sender` is only the word of whoever posted it.
    #[serde(default, rename = "claimed", skip_serializing_if = "std::ops::Not::not")]
    pub is_claimed: bool,
}

/// More of a message that an agent is still writing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chunk {
    pub seq: u64,
    /// The place of the message's first chunk.
    pub first_seq: u64,
    /// The agent's id for the message.
    pub id: String,
    pub agent: String,
    pub kind: MessageKind,
    /// How many bytes came before.
    pub offset: usize,
    pub text: String,
    pub created_at: Timestamp,
}

/// A message leaves its queue. Unless it was withdrawn, its agent has begun on it, and it reads from here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Taken {
    pub seq: u64,
    /// The `seq` of the message that was taken.
    pub message_seq: u64,
    pub agent: String,
    pub created_at: Timestamp,
    /// Whether the user took it back, which also deleted it from the log.
    #[serde(default, rename = "withdrawn", skip_serializing_if = "std::ops::Not::not")]
    pub is_withdrawn: bool,
}

/// All that the hub knows of an agent's session. It replaces the one before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionRecord {
    pub seq: u64,
    pub agent: String,
    pub created_at: Timestamp,
    pub session: Session,
}

/// Something that an agent reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentEvent {
    pub id: String,
    pub room_id: String,
    pub agent: String,
    /// The type as sent, since unknown ones are kept. See [`AgentEvent::kind`].
    pub event_type: String,
    #[serde(default)]
    pub data: Map<String, Value>,
    /// When it was stored. The agent's own clock is never used.
    pub created_at: Timestamp,
    /// The agent's colour, unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    #[serde(default)]
    pub seq: u64,
}

impl AgentEvent {
    pub fn kind(&self) -> EventKind {
        EventKind::of(&self.event_type)
    }

    pub fn author(&self) -> Author {
        Author { name: self.agent.clone(), color: self.color.clone() }
    }
}

/// The types of event that mean something here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    StatusChange,
    TaskUpdate,
    ToolUse,
    Error,
    Metric,
    Other,
    Heartbeat,
}

impl EventKind {
    pub const ALL: [Self; 7] = [
        Self::StatusChange,
        Self::TaskUpdate,
        Self::ToolUse,
        Self::Error,
        Self::Metric,
        Self::Other,
        Self::Heartbeat,
    ];

    pub fn of(event_type: &str) -> Self {
        match event_type {
            "status_change" => Self::StatusChange,
            "task_update" => Self::TaskUpdate,
            "tool_use" => Self::ToolUse,
            "heartbeat" => Self::Heartbeat,
            "error" => Self::Error,
            "metric" => Self::Metric,
            _ => Self::Other,
        }
    }
}

/// A line of the activity panel.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub seq: u64,
    pub author: Author,
    /// What the filters go by.
    pub kind: EventKind,
    pub summary: String,
    pub at: Timestamp,
}

/// One report about a tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallRecord {
    pub room_id: String,
    pub seq: u64,
    /// The place of the call's first report, which is where its card goes.
    pub call_seq: u64,
    /// For a subagent's call, the place of the outermost call that it is under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_seq: Option<u64>,
    pub agent: String,
    /// The agent's colour, unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    pub created_at: Timestamp,
    /// The agent's open calls once this is counted.
    pub open_calls: OpenCalls,
    /// Whether the hub wrote this, as to close a call, in which case it is no sign of life.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hub: bool,
    /// Once a call has ended: what its agent keeps failing at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeat>,
    #[serde(flatten)]
    pub report: CallReport,
}

impl CallRecord {
    pub fn author(&self) -> Author {
        Author { name: self.agent.clone(), color: self.color.clone() }
    }

    /// Whether it is the agent's word that a call completed or failed.
    pub fn is_outcome(&self) -> bool {
        !self.by_hub && matches!(self.report.state, Some(CallState::Completed | CallState::Failed))
    }
}

/// Anything that a room stores. It is also the frame that announces it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Message(Message),
    AgentEvent { event: AgentEvent },
    ToolCall { call: Box<CallRecord> },
    Chunk(Chunk),
    Session(Box<SessionRecord>),
    Taken(Taken),
}

impl Record {
    pub fn seq(&self) -> u64 {
        match self {
            Self::Message(message) => message.seq,
            Self::AgentEvent { event } => event.seq,
            Self::ToolCall { call } => call.seq,
            Self::Chunk(chunk) => chunk.seq,
            Self::Session(record) => record.seq,
            Self::Taken(taken) => taken.seq,
        }
    }

    /// The agent that it is from, for or about.
    pub fn agent(&self) -> &str {
        match self {
            Self::Message(message) => message.to.as_ref().unwrap_or(&message.sender),
            Self::AgentEvent { event } => &event.agent,
            Self::ToolCall { call } => &call.agent,
            Self::Chunk(chunk) => &chunk.agent,
            Self::Session(record) => &record.agent,
            Self::Taken(taken) => &taken.agent,
        }
    }

    pub fn created_at(&self) -> Option<Timestamp> {
        match self {
            Self::Message(message) => message.created_at,
            Self::AgentEvent { event } => Some(event.created_at),
            Self::ToolCall { call } => Some(call.created_at),
            Self::Chunk(chunk) => Some(chunk.created_at),
            Self::Session(record) => Some(record.created_at),
            Self::Taken(taken) => Some(taken.created_at),
        }
    }
}
