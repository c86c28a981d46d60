//! One session of Claude Code, as its hooks tell it.
//!
//! The state is stored between events, so it holds no arguments and nothing unredacted.

mod calls;
mod permission;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::items;
use autopilot_protocol::op::CallState;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::claude::{self, TASK_NOTIFICATION};
use crate::json::text_of;
use crate::plan::Plan;

pub use permission::answer;

/// The event whose hook may answer.
pub const PERMISSION_REQUEST: &str = "PermissionRequest";

/// The events that mean something here.
pub const EVENTS: [&str; 16] = [
    "SessionStart",
    "UserPromptSubmit",
    "MessageDisplay",
    "PreToolUse",
    PERMISSION_REQUEST,
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Notification",
    "TaskCreated",
    "TaskCompleted",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
];

/// The session and the event of a hook's payload, if it is one.
pub fn identify(payload: &Value) -> Option<(&str, &str)> {
    payload["session_id"].as_str().filter(|id| !id.is_empty()).zip(payload["hook_event_name"].as_str())
}

/// Decodes one session.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decoder {
    is_working: bool,
    has_folder: bool,
    calls: calls::Calls,
    plan: Plan,
    /// The id and text of the latest message.
    message: (String, String),
    /// The message that Stop gave before it was displayed.
    told_by_stop: String,
}

impl Decoder {
    /// One payload. A permission request can be answered here if it is given an `approval_id`.
    pub fn event(&mut self, payload: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate> {
        let (mut reports, text) = (Vec::new(), |field: &str| payload[field].as_str().unwrap_or_default());
        if !std::mem::replace(&mut self.has_folder, true) {
            reports.extend(text_of(&payload["cwd"]).map(Fact::Folder).map(AgentUpdate::Session));
        }
        match text("hook_event_name") {
            "SessionStart" if text("source") == "compact" => {
                reports.push(AgentUpdate::Notice("The conversation was compacted.".to_owned()))
            }
            "SessionStart" => self.end_turn(TurnEvent::Ready, &mut reports),
            "UserPromptSubmit" => {
                self.told_by_stop.clear();
                if !text("prompt").starts_with(TASK_NOTIFICATION) {
                    self.calls.cancel_foreground(&mut reports);
                    reports.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(text("prompt").to_owned())]);
                }
                self.is_working = true;
                reports.push(AgentUpdate::Turn(TurnEvent::Began));
            }
            "MessageDisplay" => self.display(payload, &mut reports),
            "PreToolUse" => {
                self.resume_turn(&mut reports);
                reports.push(self.calls.begin(payload));
            }
            PERMISSION_REQUEST => {
                self.resume_turn(&mut reports);
                reports.push(self.calls.ask(payload, approval_id));
            }
            "PostToolUse" => {
                reports.extend(self.calls.complete(payload));
                claude::task_news(
                    &payload["tool_input"],
                    &payload["tool_response"],
                    &mut self.plan,
                    &mut reports,
                );
            }
            "PostToolUseFailure" => reports.push(self.calls.fail(payload)),
            "PostToolBatch" => reports.extend(
                items(&payload["tool_calls"])
                    .filter_map(|call| self.calls.account_for(call, &payload["agent_id"])),
            ),
            "TaskCreated" => {
                reports.push(claude::task(text("task_id"), text_of(&payload["task_subject"]), "pending"))
            }
            "TaskCompleted" => {
                reports.push(claude::task(text("task_id"), text_of(&payload["task_subject"]), "completed"))
            }
            "SubagentStart" => _ = self.calls.parent_of(&payload["agent_id"]),
            "SubagentStop" => self.calls.end_subagent(payload, &mut reports),
            "Notification"
                if text("notification_type") == "idle_prompt"
                    && self.is_working
                    && !self.calls.has_subagents() =>
            {
                self.end_turn(TurnEvent::Interrupted, &mut reports);
            }
            "Stop" => {
                self.last_words(&redact(text("last_assistant_message")), &mut reports);
                if !self.calls.has_subagents() || items(&payload["background_tasks"]).next().is_none() {
                    self.end_turn(TurnEvent::Finished, &mut reports);
                }
            }
            "StopFailure" => {
                self.end_turn(TurnEvent::Interrupted, &mut reports);
                let cause = [text("last_assistant_message"), text("error")]
                    .into_iter()
                    .find(|cause| !cause.is_empty())
                    .unwrap_or("no reason was given");
                reports.push(AgentUpdate::Failed(format!(
                    "The turn failed: {}. Go on in its terminal.",
                    cause.trim_end_matches('.')
                )));
            }
            "SessionEnd" => reports.extend(self.end()),
            _ => {}
        }
        reports
    }

    /// What a report from the session's transcript adds: those things that fire no hook.
    pub fn overhear(&mut self, report: AgentUpdate) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        match report {
            AgentUpdate::Turn(TurnEvent::Interrupted) if self.is_working => {
                self.calls.cancel_foreground(&mut reports);
                if !self.calls.has_subagents() {
                    self.end_turn(TurnEvent::Interrupted, &mut reports);
                }
                reports.push(AgentUpdate::Notice("Interrupted in the terminal.".to_owned()));
            }
            // A Yes in the terminal shows only as the call's start, and a No as its result.
            AgentUpdate::Call(call)
                if call.input.is_none()
                    && matches!(call.state, Some(CallState::Running | CallState::Denied)) =>
            {
                self.calls.answered_elsewhere(*call, &mut reports);
            }
            _ => {}
        }
        reports
    }

    /// Whether a turn is under way with no call open, so that only the model is waited for.
    pub fn awaits_model(&self) -> bool {
        self.is_working && self.calls.is_empty()
    }

    /// The session's process is gone.
    pub fn end(&mut self) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        if self.is_working {
            self.end_turn(TurnEvent::Interrupted, &mut reports);
        }
        reports.push(AgentUpdate::Ended);
        reports
    }

    /// Hooks can be installed in the middle of a turn, and a turn can have been given up for lost.
    fn resume_turn(&mut self, reports: &mut Vec<AgentUpdate>) {
        reports.extend(
            (!std::mem::replace(&mut self.is_working, true)).then_some(AgentUpdate::Turn(TurnEvent::Began)),
        );
    }

    fn end_turn(&mut self, how: TurnEvent, reports: &mut Vec<AgentUpdate>) {
        (self.is_working, self.calls) = (false, calls::Calls::default());
        reports.push(AgentUpdate::Turn(how));
    }

    fn display(&mut self, payload: &Value, reports: &mut Vec<AgentUpdate>) {
        let (id, text) = (
            text_of(&payload["message_id"]).unwrap_or_default(),
            redact(payload["delta"].as_str().unwrap_or_default()).into_owned(),
        );
        if !self.told_by_stop.is_empty() && self.told_by_stop.contains(text.trim()) {
            return;
        }
        if self.message.0 != id {
            self.message = (id.clone(), String::new());
        }
        self.message.1.push_str(&text);
        reports.push(AgentUpdate::Text { id, kind: MessageKind::Reply, text });
        reports.extend((payload["final"] == true).then_some(AgentUpdate::TextEnd));
    }

    /// Stop repeats the last message, and may come before some or all of it was displayed.
    fn last_words(&mut self, whole: &str, reports: &mut Vec<AgentUpdate>) {
        let (id, shown) = std::mem::take(&mut self.message);
        let (id, missing) = match whole.strip_prefix(&shown) {
            _ if !shown.trim().is_empty() && whole.trim().ends_with(shown.trim()) => (id, ""),
            Some(rest) => (id, rest),
            None => (String::new(), whole),
        };
        reports.extend((!missing.is_empty()).then(|| AgentUpdate::Text {
            id,
            kind: MessageKind::Reply,
            text: missing.to_owned(),
        }));
        reports.push(AgentUpdate::TextEnd);
        whole.clone_into(&mut self.told_by_stop);
    }
}
