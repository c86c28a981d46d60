//! What may be posted to a room. Each post is checked and redacted here, before anything stores it.

use autopilot_text::redact::{redact, redact_json};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{AgentEvent, EventKind, Message, MessageKind, SenderType};
use crate::Timestamp;
use crate::op::{CallReport, LogLine};
use crate::room_state::Status;

/// The most bytes in a request's body.
pub const BODY_LIMIT: usize = 12 * 1024 * 1024;
/// The most characters in a name, an id or a colour.
const NAME_LIMIT: usize = 200;
/// Frames and pages wrap a post further, and JSON readers give up at about 128 levels.
pub(crate) const DEPTH_LIMIT: usize = 64;

/// A field that is missing or wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
pub struct Invalid {
    /// Its name.
    pub field: &'static str,
    /// What is wrong with it, as the rest of a sentence.
    pub problem: String,
}

impl Invalid {
    /// `field` has `problem`.
    pub fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { field, problem: problem.into() }
    }
}

/// What the store adds to a post.
#[derive(Clone, Debug)]
pub struct Stamp {
    /// A new id.
    pub id: String,
    /// The room.
    pub room_id: String,
    /// The room's next sequence number.
    pub seq: u64,
    /// The store's clock.
    pub created_at: Timestamp,
}

/// Anything that may be posted.
#[derive(Clone, Debug)]
pub enum Post {
    /// A chat message.
    Message(NewMessage),
    /// An agent event.
    Event(NewEvent),
    /// A report about a tool call.
    Call(Box<NewCall>),
}

/// The body of `POST /api/rooms/{id}/messages`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NewMessage {
    /// Who writes.
    pub sender: String,
    /// What kind of sender that is.
    pub sender_type: SenderType,
    /// Markdown.
    pub content: String,
    /// The sender's colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    /// The agent that is to take it as a prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// What that agent gets before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

impl NewMessage {
    /// Checks and redacts a body.
    pub fn parse(body: &[u8]) -> Result<Self, Invalid> {
        let mut fields = Fields::parse(body)?;
        let sender = fields.name("sender")?;
        let content =
            fields.optional::<String>("content", "a string")?.filter(|content| !content.trim().is_empty());
        Ok(Self {
            sender,
            sender_type: fields.optional("sender_type", "human or agent")?.unwrap_or_default(),
            content: redact(&content.ok_or_else(|| Invalid::new("content", "is required"))?).into_owned(),
            color: fields.optional_name("color")?,
            to: fields.optional_name("to")?,
            context: fields
                .optional::<String>("context", "a string")?
                .map(|context| redact(&context).into_owned()),
        })
    }

    /// The message as stored.
    pub fn stamp(self, stamp: Stamp, idempotency_key: Option<String>) -> Message {
        let (Self { sender, sender_type, content, color, to, .. }, Stamp { id, room_id, seq, created_at }) =
            (self, stamp);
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
        }
    }
}

/// The body of `POST /api/rooms/{id}/events`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NewEvent {
    /// The agent's name.
    pub agent: String,
    /// Any type. Unknown ones are kept.
    pub event_type: String,
    /// What it says.
    pub data: Map<String, Value>,
    /// The agent's colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
}

impl NewEvent {
    /// Checks and redacts a body.
    pub fn parse(body: &[u8]) -> Result<Self, Invalid> {
        let mut fields = Fields::parse(body)?;
        let (agent, event_type) = (fields.name("agent")?, fields.name("event_type")?);
        fields.0.get_mut("data").map(redact_json);
        let data = fields.optional("data", "an object")?.unwrap_or_default();
        let event = Self { agent, event_type, data, color: fields.optional_name("color")? };
        let has_status = event.data.get("status").is_some_and(|status| !status.is_null());
        let needs_status = match EventKind::of(&event.event_type) {
            EventKind::StatusChange => true,
            EventKind::Heartbeat => has_status,
            _ => false,
        };
        if needs_status && event.status().is_none() {
            return Err(Invalid::new("data.status", "must be idle, working, stuck or offline"));
        }
        Ok(event)
    }

    /// Whether the agent says that its work is over, which ends its open calls.
    pub fn ends_run(&self) -> bool {
        EventKind::of(&self.event_type) == EventKind::StatusChange
            && matches!(self.status(), Some(Status::Idle | Status::Offline))
    }

    fn status(&self) -> Option<Status> {
        Status::reported(self.data.get("status")?.as_str()?)
    }

    /// The event as stored.
    pub fn stamp(self, stamp: Stamp) -> AgentEvent {
        let (Self { agent, event_type, data, color }, Stamp { id, room_id, seq, created_at }) = (self, stamp);
        AgentEvent { id, room_id, agent, event_type, data, created_at, color, seq }
    }
}

/// The body of `POST /api/rooms/{id}/tool-calls`.
#[derive(Clone, Debug, PartialEq)]
pub struct NewCall {
    /// The agent's name.
    pub agent: String,
    /// The agent's colour.
    pub color: Option<String>,
    /// The news.
    pub report: CallReport,
}

impl NewCall {
    /// Checks and redacts a body.
    pub fn parse(body: &[u8]) -> Result<Self, Invalid> {
        let mut fields = Fields::parse(body)?;
        for name in ["input", "result", "error", "error_details", "log"] {
            fields.0.get_mut(name).map(redact_json);
        }
        let states = "pending, awaiting_approval, running, completed, failed, denied or cancelled";
        let agent = fields.name("agent")?;
        let report = CallReport {
            id: fields.name("id")?,
            run_id: fields.optional_name("run_id")?.unwrap_or_default(),
            name: fields.optional_name("name")?,
            state: fields.optional("state", states)?,
            input: fields.optional("input", "JSON")?,
            result: fields.optional("result", "JSON")?,
            error: fields.optional("error", "a string")?,
            error_details: fields.optional("error_details", "JSON")?,
            duration_ms: fields.optional("duration_ms", "a whole number")?,
            log: fields.optional::<LogLine>("log", "an object with a message")?,
            parent: fields.optional_name("parent")?,
            ..CallReport::default()
        };
        if report.state.is_none() && report.log.is_none() {
            return Err(Invalid::new("state", "is required, unless there is a log"));
        }
        Ok(Self { agent, color: fields.optional_name("color")?, report })
    }
}

/// The name in the body of `POST /api/rooms` or `PATCH /api/rooms/{id}`.
pub fn room_name(body: &[u8]) -> Result<String, Invalid> {
    Fields::parse(body)?.name("name")
}

struct Fields(Map<String, Value>);

impl Fields {
    fn parse(body: &[u8]) -> Result<Self, Invalid> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let fields: Map<String, Value> = serde_json::from_slice(body)
            .map_err(|error| Invalid::new("body", format!("must be a JSON object: {error}")))?;
        if fields.values().any(|value| depth(value) > DEPTH_LIMIT) {
            return Err(Invalid::new("body", format!("must nest at most {DEPTH_LIMIT} levels deep")));
        }
        Ok(Self(fields))
    }

    /// Absent and `null` are alike.
    fn optional<T: DeserializeOwned>(
        &mut self,
        field: &'static str,
        expected: &str,
    ) -> Result<Option<T>, Invalid> {
        let value = self.0.swap_remove(field).unwrap_or_default();
        serde_json::from_value(value).map_err(|_| Invalid::new(field, format!("must be {expected}")))
    }

    fn optional_name(&mut self, field: &'static str) -> Result<Option<String>, Invalid> {
        let name = self.optional::<String>(field, "a string")?.filter(|name| !name.trim().is_empty());
        if name.as_ref().is_some_and(|name| name.chars().count() > NAME_LIMIT) {
            return Err(Invalid::new(field, format!("must be at most {NAME_LIMIT} characters")));
        }
        Ok(name.map(|name| redact(&name).into_owned()))
    }

    fn name(&mut self, field: &'static str) -> Result<String, Invalid> {
        self.optional_name(field)?.ok_or_else(|| Invalid::new(field, "is required"))
    }
}

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
