//! One session of the Agent Client Protocol, read from both directions of its JSON-RPC traffic.

mod call;
mod calls;
mod diff_pacing;
pub mod form;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::Diff;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::session::{Abilities, Fact};
use serde_json::Value;

use crate::program::Program;
use crate::programs;
use crate::schema::{
    self, ContentBlock, ContentChunk, InitializeResponse, Message, PromptResponse, RpcError, SessionChange,
    SessionRequest, SessionResponse, SessionUpdate, StopReason, method,
};
use crate::text_stream::TextStream;
use calls::Calls;
pub use settings::{Change, Settings};

/// What to tell the user about [`RpcError::AUTH_REQUIRED`], from the agent that is `program` if that is known.
pub fn sign_in_remedy(program: Option<&dyn Program>) -> String {
    let hint =
        program.and_then(|program| Some(format!(" (for {}: {})", program.title(), program.sign_in_hint()?)));
    format!(
        "The agent is not signed in. Run it once in a terminal on its machine and sign in{}, \
         or give it an API key. Then send your message again.",
        hint.unwrap_or_default()
    )
}

/// A request of the client's whose response means something.
#[derive(PartialEq)]
enum PendingRequest {
    Initialize,
    Open,
    Prompt,
    SetMode(String),
    SetModel(String),
    SetOption,
}

#[derive(Default)]
pub struct Decoder {
    text: TextStream,
    calls: Calls,
    /// By JSON-RPC id.
    pending: HashMap<String, PendingRequest>,
    program: Option<&'static dyn Program>,
    settings: Settings,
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
        self.program = programs::introduced_as(reported);
        self.calls.dialect = self.program.map(|program| program.dialect());
    }

    /// The program that the agent has said that it is.
    pub fn program(&self) -> Option<&'static dyn Program> {
        self.program
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the request with this JSON-RPC id is yet to be shown. The agent's next word on its call shows it,
    /// and so does [`Self::flush`].
    pub fn is_incomplete(&self, request: &Value) -> bool {
        self.calls.is_incomplete(request)
    }

    /// The changes of the call with this id, if its agent may say that they failed although it made them.
    pub fn doubtful_diffs(&self, call_id: &str) -> &[Diff] {
        self.calls.doubtful_diffs(call_id)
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
                if self.calls.is_incomplete(id) {
                    self.calls.show_incomplete(None, &mut updates);
                }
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

    /// The last word so far and any request that is incomplete, for when the agent has paused.
    pub fn flush(&mut self) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.text.flush(&mut updates);
        self.calls.show_incomplete(None, &mut updates);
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
            method::NEW_SESSION | method::LOAD_SESSION | method::RESUME_SESSION | method::FORK_SESSION => {
                self.is_repeating_history = method == method::LOAD_SESSION && self.knows_history;
                self.calls.folder.clone_from(&request.cwd);
                push_facts(updates, request.cwd.map(Fact::Folder));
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
            method::SET_MODEL => request.model_id.map(PendingRequest::SetModel),
            method::SET_OPTION => Some(PendingRequest::SetOption),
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
            method::UPDATE => {
                let update = SessionUpdate::parse(params);
                if !self.is_repeating_history || matches!(update, SessionUpdate::Commands(_)) {
                    self.on_update(update, updates);
                }
            }
            method::REQUEST_PERMISSION => {
                self.text.end(updates);
                updates.extend(self.calls.ask_permission(id, schema::read(params)));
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
            (PendingRequest::Initialize, Ok(result)) => self.on_initialized(&schema::read(result), updates),
            (PendingRequest::Open, _) => self.on_opened(outcome.ok().map(schema::read), updates),
            (PendingRequest::SetMode(mode), Ok(_)) => push_facts(updates, [self.settings.on_mode(mode)]),
            (PendingRequest::SetModel(model), Ok(_)) => push_facts(updates, [self.settings.on_model(model)]),
            (PendingRequest::SetOption, Ok(result)) => self.on_options(schema::read(result), updates),
            (PendingRequest::Prompt, Ok(result)) => self.end_turn(&schema::read(result), updates),
            (PendingRequest::Prompt, Err(error)) => self.fail_turn(&schema::read(error), updates),
            // Whoever made the request tells the user.
            (_, Err(_)) => {}
        }
    }

    fn on_initialized(&mut self, response: &InitializeResponse, updates: &mut Vec<AgentUpdate>) {
        if let Some(name) = &response.agent_info.name {
            self.set_agent_name(name);
        }
        let abilities = Abilities {
            takes_images: response.agent_capabilities.prompt_capabilities.image,
            takes_messages_mid_turn: response.meta.steering.supported,
        };
        push_facts(updates, [Fact::Abilities(abilities)]);
    }

    fn on_options(&mut self, change: SessionChange, updates: &mut Vec<AgentUpdate>) {
        if let Some(options) = change.config_options {
            push_facts(updates, self.settings.on_options(&options));
        }
    }

    fn on_opened(&mut self, response: Option<SessionResponse>, updates: &mut Vec<AgentUpdate>) {
        self.end_loaded_prompt(updates);
        self.text.end(updates);
        self.is_repeating_history = false;
        let Some(mut response) = response else { return };
        self.knows_history = true;
        updates.extend(response.session_id.take().map(AgentUpdate::Conversation));
        push_facts(updates, self.settings.on_opened(response));
        updates.push(AgentUpdate::Turn(TurnEvent::Ready));
    }

    fn end_turn(&mut self, response: &PromptResponse, updates: &mut Vec<AgentUpdate>) {
        self.text.end(updates);
        let model = match &response.meta.quota.model_usage[..] {
            [only] => only.model.clone(),
            _ => None,
        };
        self.report_usage(Usage { model, ..Usage::of(response.usage.tokens()) }, updates);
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

    fn report_usage(&self, usage: Usage, updates: &mut Vec<AgentUpdate>) {
        if usage.tokens().total() > 0 || self.total_cost_usd.is_some() {
            updates.push(AgentUpdate::Usage(Usage { total_cost_usd: self.total_cost_usd, ..usage }));
        }
    }

    fn fail_turn(&mut self, error: &RpcError, updates: &mut Vec<AgentUpdate>) {
        self.text.end(updates);
        self.report_usage(Usage::default(), updates);
        let message = if error.needs_sign_in() {
            sign_in_remedy(self.program)
        } else {
            format!("The turn failed: {}. Send a message to go on.", error.cause())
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
                self.calls.begin(call, updates);
            }
            SessionUpdate::ToolCallUpdate(call) => self.calls.update(call, updates),
            SessionUpdate::Plan(plan) => self.calls.plan.replace(&plan.entries, updates),
            SessionUpdate::Usage(usage, context) => {
                if usage.cost.currency == "USD" {
                    self.total_cost_usd = usage.cost.amount.or(self.total_cost_usd);
                }
                push_facts(updates, context.map(Fact::Context));
            }
            SessionUpdate::Info(change) => push_facts(updates, change.title.map(Fact::Title)),
            SessionUpdate::Mode(change) => {
                push_facts(updates, change.current_mode_id.map(|mode| self.settings.on_mode(mode)));
            }
            SessionUpdate::Options(change) => self.on_options(change, updates),
            SessionUpdate::Commands(change) => {
                push_facts(updates, [Fact::Commands(settings::slash_commands(&change.available_commands))]);
            }
            SessionUpdate::Unknown => {}
        }
    }

    fn add_text(&mut self, chunk: &ContentChunk, kind: MessageKind, updates: &mut Vec<AgentUpdate>) {
        if let Some(image) = ImageRef::all_that_fit(chunk.content.data.as_deref()).pop() {
            self.text.end(updates);
            return updates.push(AgentUpdate::Image(image));
        }
        let text = chunk.content.to_text();
        match self.calls.dialect.and_then(|dialect| dialect.mode_in(&text)) {
            Some(mode) if self.settings.modes().iter().any(|known| known.id == mode) => {
                push_facts(updates, [self.settings.on_mode(mode.to_owned())]);
            }
            _ => self.text.add(&chunk.message_id, kind, &text, updates),
        }
    }

    fn end_loaded_prompt(&mut self, updates: &mut Vec<AgentUpdate>) {
        if !self.loaded_prompt.is_empty() {
            updates.push(AgentUpdate::Prompt(std::mem::take(&mut self.loaded_prompt)));
        }
    }
}

fn push_facts(updates: &mut Vec<AgentUpdate>, facts: impl IntoIterator<Item = Fact>) {
    updates.extend(facts.into_iter().map(AgentUpdate::Session));
}
