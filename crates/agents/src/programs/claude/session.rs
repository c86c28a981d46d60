//! One terminal session of Claude Code, as its hooks and the tail of its transcript tell it.
//!
//! The state is stored between events, so it holds no arguments and nothing unredacted.

use std::time::Duration;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::CallState;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::calls::Calls;
use super::markup;
use super::tools::{self, TASK_NOTIFICATION};
use super::transcript::{Decoded, NO_MODEL, Transcript};
use crate::json::{str_field, text_of};
use crate::plan::Plan;
use crate::program::{SessionDecoder, Starts};
use crate::reports::LastModel;

/// A prompt's line is dated before its hook runs.
const HOOK_DELAY: Duration = Duration::from_secs(5);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    hooks: HookState,
    transcript: Transcript,
}

impl SessionDecoder for Session {
    fn on_hook(&mut self, payload: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.hooks.on_hook(payload, approval_id, &mut updates);
        updates
    }

    fn set_masking(&mut self, masking: Masking) {
        self.hooks.masking = masking;
    }

    /// The transcript is needed for what fires no hook: tokens, the title, rewinds, the user's own shell
    /// commands, and answers in the terminal.
    fn on_transcript(&mut self, line: &Value, starts: Starts) -> Vec<AgentUpdate> {
        let at = Timestamp::deserialize(&line["timestamp"]).ok();
        let is_in_session = at.is_none_or(|at| at >= starts.session);
        let is_in_turn = at.is_none_or(|at| at >= starts.turn);
        // The line that ends a session has no time, so it may be from before a resume.
        let may_interrupt = is_in_turn && line["isSidechain"] != true && line["type"] != "cost-state";
        let is_own_reply = is_in_session && line["type"] == "assistant" && line["isSidechain"] != true;
        let model = line["message"]["model"].as_str().filter(|model| is_own_reply && *model != NO_MODEL);
        let mut updates = Vec::from_iter(self.hooks.model.change(model));
        let Decoded { updates: decoded, unhooked } = self.transcript.decode(line).unwrap_or_default();
        // What is from before the latest prompt would show in the wrong place.
        if is_in_session && line["isSidechain"] != true && at.is_none_or(|at| at + HOOK_DELAY >= starts.turn)
        {
            updates.extend(unhooked);
        }
        for update in decoded {
            match update {
                // The ledger knows which of those from before a resume or a fork it has counted.
                AgentUpdate::Charge(_) => updates.push(update),
                AgentUpdate::Session(Fact::Title(_)) if is_in_session => updates.push(update),
                AgentUpdate::Turn(TurnEvent::Interrupted) if may_interrupt => {
                    self.hooks.interrupt(&mut updates);
                }
                // A Yes in the terminal shows only as the call's start, and a No as its result.
                AgentUpdate::Call(call) if is_in_turn && call.input.is_none() => {
                    let is_answer = matches!(call.state, Some(CallState::Running | CallState::Denied));
                    if is_answer && self.hooks.calls.has_asked(&call.id) {
                        updates.push(AgentUpdate::Call(call));
                    }
                }
                _ => {}
            }
        }
        updates
    }

    fn awaits_model(&self) -> bool {
        self.hooks.is_working && self.hooks.calls.is_empty()
    }

    fn on_interrupt(&mut self) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.hooks.interrupt(&mut updates);
        updates
    }

    fn on_gap(&mut self) -> Vec<AgentUpdate> {
        self.hooks.first_of_batch = None;
        self.hooks.calls.on_gap()
    }

    fn on_exit(&mut self) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.hooks.end_session(&mut updates);
        updates
    }

    fn save(&self) -> Map<String, Value> {
        let parts = [("hooks", json!(self.hooks)), ("transcript", json!(self.transcript))];
        parts.into_iter().map(|(name, state)| (name.to_owned(), state)).collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct HookState {
    is_working: bool,
    has_folder: bool,
    model: LastModel,
    calls: Calls,
    plan: Plan,
    message: LatestMessage,
    /// The message that Stop gave before it was displayed.
    #[serde(rename = "told_by_stop")]
    final_message: String,
    /// The first of the calls that the model last made together, until they have all ended. The model says
    /// nothing meanwhile, so a message that is displayed then is the late one that introduced them.
    #[serde(skip_serializing_if = "Option::is_none")]
    first_of_batch: Option<String>,
    #[serde(skip)]
    masking: Masking,
}

/// Release 0.1.0 stored it as an array, so the order of its fields is fixed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct LatestMessage {
    id: String,
    text: String,
}

impl HookState {
    fn on_hook(&mut self, payload: &Value, approval_id: Option<&str>, updates: &mut Vec<AgentUpdate>) {
        let field = |name: &str| str_field(payload, name);
        let todo = |status| tools::todo(field("task_id"), text_of(&payload["task_subject"]), status);
        if !self.has_folder {
            self.has_folder = true;
            updates.extend(text_of(&payload["cwd"]).map(Fact::Folder).map(AgentUpdate::Session));
        }
        match field("hook_event_name") {
            "SessionStart" if field("source") == "compact" => {
                updates.push(AgentUpdate::Notice("The conversation was compacted.".to_owned()));
            }
            "SessionStart" => self.end_turn(TurnEvent::Ready, updates),
            "UserPromptSubmit" => self.on_prompt(&markup::typed(&payload["prompt"]), updates),
            "MessageDisplay" => self.on_message(payload, updates),
            "PreToolUse" => {
                self.ensure_turn(updates);
                if text_of(&payload["agent_id"]).is_none() && self.first_of_batch.is_none() {
                    self.first_of_batch = text_of(&payload["tool_use_id"]);
                }
                updates.push(self.calls.begin(payload));
            }
            "PermissionRequest" => {
                self.ensure_turn(updates);
                updates.push(self.calls.ask(payload, approval_id));
            }
            "PostToolUse" => {
                updates.extend(self.calls.complete(payload));
                tools::update_todos(
                    &payload["tool_input"],
                    &payload["tool_response"],
                    &mut self.plan,
                    updates,
                );
            }
            "PostToolUseFailure" => updates.push(self.calls.fail(payload)),
            "PostToolBatch" => {
                self.first_of_batch.take_if(|_| text_of(&payload["agent_id"]).is_none());
                for entry in items(&payload["tool_calls"]) {
                    updates.extend(self.calls.on_batch_entry(entry, &payload["agent_id"]));
                }
            }
            "TaskCreated" => updates.push(todo("pending")),
            "TaskCompleted" => updates.push(todo("completed")),
            "SubagentStart" => _ = self.calls.parent_of(&payload["agent_id"]),
            "SubagentStop" => self.calls.end_subagent(payload, updates),
            "Notification" if field("notification_type") == "idle_prompt" => self.on_idle(updates),
            "Stop" => {
                self.finish_message(&self.masking.apply(field("last_assistant_message")), updates);
                if !self.calls.has_subagents() || items(&payload["background_tasks"]).next().is_none() {
                    self.end_turn(TurnEvent::Finished, updates);
                }
            }
            "StopFailure" => self.on_failure(payload, updates),
            "SessionEnd" => self.end_session(updates),
            _ => {}
        }
    }

    fn on_prompt(&mut self, prompt: &str, updates: &mut Vec<AgentUpdate>) {
        self.final_message.clear();
        self.first_of_batch = None;
        if !prompt.starts_with(TASK_NOTIFICATION) {
            // An interruption fires no hook, but only the transcript can tell it from a hook that failed.
            self.calls.end_foreground(CallState::Lost, updates);
            updates.push(AgentUpdate::TextEnd);
            updates.extend((!prompt.is_empty()).then(|| AgentUpdate::Prompt(prompt.to_owned())));
        }
        self.is_working = true;
        updates.push(AgentUpdate::Turn(TurnEvent::Began));
    }

    fn on_idle(&mut self, updates: &mut Vec<AgentUpdate>) {
        if self.is_working && !self.calls.has_subagents() {
            self.end_turn(TurnEvent::Interrupted, updates);
        }
    }

    fn on_failure(&mut self, payload: &Value, updates: &mut Vec<AgentUpdate>) {
        self.end_turn(TurnEvent::Interrupted, updates);
        let causes = ["last_assistant_message", "error"].map(|name| str_field(payload, name));
        let cause = causes.into_iter().find(|cause| !cause.is_empty()).unwrap_or("no reason was given");
        let cause = cause.trim_end_matches('.');
        updates.push(AgentUpdate::Failed(format!("The turn failed: {cause}. Go on in its terminal.")));
    }

    fn interrupt(&mut self, updates: &mut Vec<AgentUpdate>) {
        if !self.is_working {
            return;
        }
        self.calls.end_foreground(CallState::Cancelled, updates);
        if !self.calls.has_subagents() {
            self.end_turn(TurnEvent::Interrupted, updates);
        }
        updates.push(AgentUpdate::CutShort);
    }

    fn end_session(&mut self, updates: &mut Vec<AgentUpdate>) {
        if self.is_working {
            self.end_turn(TurnEvent::Interrupted, updates);
        }
        updates.push(AgentUpdate::Ended);
    }

    /// Hooks can be installed in the middle of a turn, and a turn can have been given up for lost.
    fn ensure_turn(&mut self, updates: &mut Vec<AgentUpdate>) {
        if !self.is_working {
            self.is_working = true;
            updates.push(AgentUpdate::Turn(TurnEvent::Began));
        }
    }

    fn end_turn(&mut self, event: TurnEvent, updates: &mut Vec<AgentUpdate>) {
        self.is_working = false;
        self.calls = Calls::default();
        self.first_of_batch = None;
        updates.push(AgentUpdate::Turn(event));
    }

    fn on_message(&mut self, payload: &Value, updates: &mut Vec<AgentUpdate>) {
        let id = str_field(payload, "message_id").to_owned();
        let text = self.masking.apply(str_field(payload, "delta")).into_owned();
        if !self.final_message.is_empty() && self.final_message.contains(text.trim()) {
            return;
        }
        if self.message.id != id {
            self.message = LatestMessage { id: id.clone(), text: String::new() };
        }
        self.message.text.push_str(&text);
        updates.push(AgentUpdate::Text { id, kind: MessageKind::Reply, text });
        if payload["final"] == true {
            // Taking it keeps later messages in their places even if the batch's end is missed.
            updates.push(self.first_of_batch.take().map_or(AgentUpdate::TextEnd, tools::text_end_before));
        }
    }

    /// Stop repeats the last message, and may come before some or all of it was displayed.
    fn finish_message(&mut self, whole: &str, updates: &mut Vec<AgentUpdate>) {
        let LatestMessage { id, text: shown } = std::mem::take(&mut self.message);
        let is_all_shown = !shown.trim().is_empty() && whole.trim().ends_with(shown.trim());
        let (id, missing) = match whole.strip_prefix(&shown) {
            Some(rest) => (id, rest),
            None => (String::new(), whole),
        };
        if !is_all_shown && !missing.is_empty() {
            updates.push(AgentUpdate::Text { id, kind: MessageKind::Reply, text: missing.to_owned() });
        }
        updates.push(AgentUpdate::TextEnd);
        whole.clone_into(&mut self.final_message);
    }
}
