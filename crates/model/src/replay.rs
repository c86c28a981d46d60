//! A recording at its end, for the window and as JSON.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{RecordingSource, ReplayEvent};
use autopilot_protocol::op::{CallState, Voice};
use autopilot_protocol::recording::{Masking, RecordedThread, Recording};
use autopilot_protocol::room_state::RoomState;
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
    /// The fraction that has been read, until all of it has.
    pub progress: Option<f32>,
    pub masking: Masking,
    /// Where it can be read again, with the other masking.
    pub source: Option<RecordingSource>,
    /// What an error calls it.
    pub name: String,
    /// Whether `threads` holds only an empty one, which stands in for the first that is read.
    has_placeholder: bool,
}

/// One conversation of a recording.
#[derive(Clone, Debug)]
pub struct ReplayedThread {
    pub id: String,
    pub title: String,
    pub conversation: Conversation,
}

impl From<Recording> for Replay {
    fn from(recording: Recording) -> Self {
        let mut replay = Self::reading(String::new());
        replay.apply(ReplayEvent::End(recording));
        replay
    }
}

impl Replay {
    /// Threads that have been played already.
    pub fn of_threads(threads: Vec<ReplayedThread>, ended_at: Timestamp) -> Self {
        Self { threads, ended_at, progress: None, has_placeholder: false, ..Self::reading(String::new()) }
    }

    /// A recording of which nothing has been read yet.
    pub(crate) fn reading(name: String) -> Self {
        let threads = vec![ReplayedThread {
            id: String::new(),
            title: name.clone(),
            conversation: Conversation::default(),
        }];
        Self {
            threads,
            shown: 0,
            ended_at: Timestamp::default(),
            warnings: Vec::new(),
            progress: Some(0.0),
            masking: Masking::On,
            source: None,
            name,
            has_placeholder: true,
        }
    }

    pub(crate) fn apply(&mut self, event: ReplayEvent) {
        let (recording, progress) = match event {
            ReplayEvent::Piece(recording, fraction) => (recording, Some(fraction)),
            ReplayEvent::End(recording) => (recording, None),
            ReplayEvent::Failed(error) => {
                self.progress = None;
                return self.warnings.push(format!(
                    "Cannot replay {:?}: {}.",
                    self.name,
                    error.message.trim_end_matches('.')
                ));
            }
        };
        self.progress = progress;
        self.ended_at = recording.ended_at;
        self.warnings.extend(recording.warnings);
        for RecordedThread { id, title, ops } in recording.threads {
            if std::mem::take(&mut self.has_placeholder) {
                self.threads.clear();
            }
            match self.threads.iter_mut().find(|thread| thread.id == id) {
                Some(thread) => {
                    thread.title = title;
                    thread.conversation.extend(ops);
                }
                None => {
                    let mut conversation = Conversation::default();
                    conversation.extend(ops);
                    self.threads.push(ReplayedThread { id, title, conversation });
                }
            }
        }
        let has_entries = |thread: &ReplayedThread| !thread.conversation.thread.entries().is_empty();
        if !has_entries(self.shown()) {
            self.shown = self.threads.iter().position(has_entries).unwrap_or(0);
        }
    }

    /// The conversation on screen.
    pub fn shown(&self) -> &ReplayedThread {
        &self.threads[self.shown]
    }

    /// What `autopilot replay --json` prints.
    pub fn to_json(&self) -> Value {
        let mut state = RoomState::default();
        let mut threads = Vec::new();
        for ReplayedThread { id, title, conversation } in &self.threads {
            state.merge(conversation.state.clone());
            let entries: Vec<_> = conversation.thread.entries().iter().map(entry_json).collect();
            threads.push(json!({"id": id, "title": title, "entries": entries}));
        }
        let agents = state
            .agents
            .iter()
            .map(|(name, agent)| json!({"name": name, "status": assess(agent, self.ended_at).status}));
        json!({"threads": threads, "agents": agents.collect::<Vec<_>>()})
    }
}

fn entry_json(entry: &Entry) -> Value {
    let sender = entry.author().map(|author| &author.name);
    match &entry.body {
        Body::Said(said) => {
            if said.chat_message.voice == Voice::Thinking {
                let text = &said.chat_message.text;
                return json!({"kind": Voice::System, "thinking": true, "sender": sender, "text": text});
            }
            json!({"kind": said.chat_message.voice, "sender": sender, "text": said.chat_message.text})
        }
        Body::Call(call) => json!({
            "kind": "tool",
            "sender": sender,
            "id": call.id,
            "name": call.name(),
            "state": call.state(),
            "outcome_lost": call.state() == CallState::Lost,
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
