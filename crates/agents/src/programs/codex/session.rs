//! One terminal session of Codex, as its hooks and its rollout tell it.
//!
//! The hooks say at once what is asked and what starts. Only the rollout has the replies within a turn, exit
//! statuses, tokens and failures.

use std::collections::{BTreeMap, BTreeSet};

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::approval::Choice;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::rollout::Rollout;
use super::tools::{self, ABORTED, PATCH, SHELL};
use crate::echoes::{Echoes, Source};
use crate::hooked::{self, Asking, Hooked, OpenCall};
use crate::json::{str_field, text_of};
use crate::program::{SessionDecoder, Starts};
use crate::reports::{self, COMPACTED, STILL_RUNNING};

const DIALOG_IS_HELD: &str = "Codex shows its own dialog only after a minute with no answer here.";
const REFUSED: &str = "It was refused or interrupted in the terminal. Codex does not say which.";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    hooked: Hooked,
    rollout: Rollout,
    /// Whether the rollout can be read. If not, the hooks must do.
    has_rollout: bool,
    /// Codex's id for the present turn.
    turn: String,
    /// A turn's last reply is in both.
    replies: Echoes,
    /// Where each open command runs, by call id, which no hook says.
    folders: BTreeMap<String, String>,
    /// The ids of the commands that a hook has announced, and that may yet be open.
    commands: BTreeSet<String>,
}

impl SessionDecoder for Session {
    fn on_hook(&mut self, payload: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate> {
        let field = |name: &str| str_field(payload, name);
        let asking = Asking::new(approval_id, payload["cwd"].as_str());
        self.hooked.learn_folder(payload["cwd"].as_str());
        self.hooked.learn_model(payload["model"].as_str().filter(|_| !is_of_subagent(payload)));
        match field("hook_event_name") {
            "SessionStart" if field("source") == "compact" && !self.has_rollout => {
                self.hooked.notice(COMPACTED)
            }
            "SessionStart" if field("source") != "compact" => self.hooked.start(),
            "UserPromptSubmit" if !is_of_subagent(payload) => {
                field("turn_id").clone_into(&mut self.turn);
                self.hooked.prompt(field("prompt"));
                self.hooked.ensure_turn();
            }
            "PreToolUse" => self.on_start(payload, asking),
            "PermissionRequest" => self.on_request(payload, asking),
            "PostToolUse" => self.on_end(payload),
            "Stop" => {
                self.reply(Source::Second, field("last_assistant_message"));
                self.hooked.end_turn(TurnEvent::Finished);
            }
            "Interrupt" => self.interrupt(),
            "SessionEnd" => self.hooked.end_session(),
            _ => {}
        }
        self.hooked.take()
    }

    fn on_transcript(&mut self, line: &Value, starts: Starts) -> Vec<AgentUpdate> {
        self.has_rollout = true;
        let updates = self.rollout.decode(line);
        if Timestamp::deserialize(&line["timestamp"]).is_ok_and(|at| at < starts.session) {
            return reports::charges(updates);
        }
        let is_of_turn = self.hooked.is_working && line["payload"]["turn_id"] == self.turn.as_str();
        let has_failed = updates.iter().any(|update| matches!(update, AgentUpdate::Failed(_)));
        for update in updates {
            match update {
                AgentUpdate::Call(call) => self.on_recorded_call(*call),
                AgentUpdate::Text { kind: MessageKind::Reply, text, .. } => self.reply(Source::First, &text),
                AgentUpdate::Failed(cause) => self.hooked.fail(&cause),
                AgentUpdate::Turn(TurnEvent::Finished) if is_of_turn => {
                    self.hooked.end_turn(TurnEvent::Finished)
                }
                AgentUpdate::Turn(TurnEvent::Interrupted) if is_of_turn && !has_failed => self.interrupt(),
                AgentUpdate::Notice(_) if line["payload"]["type"] == "turn_aborted" => {}
                AgentUpdate::Turn(_)
                | AgentUpdate::Prompt(_)
                | AgentUpdate::Session(Fact::Folder(_) | Fact::Branch(_)) => {}
                update => self.hooked.updates.push(update),
            }
        }
        self.hooked.take()
    }

    fn on_answer(&mut self, approval_id: &str) {
        self.hooked.on_answer(approval_id);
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
        let id = str_field(payload, "tool_use_id");
        let call = OpenCall { id: id.to_owned(), fingerprint: fingerprint(payload), ..OpenCall::default() };
        self.hooked.begin(call, self.introduce(id, payload), asking);
        self.commands.retain(|id| self.hooked.calls.iter().any(|call| call.id == *id));
        if payload["tool_name"] == SHELL {
            self.commands.insert(id.to_owned());
        }
        let steps = tools::plan(str_field(payload, "tool_name"), &payload["tool_input"]);
        if let Some(steps) = steps.filter(|_| !is_of_subagent(payload)) {
            self.rollout.plan.replace(&steps, &mut self.hooked.updates);
        }
    }

    /// A request has no call id.
    fn on_request(&mut self, payload: &Value, asking: Option<Asking>) {
        let fingerprint = fingerprint(payload);
        let alike = || self.hooked.calls.iter().filter(|call| call.fingerprint == fingerprint);
        let known =
            alike().find(|call| !call.is_asking && call.approval.is_none()).or_else(|| alike().next_back());
        let id = known.map_or_else(|| format!("{}-{fingerprint:x}", self.turn), |call| call.id.clone());
        let mut report = self.introduce(&id, payload);
        report.approval =
            asking.and_then(|asking| asking.request(&report, vec![Choice::allow(), Choice::deny()]));
        if let Some(approval) = &mut report.approval {
            approval.remark = Some(DIALOG_IS_HELD.to_owned());
        }
        self.hooked.ask(&id, report);
    }

    fn on_end(&mut self, payload: &Value) {
        let id = str_field(payload, "tool_use_id");
        let is_recorded = self.has_rollout && !is_of_subagent(payload);
        if is_recorded {
            // The first outcome stands, and only the rollout knows whether the call failed.
            return self.confirm_start(id);
        }
        let is_open = self.hooked.find(id).is_some();
        let first = if is_open { CallReport::default() } else { self.introduce(id, payload) };
        let response = &payload["tool_response"];
        let text = text_of(response).unwrap_or_else(|| tools::content_text(&response["content"]));
        let (state, report) = match str_field(payload, "tool_name") {
            SHELL => reports::command_outcome(&text, None),
            tool => tools::outcome(&text, tool == PATCH).unwrap_or((CallState::Lost, reports::result(&text))),
        };
        self.hooked.end_call(id, state, reports::merge(first, report));
    }

    fn on_recorded_call(&mut self, mut report: CallReport) {
        let id = std::mem::take(&mut report.id);
        let Some(state) = report.state else { return };
        if state.is_open() && report.input.is_none() {
            return self.confirm_start(&id);
        }
        if state.is_open() {
            let folder = report.input.as_ref().and_then(|input| input["cwd"].as_str());
            self.folders.extend(folder.map(|folder| (id.clone(), redact(folder).into_owned())));
            // Said again, its start would be taken for a Yes in the terminal.
            if self.hooked.find(&id).is_none() {
                self.hooked.calls.push(OpenCall { id: id.clone(), ..OpenCall::default() });
                self.hooked.report(&id, state, report);
            }
            return;
        }
        self.folders.remove(&id);
        if report.error.as_deref() != Some(ABORTED) {
            return self.hooked.end_call(&id, state, report);
        }
        self.warn_of_running_commands();
        match self.hooked.find(&id) {
            Some(call) if call.is_asking => {
                self.hooked.end_call(&id, CallState::Denied, reports::error(REFUSED))
            }
            _ => self.hooked.end_call(&id, CallState::Cancelled, CallReport::default()),
        }
    }

    /// The call has run, so if it was asking, it was allowed in the terminal.
    fn confirm_start(&mut self, id: &str) {
        if self.hooked.find(id).is_some_and(|call| std::mem::take(&mut call.is_asking)) {
            self.hooked.report(id, CallState::Running, CallReport::default());
        }
    }

    /// An interruption is in both the hooks and the rollout, and the first to have it says this.
    fn warn_of_running_commands(&mut self) {
        let commands = std::mem::take(&mut self.commands);
        if self.hooked.calls.iter().any(|call| !call.is_asking && commands.contains(&call.id)) {
            self.hooked.notice(STILL_RUNNING);
        }
    }

    fn interrupt(&mut self) {
        self.warn_of_running_commands();
        for call in self.hooked.calls.extract_if(.., |call| call.is_asking).collect::<Vec<_>>() {
            self.hooked.report(&call.id, CallState::Denied, reports::error(REFUSED));
        }
        self.hooked.interrupt();
    }

    fn reply(&mut self, source: Source, text: &str) {
        if !text.trim().is_empty() && self.replies.is_news(source, text) {
            self.hooked.updates.extend(reports::message(MessageKind::Reply, text));
        }
    }

    fn introduce(&self, id: &str, payload: &Value) -> CallReport {
        let mut arguments = payload["tool_input"].clone();
        if let Some((arguments, folder)) = arguments.as_object_mut().zip(self.folders.get(id)) {
            arguments.entry("cwd").or_insert(folder.as_str().into());
        }
        tools::introduce(str_field(payload, "tool_name"), &arguments)
    }
}

pub(super) fn is_of_subagent(payload: &Value) -> bool {
    !payload["agent_id"].is_null()
}

/// A request adds a description to the arguments of a command.
fn fingerprint(payload: &Value) -> u64 {
    let input = &payload["tool_input"];
    hooked::fingerprint(&json!([
        payload["agent_id"],
        payload["tool_name"],
        input.get("command").unwrap_or(input)
    ]))
}
