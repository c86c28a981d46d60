//! One terminal session of Gemini CLI, as its hooks and its chat file tell it.
//!
//! The hooks have no call ids, so a call's events are matched by its arguments. Only the chat file has the
//! replies within a turn, tokens, interruptions, and the end of a call that never ran.

use std::collections::BTreeMap;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::chat::Chat;
use super::tools;
use crate::hooked::{self, Asking, Hooked, OpenCall};
use crate::json::str_field;
use crate::program::{SessionDecoder, Starts};
use crate::reports;

const ATTACHMENTS: &str = "\n--- Content from referenced files ---";
/// What AfterAgent gives for a turn with no reply.
const NO_REPLY: &str = "[no response text]";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    hooked: Hooked,
    chat: Chat,
    /// Whether the chat file can be read. If not, the hooks must do.
    has_chat: bool,
    call_count: u64,
    /// A hash of what each open call's dialog would name, by call id.
    subjects: BTreeMap<String, u64>,
    /// The tools of calls that ended badly, as a hook has said and the chat file has yet to.
    told_failures: Vec<String>,
}

impl SessionDecoder for Session {
    fn on_hook(&mut self, payload: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate> {
        let field = |name: &str| str_field(payload, name);
        self.hooked.learn_folder(payload["cwd"].as_str());
        match field("hook_event_name") {
            "SessionStart" => self.hooked.start(),
            "BeforeAgent" => {
                // Whatever ended them fired no hook, and the chat file has not said.
                self.hooked.end_calls(CallState::Lost, &CallReport::default());
                self.told_failures.clear();
                self.hooked.prompt(without_context(field("prompt")));
                self.hooked.ensure_turn();
            }
            "BeforeTool" => self.on_start(payload, Asking::new(approval_id, payload["cwd"].as_str())),
            "Notification" if field("notification_type") == "ToolPermission" => {
                self.on_dialog(&payload["details"])
            }
            "AfterTool" => self.on_end(payload),
            "AfterAgent" if self.hooked.is_working => {
                if !self.has_chat && field("prompt_response") != NO_REPLY {
                    self.hooked
                        .updates
                        .extend(reports::message(MessageKind::Reply, field("prompt_response")));
                }
                self.hooked.end_turn(TurnEvent::Finished);
            }
            "SessionEnd" => self.hooked.end_session(),
            _ => {}
        }
        self.hooked.take()
    }

    fn on_transcript(&mut self, line: &Value, starts: Starts) -> Vec<AgentUpdate> {
        self.has_chat = true;
        let updates = self.chat.decode(line);
        let at = Timestamp::deserialize(&line["timestamp"]).ok();
        if at.is_some_and(|at| at < starts.session) {
            return reports::charges(updates);
        }
        self.hooked.learn_model(line["model"].as_str());
        let has_failed = updates.iter().any(|update| matches!(update, AgentUpdate::Failed(_)));
        for update in updates {
            match update {
                AgentUpdate::Call(report) => self.on_recorded_call(*report, line),
                AgentUpdate::Failed(cause) => self.hooked.fail(&cause),
                AgentUpdate::Turn(TurnEvent::Interrupted) if !has_failed => self.hooked.interrupt(),
                AgentUpdate::Notice(_) if line["type"] == "info" => {}
                AgentUpdate::Turn(_) | AgentUpdate::Prompt(_) => {}
                update => self.hooked.updates.push(update),
            }
        }
        self.hooked.take()
    }

    fn may_hear_subagent(&self) -> bool {
        self.hooked.calls.iter().any(|call| tool_of(&call.id) == tools::SUBAGENT)
    }

    fn on_interrupt(&mut self) -> Vec<AgentUpdate> {
        // The chat file will have each of them as an error.
        self.told_failures.extend(self.hooked.calls.iter().map(|call| tool_of(&call.id).to_owned()));
        self.hooked.interrupt();
        self.hooked.take()
    }

    fn on_gap(&mut self) -> Vec<AgentUpdate> {
        self.hooked.on_gap()
    }

    fn on_exit(&mut self) -> Vec<AgentUpdate> {
        self.hooked.on_exit()
    }

    fn save(&self) -> Map<String, Value> {
        hooked::save(self)
    }
}

impl Session {
    fn on_start(&mut self, payload: &Value, asking: Option<Asking>) {
        let (tool, arguments) = (str_field(payload, "tool_name"), &payload["tool_input"]);
        let id = self.new_id(tool);
        self.subjects.retain(|id, _| self.hooked.calls.iter().any(|call| call.id == *id));
        self.subjects.insert(id.clone(), subject(&arguments["command"], &arguments["file_path"]));
        let call = OpenCall { id, fingerprint: fingerprint(tool, arguments), ..OpenCall::default() };
        self.hooked.begin(call, tools::introduce(tool, arguments), asking);
    }

    /// No hook can answer a dialog, so its card has no request.
    fn on_dialog(&mut self, details: &Value) {
        let subject = subject(&details["command"], &details["filePath"]);
        let unasked = || self.hooked.calls.iter().filter(|call| !call.is_asking);
        let call = unasked().rfind(|call| self.subjects.get(&call.id) == Some(&subject));
        let Some(id) = call.or_else(|| unasked().next_back()).map(|call| call.id.clone()) else { return };
        self.hooked.ask(&id, CallReport { diffs: tools::diffs(details), ..CallReport::default() });
    }

    fn on_end(&mut self, payload: &Value) {
        let (tool, arguments) = (str_field(payload, "tool_name"), &payload["tool_input"]);
        let (state, report) = tools::end_of(payload);
        // The chat file has an interruption before the command has died.
        if state == CallState::Cancelled && self.exact_match(tool, arguments).is_none() {
            return;
        }
        if was_not_run_through(state, &report) {
            self.told_failures.push(tool.to_owned());
        }
        self.end(tool, arguments, state, report);
        if let Some(steps) = tools::plan(tool, arguments).filter(|_| state == CallState::Completed) {
            self.chat.plan.replace(&steps, &mut self.hooked.updates);
        }
    }

    /// A call that was refused, or whose arguments were wrong, fires no AfterTool.
    fn on_recorded_call(&mut self, report: CallReport, message: &Value) {
        let Some(state) = report.state.filter(|state| was_not_run_through(*state, &report)) else { return };
        let Some(call) = items(&message["toolCalls"]).find(|call| call["id"] == report.id.as_str()) else {
            return;
        };
        let tool = str_field(call, "name");
        let is_open = self.exact_match(tool, &call["args"]).is_some();
        match self.told_failures.iter().position(|told| told == tool) {
            Some(index) if !is_open => _ = self.told_failures.remove(index),
            _ => self.end(tool, &call["args"], state, report),
        }
    }

    /// The user may have changed a call's arguments in its dialog, so any open call of the tool will do.
    fn end(&mut self, tool: &str, arguments: &Value, state: CallState, report: CallReport) {
        let of_tool = || self.hooked.calls.iter().find(|call| tool_of(&call.id) == tool);
        match self.exact_match(tool, arguments).or_else(of_tool).map(|call| call.id.clone()) {
            Some(id) => self.hooked.end_call(&id, state, report),
            None => {
                let id = self.new_id(tool);
                self.hooked.report(&id, state, reports::merge(tools::introduce(tool, arguments), report));
            }
        }
    }

    fn exact_match(&self, tool: &str, arguments: &Value) -> Option<&OpenCall> {
        let fingerprint = fingerprint(tool, arguments);
        self.hooked.calls.iter().find(|call| call.fingerprint == fingerprint)
    }

    fn new_id(&mut self, tool: &str) -> String {
        self.call_count += 1;
        format!("{tool}-{}", self.call_count)
    }
}

fn tool_of(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |(tool, _)| tool)
}

/// Whether the chat file has the call as an error or as cancelled. A command that exits with any status is a success.
fn was_not_run_through(state: CallState, report: &CallReport) -> bool {
    !state.is_open() && state != CallState::Completed && report.exit_code.is_none()
}

fn fingerprint(tool: &str, arguments: &Value) -> u64 {
    hooked::fingerprint(&json!([tool, arguments]))
}

/// A dialog has a file's whole path where the call may have a relative one.
fn subject(command: &Value, path: &Value) -> u64 {
    let file_name = path.as_str().and_then(|path| path.rsplit(['/', '\\']).next());
    hooked::fingerprint(&json!([command, file_name]))
}

/// Another hook's words for the model may come before the user's, and the files that they mention follow them.
pub(super) fn without_context(prompt: &str) -> &str {
    let typed = prompt.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    let typed = typed.map_or(prompt, |(_, typed)| typed.trim_start());
    typed.split_once(ATTACHMENTS).map_or(typed, |(typed, _)| typed)
}
