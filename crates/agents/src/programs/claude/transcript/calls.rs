//! The tool calls in a transcript, and the to-do list that some of them keep.

use std::collections::BTreeMap;

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use serde_json::Value;

use super::super::markup;
use super::super::tools::{self, RUN_ID, call_update, tagged};
use super::subagents::Writer;
use crate::images;
use crate::json::str_field;
use crate::plan::Plan;

#[derive(Debug, Default)]
pub(super) struct Calls {
    /// By call id.
    todo_inputs: BTreeMap<String, Value>,
    plan: Plan,
}

impl Calls {
    pub(super) fn begin(&mut self, block: &Value, writer: &Writer) -> AgentUpdate {
        let (id, tool) = (str_field(block, "id"), str_field(block, "name"));
        let mut report = tools::introduce(Some(tool), &block["input"]);
        match writer {
            Writer::Subagent { parent } => report.parent.clone_from(parent),
            Writer::Owner if tools::changes_todos(tool) => {
                self.todo_inputs.insert(id.to_owned(), block["input"].clone());
            }
            Writer::Owner => {}
        }
        call_update(id, CallState::Running, report)
    }

    pub(super) fn end(&mut self, result: &Value, line: &Value, updates: &mut Vec<AgentUpdate>) {
        let Some(id) = result["tool_use_id"].as_str() else { return };
        let details = &line["toolUseResult"];
        let text = markup::printed(&result["content"], details);
        let todo_input = self.todo_inputs.remove(id);
        // The rest of the line is that of a refusal.
        if line["toolCallEnded"] == "stopped_during_run" {
            return updates.push(call_update(id, CallState::Cancelled, CallReport::default()));
        }
        let is_denied = line["toolDenialKind"].is_string();
        if is_denied || result["is_error"] == true {
            let is_denied = is_denied || text.starts_with("The user doesn't want to");
            let report = CallReport {
                error: Some(tagged(&text, "tool_use_error").unwrap_or(&text).to_owned()),
                exit_code: tools::exit_code(&text),
                ..CallReport::default()
            };
            let state = if is_denied { CallState::Denied } else { CallState::Failed };
            return updates.push(call_update(id, state, report));
        }
        let is_in_background = details["status"] == "async_launched";
        let report = CallReport {
            result: Some(if is_in_background { "It works in the background.".into() } else { text.into() }),
            exit_code: tools::success_code(details),
            diffs: tools::applied_diffs(details),
            images: images::in_blocks(&result["content"]),
            ..CallReport::default()
        };
        updates.push(call_update(id, CallState::Completed, report));
        if let Some(input) = todo_input {
            tools::update_todos(&input, details, &mut self.plan, updates);
        }
    }
}

/// More of a call's log.
pub(super) fn log(call: &str, message: &str) -> AgentUpdate {
    AgentUpdate::Call(Box::new(CallReport {
        id: call.to_owned(),
        run_id: RUN_ID.to_owned(),
        log: Some(LogLine { message: message.to_owned(), level: LogLevel::Info }),
        ..CallReport::default()
    }))
}
