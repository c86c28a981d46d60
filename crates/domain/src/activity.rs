//! A record as a line of the activity panel.

use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{Activity, AgentEvent, EventKind, Record};
use serde_json::Value;

use crate::event::{join, number, progress, shorten, text, todo_name};

/// Messages and sessions have no line, and neither has a call's report that only adds to its log.
pub fn line(record: &Record) -> Option<Activity> {
    let (author, (kind, summary)) = match record {
        Record::AgentEvent { event } => (event.author(), (event.kind(), summarize_event(event))),
        Record::ToolCall { call } => (call.author(), summarize_call(&call.report)?),
        Record::Message(_) | Record::Chunk(_) | Record::Session(_) | Record::Taken(_) => return None,
    };
    Some(Activity { seq: record.seq(), author, kind, summary, at: record.created_at()? })
}

fn summarize_call(report: &CallReport) -> Option<(EventKind, String)> {
    if let Some(collision) = report.collisions.last() {
        let summary = format!("{} also edited {}", collision.agent, collision.path);
        return Some((EventKind::Other, shorten(&summary)));
    }
    let state = report.state?;
    let kind = if state == CallState::Failed { EventKind::Error } else { EventKind::ToolUse };
    let news = format!("{} {}", report.name.as_deref().unwrap_or("Tool"), state.describe());
    Some((kind, join([Some(news), report.error.as_deref().map(shorten)], ": ")))
}

fn summarize_event(event: &AgentEvent) -> String {
    let field = |name| text(event, name);
    let summary = match event.kind() {
        EventKind::StatusChange => {
            join([field("status").map(|status| format!("Now {status}")), field("detail")], ": ")
        }
        EventKind::TaskUpdate => {
            let status = field("status").map(|status| status.replace('_', " "));
            let state = Some(join([status, progress(event)], ", ")).filter(|state| !state.is_empty());
            join([Some(todo_name(event)), state], ": ")
        }
        EventKind::ToolUse => join([field("tool"), field("file"), field("description")], " · "),
        EventKind::Heartbeat => {
            let uptime = field("uptime_s").map(|seconds| format!("up {seconds} s"));
            join([Some("Heartbeat".to_owned()), field("status"), uptime], ", ")
        }
        EventKind::Error => join([field("message"), field("context")], " · "),
        EventKind::Metric => {
            let tokens_in = field("tokens_in").map(|count| format!("{count} tokens in"));
            let tokens_out = field("tokens_out").map(|count| format!("{count} out"));
            let cost = number(event, "cost_usd").map(autopilot_text::numbers::dollars);
            let elapsed = number(event, "elapsed_s").map(|seconds| format!("{seconds:.0} s"));
            join([tokens_in, tokens_out, cost, elapsed], ", ")
        }
        EventKind::Other => String::new(),
    };
    if !summary.is_empty() {
        return summary;
    }
    let data = (!event.data.is_empty()).then(|| Value::Object(event.data.clone()).to_string());
    shorten(&join([Some(event.event_type.clone()), data], " "))
}
