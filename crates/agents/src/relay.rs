//! The frames of an Autopilot worker's relay. Nothing in them has an id, and an answer comes three times.

use autopilot_protocol::agent::{AgentUpdate, TurnEvent, Usage};
use autopilot_protocol::approval::{Approval, Choice};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::MessageKind;
use serde_json::Value;

use crate::json::text_of;
use crate::speech::Speech;

/// Decodes one turn, which on this relay is a whole session.
#[derive(Default)]
pub struct Decoder {
    session: String,
    speech: Speech,
    /// The text since the last repeat.
    streamed: String,
    last_message: String,
    /// The open call's id and tool.
    call: Option<(String, String)>,
    was_call_asked: bool,
    calls: u64,
    request: Option<String>,
    is_over: bool,
}

impl Decoder {
    /// For the session with this id.
    pub fn new(session: &str) -> Self {
        Self { session: session.to_owned(), ..Self::default() }
    }

    /// The session's id.
    pub fn session(&self) -> &str {
        &self.session
    }

    /// Whether the turn has ended.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether the request with this id is the one that waits. After this, it no longer does.
    pub fn take_request(&mut self, approval: &str) -> bool {
        self.request.take_if(|waiting| waiting == approval).is_some()
    }

    /// Whether `frame` is about this session.
    pub fn concerns(&self, frame: &Value) -> bool {
        frame.get("chunk").unwrap_or(frame)["session_id"] == *self.session
    }

    /// A frame from the relay.
    pub fn frame(&mut self, frame: &Value) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        if self.is_over || !self.concerns(frame) {
            return reports;
        }
        match frame["type"].as_str().unwrap_or_default() {
            "claude_chunk" => self.chunk(&frame["chunk"], &mut reports),
            "claude_tool_approval" => {
                // A request is a call of its own, unless its tool has only just been announced.
                if self.was_call_asked {
                    self.close_call(&mut reports);
                }
                let id = self.open_call(frame["tool"].as_str().unwrap_or("tool"), &mut reports);
                self.calls += 1;
                let approval = Approval {
                    id: format!("{}-{}", self.session, self.calls),
                    input: frame["params"].clone(),
                    choices: vec![Choice::allow(), Choice::deny()],
                    ..Approval::default()
                };
                (self.request, self.was_call_asked) = (Some(approval.id.clone()), true);
                let report = CallReport {
                    input: Some(frame["params"].clone()),
                    approval: Some(Box::new(approval)),
                    ..CallReport::default()
                };
                reports.push(AgentUpdate::call(&self.session, &id, CallState::AwaitingApproval, report));
            }
            "claude_error" if frame["error"] == "stopped" => {
                return self.interrupt(AgentUpdate::Notice("Stopped.".to_owned()));
            }
            "claude_error" => return self.interrupt(failure(&frame["error"])),
            _ => {}
        }
        reports
    }

    /// Ends the turn early, for the reason that `why` gives.
    pub fn interrupt(&mut self, why: AgentUpdate) -> Vec<AgentUpdate> {
        let mut reports = Vec::new();
        self.speech.end(&mut reports);
        self.is_over = true;
        reports.extend([AgentUpdate::Turn(TurnEvent::Interrupted), why]);
        reports
    }

    fn chunk(&mut self, chunk: &Value, reports: &mut Vec<AgentUpdate>) {
        let delta = chunk["delta"].as_str().unwrap_or_default();
        match chunk["chunk_type"].as_str().unwrap_or_default() {
            "text" if delta == self.streamed => self.end_message(reports),
            "text" if self.streamed.is_empty() && delta == self.last_message => {}
            "text" => self.say(delta, reports),
            "tool_start" => _ = self.open_call(chunk["tool"]["name"].as_str().unwrap_or("tool"), reports),
            "done" => {
                self.close_call(reports);
                let shown = if self.streamed.is_empty() { &self.last_message } else { &self.streamed };
                match delta.strip_prefix(shown.as_str()) {
                    Some(rest) => self.say(rest, reports),
                    None => {
                        self.end_message(reports);
                        self.say(delta, reports);
                    }
                }
                self.end_message(reports);
                let count = |field: &str| chunk["usage"][field].as_u64().unwrap_or(0);
                let tokens_in = ["input_tokens", "cache_read_tokens", "cache_write_tokens"]
                    .map(count)
                    .into_iter()
                    .fold(0, u64::saturating_add);
                reports.extend(chunk["usage"].is_object().then(|| {
                    AgentUpdate::Usage(Usage {
                        tokens_in,
                        tokens_out: count("output_tokens"),
                        total_cost_usd: None,
                    })
                }));
                reports.push(AgentUpdate::Turn(TurnEvent::Finished));
                self.is_over = true;
            }
            "error" => reports.extend(self.interrupt(failure(&chunk["delta"]))),
            _ => {}
        }
    }

    fn say(&mut self, text: &str, reports: &mut Vec<AgentUpdate>) {
        if !text.is_empty() {
            self.close_call(reports);
            self.streamed.push_str(text);
            self.speech.add("", MessageKind::Reply, text, reports);
        }
    }

    fn end_message(&mut self, reports: &mut Vec<AgentUpdate>) {
        self.speech.end(reports);
        if !self.streamed.is_empty() {
            self.last_message = std::mem::take(&mut self.streamed);
        }
    }

    /// A start is repeated on every tick of its tool.
    fn open_call(&mut self, tool: &str, reports: &mut Vec<AgentUpdate>) -> String {
        if let Some((id, _)) = self.call.as_ref().filter(|(_, open)| open == tool) {
            return id.clone();
        }
        self.end_message(reports);
        self.close_call(reports);
        self.calls += 1;
        let id = self.calls.to_string();
        reports.push(AgentUpdate::call(
            &self.session,
            &id,
            CallState::Running,
            CallReport { name: Some(tool.to_owned()), ..CallReport::default() },
        ));
        (self.call, self.was_call_asked) = (Some((id.clone(), tool.to_owned())), false);
        id
    }

    /// The relay never says that a tool is done, only what comes after it.
    fn close_call(&mut self, reports: &mut Vec<AgentUpdate>) {
        reports.extend(self.call.take().map(|(id, _)| {
            AgentUpdate::call(&self.session, &id, CallState::Completed, CallReport::default())
        }));
    }
}

fn failure(cause: &Value) -> AgentUpdate {
    let cause = text_of(cause).unwrap_or_else(|| "no reason was given".to_owned());
    AgentUpdate::Failed(format!(
        "The agent failed: {}. Check the connector's terminal, and send your message again.",
        cause.trim_end_matches('.')
    ))
}
