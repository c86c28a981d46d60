//! The tool calls of a hooked session, and the subagents that they start.

use std::collections::BTreeSet;

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::stable_hash;
use autopilot_text::redact::redact_json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::permission;
use crate::claude::{self, RUN};
use crate::json::text_of;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Open {
    id: String,
    /// The subagent that makes it.
    by: Option<String>,
    /// Of its tool and arguments, since a permission request has no id to go by.
    likeness: u64,
    is_asked: bool,
    approval: Option<String>,
    starts_subagent: bool,
    subagent: Option<String>,
    is_in_background: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Calls {
    open: Vec<Open>,
    /// Ended, and yet to be repeated by their batch.
    ended: BTreeSet<String>,
    /// Subagents that stopped before their call said that it had launched them.
    stopped: BTreeSet<String>,
}

fn likeness(payload: &Value) -> u64 {
    let mut input = payload["tool_input"].clone();
    // One of the two may have been through the spool, which redacts.
    redact_json(&mut input);
    input.sort_all_objects();
    stable_hash(&format!("{} {input}", payload["tool_name"]))
}

fn call_id(payload: &Value) -> String {
    text_of(&payload["tool_use_id"]).unwrap_or_else(|| format!("{:x}", likeness(payload)))
}

/// A result for people: the text of those that have one, without the copy of a whole file.
fn result(response: &Value) -> Option<Value> {
    let streams = ["stdout", "stderr"]
        .iter()
        .filter_map(|stream| response[stream].as_str().filter(|text| !text.is_empty()));
    match response {
        _ if response["stdout"].is_string() => Some(streams.collect::<Vec<_>>().join("\n").into()),
        _ if response["structuredPatch"].is_array() => None,
        _ if response["file"].is_object() => Some(
            text_of(&response["file"]["content"])
                .unwrap_or_else(|| format!("[{}]", response["type"].as_str().unwrap_or("file")))
                .into(),
        ),
        _ if response["content"].is_array() => Some(claude::content_text(&response["content"]).into()),
        _ => Some(response.clone()),
    }
}

impl Calls {
    pub(super) fn has_subagents(&self) -> bool {
        self.open.iter().any(|call| call.is_in_background)
    }

    /// The call that started a subagent. Until that call returns, it is taken to be the oldest that has none.
    pub(super) fn parent_of(&mut self, subagent: &Value) -> Option<String> {
        let subagent = text_of(subagent)?;
        let known = self.open.iter().position(|call| call.subagent.as_ref() == Some(&subagent));
        let vacant = || {
            self.open.iter().position(|call| {
                call.starts_subagent && call.subagent.is_none() && call.by.as_ref() != Some(&subagent)
            })
        };
        let Some(index) = known.or_else(vacant) else { return Some(subagent) };
        self.open[index].subagent = Some(subagent);
        Some(self.open[index].id.clone())
    }

    /// What the first report of a call says.
    fn introduction(&mut self, call: &Value, subagent: &Value) -> CallReport {
        let (name, input) = (text_of(&call["tool_name"]), &call["tool_input"]);
        let diffs = name.as_ref().and_then(|name| claude::proposed_diffs(name, input));
        CallReport {
            name,
            input: Some(input.clone()),
            diffs,
            parent: self.parent_of(subagent),
            ..CallReport::default()
        }
    }

    pub(super) fn begin(&mut self, payload: &Value) -> AgentUpdate {
        let (id, report) = (call_id(payload), self.introduction(payload, &payload["agent_id"]));
        self.open.retain(|call| call.id != id);
        self.open.push(Open {
            id: id.clone(),
            by: text_of(&payload["agent_id"]),
            likeness: likeness(payload),
            starts_subagent: report.name.as_deref().is_some_and(claude::starts_subagent),
            ..Open::default()
        });
        AgentUpdate::call(RUN, &id, CallState::Running, report)
    }

    pub(super) fn ask(&mut self, payload: &Value, approval_id: Option<&str>) -> AgentUpdate {
        let (by, likeness) = (text_of(&payload["agent_id"]), likeness(payload));
        let mut report = self.introduction(payload, &payload["agent_id"]);
        let index = self
            .open
            .iter()
            .position(|call| call.by == by && call.likeness == likeness && !call.is_asked)
            .unwrap_or_else(|| {
                // Its start was missed. It still needs a card of its own.
                self.open.push(Open {
                    id: approval_id.map_or_else(|| call_id(payload), str::to_owned),
                    by,
                    likeness,
                    ..Open::default()
                });
                self.open.len() - 1
            });
        report.approval = approval_id.and_then(|id| permission::request(id, payload)).map(Box::new);
        let call = &mut self.open[index];
        (call.is_asked, call.approval) = (true, approval_id.map(str::to_owned));
        AgentUpdate::call(RUN, &call.id, CallState::AwaitingApproval, report)
    }

    /// Takes a call off the open ones, and gives what its last report starts from.
    fn close(&mut self, call: &Value, subagent: &Value) -> (Open, CallReport) {
        let id = call_id(call);
        let by_likeness = || {
            self.open.iter().position(|open| {
                open.is_asked && open.likeness == likeness(call) && !open.id.starts_with("toolu_")
            })
        };
        match self.open.iter().position(|open| open.id == id).or_else(by_likeness) {
            Some(index) => (self.open.remove(index), CallReport::default()),
            None => (Open { id, ..Open::default() }, self.introduction(call, subagent)),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn complete(&mut self, payload: &Value) -> Option<AgentUpdate> {
        let response = &payload["tool_response"];
        let (call, report) = self.close(payload, &payload["agent_id"]);
        self.ended.insert(call_id(payload));
        let subagent = text_of(&response["agentId"])
            .filter(|id| response["status"] == "async_launched" && !self.stopped.remove(id));
        if subagent.is_some() {
            self.open
                .iter_mut()
                .filter(|other| other.subagent == subagent)
                .for_each(|other| other.subagent = None);
            let news = (call.is_asked || report.input.is_some())
                .then(|| AgentUpdate::call(RUN, &call.id, CallState::Running, report));
            self.open.push(Open { subagent, is_in_background: true, is_asked: false, ..call });
            return news;
        }
        let diffs = claude::made_diffs(response).or(report.diffs.clone());
        let report = CallReport {
            result: result(response),
            diffs,
            duration_ms: payload["duration_ms"].as_u64(),
            ..report
        };
        Some(AgentUpdate::call(RUN, &call.id, CallState::Completed, report))
    }

    pub(super) fn fail(&mut self, payload: &Value) -> AgentUpdate {
        let (call, report) = self.close(payload, &payload["agent_id"]);
        self.ended.insert(call_id(payload));
        let state = if payload["is_interrupt"] == true { CallState::Cancelled } else { CallState::Failed };
        AgentUpdate::call(
            RUN,
            &call.id,
            state,
            CallReport {
                error: text_of(&payload["error"]),
                duration_ms: payload["duration_ms"].as_u64(),
                ..report
            },
        )
    }

    /// A call that was denied, or whose arguments were wrong, shows only in its batch.
    pub(super) fn account_for(&mut self, entry: &Value, subagent: &Value) -> Option<AgentUpdate> {
        if self.ended.remove(&call_id(entry)) {
            return None;
        }
        let (text, (call, report)) =
            (claude::content_text(&entry["tool_response"]), self.close(entry, subagent));
        Some(match (claude::tagged(&text, "tool_use_error"), report.input.is_some()) {
            (Some(error), _) => AgentUpdate::call(
                RUN,
                &call.id,
                CallState::Failed,
                CallReport { error: Some(error.to_owned()), ..report },
            ),
            (None, false) => AgentUpdate::call(
                RUN,
                &call.id,
                CallState::Denied,
                CallReport { error: Some(text), ..report },
            ),
            (None, true) => AgentUpdate::call(
                RUN,
                &call.id,
                CallState::Completed,
                CallReport { result: Some(text.into()), ..report },
            ),
        })
    }

    pub(super) fn end_subagent(&mut self, payload: &Value, reports: &mut Vec<AgentUpdate>) {
        let Some(subagent) = text_of(&payload["agent_id"]) else { return };
        self.cancel(|call| call.by.as_ref() == Some(&subagent) && !call.is_in_background, reports);
        let launcher = self
            .open
            .iter()
            .position(|call| call.is_in_background && call.subagent.as_ref() == Some(&subagent));
        match launcher.map(|index| self.open.remove(index)) {
            Some(call) => {
                let report = CallReport {
                    result: payload.get("last_assistant_message").cloned(),
                    ..CallReport::default()
                };
                reports.push(AgentUpdate::call(RUN, &call.id, CallState::Completed, report));
            }
            None => _ = self.stopped.insert(subagent),
        }
    }

    /// An interruption fires no hook, so its calls are still open at the next prompt.
    pub(super) fn cancel_foreground(&mut self, reports: &mut Vec<AgentUpdate>) {
        self.cancel(|call| call.by.is_none() && !call.is_in_background, reports);
    }

    fn cancel(&mut self, is_over: impl Fn(&Open) -> bool, reports: &mut Vec<AgentUpdate>) {
        let cancelled = self.open.extract_if(.., |call| is_over(call));
        reports.extend(
            cancelled
                .map(|call| AgentUpdate::call(RUN, &call.id, CallState::Cancelled, CallReport::default())),
        );
    }

    pub(super) fn answered_elsewhere(&mut self, news: CallReport, reports: &mut Vec<AgentUpdate>) {
        let Some(call) = self.open.iter_mut().find(|call| call.id == news.id && call.is_asked) else {
            return;
        };
        reports.extend(call.approval.take().map(|approval| AgentUpdate::Withdraw {
            approval,
            reason: "It was answered in the terminal.".to_owned(),
        }));
        reports.push(AgentUpdate::Call(Box::new(news)));
    }
}
