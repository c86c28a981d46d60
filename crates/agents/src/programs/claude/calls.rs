//! The tool calls of a hooked session, and the subagents that they start.

use std::collections::BTreeSet;

use autopilot_domain::mask::Mask;
use autopilot_protocol::action::ToolKind;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::{items, stable_hash};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools::{self, call_update};
use super::{markup, permission};
use crate::images;
use crate::json::text_of;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct OpenCall {
    id: String,
    /// The subagent that makes it.
    #[serde(rename = "by")]
    caller: Option<String>,
    /// A hash of its tool and arguments, since a permission request has no id to go by.
    #[serde(rename = "likeness")]
    fingerprint: u64,
    is_asked: bool,
    starts_subagent: bool,
    subagent: Option<String>,
    is_in_background: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Calls {
    open: Vec<OpenCall>,
    /// Calls that have ended, and that their batch has yet to repeat.
    ended: BTreeSet<String>,
    /// Subagents that stopped before their call said that it had launched them.
    stopped: BTreeSet<String>,
    /// Whether payloads of this turn were lost, so that nothing follows from one that did not come.
    has_gap: bool,
}

impl Calls {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn has_subagents(&self) -> bool {
        self.open.iter().any(|call| call.is_in_background)
    }

    /// The call that started a subagent. Until that call returns, it is taken to be the oldest that has none.
    pub(super) fn parent_of(&mut self, subagent: &Value) -> Option<String> {
        let subagent = Some(text_of(subagent)?);
        let is_vacant =
            |call: &OpenCall| call.starts_subagent && call.subagent.is_none() && call.caller != subagent;
        let known = self.open.iter().position(|call| call.subagent == subagent);
        let Some(index) = known.or_else(|| self.open.iter().position(is_vacant)) else { return subagent };
        self.open[index].subagent = subagent;
        Some(self.open[index].id.clone())
    }

    pub(super) fn begin(&mut self, payload: &Value) -> AgentUpdate {
        let id = call_id(payload);
        let report = self.introduce(payload, &payload["agent_id"]);
        self.open.retain(|call| call.id != id);
        self.open.push(OpenCall {
            id: id.clone(),
            caller: text_of(&payload["agent_id"]),
            fingerprint: fingerprint(payload),
            starts_subagent: report.action.as_ref().is_some_and(|action| action.kind == ToolKind::Delegate),
            ..OpenCall::default()
        });
        call_update(&id, CallState::Running, report)
    }

    pub(super) fn ask(&mut self, payload: &Value, approval_id: Option<&str>) -> AgentUpdate {
        let caller = text_of(&payload["agent_id"]);
        let fingerprint = fingerprint(payload);
        let mut report = self.introduce(payload, &payload["agent_id"]);
        report.approval = approval_id.and_then(|id| permission::request(id, payload)).map(Box::new);
        let is_it =
            |call: &OpenCall| call.caller == caller && call.fingerprint == fingerprint && !call.is_asked;
        let index = self.open.iter().position(is_it).unwrap_or_else(|| {
            // Its start was missed. It still needs a card of its own.
            let id = approval_id.map_or_else(|| call_id(payload), str::to_owned);
            self.open.push(OpenCall { id, caller, fingerprint, ..OpenCall::default() });
            self.open.len() - 1
        });
        let call = &mut self.open[index];
        call.is_asked = true;
        call_update(&call.id, CallState::AwaitingApproval, report)
    }

    pub(super) fn complete(&mut self, payload: &Value) -> Option<AgentUpdate> {
        let response = &payload["tool_response"];
        let (call, mut report) = self.close(payload, &payload["agent_id"]);
        self.ended.insert(call_id(payload));
        if response["status"] == "async_launched"
            && let Some(subagent) = text_of(&response["agentId"])
            && !self.stopped.remove(&subagent)
        {
            return self.move_to_background(call, subagent, report);
        }
        report.result = result(response);
        report.images = result_images(response);
        report.exit_code = tools::success_code(response);
        report.diffs = tools::applied_diffs(response).or(report.diffs);
        report.duration_ms = payload["duration_ms"].as_u64();
        Some(call_update(&call.id, CallState::Completed, report))
    }

    pub(super) fn fail(&mut self, payload: &Value) -> AgentUpdate {
        let (call, mut report) = self.close(payload, &payload["agent_id"]);
        self.ended.insert(call_id(payload));
        report.error = text_of(&payload["error"]);
        report.exit_code = report.error.as_deref().and_then(tools::exit_code);
        report.duration_ms = payload["duration_ms"].as_u64();
        let state = if payload["is_interrupt"] == true { CallState::Cancelled } else { CallState::Failed };
        call_update(&call.id, state, report)
    }

    /// A call that was denied, or whose arguments were wrong, shows only in its batch.
    pub(super) fn on_batch_entry(&mut self, entry: &Value, subagent: &Value) -> Option<AgentUpdate> {
        if self.ended.remove(&call_id(entry)) {
            return None;
        }
        let text = markup::printed(&entry["tool_response"], &Value::Null);
        let (call, mut report) = self.close(entry, subagent);
        let was_open = report.input.is_none();
        let state = if let Some(error) = tools::tagged(&text, "tool_use_error") {
            report.error = Some(error.to_owned());
            CallState::Failed
        } else if self.has_gap {
            report.result = Some(text.into());
            CallState::Lost
        } else if was_open {
            report.error = Some(text);
            CallState::Denied
        } else {
            report.result = Some(text.into());
            CallState::Completed
        };
        Some(call_update(&call.id, state, report))
    }

    pub(super) fn end_subagent(&mut self, payload: &Value, updates: &mut Vec<AgentUpdate>) {
        let Some(subagent) = text_of(&payload["agent_id"]) else { return };
        self.end_calls_of(Some(&subagent), CallState::Lost, updates);
        let is_launcher =
            |call: &OpenCall| call.is_in_background && call.subagent.as_ref() == Some(&subagent);
        let Some(index) = self.open.iter().position(is_launcher) else {
            self.stopped.insert(subagent);
            return;
        };
        let result = payload.get("last_assistant_message").cloned();
        let report = CallReport { result, ..CallReport::default() };
        updates.push(call_update(&self.open.remove(index).id, CallState::Completed, report));
    }

    /// Ends the calls of the main thread, for which no hook will come.
    pub(super) fn end_foreground(&mut self, state: CallState, updates: &mut Vec<AgentUpdate>) {
        self.end_calls_of(None, state, updates);
    }

    /// A subagent in the background may well go on, and the end of the turn closes its card otherwise.
    pub(super) fn on_gap(&mut self) -> Vec<AgentUpdate> {
        self.has_gap = true;
        let error = "Events of its session were lost. The transcript says how it ended.";
        let report = || CallReport { error: Some(error.to_owned()), ..CallReport::default() };
        let lost = self.open.extract_if(.., |call| !call.is_in_background);
        lost.map(|call| call_update(&call.id, CallState::Lost, report())).collect()
    }

    pub(super) fn has_asked(&self, id: &str) -> bool {
        self.open.iter().any(|call| call.id == id && call.is_asked)
    }

    fn introduce(&mut self, call: &Value, subagent: &Value) -> CallReport {
        let report = tools::introduce(call["tool_name"].as_str(), &call["tool_input"]);
        CallReport { parent: self.parent_of(subagent), ..report }
    }

    /// Takes a call off the open ones, and gives what its last report starts from.
    fn close(&mut self, call: &Value, subagent: &Value) -> (OpenCall, CallReport) {
        let id = call_id(call);
        // A call whose start was missed is open under an id of ours.
        let is_stand_in = |open: &OpenCall| {
            open.is_asked && !open.id.starts_with("toolu_") && open.fingerprint == fingerprint(call)
        };
        let by_id = self.open.iter().position(|open| open.id == id);
        match by_id.or_else(|| self.open.iter().position(is_stand_in)) {
            Some(index) => (self.open.remove(index), CallReport::default()),
            None => (OpenCall { id, ..OpenCall::default() }, self.introduce(call, subagent)),
        }
    }

    /// The call has returned, but its card stays open until its subagent stops.
    fn move_to_background(
        &mut self,
        call: OpenCall,
        subagent: String,
        report: CallReport,
    ) -> Option<AgentUpdate> {
        for other in &mut self.open {
            other.subagent.take_if(|guessed| *guessed == subagent);
        }
        let has_changed = call.is_asked || report.input.is_some();
        let update = has_changed.then(|| call_update(&call.id, CallState::Running, report));
        self.open.push(OpenCall {
            subagent: Some(subagent),
            is_in_background: true,
            is_asked: false,
            ..call
        });
        update
    }

    /// Ends the foreground calls of one subagent, or else of the main thread.
    fn end_calls_of(&mut self, caller: Option<&str>, state: CallState, updates: &mut Vec<AgentUpdate>) {
        for call in
            self.open.extract_if(.., |call| call.caller.as_deref() == caller && !call.is_in_background)
        {
            updates.push(call_update(&call.id, state, CallReport::default()));
        }
    }
}

fn fingerprint(payload: &Value) -> u64 {
    let mut input = payload["tool_input"].clone();
    // One of the two payloads that are compared may have been through the spool, which redacts.
    input.mask();
    input.sort_all_objects();
    stable_hash(&format!("{} {input}", payload["tool_name"]))
}

fn call_id(payload: &Value) -> String {
    text_of(&payload["tool_use_id"]).unwrap_or_else(|| format!("{:x}", fingerprint(payload)))
}

/// Read gives an image as a file, and an MCP server's tool gives blocks of content.
fn result_images(response: &Value) -> Vec<ImageRef> {
    match response["file"]["base64"].as_str() {
        Some(data) => ImageRef::all_that_fit([data]),
        None => images::in_blocks(response.get("content").unwrap_or(response)),
    }
}

/// A result for people: the text of those that have one, without the copy of a whole edited file.
fn result(response: &Value) -> Option<Value> {
    let text = if response["stdout"].is_string() {
        let streams = ["stdout", "stderr"].into_iter().filter_map(|stream| response[stream].as_str());
        streams.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    } else if response["structuredPatch"].is_array() {
        return None;
    } else if response["file"].is_object() {
        let placeholder = || format!("[{}]", response["type"].as_str().unwrap_or("file"));
        text_of(&response["file"]["content"]).unwrap_or_else(placeholder)
    } else if response["content"].is_array() {
        tools::content_text(&response["content"])
    } else if items(response).any(|block| block["type"] == "image") {
        tools::content_text(response)
    } else {
        return Some(response.clone());
    };
    Some(text.into())
}
