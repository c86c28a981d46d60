//! Who publishes a room, and whom they let do what.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::access::Member;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Nobody,
    /// The publisher, on any of their devices.
    Me,
    /// Every operator of the team hub.
    Team,
}

impl fmt::Display for Audience {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Nobody => "nobody",
            Self::Me => "only you",
            Self::Team => "the team",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Permissions {
    /// Who may answer requests, send messages, and change tasks and their files.
    pub steer: Audience,
    /// Who may read diffs, files and the output of checks, in which no secret is masked.
    pub diffs: Audience,
}

impl Default for Permissions {
    fn default() -> Self {
        Self { steer: Audience::Me, diffs: Audience::Team }
    }
}

/// The hub that a team hub's room is a copy of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Publisher {
    /// `None` if it publishes under the team hub's owner key.
    pub member: Option<Member>,
    pub permissions: Permissions,
    /// While it is not, the room shows what it last said.
    pub is_connected: bool,
    /// Why it refused a message that had been kept for it, until it takes another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undelivered: Option<String>,
}

impl Publisher {
    pub fn name(&self) -> &str {
        self.member.as_ref().map_or("the team hub's owner", |member| &member.login)
    }

    pub fn absence(&self) -> String {
        format!("The computer that {} publishes from is not connected.", self.name())
    }

    pub fn is(&self, member: Option<&Member>) -> bool {
        self.member.as_ref().map(|own| own.id) == member.map(|other| other.id)
    }

    pub fn includes(&self, audience: Audience, member: Option<&Member>) -> bool {
        match audience {
            Audience::Nobody => false,
            Audience::Me => self.is(member),
            Audience::Team => true,
        }
    }

    /// Why `audience` leaves someone out. `deed` is a verb, such as "approve or steer".
    pub fn refusal(&self, audience: Audience, deed: &str) -> String {
        match audience {
            Audience::Nobody => {
                format!("This room is published by {}, who lets nobody {deed} from here.", self.name())
            }
            Audience::Me | Audience::Team => {
                format!("Only {}, who publishes this room, may {deed} here.", self.name())
            }
        }
    }
}
