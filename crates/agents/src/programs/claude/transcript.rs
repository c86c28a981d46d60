//! Claude Code's own record of a session: one JSON object a line, of many types.

mod branch;
mod calls;
mod charges;
mod input;
mod queue;
mod subagents;

use std::collections::{HashMap, HashSet};

use autopilot_protocol::action::ToolKind;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::{Timestamp, items, stable_hash};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::branch::{Branch, Step};
use self::calls::Calls;
use self::charges::Charges;
use self::input::{Input, NO_CONTENT};
use self::queue::Queue;
use self::subagents::{Subagents, Writer};
use super::tools::{self, call_update, content_text};
use crate::json::{str_field, text_of};
use crate::program::{TranscriptDecoder, TranscriptLine};
use crate::reports::{self, COMPACTED, Turns};

/// The model of a reply that Claude Code wrote itself.
pub(super) const NO_MODEL: &str = "<synthetic>";
/// What it puts in the model's mouth, so that a prompt is not left without a reply.
const STAND_IN_REPLY: &str = "No response requested.";
/// The types of the lines that hold nothing of the conversation.
const BOOKKEEPING: [&str; 21] = [
    "agent-color",
    "agent-name",
    "agent-setting",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "content-replacement",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "tag",
    "tools-used",
    "worktree-state",
];

/// What a line says.
#[derive(Debug, Default)]
pub(super) struct Decoded {
    pub updates: Vec<AgentUpdate>,
    /// Those of `updates` that belong in the thread, and for which no hook fires.
    pub unhooked: Vec<AgentUpdate>,
}

/// A hooked session stores it between events, without the parts that hold text.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Transcript {
    #[serde(flatten)]
    charges: Charges,
    branch: Branch,
    /// Whether the user has given the session a title.
    has_title: bool,
    /// The hashes of the lines' ids. Resuming or compacting may write lines again.
    #[serde(skip)]
    seen: HashSet<u64>,
    /// By the hash of the id of the line that each ends at. One whose line never comes is of another session.
    #[serde(skip)]
    summaries: HashMap<u64, String>,
    #[serde(skip)]
    calls: Calls,
    #[serde(skip)]
    queue: Queue,
    #[serde(skip)]
    subagents: Subagents,
    #[serde(skip)]
    turns: Turns,
    /// The id of the latest reply that called a tool.
    #[serde(skip)]
    calling_reply: Option<String>,
    #[serde(skip)]
    assignment: Option<String>,
    #[serde(skip)]
    decoded: Decoded,
}

impl TranscriptDecoder for Transcript {
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>> {
        Some(TranscriptLine {
            session: line["sessionId"].as_str(),
            folder: line["cwd"].as_str(),
            at: Timestamp::deserialize(&line["timestamp"]).ok(),
            updates: self.decode(line)?.updates,
        })
    }

    /// Most versions write a reply's lines before they know why it stops.
    fn guesses_turn_ends(&self) -> bool {
        true
    }

    fn assignment(&self) -> Option<&str> {
        self.assignment.as_deref()
    }
}

impl Transcript {
    /// It gives nothing for a line that is malformed, or of a type that is not known.
    pub(super) fn decode(&mut self, line: &Value) -> Option<Decoded> {
        let kind = line["type"].as_str()?;
        let content = &line["message"]["content"];
        if matches!(kind, "user" | "assistant") && !content.is_string() && !content.is_array() {
            return None;
        }
        let id = line["uuid"].as_str().map(stable_hash);
        if id.is_some_and(|id| self.seen.contains(&id)) {
            // The copy of a reply may have a later count.
            self.count(line);
            return Some(std::mem::take(&mut self.decoded));
        }
        let writer = self.subagents.writer(line);
        match kind {
            "user" => self.on_user(line, &writer),
            "assistant" => self.on_assistant(line, &writer),
            _ if writer == Writer::Owner => self.on_other(kind, line)?,
            _ => {}
        }
        self.count(line);
        self.seen.extend(id);
        if let Some(summary) = id.and_then(|id| self.summaries.remove(&id)) {
            self.suggest_title(Some(summary));
        }
        Some(std::mem::take(&mut self.decoded))
    }

    fn on_other(&mut self, kind: &str, line: &Value) -> Option<()> {
        let attachment = &line["attachment"];
        let is_queued = attachment["type"] == "queued_command";
        let queued = is_queued.then(|| Input::read(&attachment["prompt"], attachment)).flatten();
        self.follow(line, if matches!(queued, Some(Input::Prompt(_))) { Step::Prompt } else { Step::Other });
        match kind {
            "call-started" => {
                self.push(call_update(
                    line["toolUseId"].as_str()?,
                    CallState::Running,
                    CallReport::default(),
                ));
            }
            "custom-title" => {
                self.push(AgentUpdate::Session(Fact::Title(text_of(&line["customTitle"])?)));
                self.has_title = true;
            }
            "ai-title" => self.suggest_title(text_of(&line["aiTitle"])),
            "summary" => match line["leafUuid"].as_str().map(stable_hash) {
                Some(leaf) if !self.seen.contains(&leaf) => {
                    self.summaries.insert(leaf, text_of(&line["summary"])?);
                }
                _ => self.suggest_title(text_of(&line["summary"])),
            },
            // It is written as the session ends.
            "cost-state" if self.turns.is_working() => self.change_turn(TurnEvent::Interrupted),
            "queue-operation" => {
                if let Some(text) = self.queue.on_operation(line) {
                    self.push_prompt(text);
                }
            }
            "attachment" => self.show(queued),
            "system" if line["subtype"] == "local_command" => self.show(Input::read(&line["content"], line)),
            "system" if line["subtype"] == "compact_boundary" => self.remark(COMPACTED),
            "system" | "cost-state" => {}
            _ => return BOOKKEEPING.contains(&kind).then_some(()),
        }
        Some(())
    }

    fn on_user(&mut self, line: &Value, writer: &Writer) {
        let content = &line["message"]["content"];
        for result in items(content).filter(|block| block["type"] == "tool_result") {
            self.subagents.on_result(str_field(result, "tool_use_id"));
            self.calls.end(result, line, &mut self.decoded.updates);
        }
        // A subagent's prompt is in the call that started it.
        if *writer != Writer::Owner {
            return;
        }
        match Input::read(content, line) {
            Some(Input::Prompt(task)) if line["isSidechain"] == true => {
                self.remark(&format!("The agent that started this subagent wrote: {task}"));
                self.assignment.get_or_insert(task);
                self.change_turn(TurnEvent::Began);
            }
            input @ Some(Input::Prompt(_)) => {
                self.follow(line, Step::Prompt);
                self.queue.on_turn();
                self.show(input);
                self.learn_place(line);
                self.change_turn(TurnEvent::Began);
            }
            input @ Some(Input::Command(_) | Input::Shell(_)) => {
                self.follow(line, Step::Command);
                self.show(input);
                self.learn_place(line);
            }
            input => {
                self.follow(line, Step::Other);
                self.show(input);
            }
        }
    }

    fn show(&mut self, input: Option<Input>) {
        match input {
            Some(Input::Prompt(text) | Input::Command(text)) if self.queue.is_news(&text) => {
                self.push_prompt(text)
            }
            Some(Input::Shell(command)) => self.push_unhooked(AgentUpdate::Prompt(command)),
            Some(Input::ShellOutput(text)) if !text.is_empty() => {
                self.push_unhooked(AgentUpdate::Notice(text))
            }
            Some(Input::Remark(text)) => self.remark(&text),
            // The call returned when it launched its task, so the task's end is only more of the call's log.
            Some(Input::TaskEnd { call, message }) => self.push(calls::log(&call, &message)),
            Some(Input::Interruption) => {
                self.change_turn(TurnEvent::Interrupted);
                self.remark("Interrupted.");
            }
            Some(Input::Prompt(_) | Input::Command(_) | Input::ShellOutput(_)) | None => {}
        }
    }

    fn on_assistant(&mut self, line: &Value, writer: &Writer) {
        let message = &line["message"];
        let is_of_program = line["isApiErrorMessage"] == true || message["model"] == NO_MODEL;
        if *writer != Writer::Owner {
            self.on_blocks(&message["content"], writer);
        } else if is_of_program {
            self.on_stand_in(line);
        } else {
            self.follow(line, Step::Reply);
            self.queue.on_reply();
            self.change_turn(TurnEvent::Began);
            self.on_blocks(&message["content"], writer);
            if self.may_end_turn(message) {
                self.change_turn(TurnEvent::Finished);
            }
        }
    }

    /// A reply that the program wrote.
    fn on_stand_in(&mut self, line: &Value) {
        self.follow(line, Step::Other);
        let text = content_text(&line["message"]["content"]);
        let is_failure = line["isApiErrorMessage"] == true;
        if is_failure || self.turns.is_working() {
            self.change_turn(TurnEvent::Interrupted);
        }
        if is_failure {
            self.push(AgentUpdate::Failed(text));
        } else if text != STAND_IN_REPLY && text != NO_CONTENT {
            self.remark(&text);
        }
    }

    fn on_blocks(&mut self, content: &Value, writer: &Writer) {
        if let Some(text) = content.as_str() {
            self.say(MessageKind::Reply, text, writer);
        }
        for block in items(content) {
            let field = |name: &str| str_field(block, name);
            match field("type") {
                "text" => self.say(MessageKind::Reply, field("text"), writer),
                "thinking" => self.say(MessageKind::Thinking, field("thinking"), writer),
                "tool_use" => {
                    if tools::action(field("name"), &block["input"]).kind == ToolKind::Delegate {
                        self.subagents.on_delegation(field("id"), &block["input"]);
                    }
                    self.decoded.updates.push(self.calls.begin(block, writer));
                }
                _ => {}
            }
        }
    }

    fn say(&mut self, kind: MessageKind, text: &str, writer: &Writer) {
        match writer {
            _ if text.trim().is_empty() || text == NO_CONTENT => {}
            Writer::Owner => self.decoded.updates.extend(reports::message(kind, text)),
            Writer::Subagent { parent: Some(call) } => self.push(calls::log(call, text)),
            Writer::Subagent { parent: None } => self.remark(&format!("A subagent wrote: {text}")),
        }
    }

    /// Whether the model has had the last word, and called no tool with it.
    fn may_end_turn(&mut self, message: &Value) -> bool {
        let has = |kind: &str| items(&message["content"]).any(|block| block["type"] == kind);
        let id = message["id"].as_str();
        if has("tool_use") {
            self.calling_reply = id.map(str::to_owned);
            return false;
        }
        match message["stop_reason"].as_str() {
            Some(reason) => !matches!(reason, "tool_use" | "pause_turn"),
            None if id.is_some() && id == self.calling_reply.as_deref() => false,
            None => has("text") || message["content"].is_string(),
        }
    }

    fn follow(&mut self, line: &Value, step: Step) {
        // A hooked session reads its subagents' files through the same decoder.
        let abandoned = if line["isSidechain"] == true { 0 } else { self.branch.follow(line, step) };
        let turns = match abandoned {
            0 => return,
            1 => "1 turn".to_owned(),
            _ => format!("{abandoned} turns"),
        };
        let notice = format!("The conversation was rewound by {turns}, which the agent no longer sees.");
        self.push_unhooked(AgentUpdate::Notice(notice));
    }

    fn count(&mut self, line: &Value) {
        self.decoded.updates.extend(self.charges.on_line(line).into_iter().map(AgentUpdate::Charge));
    }

    fn learn_place(&mut self, line: &Value) {
        let facts = [text_of(&line["gitBranch"]).map(Fact::Branch), text_of(&line["cwd"]).map(Fact::Folder)];
        self.decoded.updates.extend(facts.into_iter().flatten().map(AgentUpdate::Session));
    }

    fn suggest_title(&mut self, title: Option<String>) {
        let title = title.filter(|_| !self.has_title);
        self.decoded.updates.extend(title.map(Fact::Title).map(AgentUpdate::Session));
    }

    fn change_turn(&mut self, event: TurnEvent) {
        self.decoded.updates.extend(self.turns.change(event));
    }

    fn remark(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(AgentUpdate::Notice(text.to_owned()));
        }
    }

    fn push_prompt(&mut self, text: String) {
        self.decoded.updates.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(text)]);
    }

    fn push_unhooked(&mut self, update: AgentUpdate) {
        self.decoded.unhooked.push(update.clone());
        self.push(update);
    }

    fn push(&mut self, update: AgentUpdate) {
        self.decoded.updates.push(update);
    }
}
