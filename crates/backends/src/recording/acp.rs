//! Recorded ACP traffic: a thread for each session.

use std::collections::HashMap;

use autopilot_agents::acp::Decoder;
use autopilot_agents::programs;
use autopilot_agents::schema::method;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::recording::{Masking, RecordedThread, Recording};
use serde_json::Value;

use super::journal::Journal;

struct Session {
    id: String,
    decoder: Decoder,
    journal: Journal,
}

impl Session {
    /// `agent` is the name that the agent gave itself, and `index` counts the sessions before this one.
    fn new(id: &str, agent: &str, index: usize, masking: Masking) -> Self {
        let mut decoder = Decoder::new("acp", false);
        decoder.set_agent_name(agent);
        decoder.set_masking(masking);
        // The default program's adapter has had several names.
        let renamed = Some(programs::DEFAULT).filter(|program| agent.contains(program.name()));
        let name = programs::introduced_as(agent).or(renamed).map_or(agent, |program| program.name());
        Self { id: id.to_owned(), decoder, journal: Journal::new(name, index, masking) }
    }

    fn append(&mut self, at: Timestamp, decode: impl FnOnce(&mut Decoder) -> Vec<AgentUpdate>) {
        for update in decode(&mut self.decoder) {
            self.journal.append(update, at);
        }
    }

    fn finish(mut self, at: Timestamp) -> RecordedThread {
        self.append(at, Decoder::finish);
        let title = self.journal.title().unwrap_or(&self.id).to_owned();
        RecordedThread { id: self.id, title, ops: self.journal.take(true) }
    }
}

/// The requests that await a response, by whether the client sent them and by their id.
#[derive(Default)]
struct Requests<'a>(HashMap<(bool, String), &'a Value>);

impl<'a> Requests<'a> {
    /// A response or a cancellation names no session, so it goes where its request went.
    fn request_for(&mut self, message: &'a Value, is_sent: bool) -> &'a Value {
        let request = match (message.get("method"), message.get("id")) {
            (Some(_), Some(id)) => {
                self.0.insert((is_sent, id.to_string()), message);
                None
            }
            (None, Some(id)) => self.0.remove(&(!is_sent, id.to_string())),
            (_, None) => {
                let cancelled = message["params"].get("requestId");
                cancelled.and_then(|id| self.0.get(&(is_sent, id.to_string())).copied())
            }
        };
        request.unwrap_or(message)
    }
}

/// The recording, if the lines are JSON-RPC messages that name a session.
pub(super) fn read(lines: &[Value], masking: Masking) -> Option<Recording> {
    let began_at = began_at(lines);
    let mut now = began_at;
    let mut agent = "agent";
    let mut sessions: Vec<Session> = Vec::new();
    let mut requests = Requests::default();
    for line in lines.iter().filter(|line| line["msg"].is_object()) {
        let message = &line["msg"];
        let is_sent = line["dir"] == "send";
        now = now.max(began_at.shifted(line["t"].as_f64().unwrap_or(0.0) as i64));
        agent = message["result"]["agentInfo"]["name"].as_str().unwrap_or(agent);
        let request = requests.request_for(message, is_sent);
        // A new session has no id until the response, so its request is decoded only then.
        let is_new_session = request["method"] == method::NEW_SESSION && !is_sent;
        let named_in = if is_new_session { &message["result"] } else { &request["params"] };
        let Some(id) = named_in["sessionId"].as_str() else { continue };
        let index = sessions.iter().position(|session| session.id == id).unwrap_or(sessions.len());
        if index == sessions.len() {
            sessions.push(Session::new(id, agent, index, masking));
        }
        let session = &mut sessions[index];
        if is_new_session {
            session.append(now, |decoder| decoder.sent(request, now));
        }
        session.append(
            now,
            |decoder| if is_sent { decoder.sent(message, now) } else { decoder.received(message) },
        );
    }
    let threads: Vec<_> = sessions.into_iter().map(|session| session.finish(now)).collect();
    (!threads.is_empty()).then_some(Recording { threads, ended_at: now, warnings: Vec::new() })
}

/// A line's own time counts from the start. Only a session's title comes with a date.
fn began_at(lines: &[Value]) -> Timestamp {
    let dated = |line: &Value| {
        let at: Timestamp = line["msg"]["params"]["update"]["updatedAt"].as_str()?.parse().ok()?;
        Some(at.shifted(line["t"].as_i64()?.saturating_neg()))
    };
    lines.iter().find_map(dated).unwrap_or_default()
}
