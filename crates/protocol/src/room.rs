//! Rooms on the wire: the Rooms worker's messages, agent events and tool calls, under one sequence number.

mod post;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Timestamp;
use crate::approval::Waiting;
use crate::author::Author;
use crate::inbox::RoomMarks;
use crate::publisher::Publisher;
pub use crate::record::{
    Activity, AgentEvent, CallRecord, Chunk, EventKind, Message, MessageKind, Record, SenderType,
    SessionRecord, Taken,
};
use crate::room_state::{Agent, RoomState, agent_color};
use crate::task::{Task, TaskId};
pub use post::{BODY_LIMIT, Invalid, NewCall, NewEvent, NewMessage, Post, Stamp};

/// The exact bytes that keep a socket alive.
pub const PING: &str = r#"{"type":"ping"}"#;
/// The answer to [`PING`].
pub const PONG: &str = r#"{"type":"pong"}"#;

/// A room, with enough to show it in a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Room {
    pub id: String,
    pub name: String,
    pub created_at: Timestamp,
    /// The sequence number of its latest record.
    pub last_seq: u64,
    pub message_count: u64,
    /// Its agents by name.
    pub agents: BTreeMap<String, Agent>,
    /// The repository whose agents it holds: a folder's path, or `owner/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// The calls that wait for a person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<Waiting>,
    /// Which of its inbox items are cleared or snoozed.
    #[serde(skip_serializing_if = "RoomMarks::is_untouched")]
    pub inbox: RoomMarks,
    /// Present if the room is a copy of another hub's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
}

impl Room {
    /// One of its agents, with its colour.
    pub fn author(&self, name: &str) -> Author {
        Author { name: name.to_owned(), color: agent_color(name, &self.agents) }
    }

    /// Orders two summaries of one room.
    pub fn version(&self) -> (u64, u64) {
        (self.last_seq, self.inbox.revision)
    }
}

/// A frame that is not a [`Record`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    /// In the lobby: the backend's clock, sent on opening and after each pong.
    Clock { now: Timestamp },
    /// In the lobby: there is a new room.
    RoomCreated(Room),
    /// In the lobby: something happened in a room.
    RoomUpdated(Room),
    /// A room is gone.
    RoomDeleted {
        /// Which, in the lobby.
        #[serde(default)]
        id: String,
    },
    /// In a lobby that was opened with `tasks=true`: a task is new, or has changed.
    TaskUpdated { task: Box<Task> },
    /// In a lobby that was opened with `tasks=true`: a task is gone.
    TaskDeleted { id: TaskId },
    /// In an operator's lobby: how many devices are notified. It comes on opening if there are any, and on a change.
    PushDevices { count: u64 },
}

/// A frame from a room's socket or the lobby's.
#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Record(Record),
    Notice(Notice),
}

impl Frame {
    /// The frame in `value`, unless it is of a kind that this version does not know.
    pub fn from_json(value: &Value) -> Option<Self> {
        // The older Rooms worker sends messages with no type.
        if value.get("type").is_none_or(Value::is_null) {
            return Message::deserialize(value).ok().map(|message| Self::Record(Record::Message(message)));
        }
        crate::numbers::read(value)
            .map(Self::Record)
            .or_else(|_| Notice::deserialize(value).map(Self::Notice))
            .ok()
    }
}

/// The reply of `GET /api/rooms/{id}/timeline`: the latest records before some sequence number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page<R = Record> {
    /// Oldest first.
    pub records: Vec<R>,
    /// The `before_seq` of the page before this one, if there is one.
    pub older: Option<u64>,
    /// The room's latest sequence number, from which a socket can go on.
    pub last_seq: u64,
    /// Agents and tasks as of `last_seq`.
    pub board: RoomState,
    /// The backend's clock.
    pub now: Timestamp,
}

impl<R> Default for Page<R> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            older: None,
            last_seq: 0,
            board: RoomState::default(),
            now: Timestamp::default(),
        }
    }
}

/// The first line of an export. Each further line is a [`Record`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "autopilot-room")]
pub struct ExportHeader {
    /// [`ExportHeader::VERSION`] when it was written.
    pub version: u32,
    pub id: String,
    pub name: String,
}

impl ExportHeader {
    /// The format that this release writes, and the newest that it reads.
    pub const VERSION: u32 = 1;
}
