//! What an item of the inbox needs, and what the user has done about it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Approval,
    Question,
    Stuck,
    Error,
    Finished,
}

impl Need {
    /// As the rest of a sentence about the agent.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Approval => "needs approval",
            Self::Question => "has a question",
            Self::Stuck => "is stuck",
            Self::Error => "hit an error",
            Self::Finished => "finished",
        }
    }

    /// Whether it ends by being answered.
    pub fn is_request(self) -> bool {
        matches!(self, Self::Approval | Self::Question)
    }
}

/// How an agent went away in a turn. Nothing then says that it finished, or that it is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    WentOffline,
    LostTunnel,
}

impl Absence {
    /// In place of [`Need::describe`].
    pub fn describe(self) -> &'static str {
        match self {
            Self::WentOffline => "went offline",
            Self::LostTunnel => "lost its tunnel",
        }
    }
}

/// Where an item stands with the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Standing {
    Open,
    /// It is open again at this time, on the backend's clock.
    Snoozed {
        until: Timestamp,
    },
    /// A request cannot be cleared, since its agent would go on waiting.
    Cleared,
}

/// The standing of the item that has this sequence number and need. It is the body of `POST /api/rooms/{id}/inbox`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub seq: u64,
    pub need: Need,
    #[serde(flatten)]
    pub standing: Standing,
}

impl Mark {
    pub fn is_for_same_item(&self, other: &Self) -> bool {
        (self.seq, self.need) == (other.seq, other.need)
    }
}

/// The marks that a hub keeps for a room.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RoomMarks {
    /// Counts the changes. A mark is no record, so the room's sequence number cannot tell which summary is later.
    pub revision: u64,
    pub marks: Vec<Mark>,
}

impl RoomMarks {
    pub fn is_untouched(&self) -> bool {
        self.revision == 0
    }
}
