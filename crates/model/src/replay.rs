//! A recording at its end, for the window and as JSON.

use autopilot_protocol::Timestamp;
use autopilot_protocol::recording::Recording;
use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::thread::{Body, Entry};

/// The state at the end of a recording.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The conversation's id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What it came to.
    pub conversation: Conversation,
    /// The moment at which agents are judged.
    pub ended_at: Timestamp,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

impl From<Recording> for Replay {
    fn from(recording: Recording) -> Self {
        let Recording { id, title, ops, ended_at, warnings } = recording;
        let mut conversation = Conversation::default();
        conversation.extend(ops);
        Self { id, title, conversation, ended_at, warnings }
    }
}

impl Replay {
    /// What `autopilot replay --json` prints.
    pub fn to_json(&self) -> Value {
        let Conversation { thread, board } = &self.conversation;
        let entries: Vec<_> = thread.entries().iter().map(entry_json).collect();
        let agents: Vec<_> = board
            .agents
            .iter()
            .map(|(name, agent)| json!({"name": name, "status": agent.standing(self.ended_at).status}))
            .collect();
        json!({"threads": [{"id": self.id, "title": self.title, "entries": entries}], "agents": agents})
    }
}

fn entry_json(entry: &Entry) -> Value {
    let sender = entry.author().map(|author| &author.name);
    match &entry.body {
        Body::Said(said) => {
            json!({"kind": said.utterance.voice, "sender": sender, "text": said.utterance.text})
        }
        Body::Call(call) => json!({
            "kind": "tool",
            "sender": sender,
            "id": call.id,
            "name": call.name(),
            "state": call.state(),
            "duration_ms": call.duration().map(|duration| duration.as_millis() as u64),
            "input": call.input(),
            "result": call.result,
            "error": call.error,
            "logs": call.logs().collect::<Vec<_>>(),
        }),
    }
}
