//! The frames of an Autopilot worker's relay. Nothing in them has an id, and an answer comes three times.

use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::approval::{Approval, Choice};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::usage::Tokens;
use serde_json::{Value, json};

use crate::json::{str_field, sum};
use crate::text_stream::TextStream;

struct OpenCall {
    id: String,
    tool: String,
    was_asked: bool,
}

/// Decodes one turn, which on this relay is a whole session.
#[derive(Default)]
pub struct Decoder {
    session: String,
    text: TextStream,
    /// The text since the last repeat.
    streamed: String,
    last_message: String,
    call: Option<OpenCall>,
    /// Numbers both calls and requests.
    last_id: u64,
    /// The id of the request that waits.
    request: Option<String>,
    is_over: bool,
}

impl Decoder {
    pub fn new(session: &str) -> Self {
        Self { session: session.to_owned(), ..Self::default() }
    }

    pub fn start_frame(&self, prompt: &str) -> Value {
        let request = json!({"model": "", "initial_prompt": prompt, "autonomy": "supervised"});
        json!({"type": "claude_create_session", "session_id": self.session, "request": request})
    }

    pub fn stop_frame(&self) -> Value {
        json!({"type": "claude_stop", "session_id": self.session})
    }

    /// The frame names no request, so there is one only for the request that waits, and only once.
    pub fn answer_frame(&mut self, approval: &str, is_allowed: bool) -> Option<Value> {
        self.request.take_if(|waiting| waiting == approval)?;
        let kind = "claude_tool_approval_response";
        Some(json!({"type": kind, "session_id": self.session, "approved": is_allowed}))
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether `frame` is about this session.
    pub fn concerns(&self, frame: &Value) -> bool {
        frame.get("chunk").unwrap_or(frame)["session_id"] == *self.session
    }

    pub fn frame(&mut self, frame: &Value) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        if self.is_over || !self.concerns(frame) {
            return updates;
        }
        match str_field(frame, "type") {
            "claude_chunk" => self.on_chunk(&frame["chunk"], &mut updates),
            "claude_tool_approval" => self.on_request(frame, &mut updates),
            "claude_error" if frame["error"] == "stopped" => {
                return self.interrupt(AgentUpdate::Notice("Stopped.".to_owned()));
            }
            "claude_error" => return self.interrupt(failure(&frame["error"])),
            _ => {}
        }
        updates
    }

    /// Ends the turn early, and says why with `reason`.
    pub fn interrupt(&mut self, reason: AgentUpdate) -> Vec<AgentUpdate> {
        let mut updates = Vec::new();
        self.text.end(&mut updates);
        self.is_over = true;
        updates.extend([AgentUpdate::Turn(TurnEvent::Interrupted), reason]);
        updates
    }

    fn on_request(&mut self, frame: &Value, updates: &mut Vec<AgentUpdate>) {
        // A request is a call of its own, unless its tool has only just been announced.
        if self.call.as_ref().is_some_and(|call| call.was_asked) {
            self.close_call(updates);
        }
        let call = self.open_call(frame["tool"].as_str().unwrap_or("tool"), updates);
        call.was_asked = true;
        let call_id = call.id.clone();
        self.last_id += 1;
        let approval = Approval {
            id: format!("{}-{}", self.session, self.last_id),
            input: frame["params"].clone(),
            choices: vec![Choice::allow(), Choice::deny()],
            ..Approval::default()
        };
        self.request = Some(approval.id.clone());
        let report = CallReport {
            input: Some(approval.input.clone()),
            approval: Some(Box::new(approval)),
            ..CallReport::default()
        };
        updates.push(AgentUpdate::call(&self.session, &call_id, CallState::AwaitingApproval, report));
    }

    fn on_chunk(&mut self, chunk: &Value, updates: &mut Vec<AgentUpdate>) {
        let delta = str_field(chunk, "delta");
        match str_field(chunk, "chunk_type") {
            "text" if delta == self.streamed => self.end_message(updates),
            "text" if self.streamed.is_empty() && delta == self.last_message => {}
            "text" => self.add_text(delta, updates),
            "tool_start" => _ = self.open_call(chunk["tool"]["name"].as_str().unwrap_or("tool"), updates),
            "done" => self.finish(delta, &chunk["usage"], updates),
            "error" => updates.extend(self.interrupt(failure(&chunk["delta"]))),
            _ => {}
        }
    }

    fn finish(&mut self, answer: &str, usage: &Value, updates: &mut Vec<AgentUpdate>) {
        self.close_call(updates);
        let shown = if self.streamed.is_empty() { &self.last_message } else { &self.streamed };
        match answer.strip_prefix(shown.as_str()) {
            Some(rest) => self.add_text(rest, updates),
            None => {
                self.end_message(updates);
                self.add_text(answer, updates);
            }
        }
        self.end_message(updates);
        if usage.is_object() {
            let [input, output, cache_read, cache_write] =
                ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"]
                    .map(|field| sum(usage, &[field]));
            updates.push(AgentUpdate::Usage(Usage::of(Tokens { input, output, cache_read, cache_write })));
        }
        updates.push(AgentUpdate::Turn(TurnEvent::Finished));
        self.is_over = true;
    }

    fn add_text(&mut self, text: &str, updates: &mut Vec<AgentUpdate>) {
        if !text.is_empty() {
            self.close_call(updates);
            self.streamed.push_str(text);
            self.text.add("", MessageKind::Reply, text, updates);
        }
    }

    fn end_message(&mut self, updates: &mut Vec<AgentUpdate>) {
        self.text.end(updates);
        if !self.streamed.is_empty() {
            self.last_message = std::mem::take(&mut self.streamed);
        }
    }

    /// A start is repeated on every tick of its tool.
    fn open_call(&mut self, tool: &str, updates: &mut Vec<AgentUpdate>) -> &mut OpenCall {
        if let Some(call) = self.call.take_if(|call| call.tool == tool) {
            return self.call.insert(call);
        }
        self.end_message(updates);
        self.close_call(updates);
        self.last_id += 1;
        let id = self.last_id.to_string();
        let report = CallReport { name: Some(tool.to_owned()), ..CallReport::default() };
        updates.push(AgentUpdate::call(&self.session, &id, CallState::Running, report));
        self.call.insert(OpenCall { id, tool: tool.to_owned(), was_asked: false })
    }

    /// The relay never says how a tool ended, only what comes after it.
    fn close_call(&mut self, updates: &mut Vec<AgentUpdate>) {
        if let Some(call) = self.call.take() {
            let error = Some("A worker's relay does not say how a call ends.".to_owned());
            let report = CallReport { error, ..CallReport::default() };
            updates.push(AgentUpdate::call(&self.session, &call.id, CallState::Lost, report));
        }
    }
}

fn failure(cause: &Value) -> AgentUpdate {
    let cause = cause.as_str().unwrap_or("no reason was given").trim_end_matches('.');
    AgentUpdate::Failed(format!(
        "The agent failed: {cause}. Check the connector's terminal, and send your message again."
    ))
}
