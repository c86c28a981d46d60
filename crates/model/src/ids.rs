//! Names for conversations and threads. Messages and effects carry them, so none means "the one on screen".

use autopilot_protocol::ids::RoomId;
use autopilot_protocol::stable_hash;
use serde::{Deserialize, Serialize};

/// A room's channel, or one agent in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ConversationId {
    pub room: RoomId,
    /// `None` is the channel, which shows everyone.
    pub agent: Option<String>,
}

impl ConversationId {
    pub fn channel(room: RoomId) -> Self {
        Self { room, agent: None }
    }

    pub fn with_agent(room: RoomId, agent: impl Into<String>) -> Self {
        Self { room, agent: Some(agent.into()) }
    }

    /// An agent's name may be too long for a file's.
    pub(crate) fn storage_name(&self) -> String {
        format!("{}.{:016x}", self.room, stable_hash(self.agent.as_deref().unwrap_or_default()))
    }

    /// Whether what is from, for or about `agent` belongs in this conversation.
    pub fn includes(&self, agent: &str) -> bool {
        self.agent.as_deref().is_none_or(|name| name == agent)
    }
}

/// Any thread that can be drawn. Each keeps its own scroll position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ThreadId {
    Conversation(ConversationId),
    /// The overlay of the exploration with this number.
    Overlay(u64),
    /// A thread of the recording with this number.
    Replay {
        recording: u64,
        index: usize,
    },
    /// The room under the timeline's playhead.
    Snapshot,
}

impl ThreadId {
    /// The room that it is live in.
    pub fn room(&self) -> Option<&RoomId> {
        if let Self::Conversation(id) = self { Some(&id.room) } else { None }
    }
}

impl From<ConversationId> for ThreadId {
    fn from(id: ConversationId) -> Self {
        Self::Conversation(id)
    }
}
