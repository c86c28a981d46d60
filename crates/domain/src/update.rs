//! An agent's update on its way into a room: cut to size, and turned into an event.

#[cfg(test)]
mod tests;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::CallReport;
use autopilot_protocol::room::NewEvent;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::usage::Cost;
use autopilot_text::cut;
use serde_json::{Value, json};

use crate::mask::Mask;
use crate::post::{DEPTH_LIMIT, depth};

/// The most bytes of a call's result that are kept whole. With [`INPUT_LIMIT`], it fits a tunnel's frame.
const RESULT_LIMIT: usize = 12 * 1024 * 1024;
/// The same for its input, and for all else that it reports.
const INPUT_LIMIT: usize = 2 * 1024 * 1024;
/// The same at each end of a text that is cut.
const KEPT_AT_EACH_END: usize = INPUT_LIMIT / 4;
/// Room is left for the remark on a cut, so that cutting twice cuts no more.
const TEXT_LIMIT: usize = 2 * KEPT_AT_EACH_END + 100;

/// Cuts output that is too long or too deep to store. A request is never cut.
///
/// What is cut is masked first, since a cut could part a secret from the name that gives it away.
pub fn fit(update: &mut AgentUpdate) {
    if let AgentUpdate::Call(call) = update {
        fit_call(call);
    }
}

/// Whether a request's arguments can be stored and shown whole. One that cannot must not be allowed from here.
pub fn can_show_whole(input: &Value) -> bool {
    is_within(input, INPUT_LIMIT)
}

/// The agent event that stands for `update`, if any.
pub fn event(update: &AgentUpdate, agent: &str) -> Option<NewEvent> {
    let status_change = |status: Status, was_interrupted: bool| {
        ("status_change", json!({"status": status, "interrupted": was_interrupted}))
    };
    let (event_type, data) = match update {
        AgentUpdate::Turn(TurnEvent::Began) => status_change(Status::Working, false),
        AgentUpdate::Turn(turn) => status_change(Status::Idle, *turn != TurnEvent::Finished),
        AgentUpdate::Ended => status_change(Status::Offline, false),
        AgentUpdate::Failed(message) => ("error", json!({"message": message})),
        AgentUpdate::Todo { id, subject, status } => {
            let id = format!("{agent}/{id}");
            ("task_update", json!({"task_id": id, "subject": subject, "status": status}))
        }
        _ => return None,
    };
    Some(quiet_event(agent, event_type, &data))
}

/// The metric that tells what `agent` has spent in all.
pub fn metric(agent: &str, spent: Cost) -> NewEvent {
    let data = json!({
        "tokens_in": spent.tokens.read(),
        "tokens_out": spent.tokens.output,
        "cost_usd": spent.known_usd(),
        "estimated": spent.list_price_usd > 0.0,
        "unpriced_tokens": spent.unpriced_tokens,
        // It can come well after the work, and so is no sign of life.
        "by_hub": true,
    });
    quiet_event(agent, "metric", &data)
}

/// An event with no line in the thread, since the conversation itself shows what it says.
fn quiet_event(agent: &str, event_type: &str, data: &Value) -> NewEvent {
    let mut data = data.as_object().cloned().unwrap_or_default();
    data.insert("inline".to_owned(), false.into());
    NewEvent { agent: agent.to_owned(), event_type: event_type.to_owned(), data, color: None }
}

fn fit_call(call: &mut CallReport) {
    if let Some(approval) = &mut call.approval {
        approval.action.take_if(|action| !action.is_storable());
    }
    if let Some(result) = &mut call.result {
        // Images share the frame with it.
        fit_value(result, if call.images.is_empty() { RESULT_LIMIT } else { INPUT_LIMIT });
    }
    for value in call.input.iter_mut().chain(&mut call.error_details) {
        fit_value(value, INPUT_LIMIT);
    }
    for diff in call.diffs.iter_mut().flatten() {
        if diff.old.iter().chain([&diff.new]).any(|text| text.len() > TEXT_LIMIT) {
            diff.mask();
            diff.old.iter_mut().chain([&mut diff.new]).for_each(cut_middle);
        }
    }
    let log = call.log.iter_mut().map(|line| &mut line.message);
    for text in call.error.iter_mut().chain(log).filter(|text| text.len() > TEXT_LIMIT) {
        text.mask();
        cut_middle(text);
    }
}

fn is_within(value: &Value, bytes: usize) -> bool {
    // Most output is one short text, which fits even if each of its bytes needs the longest escape.
    let is_short = value.as_str().is_some_and(|text| (text.len() + 1) * r"\u0000".len() <= bytes);
    is_short || depth(value) <= DEPTH_LIMIT && value.to_string().len() <= bytes
}

fn fit_value(value: &mut Value, bytes: usize) {
    if !is_within(value, bytes) {
        value.mask();
        let mut text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        cut_middle(&mut text);
        *value = text.into();
    }
}

fn cut_middle(text: &mut String) {
    if text.len() > TEXT_LIMIT {
        let start = cut::floor(text, KEPT_AT_EACH_END);
        let end = cut::ceil(text, text.len() - KEPT_AT_EACH_END);
        text.replace_range(start..end, &format!("\n[{} bytes left out]\n", end - start));
    }
}
