//! Gemini CLI's own record of a session: a header, then messages, each written again under its id as it grows.
//!
//! Lines of `$patch` revise what the model is shown, and not what happened, so they are passed over.

use std::collections::{BTreeSet, VecDeque};

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::usage::{Charge, ModelRequest, Tokens};
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools::{self, parts_text};
use crate::json::{str_field, sum, text_of};
use crate::plan::Plan;
use crate::program::{TranscriptDecoder, TranscriptLine};
use crate::reports::{self, Turns};

const REMEMBERED_MESSAGES: usize = 32;
const MESSAGE_TYPES: [&str; 5] = ["user", "gemini", "info", "warning", "error"];
/// What starts a part of a user's message that the user did not type.
const GENERATED: [&str; 3] = ["<session_context>", "<hook_context>", "<state_snapshot>"];
/// What it puts in the model's mouth after an interruption.
const STAND_IN_REPLY: &str = "[The previous response was interrupted";

/// What has been reported of a message.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Told {
    id: String,
    at: Timestamp,
    has_text: bool,
    thoughts: usize,
    tokens_in: u64,
    tokens_out: u64,
    /// By their places in the message.
    started_calls: BTreeSet<usize>,
    ended_calls: BTreeSet<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Chat {
    /// Latest first.
    told: VecDeque<Told>,
    /// The time of the latest message that was forgotten. One that is no later is a repeat.
    forgotten_at: Timestamp,
    pub plan: Plan,
    turns: Turns,
    #[serde(skip)]
    updates: Vec<AgentUpdate>,
}

impl TranscriptDecoder for Chat {
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>> {
        let is_message = line["id"].is_string() && MESSAGE_TYPES.contains(&str_field(line, "type"));
        let is_about_session =
            ["sessionId", "$set", "$patch", "$rewindTo"].iter().any(|field| line.get(field).is_some());
        (is_message || is_about_session).then(|| TranscriptLine {
            session: line["sessionId"].as_str(),
            folder: None,
            at: written_at(line),
            updates: self.decode(line),
        })
    }

    fn guesses_turn_ends(&self) -> bool {
        true
    }
}

/// A message keeps its first time when it is written again, but its calls have later ones.
pub(super) fn written_at(line: &Value) -> Option<Timestamp> {
    let calls = items(&line["toolCalls"]).map(|call| &call["timestamp"]);
    let times = calls.chain([&line["timestamp"], &line["startTime"], &line["$set"]["lastUpdated"]]);
    times.filter_map(|time| Timestamp::deserialize(time).ok()).max()
}

impl Chat {
    pub(super) fn decode(&mut self, line: &Value) -> Vec<AgentUpdate> {
        let settings = line.get("$set").unwrap_or(line);
        self.updates.extend(text_of(&settings["summary"]).map(Fact::Title).map(AgentUpdate::Session));
        if line["$rewindTo"].is_string() {
            let notice = "The conversation was rewound, so the agent no longer sees the latest turns above.";
            self.updates.push(AgentUpdate::Notice(notice.to_owned()));
        } else if let Some(id) = line["id"].as_str() {
            self.on_message(id, line);
        }
        std::mem::take(&mut self.updates)
    }

    fn on_message(&mut self, id: &str, message: &Value) {
        let at = Timestamp::deserialize(&message["timestamp"]).ok();
        let known = self.told.iter().position(|told| told.id == id).and_then(|index| self.told.remove(index));
        if known.is_none() && at.is_some_and(|at| at <= self.forgotten_at) {
            return;
        }
        let mut told = known.unwrap_or_else(|| Told {
            id: id.to_owned(),
            at: at.unwrap_or_default(),
            ..Told::default()
        });
        match str_field(message, "type") {
            "gemini" => self.on_reply(message, &mut told),
            _ if std::mem::replace(&mut told.has_text, true) => {}
            "user" => self.on_prompt(message),
            kind => self.on_remark(kind, &parts_text(&message["content"])),
        }
        self.told.push_front(told);
        if self.told.len() > REMEMBERED_MESSAGES {
            self.forgotten_at =
                self.told.pop_back().map_or(self.forgotten_at, |told| told.at.max(self.forgotten_at));
        }
    }

    fn on_prompt(&mut self, message: &Value) {
        // The content has the files that were mentioned, where this has what was typed.
        let content =
            message.get("displayContent").filter(|typed| !typed.is_null()).unwrap_or(&message["content"]);
        if items(content).any(|part| part["functionResponse"].is_object()) {
            return;
        }
        let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
        let is_typed = |text: &String| !GENERATED.iter().any(|start| text.trim_start().starts_with(start));
        let text: String = parts.iter().map(parts_text).filter(is_typed).collect();
        if text.trim().is_empty() {
            return;
        }
        let is_command = text.starts_with('/');
        self.updates.push(AgentUpdate::Prompt(text));
        if !is_command {
            self.change_turn(TurnEvent::Began);
        }
    }

    fn on_remark(&mut self, kind: &str, text: &str) {
        if kind == "error" {
            self.change_turn(TurnEvent::Interrupted);
            self.updates.push(AgentUpdate::Failed(reports::cause(text)));
        } else if matches!(text, "Request cancelled." | "User cancelled the request.") {
            self.change_turn(TurnEvent::Interrupted);
            self.updates.push(AgentUpdate::Notice("Interrupted.".to_owned()));
        }
    }

    fn on_reply(&mut self, message: &Value, told: &mut Told) {
        let text = parts_text(&message["content"]);
        if text.starts_with(STAND_IN_REPLY) {
            return;
        }
        let told_before = self.updates.len();
        for thought in items(&message["thoughts"]).skip(told.thoughts) {
            let parts = ["subject", "description"].map(|field| str_field(thought, field));
            self.updates.extend(reports::message(MessageKind::Thinking, parts.join("\n\n").trim()));
            told.thoughts += 1;
        }
        if !told.has_text && !text.trim().is_empty() {
            told.has_text = true;
            self.updates.extend(reports::message(MessageKind::Reply, &text));
        }
        self.count(message, told);
        let has_calls = items(&message["toolCalls"]).next().is_some();
        for (index, call) in items(&message["toolCalls"]).enumerate() {
            self.on_call(index, call, told);
        }
        // Nothing marks a turn's last message. One with no calls is taken for that until it gets some.
        if !has_calls && told.has_text && self.updates.len() > told_before {
            self.change_turn(TurnEvent::Finished);
        }
    }

    fn on_call(&mut self, index: usize, call: &Value, told: &mut Told) {
        let id = text_of(&call["id"]).unwrap_or_else(|| format!("{}-{index}", told.id));
        let tool = str_field(call, "name");
        if told.started_calls.insert(index) {
            self.change_turn(TurnEvent::Began);
            self.updates.push(reports::call(&id, CallState::Running, tools::introduce(tool, &call["args"])));
        }
        let Some((state, report)) = outcome(call).filter(|_| told.ended_calls.insert(index)) else { return };
        self.updates.push(reports::call(&id, state, report));
        if let Some(steps) = tools::plan(tool, &call["args"]).filter(|_| state == CallState::Completed) {
            self.plan.replace(&steps, &mut self.updates);
        }
    }

    /// Cached tokens are part of the input.
    fn count(&mut self, message: &Value, told: &mut Told) {
        let counts = &message["tokens"];
        let (read, output) = (sum(counts, &["input", "tool"]), sum(counts, &["output", "thoughts"]));
        if read <= told.tokens_in && output <= told.tokens_out {
            return;
        }
        (told.tokens_in, told.tokens_out) = (read, output);
        self.updates.push(AgentUpdate::Charge(Charge::Request(ModelRequest {
            id: told.id.clone(),
            at: Timestamp::deserialize(&message["timestamp"]).ok(),
            model: text_of(&message["model"]),
            tokens: Tokens::with_cache_inside(read, sum(counts, &["cached"]), 0, output),
            ..ModelRequest::default()
        })));
    }

    fn change_turn(&mut self, event: TurnEvent) {
        self.updates.extend(self.turns.change(event));
    }
}

/// How a recorded call ended, if it has.
fn outcome(call: &Value) -> Option<(CallState, CallReport)> {
    let response = &call["result"][0]["functionResponse"]["response"];
    let error = response["error"].as_str().or(call["resultDisplay"].as_str()).unwrap_or_default();
    match (str_field(call, "status"), tools::failure(error)) {
        ("success", _) => Some(tools::outcome(
            str_field(call, "name"),
            str_field(response, "output"),
            &call["resultDisplay"],
        )),
        ("cancelled", (CallState::Failed, report)) => Some((CallState::Cancelled, report)),
        ("cancelled" | "error", failure) => Some(failure),
        _ => None,
    }
}
