//! An agent's update on its way into a room: made safe to store, and turned into an event.

#[cfg(test)]
mod tests;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::{CallReport, Diff};
use autopilot_protocol::room::NewEvent;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Fact;
use autopilot_text::redact::{redact_json, redact_string};
use serde_json::{Value, json};

use crate::post::{DEPTH_LIMIT, depth};
use crate::usage::Totals;

/// The most bytes of a call's result that are kept whole. With [`INPUT_LIMIT`], it fits a tunnel's frame.
const RESULT_LIMIT: usize = 12 * 1024 * 1024;
/// The same for its input, and for all else that it reports.
const INPUT_LIMIT: usize = 2 * 1024 * 1024;

/// Masks secrets, and cuts output that is too long or too deep to store. A request is never cut.
pub fn sanitize(update: &mut AgentUpdate) {
    match update {
        AgentUpdate::Prompt(text)
        | AgentUpdate::Text { text, .. }
        | AgentUpdate::Notice(text)
        | AgentUpdate::Failed(text)
        | AgentUpdate::Todo { subject: Some(text), .. }
        | AgentUpdate::Session(Fact::Title(text)) => redact_string(text),
        AgentUpdate::Call(call) => sanitize_call(call),
        _ => {}
    }
}

/// Whether a request's arguments can be stored and shown whole. One that cannot must not be allowed from here.
pub fn can_show_whole(input: &Value) -> bool {
    is_within(input, INPUT_LIMIT)
}

/// The agent event that stands for `update`, if any, given what `agent` had spent before.
pub fn event(update: &AgentUpdate, agent: &str, before: Totals) -> Option<NewEvent> {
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
        AgentUpdate::Usage(usage) => {
            let totals = before.plus(*usage);
            let data = json!({
                "tokens_in": totals.tokens_in,
                "tokens_out": totals.tokens_out,
                // An earlier cost is not repeated, as it would price these tokens at nothing.
                "cost_usd": usage.total_cost_usd,
            });
            ("metric", data)
        }
        _ => return None,
    };
    let Value::Object(mut data) = data else { return None };
    // The conversation itself shows all of this.
    data.insert("inline".to_owned(), false.into());
    Some(NewEvent { agent: agent.to_owned(), event_type: event_type.to_owned(), data, color: None })
}

fn sanitize_call(call: &mut CallReport) {
    call.action.take_if(|action| !action.is_storable());
    if let Some(result) = &mut call.result {
        fit(result, RESULT_LIMIT);
    }
    for value in call.input.iter_mut().chain(&mut call.error_details) {
        fit(value, INPUT_LIMIT);
    }
    let diffs = call.diffs.iter_mut().flatten().flat_map(diff_texts);
    let log = call.log.iter_mut().map(|line| &mut line.message);
    for text in call.error.iter_mut().chain(log).chain(diffs) {
        cut_middle(text);
        redact_string(text);
    }
    if let Some(approval) = &mut call.approval {
        redact_request(approval);
    }
}

fn redact_request(approval: &mut Approval) {
    approval.action.take_if(|action| !action.is_storable());
    redact_json(&mut approval.input);
    let diffs = approval.diffs.iter_mut().flat_map(diff_texts);
    let labels = approval.choices.iter_mut().map(|choice| &mut choice.label);
    for text in diffs.chain(labels).chain(&mut approval.remark).chain(&mut approval.omissions) {
        redact_string(text);
    }
}

fn diff_texts(diff: &mut Diff) -> impl Iterator<Item = &mut String> {
    diff.old.iter_mut().chain([&mut diff.new])
}

fn is_within(value: &Value, bytes: usize) -> bool {
    depth(value) <= DEPTH_LIMIT && value.to_string().len() <= bytes
}

fn fit(value: &mut Value, bytes: usize) {
    redact_json(value);
    if !is_within(value, bytes) {
        let mut text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        cut_middle(&mut text);
        *value = text.into();
    }
}

fn cut_middle(text: &mut String) {
    const KEPT_AT_EACH_END: usize = INPUT_LIMIT / 4;
    // Room is left for the remark, so that cutting twice cuts no more.
    const REMARK_LIMIT: usize = 100;
    if text.len() > 2 * KEPT_AT_EACH_END + REMARK_LIMIT {
        let start = text.floor_char_boundary(KEPT_AT_EACH_END);
        let end = text.ceil_char_boundary(text.len() - KEPT_AT_EACH_END);
        text.replace_range(start..end, &format!("\n[{} bytes left out]\n", end - start));
    }
}
