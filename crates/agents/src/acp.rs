//! One session of the Agent Client Protocol, read from both directions of its JSON-RPC traffic.

mod calls;
pub mod form;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::Fact;
use serde_json::Value;

use crate::plan::Plan;
use crate::programs;
use crate::schema::{
    self, ContentBlock, ContentChunk, InitializeResponse, Message, PromptResponse, RpcError, SessionRequest,
    SessionResponse, SessionUpdate, StopReason, method,
};
use crate::text_stream::TextStream;
use calls::Calls;

/// What to tell the user about [`RpcError::AUTH_REQUIRED`].
pub fn sign_in_remedy() -> String {
    let program = programs::DEFAULT;
    let example = program.sign_in_hint().map(|hint| format!(" (for {}: {hint})", program.title()));
    format!(
        "The agent is not signed in. Run it once in a terminal on its machine and sign in{}, \
         or give it an API key. Then send your message again.",
        example.unwrap_or_default()
    )
}

/// A request of the client's whose response means something.
#[derive(PartialEq)]
enum PendingRequest {
    Initialize,
    Open,
    Prompt,
    SetMode(String),
}

#[derive(Default)]
pub struct Decoder {
    text: TextStream,
    calls: Calls,
    /// By JSON-RPC id.
    pending: HashMap<String, PendingRequest>,
    plan: Plan,
    /// What a loaded history says that the user said.
    loaded_prompt: String,
    knows_history: bool,
    is_repeating_history: bool,
    total_cost_usd: Option<f64>,
}

impl Decoder {
    /// `instance` keeps this process's ids apart from an earlier one's. With `knows_history`, what
    /// `session/load` repeats is left out.
    pub fn new(instance: &str, knows_history: bool) -> Self {
        Self { calls: Calls::new(instance), knows_history, ..Self::default() }
    }

    /// Streamed text is masked here, since only here is a secret seen whole.
    pub fn set_masking(&mut self, masking: Masking) {
        self.text.masking = masking;
    }

    /// Chooses the dialect by the name that the agent gave in its response to `initialize`.
    pub fn set_agent_name(&mut self, reported: &str) {
        self.calls.dialect = programs::dialects().find(|dialect| dialect.is_spoken_by(reported));
    }

    /// The id of the approval for the agent's request with this JSON-RPC id.
    pub fn approval_id(&self, request: &Value) -> String {
        self.calls.approval_id(request)
    }

    /// A message to the agent.
    pub fn sent(&mut self, message: &Value, at: Timestamp) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        match Message::parse(message) {
            Message::Request { id, method, params } => {
                if let Some(request) = self.on_client_request(method, schema::read(params), &mut updates) {
                    self.pending.insert(id.to_string(), request);
                }
            }
            Message::Response { id, outcome } => {
                let response = outcome.map(schema::read).unwrap_or_default();
                updates.extend(self.calls.on_answer(id, &response, at));
            }
        }
        updates
    }

    /// A message from the agent.
    pub fn received(&mut self, message: &Value) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        match Message::parse(message) {
            Message::Request { id, method, params } => {
                self.on_agent_request(id, method, params, &mut updates)
            }
            Message::Response { id, outcome } => self.on_response(id, outcome, &mut updates),
        }
        updates
    }

    /// The last word so far, for when the agent has paused.
    pub fn flush(&mut self) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.text.flush(&mut updates);
        updates
    }

    /// Whatever was held back, for when no more of the message will come.
    pub fn finish(&mut self) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.text.end(&mut updates);
        updates
    }

    fn on_client_request(
        &mut self,
        method: &str,
        request: SessionRequest,
        updates: &mut Vec<AgentUpdate>,
    ) -> Option<PendingRequest> {
        match method {
            method::INITIALIZE => Some(PendingRequest::Initialize),
            method::NEW_SESSION | method::LOAD_SESSION | method::RESUME_SESSION => {
                self.is_repeating_history = method == method::LOAD_SESSION && self.knows_history;
                self.calls.folder.clone_from(&request.cwd);
                push_fact(updates, request.cwd.map(Fact::Folder));
                Some(PendingRequest::Open)
            }
            method::PROMPT => {
                self.text.end(updates);
                self.calls.begin_turn();
                let blocks: Vec<_> = request.prompt.iter().map(ContentBlock::to_text).collect();
                updates.push(AgentUpdate::Prompt(blocks.join("\n\n")));
                updates.push(AgentUpdate::Turn(TurnEvent::Began));
                Some(PendingRequest::Prompt)
            }
            method::SET_MODE => request.mode_id.map(PendingRequest::SetMode),
            method::CANCEL => {
                self.calls.is_cancelling = true;
                None
            }
            method::CLOSE_SESSION => {
                updates.push(AgentUpdate::Ended);
                None
            }
            _ => None,
        }
    }

    fn on_agent_request(&mut self, id: &Value, method: &str, params: &Value, updates: &mut Vec<AgentUpdate>) {
        match method {
            method::UPDATE if !self.is_repeating_history => {
                self.on_update(SessionUpdate::parse(params), updates);
            }
            method::REQUEST_PERMISSION => {
                self.text.end(updates);
                updates.push(self.calls.ask_permission(id, schema::read(params)));
            }
            method::ELICIT => {
                self.text.end(updates);
                updates.extend(self.calls.ask_questions(id, params));
            }
            method::CANCEL_REQUEST => updates.extend(self.calls.withdraw(&params["requestId"])),
            _ => {}
        }
    }

    fn on_response(&mut self, id: &Value, outcome: Result<&Value, &Value>, updates: &mut Vec<AgentUpdate>) {
        let Some(request) = self.pending.remove(&id.to_string()) else { return };
        match (request, outcome) {
            (PendingRequest::Initialize, Ok(result)) => {
                if let Some(name) = schema::read::<InitializeResponse>(result).agent_info.name {
                    self.set_agent_name(&name);
                }
            }
            (PendingRequest::Open, _) => self.on_opened(outcome.ok().map(schema::read), updates),
            (PendingRequest::SetMode(mode), Ok(_)) => updates.push(AgentUpdate::Session(Fact::Mode(mode))),
            (PendingRequest::Prompt, Ok(result)) => self.end_turn(&schema::read(result), updates),
            (PendingRequest::Prompt, Err(error)) => self.fail_turn(&schema::read(error), updates),
            (PendingRequest::Initialize | PendingRequest::SetMode(_), Err(_)) => {}
        }
    }

    fn on_opened(&mut self, response: Option<SessionResponse>, updates: &mut Vec<AgentUpdate>) {
        self.end_loaded_prompt(updates);
        self.text.end(updates);
        self.is_repeating_history = false;
        let Some(SessionResponse { session_id, modes }) = response else { return };
        self.knows_history = true;
        updates.extend(session_id.map(AgentUpdate::Conversation));
        push_fact(updates, modes.available_modes.map(Fact::Modes));
        push_fact(updates, modes.current_mode_id.map(Fact::Mode));
        updates.push(AgentUpdate::Turn(TurnEvent::Ready));
    }

    fn end_turn(&mut self, response: &PromptResponse, updates: &mut Vec<AgentUpdate>) {
        self.text.end(updates);
        let tokens = &response.usage;
        let cached = tokens.cached_read_tokens.saturating_add(tokens.cached_write_tokens);
        let usage = Usage {
            tokens_in: tokens.input_tokens.saturating_add(cached),
            tokens_out: tokens.output_tokens,
            total_cost_usd: self.total_cost_usd,
        };
        if usage != Usage::default() {
            updates.push(AgentUpdate::Usage(usage));
        }
        let notice = match response.stop_reason {
            StopReason::EndTurn => return updates.push(AgentUpdate::Turn(TurnEvent::Finished)),
            StopReason::Cancelled if self.calls.is_cancelling => {
                self.calls.cancel_open(updates);
                "Stopped."
            }
            StopReason::Cancelled => "The agent ended its turn early.",
            StopReason::Refusal => "The model refused to go on.",
            StopReason::MaxTokens | StopReason::MaxTurnRequests => {
                "The turn reached its limit. Send a message to go on."
            }
        };
        updates.push(AgentUpdate::Turn(TurnEvent::Interrupted));
        updates.push(AgentUpdate::Notice(notice.to_owned()));
    }

    fn fail_turn(&mut self, error: &RpcError, updates: &mut Vec<AgentUpdate>) {
        self.text.end(updates);
        let message = if error.code == Some(RpcError::AUTH_REQUIRED) {
            sign_in_remedy()
        } else {
            let cause = error.message.as_deref().unwrap_or("no reason was given");
            format!("The turn failed: {}. Send a message to go on.", cause.trim_end_matches('.'))
        };
        updates.push(AgentUpdate::Turn(TurnEvent::Interrupted));
        updates.push(AgentUpdate::Failed(message));
    }

    fn on_update(&mut self, update: SessionUpdate, updates: &mut Vec<AgentUpdate>) {
        if !matches!(update, SessionUpdate::UserMessage(_)) {
            self.end_loaded_prompt(updates);
        }
        match update {
            SessionUpdate::AgentMessage(chunk) => self.add_text(&chunk, MessageKind::Reply, updates),
            SessionUpdate::AgentThought(chunk) => self.add_text(&chunk, MessageKind::Thinking, updates),
            // During a turn it only echoes the prompt.
            SessionUpdate::UserMessage(chunk) => {
                if self.pending.values().any(|request| *request == PendingRequest::Open) {
                    self.text.end(updates);
                    self.loaded_prompt.push_str(&chunk.content.to_text());
                }
            }
            SessionUpdate::ToolCall(call) => {
                self.text.end(updates);
                updates.extend(self.calls.begin(call));
            }
            SessionUpdate::ToolCallUpdate(call) => updates.extend(self.calls.update(call)),
            SessionUpdate::Plan(plan) => self.plan.replace(&plan.entries, updates),
            SessionUpdate::Usage(usage, context) => {
                if usage.cost.currency == "USD" {
                    self.total_cost_usd = usage.cost.amount.or(self.total_cost_usd);
                }
                push_fact(updates, context.map(Fact::Context));
            }
            SessionUpdate::Info(change) => push_fact(updates, change.title.map(Fact::Title)),
            SessionUpdate::Mode(change) => push_fact(updates, change.current_mode_id.map(Fact::Mode)),
            SessionUpdate::Options(change) => {
                let mode = change.config_options.iter().find(|option| option.category == "mode");
                push_fact(updates, mode.and_then(|option| option.current_value.clone()).map(Fact::Mode));
            }
            SessionUpdate::Unknown => {}
        }
    }

    fn add_text(&mut self, chunk: &ContentChunk, kind: MessageKind, updates: &mut Vec<AgentUpdate>) {
        self.text.add(&chunk.message_id, kind, &chunk.content.to_text(), updates);
    }

    fn end_loaded_prompt(&mut self, updates: &mut Vec<AgentUpdate>) {
        if !self.loaded_prompt.is_empty() {
            updates.push(AgentUpdate::Prompt(std::mem::take(&mut self.loaded_prompt)));
        }
    }
}

fn push_fact(updates: &mut Vec<AgentUpdate>, fact: Option<Fact>) {
    updates.extend(fact.map(AgentUpdate::Session));
}
