//! Claude Code's own record of a session: one JSON object a line, of many types.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config;
use super::tools::{self, RUN_ID, TASK_NOTIFICATION, call_update, content_text, tagged};
use crate::images;
use crate::json::{str_field, sum, text_of};
use crate::plan::Plan;
use crate::program::{Environment, History, HistoryLocation, TranscriptDecoder, TranscriptLine};

/// The lines of one reply are close together, so this many replies are enough to know a repeat.
const REMEMBERED_REPLIES: usize = 16;
const INTERRUPTED: &str = "[Request interrupted by user";
/// What starts a user's message that the user did not type.
const GENERATED: [&str; 4] = [TASK_NOTIFICATION, INTERRUPTED, "<local-command-", "<bash-stdout>"];
/// What it puts before and after a message that came by its inbox.
const INBOX_HEADER: &str = "Another Claude session sent a message:\n";
const INBOX_FOOTER: &str = "\n\nThis came from another Claude session";

pub(super) struct ClaudeHistory;

impl History for ClaudeHistory {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation> {
        Some(HistoryLocation::Files { folder: config::folder(environment)?.join("projects"), depth: 1 })
    }

    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        file.file_stem().filter(|_| file.extension().is_some_and(|extension| extension == "jsonl"))?.to_str()
    }

    fn recognizes(&self, line: &Value) -> bool {
        line["type"].is_string()
            && (line["sessionId"].is_string() || line["leafUuid"].is_string() || line["snapshot"].is_object())
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder> {
        Box::<Transcript>::default()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Transcript {
    /// Each line of a reply repeats its usage, so what was counted is kept, latest first.
    counted: VecDeque<ReplyTokens>,
    /// By call id.
    #[serde(skip)]
    todo_inputs: BTreeMap<String, Value>,
    #[serde(skip)]
    plan: Plan,
    #[serde(skip)]
    is_working: bool,
    /// Whether the model had the last word, and called no tool with it.
    #[serde(skip)]
    may_be_done: bool,
    /// Whether the user has given the session a title.
    has_title: bool,
}

/// Release 0.1.0 stored it as an array, so the order of its fields is fixed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct ReplyTokens {
    id: String,
    read: u64,
    written: u64,
}

impl TranscriptDecoder for Transcript {
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>> {
        line["type"].is_string().then(|| TranscriptLine {
            session: line["sessionId"].as_str(),
            folder: line["cwd"].as_str(),
            at: Timestamp::deserialize(&line["timestamp"]).ok(),
            updates: self.decode(line),
        })
    }
}

impl Transcript {
    /// A line of a type that is not known gives nothing.
    pub(super) fn decode(&mut self, line: &Value) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        let title = |field: &str| text_of(&line[field]).map(Fact::Title).map(AgentUpdate::Session);
        match str_field(line, "type") {
            "user" => self.on_user(line, &mut updates),
            "assistant" => self.on_assistant(line, &mut updates),
            "call-started" => {
                if let Some(id) = line["toolUseId"].as_str() {
                    updates.push(call_update(id, CallState::Running, CallReport::default()));
                }
            }
            "custom-title" => {
                self.has_title = true;
                updates.extend(title("customTitle"));
            }
            "ai-title" | "summary" if !self.has_title => {
                updates.extend(title("aiTitle").or_else(|| title("summary")));
            }
            // It is written as the session ends, and a last reply need not say that it was the last.
            "cost-state" => {
                if self.is_working {
                    let event = if self.may_be_done { TurnEvent::Finished } else { TurnEvent::Interrupted };
                    self.change_turn(event, &mut updates);
                }
                if let Some(cost) = line["totalCostUSD"].as_f64() {
                    updates
                        .push(AgentUpdate::Usage(Usage { total_cost_usd: Some(cost), ..Usage::default() }));
                }
            }
            "attachment" if line["attachment"]["type"] == "queued_command" => {
                let text = content_text(&line["attachment"]["prompt"]);
                if !text.starts_with(TASK_NOTIFICATION) && !text.trim().is_empty() {
                    updates.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(text)]);
                }
            }
            "system" if line["subtype"] == "stop_hook_summary" && self.may_be_done => {
                self.change_turn(TurnEvent::Finished, &mut updates);
            }
            "system" if line["subtype"] == "compact_boundary" => {
                updates.push(AgentUpdate::Notice("The conversation was compacted.".to_owned()));
            }
            _ => {}
        }
        updates
    }

    fn change_turn(&mut self, event: TurnEvent, updates: &mut Vec<AgentUpdate>) {
        let is_working = event == TurnEvent::Began;
        if is_working != self.is_working || event == TurnEvent::Interrupted {
            updates.push(AgentUpdate::Turn(event));
        }
        self.is_working = is_working;
    }

    fn on_user(&mut self, line: &Value, updates: &mut Vec<AgentUpdate>) {
        let content = &line["message"]["content"];
        for result in items(content).filter(|block| block["type"] == "tool_result") {
            self.on_result(result, line, updates);
        }
        let text = content.as_str().or_else(|| items(content).find_map(|block| block["text"].as_str()));
        let text = text.unwrap_or_default();
        if text.starts_with(INTERRUPTED) {
            self.change_turn(TurnEvent::Interrupted, updates);
            updates.push(AgentUpdate::Notice("Interrupted.".to_owned()));
        } else if let Some(update) = task_notification(text) {
            updates.push(update);
        } else if let Some(prompt) = prompt(line) {
            let is_command = prompt.starts_with(['/', '!']);
            updates.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(prompt)]);
            updates.extend(text_of(&line["gitBranch"]).map(Fact::Branch).map(AgentUpdate::Session));
            updates.extend(text_of(&line["cwd"]).map(Fact::Folder).map(AgentUpdate::Session));
            if !is_command {
                self.may_be_done = false;
                self.change_turn(TurnEvent::Began, updates);
            }
        }
    }

    fn on_result(&mut self, result: &Value, line: &Value, updates: &mut Vec<AgentUpdate>) {
        let Some(id) = result["tool_use_id"].as_str() else { return };
        let text = content_text(&result["content"]);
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
            updates.push(call_update(
                id,
                if is_denied { CallState::Denied } else { CallState::Failed },
                report,
            ));
            return;
        }
        let details = &line["toolUseResult"];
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

    fn on_assistant(&mut self, line: &Value, updates: &mut Vec<AgentUpdate>) {
        let message = &line["message"];
        if line["isApiErrorMessage"] == true {
            self.change_turn(TurnEvent::Interrupted, updates);
            updates.push(AgentUpdate::Failed(content_text(&message["content"])));
            return;
        }
        self.change_turn(TurnEvent::Began, updates);
        self.may_be_done = message["stop_reason"] != "tool_use"
            && items(&message["content"]).all(|block| block["type"] != "tool_use");
        if let Some(text) = message["content"].as_str() {
            updates.extend(whole_message(MessageKind::Reply, text));
        }
        for block in items(&message["content"]) {
            let field = |name: &str| str_field(block, name);
            match field("type") {
                "text" => updates.extend(whole_message(MessageKind::Reply, field("text"))),
                "thinking" => updates.extend(whole_message(MessageKind::Thinking, field("thinking"))),
                "tool_use" => {
                    if tools::changes_todos(field("name")) {
                        self.todo_inputs.insert(field("id").to_owned(), block["input"].clone());
                    }
                    let report = tools::introduce(Some(field("name")), &block["input"]);
                    updates.push(call_update(field("id"), CallState::Running, report));
                }
                _ => {}
            }
        }
        updates.extend(self.new_usage(message).map(AgentUpdate::Usage));
        let has_stopped = matches!(str_field(message, "stop_reason"), "end_turn" | "stop_sequence");
        if has_stopped && line["isSidechain"] != true {
            self.change_turn(TurnEvent::Finished, updates);
        }
    }

    /// The tokens of `message` that no earlier line of the same reply has reported.
    fn new_usage(&mut self, message: &Value) -> Option<Usage> {
        let id = message["id"].as_str()?;
        let tokens = &message["usage"];
        let read = sum(tokens, &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]);
        let written = sum(tokens, &["output_tokens"]);
        let position = self.counted.iter().position(|reply| reply.id == id);
        let before = position.and_then(|index| self.counted.remove(index)).unwrap_or_default();
        self.counted.truncate(REMEMBERED_REPLIES);
        self.counted.push_front(ReplyTokens {
            id: id.to_owned(),
            read: read.max(before.read),
            written: written.max(before.written),
        });
        let usage = Usage {
            tokens_in: read.saturating_sub(before.read),
            tokens_out: written.saturating_sub(before.written),
            total_cost_usd: None,
        };
        (usage != Usage::default()).then_some(usage)
    }
}

fn whole_message(kind: MessageKind, text: &str) -> [AgentUpdate; 2] {
    [AgentUpdate::Text { id: String::new(), kind, text: text.to_owned() }, AgentUpdate::TextEnd]
}

/// The call returned when it launched its task, so the task's end is only more of the call's log.
fn task_notification(text: &str) -> Option<AgentUpdate> {
    let id = tagged(text.strip_prefix(TASK_NOTIFICATION)?, "tool-use-id")?;
    let message = tagged(text, "result").or(tagged(text, "summary")).unwrap_or_default();
    Some(AgentUpdate::Call(Box::new(CallReport {
        id: id.to_owned(),
        run_id: RUN_ID.to_owned(),
        log: Some(LogLine { message: message.to_owned(), level: LogLevel::Info }),
        ..CallReport::default()
    })))
}

/// What the user typed, if this user's `line` is a prompt.
fn prompt(line: &Value) -> Option<String> {
    let content = &line["message"]["content"];
    if line["origin"]["kind"] == "peer" {
        return Some(inbox_message(&content_text(content)).to_owned());
    }
    let has_result = items(content).any(|block| block["type"] == "tool_result");
    if has_result || line["isMeta"] == true || line["isCompactSummary"] == true {
        return None;
    }
    let text = content_text(content);
    if let Some(command) = tagged(&text, "command-name").filter(|_| text.starts_with("<command-")) {
        let arguments = tagged(&text, "command-args").unwrap_or_default();
        return Some(format!("{command} {arguments}").trim().to_owned());
    }
    if let Some(command) = tagged(&text, "bash-input").filter(|_| text.starts_with("<bash-input>")) {
        return Some(format!("!{command}"));
    }
    let is_generated = GENERATED.iter().any(|start| text.starts_with(start));
    (!is_generated && !text.trim().is_empty()).then_some(text)
}

fn inbox_message(wrapped: &str) -> &str {
    let text = wrapped.strip_prefix(INBOX_HEADER).unwrap_or(wrapped);
    text.rsplit_once(INBOX_FOOTER).map_or(text, |(message, _)| message)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{AgentUpdate, Transcript, TurnEvent};

    #[test]
    fn queued_prompts_and_shell_commands_are_kept_and_a_session_ends_idle() {
        let lines = [
            json!({"type": "user", "message": {"content": "<bash-input>echo hello</bash-input>"}}),
            json!({"type": "assistant", "message": {"content": [], "stop_reason": null}}),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and then"}}),
            json!({"type": "cost-state"}),
        ];
        let mut transcript = Transcript::default();
        let updates = lines.iter().flat_map(|line| transcript.decode(line));
        assert_eq!(
            updates.filter(|update| *update != AgentUpdate::TextEnd).collect::<Vec<_>>(),
            [
                AgentUpdate::Prompt("!echo hello".to_owned()),
                AgentUpdate::Turn(TurnEvent::Began),
                AgentUpdate::Prompt("and then".to_owned()),
                AgentUpdate::Turn(TurnEvent::Finished),
            ]
        );
    }
}
