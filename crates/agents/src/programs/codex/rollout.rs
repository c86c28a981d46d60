//! Codex's own record of a session: lines of `{timestamp, type, payload}`.
//!
//! A `response_item` is what the model wrote or was given, and an `event_msg` what the user saw. Calls start with
//! the first, and messages are taken from the second, since the first also has prompts that nobody typed.

use std::collections::VecDeque;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::action::ToolAction;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::{ContextUse, Fact};
use autopilot_protocol::usage::{Charge, ModelRequest, Tokens};
use autopilot_text::json_lines;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tools::{self, PATCH, SHELL, content_text};
use crate::echoes::{Echoes, Source};
use crate::json::{str_field, sum, text_of, whole};
use crate::plan::Plan;
use crate::program::{TranscriptDecoder, TranscriptLine};
use crate::reports::{self, COMPACTED, Turns};

/// More calls than are ever open at once.
const REMEMBERED_CALLS: usize = 64;
const LINE_TYPES: [&str; 7] = [
    "session_meta",
    "response_item",
    "event_msg",
    "token_usage_record",
    "compacted",
    "turn_context",
    "world_state",
];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Call {
    id: String,
    is_command_or_patch: bool,
    is_patch: bool,
    /// Whether it had to ask, so that an abort may have been a No.
    asks: bool,
    was_aborted: bool,
    has_ended: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Rollout {
    /// Latest first.
    calls: VecDeque<Call>,
    /// A version may write a message both as an item and in the older form.
    messages: Echoes,
    pub plan: Plan,
    /// Whether each request has a record of its tokens. Older versions write only totals.
    has_usage_records: bool,
    total_tokens: u64,
    /// The session that the latest header names. A fork repeats its parent's before the lines that it copies.
    session: String,
    model: Option<String>,
    #[serde(skip)]
    line_at: Option<Timestamp>,
    turns: Turns,
    #[serde(skip)]
    updates: Vec<AgentUpdate>,
}

impl TranscriptDecoder for Rollout {
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>> {
        let about_session =
            |field: &str| line["payload"][field].as_str().filter(|_| line["type"] == "session_meta");
        LINE_TYPES.contains(&str_field(line, "type")).then(|| TranscriptLine {
            session: about_session("id"),
            folder: about_session("cwd"),
            at: Timestamp::deserialize(&line["timestamp"]).ok(),
            updates: self.decode(line),
        })
    }
}

impl Rollout {
    /// A line of a type that is not known gives nothing.
    pub(super) fn decode(&mut self, line: &Value) -> Vec<AgentUpdate> {
        let payload = &line["payload"];
        self.line_at = Timestamp::deserialize(&line["timestamp"]).ok();
        match str_field(line, "type") {
            "turn_context" => self.model = text_of(&payload["model"]),
            "session_meta" => {
                str_field(payload, "id").clone_into(&mut self.session);
                let folder = text_of(&payload["cwd"]).map(Fact::Folder);
                let branch = text_of(&payload["git"]["branch"]).map(Fact::Branch);
                self.updates.extend(folder.into_iter().chain(branch).map(AgentUpdate::Session));
            }
            "response_item" => self.on_response_item(payload),
            "event_msg" => self.on_event(payload),
            "token_usage_record" => {
                self.has_usage_records = true;
                let total = sum(&payload["thread_token_usage"], &["total_tokens"]);
                let id = text_of(&payload["response_id"]).filter(|id| !id.is_empty());
                self.count(id.unwrap_or_else(|| self.id_by_total(total)), &payload["usage"]);
            }
            "compacted" => self.updates.push(AgentUpdate::Notice(COMPACTED.to_owned())),
            _ => {}
        }
        std::mem::take(&mut self.updates)
    }

    fn on_response_item(&mut self, item: &Value) {
        let id = str_field(item, "call_id");
        let tool = str_field(item, "name");
        match str_field(item, "type") {
            "function_call" => {
                let arguments = json_lines::parse(str_field(item, "arguments"));
                self.begin(id, tool, &arguments.unwrap_or_else(|_| item["arguments"].clone()));
            }
            "custom_tool_call" => self.begin(id, tool, &item["input"]),
            "local_shell_call" => self.begin(id, SHELL, &item["action"]),
            "function_call_output" | "custom_tool_call_output" => self.on_output(id, &item["output"]),
            _ => {}
        }
    }

    fn on_event(&mut self, event: &Value) {
        let message = str_field(event, "message");
        match str_field(event, "type") {
            "task_started" | "turn_started" => self.change_turn(TurnEvent::Began),
            "task_complete" | "turn_complete" => match event["error"]["message"].as_str() {
                Some(cause) => self.fail(cause),
                None => self.change_turn(TurnEvent::Finished),
            },
            "turn_aborted" => {
                self.change_turn(TurnEvent::Interrupted);
                self.updates.push(AgentUpdate::Notice("Interrupted.".to_owned()));
            }
            "error" => self.fail(message),
            "item_completed" => self.on_item(&event["item"]),
            "user_message" => self.say(Source::Second, None, message),
            "agent_message" => self.say(Source::Second, Some(MessageKind::Reply), message),
            "agent_reasoning" => {
                self.say(Source::Second, Some(MessageKind::Thinking), str_field(event, "text"))
            }
            "exec_command_end" => self.on_command(str_field(event, "call_id"), event),
            "patch_apply_end" => self.on_patch(str_field(event, "call_id"), event),
            "token_count" => self.on_totals(&event["info"]),
            "thread_name_updated" => {
                self.updates
                    .extend(text_of(&event["thread_name"]).map(Fact::Title).map(AgentUpdate::Session));
            }
            "thread_rolled_back" => {
                let notice =
                    format!("The conversation was rewound. Turns taken back: {}.", event["num_turns"]);
                self.updates.push(AgentUpdate::Notice(notice));
            }
            _ => {}
        }
    }

    fn on_item(&mut self, item: &Value) {
        let id = str_field(item, "id");
        let mut say = |kind, field: &str| self.say(Source::First, kind, &content_text(&item[field]));
        match str_field(item, "type") {
            "UserMessage" => say(None, "content"),
            "AgentMessage" => say(Some(MessageKind::Reply), "content"),
            "Plan" => say(Some(MessageKind::Reply), "text"),
            "Reasoning" => say(Some(MessageKind::Thinking), "summary_text"),
            "CommandExecution" => self.on_command(id, item),
            "FileChange" => self.on_patch(id, item),
            "WebSearch" => {
                let first = tools::introduce("web_search", &json!({"query": item["query"]}));
                self.end(id, first, CallState::Completed, CallReport::default());
            }
            "McpToolCall" => {
                let tool = format!("mcp__{}__{}", str_field(item, "server"), str_field(item, "tool"));
                let text = text_of(&item["error"]["message"])
                    .unwrap_or_else(|| content_text(&item["result"]["content"]));
                let (state, report) = match str_field(item, "status") {
                    "failed" => (CallState::Failed, reports::error(&text)),
                    _ => (CallState::Completed, reports::result(&text)),
                };
                self.end(id, tools::introduce(&tool, &item["arguments"]), state, report);
            }
            _ => {}
        }
    }

    /// With no `kind`, it is a prompt.
    fn say(&mut self, source: Source, kind: Option<MessageKind>, text: &str) {
        if text.trim().is_empty() || !self.messages.is_news(source, text) {
            return;
        }
        match kind {
            Some(kind) => self.updates.extend(reports::message(kind, text)),
            None => self.updates.push(AgentUpdate::Prompt(text.to_owned())),
        }
    }

    fn begin(&mut self, id: &str, tool: &str, arguments: &Value) {
        let report = tools::introduce(tool, arguments);
        let name = report.name.as_deref().unwrap_or_default();
        self.remember(Call {
            id: id.to_owned(),
            is_command_or_patch: matches!(name, SHELL | PATCH),
            is_patch: name == PATCH,
            asks: name == PATCH
                || arguments["sandbox_permissions"] == "require_escalated"
                || arguments["with_escalated_permissions"] == true,
            ..Call::default()
        });
        self.updates.push(reports::call(id, CallState::Running, report));
        if let Some(steps) = tools::plan(tool, arguments) {
            self.plan.replace(&steps, &mut self.updates);
        }
    }

    fn on_output(&mut self, id: &str, output: &Value) {
        let Some(call) = self.calls.iter_mut().find(|call| call.id == id && !call.has_ended) else { return };
        let Some((state, report)) = tools::outcome(&content_text(output), call.is_command_or_patch) else {
            return self.updates.push(reports::call(id, CallState::Running, CallReport::default()));
        };
        // A command outlives an abort, and its end is still news then.
        call.was_aborted = state == CallState::Cancelled;
        call.has_ended = !call.was_aborted;
        // A patch takes no time, so it can be aborted only while it asks. A command may have started.
        let state = if call.was_aborted && call.is_patch { CallState::Denied } else { state };
        self.updates.push(reports::call(id, state, report));
    }

    fn on_command(&mut self, id: &str, item: &Value) {
        let output = str_field(item, "aggregated_output");
        let (state, report) = match (str_field(item, "status"), whole(&item["exit_code"])) {
            ("declined", _) => (CallState::Denied, reports::error(output)),
            ("failed", None) => (CallState::Failed, reports::error(output)),
            (_, code) => reports::command_outcome(output, code),
        };
        let part = |unit: &str| whole::<u64>(&item["duration"][unit]);
        let duration = part("secs").map(Duration::from_secs).zip(part("nanos").map(Duration::from_nanos));
        let duration = duration.map(|(seconds, rest)| seconds.saturating_add(rest));
        let duration_ms = duration.and_then(|duration| duration.as_millis().try_into().ok());
        let first = tools::introduce(SHELL, &json!({"command": item["command"]}));
        // Its card may say that it was denied, and a card's first outcome stands.
        if self.calls.iter().any(|call| call.id == id && call.asks && call.was_aborted)
            && state != CallState::Denied
        {
            let command = first.invocation(SHELL).map(|call| call.preview()).unwrap_or_default();
            let notice = format!("This was allowed before the interruption, and did run: {command}");
            self.updates.push(AgentUpdate::Notice(notice));
        }
        self.end(id, first, state, CallReport { duration_ms, ..report });
    }

    fn on_patch(&mut self, id: &str, item: &Value) {
        let diffs = tools::applied_diffs(&item["changes"]);
        let input = json!({"file_path": diffs.first().map(|diff| &diff.path)});
        let action = ToolAction::infer(PATCH, &input);
        let cause = || reports::error(str_field(item, "stderr"));
        let (state, report) = match str_field(item, "status") {
            "declined" => (CallState::Denied, cause()),
            status if status == "failed" || item["success"] == false => (CallState::Failed, cause()),
            _ => (CallState::Completed, CallReport::default()),
        };
        let diffs = Some(diffs).filter(|diffs| !diffs.is_empty());
        self.end(id, reports::introduce(PATCH, action, input), state, CallReport { diffs, ..report });
    }

    /// A call that a script made, or that the user typed, shows only as it ends. `first` then says what it is.
    fn end(&mut self, id: &str, first: CallReport, state: CallState, report: CallReport) {
        let report = match self.calls.iter_mut().find(|call| call.id == id) {
            Some(call) => {
                call.has_ended = true;
                report
            }
            None => reports::merge(first, report),
        };
        self.updates.push(reports::call(id, state, report));
    }

    fn remember(&mut self, call: Call) {
        self.calls.truncate(REMEMBERED_CALLS);
        self.calls.push_front(call);
    }

    fn on_totals(&mut self, info: &Value) {
        let Some(total) = whole(&info["total_token_usage"]["total_tokens"]) else { return };
        // The same totals are written again whenever a rate limit changes.
        if std::mem::replace(&mut self.total_tokens, total) == total {
            return;
        }
        let last = &info["last_token_usage"];
        if !self.has_usage_records {
            self.count(self.id_by_total(total), last);
        }
        if let Some((used, size)) =
            whole::<u64>(&last["total_tokens"]).zip(whole::<u64>(&info["model_context_window"]))
        {
            self.updates.push(AgentUpdate::Session(Fact::Context(ContextUse { used, size })));
        }
    }

    /// For a request with no id: within a session, no two end at the same running total.
    fn id_by_total(&self, total_tokens: u64) -> String {
        format!("{}@{total_tokens}", self.session)
    }

    /// Cached tokens are part of the input, and reasoning of the output.
    fn count(&mut self, id: String, usage: &Value) {
        let [read, cache_read, cache_write, output] =
            ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"]
                .map(|field| sum(usage, &[field]));
        self.updates.push(AgentUpdate::Charge(Charge::Request(ModelRequest {
            id,
            at: self.line_at,
            model: self.model.clone(),
            tokens: Tokens::with_cache_inside(read, cache_read, cache_write, output),
            ..ModelRequest::default()
        })));
    }

    fn change_turn(&mut self, event: TurnEvent) {
        self.updates.extend(self.turns.change(event));
    }

    fn fail(&mut self, cause: &str) {
        self.change_turn(TurnEvent::Interrupted);
        self.updates.push(AgentUpdate::Failed(reports::cause(cause)));
    }
}
