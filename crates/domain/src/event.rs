//! Reads an agent event's `data`, which any program may post with fields of any JSON type.

use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{AgentEvent, EventKind};
use autopilot_protocol::room_state::{Latest, Todo};
use autopilot_text::plain::{first_characters, plain};
use serde_json::Value;

/// The most characters of a field that a summary or a room's state keeps.
const TEXT_LIMIT: usize = 500;

/// The call that a `tool_use` event reports. Such a call is already over.
pub fn call(event: &AgentEvent) -> Option<CallReport> {
    if event.kind() != EventKind::ToolUse {
        return None;
    }
    let mut input = event.data.clone();
    input.shift_remove("tool");
    let exit_code = event.data.get("exit_code").and_then(|code| code.as_i64()?.try_into().ok());
    Some(CallReport {
        id: event.id.clone(),
        name: text(event, "tool"),
        state: Some(if exit_code.is_some_and(|code| code != 0) {
            CallState::Failed
        } else {
            CallState::Completed
        }),
        exit_code,
        input: Some(input.into()),
        duration_ms: number(event, "duration_ms").map(|duration| duration as u64),
        ..CallReport::default()
    })
}

pub(crate) fn todo(event: &AgentEvent) -> Todo {
    let latest = |value| Latest { seq: event.seq, value };
    Todo {
        agent: Some(latest(event.agent.clone())),
        subject: text(event, "subject").map(latest),
        status: text(event, "status").map(latest),
        progress: progress(event).map(latest),
    }
}

/// What to call the to-do of a `task_update` event.
pub(crate) fn todo_name(event: &AgentEvent) -> String {
    text(event, "subject").unwrap_or_else(|| join([Some("task".to_owned()), text(event, "task_id")], " "))
}

/// A number up to 1.0 is a fraction, and any other a percentage. Words are kept as they are.
pub(crate) fn progress(event: &AgentEvent) -> Option<String> {
    let Some(number) = number(event, "progress") else { return text(event, "progress") };
    let is_fraction = number < 1.0 || (number == 1.0 && event.data["progress"].is_f64());
    let percent = if is_fraction { number * 100.0 } else { number };
    Some(format!("{percent:.0}%"))
}

pub(crate) fn text(event: &AgentEvent, field: &str) -> Option<String> {
    match event.data.get(field)? {
        Value::Null => None,
        Value::String(text) => Some(shorten(text)).filter(|text| !text.is_empty()),
        other => Some(shorten(&other.to_string())),
    }
}

/// Every number here is a count or an amount, so a negative one is ignored.
pub(crate) fn number(event: &AgentEvent, field: &str) -> Option<f64> {
    event.data.get(field)?.as_f64().filter(|number| *number >= 0.0)
}

pub(crate) fn flag(event: &AgentEvent, field: &str) -> Option<bool> {
    event.data.get(field)?.as_bool()
}

pub(crate) fn join<const N: usize>(parts: [Option<String>; N], separator: &str) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(separator)
}

pub(crate) fn shorten(text: &str) -> String {
    let start = first_characters(text, TEXT_LIMIT);
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", plain(start).trim())
}
