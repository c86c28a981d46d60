//! Claude Code's hook payloads and transcripts: a thread for each session.

use autopilot_agents::{hooks, transcript};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::arguments::preview;
use autopilot_protocol::recording::RecordedThread;
use serde::Deserialize;
use serde_json::Value;

use super::journal::Journal;

#[derive(Default)]
struct Session {
    id: String,
    first_prompt: Option<String>,
    hooks: hooks::Decoder,
    transcript: transcript::Decoder,
    journal: Journal,
}

#[derive(Default)]
pub(super) struct Sessions {
    sessions: Vec<Session>,
    pub ended_at: Timestamp,
}

pub(super) fn is_line(line: &Value) -> bool {
    hooks::identify(line).is_some() || transcript::is_line(line)
}

impl Sessions {
    /// Files a line, and says whether it is of either format.
    pub(super) fn add(&mut self, line: &Value) -> bool {
        let hooked = hooks::identify(line).map(|(id, _)| id);
        if hooked.is_none() && !line["type"].is_string() {
            return false;
        }
        // One transcript is one conversation, even where resuming it changed its id.
        let index =
            self.sessions.iter().position(|session| hooked.is_none_or(|id| id == session.id)).unwrap_or_else(
                || {
                    let name = super::numbered("claude", self.sessions.len());
                    self.sessions.push(Session {
                        id: hooked.unwrap_or_default().to_owned(),
                        journal: Journal::new(&name),
                        ..Session::default()
                    });
                    self.sessions.len() - 1
                },
            );
        let session = &mut self.sessions[index];
        if session.id.is_empty() {
            line["sessionId"].as_str().unwrap_or_default().clone_into(&mut session.id);
        }
        self.ended_at = Timestamp::deserialize(&line["timestamp"]).unwrap_or(self.ended_at);
        for report in
            if hooked.is_some() { session.hooks.event(line, None) } else { session.transcript.line(line) }
        {
            if let (AgentUpdate::Prompt(text), None) = (&report, &session.first_prompt) {
                session.first_prompt = Some(preview(&autopilot_text::redact::redact(text).into()));
            }
            session.journal.file(report, self.ended_at);
        }
        true
    }

    /// What was filed since the last call. A thread waits until it has its id.
    pub(super) fn take(&mut self, is_last: bool) -> Vec<RecordedThread> {
        let thread = |session: &mut Session| {
            if is_last {
                session.journal.finish();
            }
            let title = session
                .journal
                .session
                .title
                .as_ref()
                .or(session.first_prompt.as_ref())
                .unwrap_or(&session.id)
                .clone();
            RecordedThread { id: session.id.clone(), title, ops: std::mem::take(&mut session.journal.ops) }
        };
        self.sessions.iter_mut().filter(|session| is_last || !session.id.is_empty()).map(thread).collect()
    }
}
