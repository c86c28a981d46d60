//! Keys, roles and the links that hand them out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// What a key may do. Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads.
    Viewer,
    /// Posts.
    Agent,
    /// Steers, approves, and hands out keys.
    Operator,
}

/// A person who has signed in to a team hub.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    /// GitHub's number for the account, which outlasts a change of its name.
    pub id: u64,
    pub login: String,
}

/// The body of `POST /api/auth/share`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NewLink {
    /// The room that the link opens. A viewer sees no other.
    pub room_id: Option<String>,
    /// The role that it grants. By default, the caller's own.
    pub role: Option<Role>,
    /// How long it can be claimed.
    pub expires_in_s: Option<u64>,
}

/// A link that was just made. Its token is never shown again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MadeLink {
    /// What [`Link::id`] will be.
    #[serde(default)]
    pub id: String,
    /// The secret part of the address.
    pub token: String,
    pub url: String,
    /// When it can no longer be claimed.
    #[serde(default)]
    pub expires_at: Option<Timestamp>,
}

/// A link that still grants something.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    /// Names it for revoking.
    pub id: String,
    pub role: Role,
    pub room_id: Option<String>,
    pub created_at: Timestamp,
    /// Whether a browser holds its key.
    pub claimed: bool,
    /// The browser and the system that claimed it, such as `Safari on iPhone`.
    #[serde(default)]
    pub device: Option<String>,
    /// To the minute.
    #[serde(default)]
    pub used_at: Option<Timestamp>,
    /// The id of the key or link that made it. Revoking that ends this one too.
    #[serde(default)]
    pub made_by: Option<String>,
    /// Whether it is the key that asked for the list.
    #[serde(default)]
    pub is_current: bool,
}

/// The reply to `GET /api/auth/claim/{token}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub api_key: String,
    pub room_id: Option<String>,
    /// Whose key it is, on a team hub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<Member>,
}

/// The reply to `GET /api/auth/me`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct User {
    pub github_username: Option<String>,
    pub name: Option<String>,
    pub role: Option<Role>,
    /// Who they are to a team hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Member>,
}

impl User {
    /// What to call them, if anything is known.
    pub fn display_name(&self) -> Option<&str> {
        self.name.as_deref().or(self.github_username.as_deref())
    }
}
