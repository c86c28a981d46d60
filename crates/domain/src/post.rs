//! Checks the body of each post to a room.
//!
//! Names are masked here, since rows are found by them. All else is masked as it is stored, so that a prompt can
//! reach its agent as it was written.

use std::fmt::Display;

use autopilot_protocol::image::{Allowance, Unfit};
use autopilot_protocol::op::CallReport;
use autopilot_protocol::queue::{Image, ImageType};
use autopilot_protocol::room::{EventKind, Invalid, NewCall, NewEvent, NewMessage};
use autopilot_text::redact::redact;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The most characters in a name, an id or a colour.
const NAME_LIMIT: usize = 200;
/// Frames and pages wrap a post further, and JSON readers give up at about 128 levels.
pub(crate) const DEPTH_LIMIT: usize = 64;

pub fn parse_message(body: &[u8]) -> Result<NewMessage, Invalid> {
    const IMAGES: &str =
        "a list of objects, each with the mime_type of PNG, JPEG, GIF or WebP and data in Base64";
    let mut fields = Fields::parse(body)?;
    let sender = fields.name("sender")?;
    let content = fields.text("content")?.filter(|content| !content.trim().is_empty());
    let mut images: Vec<Image> = fields.optional("images", IMAGES)?.unwrap_or_default();
    check_images(&mut images)?;
    let content = content.or_else(|| (!images.is_empty()).then(String::new));
    let message = NewMessage {
        sender,
        sender_type: fields.optional("sender_type", "human or agent")?.unwrap_or_default(),
        content: content.ok_or_else(|| Invalid::new("content", "is required"))?,
        color: fields.optional_name("color")?,
        to: fields.optional_name("to")?,
        context: fields.text("context")?,
        images,
    };
    if !message.images.is_empty() && message.to.is_none() {
        return Err(Invalid::new("images", "go only with a message to an agent"));
    }
    Ok(message)
}

/// Refuses what an agent's model would, and corrects a type that is not the image's own.
fn check_images(images: &mut [Image]) -> Result<(), Invalid> {
    let mut allowance = Allowance::default();
    for (number, image) in (1..).zip(images) {
        let refuse = |problem: &dyn Display| {
            Invalid::new("images", format!("cannot take number {number}: it {problem}"))
        };
        let bytes = BASE64_STANDARD.decode(&image.data).map_err(|_| refuse(&"is not in Base64"))?;
        image.mime_type = ImageType::of_content(&bytes).ok_or_else(|| refuse(&Unfit::NotAnImage))?;
        allowance.take(bytes.len()).map_err(|unfit| refuse(&unfit))?;
    }
    Ok(())
}

pub fn parse_event(body: &[u8]) -> Result<NewEvent, Invalid> {
    let mut fields = Fields::parse(body)?;
    let event = NewEvent {
        agent: fields.name("agent")?,
        event_type: fields.name("event_type")?,
        data: fields.optional("data", "an object")?.unwrap_or_default(),
        color: fields.optional_name("color")?,
    };
    let needs_status = match EventKind::of(&event.event_type) {
        EventKind::StatusChange => true,
        EventKind::Heartbeat => event.data.get("status").is_some_and(|status| !status.is_null()),
        _ => false,
    };
    if needs_status && event.status().is_none() {
        return Err(Invalid::new("data.status", "must be idle, working, stuck or offline"));
    }
    Ok(event)
}

pub fn parse_call(body: &[u8]) -> Result<NewCall, Invalid> {
    const STATES: &str = "pending, awaiting_approval, running, completed, failed, denied or cancelled";
    let mut fields = Fields::parse(body)?;
    let agent = fields.name("agent")?;
    let report = CallReport {
        id: fields.name("id")?,
        run_id: fields.optional_name("run_id")?.unwrap_or_default(),
        name: fields.optional_name("name")?,
        state: fields.optional("state", STATES)?,
        input: fields.optional("input", "JSON")?,
        result: fields.optional("result", "JSON")?,
        error: fields.text("error")?,
        error_details: fields.optional("error_details", "JSON")?,
        // Released hubs took any value here. What is not a whole number is no evidence, and no error.
        exit_code: fields.optional("exit_code", "a whole number").unwrap_or(None),
        duration_ms: fields.optional("duration_ms", "a whole number")?,
        log: fields.optional("log", "an object with a message")?,
        parent: fields.optional_name("parent")?,
        ..CallReport::default()
    };
    if report.state.is_none() && report.log.is_none() {
        return Err(Invalid::new("state", "is required, unless there is a log"));
    }
    Ok(NewCall { agent, color: fields.optional_name("color")?, report })
}

/// The name in the body of `POST /api/rooms` or `PATCH /api/rooms/{id}`.
pub fn parse_room_name(body: &[u8]) -> Result<String, Invalid> {
    Fields::parse(body)?.name("name")
}

/// A body's fields, taken one at a time so that an error can name its field.
struct Fields(Map<String, Value>);

impl Fields {
    fn parse(body: &[u8]) -> Result<Self, Invalid> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let fields: Map<String, Value> = serde_json::from_slice(body)
            .map_err(|error| Invalid::new("body", format!("must be a JSON object: {error}")))?;
        if fields.values().any(|value| depth(value) > DEPTH_LIMIT) {
            return Err(too_deep());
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

    fn text(&mut self, field: &'static str) -> Result<Option<String>, Invalid> {
        self.optional(field, "a string")
    }

    fn optional_name(&mut self, field: &'static str) -> Result<Option<String>, Invalid> {
        let name = self.text(field)?.filter(|name| !name.trim().is_empty());
        if name.as_ref().is_some_and(|name| name.chars().count() > NAME_LIMIT) {
            return Err(Invalid::new(field, format!("must be at most {NAME_LIMIT} characters")));
        }
        Ok(name.map(|name| redact(&name).into_owned()))
    }

    fn name(&mut self, field: &'static str) -> Result<String, Invalid> {
        self.optional_name(field)?.ok_or_else(|| Invalid::new(field, "is required"))
    }
}

pub(crate) fn too_deep() -> Invalid {
    Invalid::new("body", format!("must nest at most {DEPTH_LIMIT} levels deep"))
}

pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
