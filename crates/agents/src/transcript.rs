//! Claude Code's own record of a session: one JSON object a line, of many types.

use std::collections::{BTreeMap, VecDeque};

use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::items;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::claude::{self, RUN, TASK_NOTIFICATION};
use crate::json::text_of;
use crate::plan::Plan;

/// The lines of one reply are close together, so this many replies are enough to know a repeat.
const REMEMBERED_REPLIES: usize = 16;
const INTERRUPTED: &str = "[Request interrupted by user";

/// Whether `line` could be from a transcript.
pub fn is_line(line: &Value) -> bool {
    line["type"].is_string()
        && (line["sessionId"].is_string() || line["leafUuid"].is_string() || line["snapshot"].is_object())
}

/// What the user typed, if `line` is a prompt.
pub fn prompt(line: &Value) -> Option<String> {
    let content = &line["message"]["content"];
    let is_typed = line["type"] == "user"
        && line["isMeta"] != true
        && line["isCompactSummary"] != true
        && items(content).all(|block| block["type"] != "tool_result");
    let text = is_typed.then(|| claude::content_text(content))?;
    if let Some(command) = claude::tagged(&text, "command-name").filter(|_| text.starts_with("<command-")) {
        return Some(
            format!("{command} {}", claude::tagged(&text, "command-args").unwrap_or_default())
                .trim()
                .to_owned(),
        );
    }
    if let Some(command) = claude::tagged(&text, "bash-input").filter(|_| text.starts_with("<bash-input>")) {
        return Some(format!("!{command}"));
    }
    let is_generated = [TASK_NOTIFICATION, INTERRUPTED, "<local-command-", "<bash-stdout>"]
        .iter()
        .any(|start| text.starts_with(start));
    (!is_generated && !text.trim().is_empty()).then_some(text)
}

/// Decodes one transcript.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decoder {
    /// Each line of a reply repeats its usage, so what was counted is kept by the reply's id.
    counted: VecDeque<(String, u64, u64)>,
    #[serde(skip)]
    task_inputs: BTreeMap<String, Value>,
    #[serde(skip)]
    plan: Plan,
    #[serde(skip)]
    is_working: bool,
    has_title: bool,
}

impl Decoder {
    /// One line. A type that is not known gives nothing.
    pub fn line(&mut self, line: &Value) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        match line["type"].as_str().unwrap_or_default() {
            "user" => self.user(line, &mut reports),
            "assistant" => self.assistant(line, &mut reports),
            "call-started" => reports.extend(
                line["toolUseId"]
                    .as_str()
                    .map(|id| AgentUpdate::call(RUN, id, CallState::Running, CallReport::default())),
            ),
            "custom-title" => {
                self.has_title = true;
                reports.extend(text_of(&line["customTitle"]).map(Fact::Title).map(AgentUpdate::Session));
            }
            "ai-title" | "summary" if !self.has_title => {
                reports.extend(
                    text_of(&line["aiTitle"])
                        .or_else(|| text_of(&line["summary"]))
                        .map(Fact::Title)
                        .map(AgentUpdate::Session),
                );
            }
            // It is written as the session ends, and a last reply need not say that it was the last.
            "cost-state" => {
                self.turn(TurnEvent::Finished, &mut reports);
                let total_cost_usd = line["totalCostUSD"].as_f64();
                reports.extend(
                    total_cost_usd.map(|_| AgentUpdate::Usage(Usage { total_cost_usd, ..Usage::default() })),
                );
            }
            "attachment" if line["attachment"]["type"] == "queued_command" => {
                let text = claude::content_text(&line["attachment"]["prompt"]);
                if !text.starts_with(TASK_NOTIFICATION) && !text.trim().is_empty() {
                    reports.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(text)]);
                }
            }
            "system" if line["subtype"] == "compact_boundary" => {
                reports.push(AgentUpdate::Notice("The conversation was compacted.".to_owned()))
            }
            _ => {}
        }
        reports
    }

    fn turn(&mut self, turn: TurnEvent, reports: &mut Vec<AgentUpdate>) {
        let was_working = std::mem::replace(&mut self.is_working, turn == TurnEvent::Began);
        reports.extend(
            (was_working != self.is_working || turn == TurnEvent::Interrupted)
                .then_some(AgentUpdate::Turn(turn)),
        );
    }

    fn user(&mut self, line: &Value, reports: &mut Vec<AgentUpdate>) {
        let content = &line["message"]["content"];
        for result in items(content).filter(|block| block["type"] == "tool_result") {
            self.result(result, line, reports);
        }
        let text = content
            .as_str()
            .or_else(|| items(content).find_map(|block| block["text"].as_str()))
            .unwrap_or_default();
        if text.starts_with(INTERRUPTED) {
            self.turn(TurnEvent::Interrupted, reports);
            reports.push(AgentUpdate::Notice("Interrupted.".to_owned()));
        } else if let Some(id) =
            claude::tagged(text, "tool-use-id").filter(|_| text.starts_with(TASK_NOTIFICATION))
        {
            // The call itself returned when it launched its task, so this is only more of its log.
            let message = claude::tagged(text, "result")
                .or(claude::tagged(text, "summary"))
                .unwrap_or_default()
                .to_owned();
            let log = Some(autopilot_protocol::op::LogLine { message, level: Default::default() });
            reports.push(AgentUpdate::Call(Box::new(CallReport {
                id: id.to_owned(),
                run_id: RUN.to_owned(),
                log,
                ..CallReport::default()
            })));
        } else if let Some(prompt) = prompt(line) {
            let is_command = prompt.starts_with(['/', '!']);
            reports.extend([AgentUpdate::TextEnd, AgentUpdate::Prompt(prompt)]);
            reports.extend(
                text_of(&line["gitBranch"])
                    .map(Fact::Branch)
                    .into_iter()
                    .chain(text_of(&line["cwd"]).map(Fact::Folder))
                    .map(AgentUpdate::Session),
            );
            if !is_command {
                self.turn(TurnEvent::Began, reports);
            }
        }
    }

    fn result(&mut self, result: &Value, line: &Value, reports: &mut Vec<AgentUpdate>) {
        let Some(id) = result["tool_use_id"].as_str() else { return };
        let (text, details, input) =
            (claude::content_text(&result["content"]), &line["toolUseResult"], self.task_inputs.remove(id));
        if result["is_error"] == true || line["toolDenialKind"].is_string() {
            let is_denied =
                line["toolDenialKind"].is_string() || text.starts_with("The user doesn't want to");
            let error = claude::tagged(&text, "tool_use_error").unwrap_or(&text).to_owned();
            let state = if is_denied { CallState::Denied } else { CallState::Failed };
            return reports.push(AgentUpdate::call(
                RUN,
                id,
                state,
                CallReport { error: Some(error), ..CallReport::default() },
            ));
        }
        let text = if details["status"] == "async_launched" {
            "It works in the background.".to_owned()
        } else {
            text
        };
        reports.push(AgentUpdate::call(
            RUN,
            id,
            CallState::Completed,
            CallReport {
                result: Some(json!(text)),
                diffs: claude::made_diffs(details),
                ..CallReport::default()
            },
        ));
        input.inspect(|input| claude::task_news(input, details, &mut self.plan, reports));
    }

    fn assistant(&mut self, line: &Value, reports: &mut Vec<AgentUpdate>) {
        let message = &line["message"];
        if line["isApiErrorMessage"] == true {
            self.turn(TurnEvent::Interrupted, reports);
            return reports.push(AgentUpdate::Failed(claude::content_text(&message["content"])));
        }
        self.turn(TurnEvent::Began, reports);
        let say = |kind, text: &str| {
            [AgentUpdate::Text { id: String::new(), kind, text: text.to_owned() }, AgentUpdate::TextEnd]
        };
        reports
            .extend(message["content"].as_str().into_iter().flat_map(|text| say(MessageKind::Reply, text)));
        for block in items(&message["content"]) {
            let text = |field: &str| block[field].as_str().unwrap_or_default();
            match text("type") {
                "text" => reports.extend(say(MessageKind::Reply, text("text"))),
                "thinking" => reports.extend(say(MessageKind::Thinking, text("thinking"))),
                "tool_use" => {
                    let (id, name, input) = (text("id"), text("name"), &block["input"]);
                    self.task_inputs.extend(
                        matches!(name, "TodoWrite" | "TaskCreate" | "TaskUpdate")
                            .then(|| (id.to_owned(), input.clone())),
                    );
                    let report = CallReport {
                        name: Some(name.to_owned()),
                        input: Some(input.clone()),
                        diffs: claude::proposed_diffs(name, input),
                        ..CallReport::default()
                    };
                    reports.push(AgentUpdate::call(RUN, id, CallState::Running, report));
                }
                _ => {}
            }
        }
        reports.extend(self.usage(message).map(AgentUpdate::Usage));
        if matches!(message["stop_reason"].as_str(), Some("end_turn" | "stop_sequence"))
            && line["isSidechain"] != true
        {
            self.turn(TurnEvent::Finished, reports);
        }
    }

    fn usage(&mut self, message: &Value) -> Option<Usage> {
        let (id, count) =
            (message["id"].as_str()?, |field: &str| message["usage"][field].as_u64().unwrap_or(0));
        let read = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
            .map(count)
            .into_iter()
            .fold(0, u64::saturating_add);
        let known = self
            .counted
            .iter()
            .position(|(known, ..)| known == id)
            .and_then(|index| self.counted.remove(index));
        let (_, read_before, written_before) = known.unwrap_or_default();
        self.counted.truncate(REMEMBERED_REPLIES);
        self.counted.push_front((
            id.to_owned(),
            read.max(read_before),
            count("output_tokens").max(written_before),
        ));
        let usage = Usage {
            tokens_in: read.saturating_sub(read_before),
            tokens_out: count("output_tokens").saturating_sub(written_before),
            total_cost_usd: None,
        };
        (usage != Usage::default()).then_some(usage)
    }
}

#[cfg(test)]
mod tests {
    use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
    use serde_json::json;

    use super::Decoder;

    #[test]
    fn queued_prompts_and_shell_commands_are_kept_and_a_session_ends_idle() {
        let lines = [
            json!({"type": "user", "message": {"content": "<bash-input>echo hello</bash-input>"}}),
            json!({"type": "assistant", "message": {"content": [], "stop_reason": null}}),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and then"}}),
            json!({"type": "cost-state"}),
        ];
        let mut decoder = Decoder::default();
        let reports = lines.iter().flat_map(|line| decoder.line(line));
        assert_eq!(
            reports.filter(|report| *report != AgentUpdate::TextEnd).collect::<Vec<_>>(),
            [
                AgentUpdate::Prompt("!echo hello".to_owned()),
                AgentUpdate::Turn(TurnEvent::Began),
                AgentUpdate::Prompt("and then".to_owned()),
                AgentUpdate::Turn(TurnEvent::Finished),
            ]
        );
    }
}
