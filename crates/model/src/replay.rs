//! A recording at its end, for the window and as JSON.

use autopilot_protocol::Timestamp;
use autopilot_protocol::board::Board;
use autopilot_protocol::op::Voice;
use autopilot_protocol::recording::{self, RecordedThread, Recording};
use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::thread::{Body, Entry};

/// The state at the end of a recording.
#[derive(Clone, Debug)]
pub struct Replay {
    /// Its conversations, of which there is at least one.
    pub threads: Vec<ReplayedThread>,
    /// The index of the one on screen.
    pub shown: usize,
    /// The moment at which agents are judged.
    pub ended_at: Timestamp,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// One conversation of a recording.
#[derive(Clone, Debug)]
pub struct ReplayedThread {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What it came to.
    pub conversation: Conversation,
}

impl From<Recording> for Replay {
    fn from(recording: Recording) -> Self {
        let Recording { threads, ended_at, warnings } = recording;
        let play = |RecordedThread { id, title, ops }| {
            let mut conversation = Conversation::default();
            conversation.extend(ops);
            ReplayedThread { id, title, conversation }
        };
        let threads: Vec<_> = threads.into_iter().map(play).collect();
        let shown =
            threads.iter().position(|thread| !thread.conversation.thread.entries().is_empty()).unwrap_or(0);
        Self { threads, shown, ended_at, warnings }
    }
}

impl Replay {
    /// A file's recording, or an empty one whose warning says why there is none.
    pub fn of_file(name: &str, bytes: &[u8]) -> Self {
        Self::from(recording::read(bytes).unwrap_or_else(|error| Recording {
            threads: vec![RecordedThread { title: name.to_owned(), ..RecordedThread::default() }],
            warnings: vec![format!("Cannot replay {name:?}: {error}.")],
            ..Recording::default()
        }))
    }

    /// The conversation on screen.
    pub fn shown(&self) -> &ReplayedThread {
        &self.threads[self.shown]
    }

    /// What `autopilot replay --json` prints.
    pub fn to_json(&self) -> Value {
        let mut board = Board::default();
        let mut threads = Vec::new();
        for ReplayedThread { id, title, conversation } in &self.threads {
            board.merge(conversation.board.clone());
            threads.push(json!({"id": id, "title": title, "entries": Vec::from_iter(conversation.thread.entries().iter().map(entry_json))}));
        }
        let agents = board
            .agents
            .iter()
            .map(|(name, agent)| json!({"name": name, "status": agent.standing(self.ended_at).status}));
        json!({"threads": threads, "agents": agents.collect::<Vec<_>>()})
    }
}

fn entry_json(entry: &Entry) -> Value {
    let sender = entry.author().map(|author| &author.name);
    match &entry.body {
        Body::Said(said) => {
            if said.utterance.voice == Voice::Thinking {
                return json!({"kind": Voice::System, "thinking": true, "sender": sender, "text": said.utterance.text});
            }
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
            "parent": call.parent,
            "diffs": call.diffs(),
            "decision": call.decision(),
        }),
    }
}
