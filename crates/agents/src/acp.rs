//! One session of the Agent Client Protocol, read from both directions of its JSON-RPC traffic.

mod calls;
pub mod form;

use std::collections::HashMap;

use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::{ContextUse, Fact};
use autopilot_protocol::{Timestamp, items};
use serde::Deserialize;
use serde_json::Value;

use crate::json::text_of;
use crate::speech::Speech;

/// JSON-RPC's code for a missing login.
pub const AUTH_REQUIRED: i64 = -32000;

/// The remedy for [`AUTH_REQUIRED`].
pub const SIGN_IN: &str = "The agent is not signed in. Run it once in a terminal on its machine and sign in (for Claude Code: \
    claude, then /login), or give it an API key. Then send your message again.";

/// A request of ours whose response means something.
enum Sent {
    Open,
    Prompt,
    SetMode(String),
}

/// Decodes one session.
#[derive(Default)]
pub struct Decoder {
    speech: Speech,
    calls: calls::Calls,
    sent: HashMap<String, Sent>,
    plan: super::plan::Plan,
    /// What a loaded history says that the user said.
    recalled_prompt: String,
    knows_history: bool,
    is_repeating_history: bool,
    total_cost_usd: Option<f64>,
}

impl Decoder {
    /// `instance` keeps this process's ids apart from an earlier one's. With `knows_history`, what
    /// `session/load` repeats is left out.
    pub fn new(instance: &str, knows_history: bool) -> Self {
        Self { calls: calls::Calls::new(instance), knows_history, ..Self::default() }
    }

    /// The [`Approval::id`](autopilot_protocol::approval::Approval::id) of the agent's request with this JSON-RPC id.
    pub fn approval_id(&self, request: &Value) -> String {
        self.calls.approval_id(request)
    }

    /// A message to the agent.
    pub fn sent(&mut self, message: &Value, at: Timestamp) -> Vec<AgentUpdate> {
        let (id, parameters, mut reports) = (message["id"].to_string(), &message["params"], Vec::new());
        match message["method"].as_str() {
            Some(method @ ("session/new" | "session/load" | "session/resume")) => {
                self.is_repeating_history = method == "session/load" && self.knows_history;
                self.calls.folder = text_of(&parameters["cwd"]);
                reports.extend(self.calls.folder.clone().map(Fact::Folder).map(AgentUpdate::Session));
                self.sent.insert(id, Sent::Open);
            }
            Some("session/prompt") => {
                self.speech.end(&mut reports);
                self.calls.begin_turn();
                self.sent.insert(id, Sent::Prompt);
                let text: Vec<_> = items(&parameters["prompt"]).map(block_text).collect();
                reports.extend([AgentUpdate::Prompt(text.join("\n\n")), AgentUpdate::Turn(TurnEvent::Began)]);
            }
            Some("session/set_mode") => {
                self.sent.extend(text_of(&parameters["modeId"]).map(|mode| (id, Sent::SetMode(mode))))
            }
            Some("session/cancel") => self.calls.is_cancelling = true,
            Some("session/close") => reports.push(AgentUpdate::Ended),
            Some(_) => {}
            None => reports.extend(self.calls.answered(&message["id"], &message["result"], at)),
        }
        reports
    }

    /// A message from the agent. Its request ids overlap ours, so only the method tells the two apart.
    pub fn received(&mut self, message: &Value) -> Vec<AgentUpdate> {
        let (parameters, mut reports) = (&message["params"], Vec::new());
        match message["method"].as_str() {
            Some("session/update") if !self.is_repeating_history => {
                self.update(&parameters["update"], &mut reports)
            }
            Some("session/request_permission") => {
                self.speech.end(&mut reports);
                reports.push(self.calls.ask_permission(&message["id"], parameters));
            }
            Some("elicitation/create") => {
                self.speech.end(&mut reports);
                reports.extend(self.calls.ask_questions(&message["id"], parameters));
            }
            Some("$/cancel_request") => reports.extend(self.calls.withdrawn(&parameters["requestId"])),
            Some(_) => {}
            None => self.response(message, &mut reports),
        }
        reports
    }

    /// The last word so far, for when the agent has paused.
    pub fn flush(&mut self) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        self.speech.flush(&mut reports);
        reports
    }

    /// Whatever was held back, for when the agent has gone.
    pub fn finish(&mut self) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        self.speech.end(&mut reports);
        reports
    }

    fn response(&mut self, message: &Value, reports: &mut Vec<AgentUpdate>) {
        let result = message.get("result");
        match (self.sent.remove(&message["id"].to_string()), result) {
            (Some(Sent::Open), _) => {
                self.recall_prompt(reports);
                self.speech.end(reports);
                self.is_repeating_history = false;
                let Some(result) = result else { return };
                self.knows_history = true;
                let modes = Vec::deserialize(&result["modes"]["availableModes"]).ok().map(Fact::Modes);
                let mode = text_of(&result["modes"]["currentModeId"]).map(Fact::Mode);
                reports.extend(text_of(&result["sessionId"]).map(AgentUpdate::Conversation));
                reports.extend(
                    modes
                        .into_iter()
                        .chain(mode)
                        .map(AgentUpdate::Session)
                        .chain([AgentUpdate::Turn(TurnEvent::Ready)]),
                );
            }
            (Some(Sent::SetMode(mode)), Some(_)) => reports.push(AgentUpdate::Session(Fact::Mode(mode))),
            (Some(Sent::Prompt), Some(result)) => self.end_turn(result, reports),
            (Some(Sent::Prompt), None) => {
                self.speech.end(reports);
                let cause = match (message["error"]["code"].as_i64(), message["error"]["message"].as_str()) {
                    (Some(AUTH_REQUIRED), _) => SIGN_IN.to_owned(),
                    (_, said) => format!(
                        "The turn failed: {}. Send a message to go on.",
                        said.unwrap_or("no reason was given").trim_end_matches('.')
                    ),
                };
                reports.extend([AgentUpdate::Turn(TurnEvent::Interrupted), AgentUpdate::Failed(cause)]);
            }
            _ => {}
        }
    }

    fn end_turn(&mut self, result: &Value, reports: &mut Vec<AgentUpdate>) {
        self.speech.end(reports);
        let count = |field: &str| result["usage"][field].as_u64().unwrap_or(0);
        let usage = Usage {
            tokens_in: ["inputTokens", "cachedReadTokens", "cachedWriteTokens"]
                .map(count)
                .into_iter()
                .fold(0, u64::saturating_add),
            tokens_out: count("outputTokens"),
            total_cost_usd: self.total_cost_usd,
        };
        reports.extend((usage != Usage::default()).then_some(AgentUpdate::Usage(usage)));
        let remark = match result["stopReason"].as_str() {
            Some("cancelled") if self.calls.is_cancelling => Some("Stopped."),
            Some("cancelled") => Some("The agent ended its turn early."),
            Some("refusal") => Some("The model refused to go on."),
            Some("max_tokens" | "max_turn_requests") => {
                Some("The turn reached its limit. Send a message to go on.")
            }
            _ => None,
        };
        reports.push(AgentUpdate::Turn(if remark.is_some() {
            TurnEvent::Interrupted
        } else {
            TurnEvent::Finished
        }));
        reports.extend(remark.map(|remark| AgentUpdate::Notice(remark.to_owned())));
    }

    fn update(&mut self, update: &Value, reports: &mut Vec<AgentUpdate>) {
        let kind = update["sessionUpdate"].as_str().unwrap_or_default();
        if kind != "user_message_chunk" {
            self.recall_prompt(reports);
        }
        let (message_id, text) =
            (update["messageId"].as_str().unwrap_or_default(), block_text(&update["content"]));
        let fact = match kind {
            "agent_message_chunk" => return self.speech.add(message_id, MessageKind::Reply, &text, reports),
            "agent_thought_chunk" => {
                return self.speech.add(message_id, MessageKind::Thinking, &text, reports);
            }
            // During a turn it only echoes the prompt.
            "user_message_chunk" if self.sent.values().any(|sent| matches!(sent, Sent::Open)) => {
                self.speech.end(reports);
                return self.recalled_prompt.push_str(&text);
            }
            "tool_call" => {
                self.speech.end(reports);
                return reports.extend(self.calls.begin(update));
            }
            "tool_call_update" => return reports.extend(self.calls.update(update)),
            "plan" => return self.plan.replace(&update["entries"], reports),
            "usage_update" => {
                let cost = update["cost"]["amount"].as_f64().filter(|_| update["cost"]["currency"] == "USD");
                self.total_cost_usd = cost.or(self.total_cost_usd);
                ContextUse::deserialize(update).ok().map(Fact::Context)
            }
            "session_info_update" => text_of(&update["title"]).map(Fact::Title),
            "current_mode_update" => text_of(&update["currentModeId"]).map(Fact::Mode),
            "config_option_update" => items(&update["configOptions"])
                .find(|option| option["category"] == "mode")
                .and_then(|option| text_of(&option["currentValue"]))
                .map(Fact::Mode),
            _ => None,
        };
        reports.extend(fact.map(AgentUpdate::Session));
    }

    fn recall_prompt(&mut self, reports: &mut Vec<AgentUpdate>) {
        if !self.recalled_prompt.is_empty() {
            reports.push(AgentUpdate::Prompt(std::mem::take(&mut self.recalled_prompt)));
        }
    }
}

/// A content block as text. What is not text is named.
fn block_text(block: &Value) -> String {
    let link = || text_of(&block["uri"]).or_else(|| text_of(&block["resource"]["uri"]));
    text_of(&block["text"])
        .or_else(link)
        .or_else(|| Some(format!("[{}]", block["type"].as_str()?)))
        .unwrap_or_default()
}
