//! What may be posted to a room.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Timestamp;
use crate::image::ImageRef;
use crate::op::CallReport;
use crate::queue::Image;
use crate::record::{AgentEvent, EventKind, Message, MessageKind, SenderType};
use crate::room_state::Status;

/// The most bytes in a request's body.
pub const BODY_LIMIT: usize = 12 * 1024 * 1024;

/// A field that is missing or wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
pub struct Invalid {
    pub field: &'static str,
    /// What is wrong with it, as the rest of a sentence.
    pub problem: String,
}

impl Invalid {
    pub fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { field, problem: problem.into() }
    }
}

/// What the store adds to a post.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub id: String,
    pub room_id: String,
    /// The room's next sequence number.
    pub seq: u64,
    /// The store's clock.
    pub created_at: Timestamp,
}

/// Anything that may be posted.
#[derive(Clone, Debug)]
pub enum Post {
    Message(NewMessage),
    Event(NewEvent),
    Call(Box<NewCall>),
}

/// The body of `POST /api/rooms/{id}/messages`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct NewMessage {
    pub sender: String,
    #[schemars(default)]
    pub sender_type: SenderType,
    /// Markdown.
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    /// The agent that is to take it as a prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// What that agent gets before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// What that agent gets with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub images: Vec<Image>,
}

impl NewMessage {
    pub fn stamp(self, stamp: Stamp, idempotency_key: Option<String>) -> Message {
        let Self { sender, sender_type, content, color, to, images, .. } = self;
        let Stamp { id, room_id, seq, created_at } = stamp;
        Message {
            id,
            room_id,
            sender,
            sender_type,
            content,
            color,
            seq,
            created_at: Some(created_at),
            idempotency_key,
            kind: MessageKind::Reply,
            to,
            first_seq: None,
            before_seq: None,
            is_claimed: false,
            images: images.iter().map(ImageRef::from).collect(),
        }
    }
}

/// The body of `POST /api/rooms/{id}/events`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct NewEvent {
    pub agent: String,
    /// Any type. Unknown ones are kept.
    pub event_type: String,
    #[schemars(default)]
    pub data: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
}

impl NewEvent {
    /// Whether the agent says that its work is over, which ends its open calls.
    pub fn ends_run(&self) -> bool {
        EventKind::of(&self.event_type) == EventKind::StatusChange
            && matches!(self.status(), Some(Status::Idle | Status::Offline))
    }

    pub fn status(&self) -> Option<Status> {
        Status::reported(self.data.get("status")?.as_str()?)
    }

    pub fn stamp(self, stamp: Stamp) -> AgentEvent {
        let Self { agent, event_type, data, color } = self;
        let Stamp { id, room_id, seq, created_at } = stamp;
        AgentEvent { id, room_id, agent, event_type, data, created_at, color, seq }
    }
}

/// The body of `POST /api/rooms/{id}/tool-calls`.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
pub struct NewCall {
    pub agent: String,
    pub color: Option<String>,
    #[schemars(flatten)]
    pub report: CallReport,
}
