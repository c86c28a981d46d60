//! Searching all that was said and done.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::task::TaskId;

/// The query of `GET /api/search`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SearchQuery {
    /// Any text. A hit has all its words, and those in double quotes in that order. Unless a space or a quote
    /// follows it, the last word may be the start of a longer one.
    pub text: String,
    pub room_id: Option<String>,
    /// A program, such as `claude`, or the name of an agent that has none.
    pub agent: Option<String>,
    /// Inclusive.
    pub since: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
    /// [`SearchQuery::DEFAULT_LIMIT`] if none is given, and at most [`SearchQuery::MAX_LIMIT`].
    pub limit: Option<u64>,
}

impl SearchQuery {
    pub const DEFAULT_LIMIT: u64 = 50;
    pub const MAX_LIMIT: u64 = 500;
    /// In characters. The rest of a longer text is not looked at.
    pub const TEXT_LENGTH: usize = 500;
}

/// The reply of `GET /api/search`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SearchResults {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Whether a higher limit would give more.
    pub has_more: bool,
    /// Whether some records have yet to be indexed, as after an upgrade, so that hits may be missing.
    pub is_indexing: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// `None` for a message to a whole room.
    pub task: Option<TaskId>,
    /// The task's title, or else the room's name.
    pub title: String,
    pub kind: HitKind,
    /// One line of plain text around the match.
    pub snippet: String,
    pub at: Timestamp,
    /// The bytes of `snippet` that match, in order.
    pub marks: Vec<Range<usize>>,
    pub room_id: String,
    /// The room's name.
    pub room: String,
    /// The task's program or agent, or else the message's sender.
    pub agent: String,
    /// Where its entry is in the thread. For a subagent's call, that is the outermost call that it is under. A
    /// title has 0.
    pub seq: u64,
}

/// What a hit was found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HitKind {
    /// The title that a task's agent or the user gave it.
    Title,
    Prompt,
    Reply,
    /// What was said to a whole room, and the hub's or a program's own remarks.
    Message,
    Command,
    /// A file that a call read or changed.
    Path,
    /// The other arguments of a call, such as the text of an edit.
    Input,
    Output,
}

impl HitKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Prompt => "prompt",
            Self::Reply => "reply",
            Self::Message => "message",
            Self::Command => "command",
            Self::Path => "path",
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}
