//! The small bodies of the API that belong to one route each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::access::Role;
use crate::inquiry::Inquiry;
use crate::repo::Target;
use crate::room::Record;
use crate::room_state::Status;
use crate::rule::Rule;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Refusal {
    pub error: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Held {
    /// Why it was not passed on at once.
    pub held: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RoomName {
    pub name: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewKey {
    /// An agent's, unless it is for a new owner.
    pub role: Option<Role>,
    #[serde(default)]
    pub new_owner: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct MadeKey {
    pub id: String,
    pub prefix: String,
    /// It is never shown again.
    pub key: String,
    pub role: Role,
}

/// It opens one socket, within 30 seconds.
#[derive(Serialize, JsonSchema)]
pub struct SocketTicket {
    pub ticket: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentList {
    pub agents: Vec<ListedAgent>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedAgent {
    pub name: String,
    pub status: Status,
    pub last_seen: Option<Timestamp>,
    /// The to-do that it is working on.
    pub current_task: Option<String>,
    pub connected: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessagePage {
    pub messages: Vec<Record>,
    pub has_more: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TaskRenaming {
    /// An empty one gives the task its agent's back.
    pub title: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewInquiry {
    pub repo: Target,
    #[serde(flatten)]
    pub inquiry: Inquiry,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecentTarget {
    pub target: Target,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenedEditor {
    pub editor: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct StartRequest {
    pub path: String,
    pub program: Option<String>,
    /// The program's id for a session that it is to go on with.
    pub session: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleChange {
    pub add: Vec<Rule>,
    pub remove: Vec<Rule>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Registration {
    pub repo: Target,
    /// A worker's `browser_url`.
    pub relay: Option<String>,
}

/// The token and the command are null if the hub itself runs the connector.
#[derive(Serialize, JsonSchema)]
pub struct Registered {
    pub session_id: String,
    pub tunnel_token: Option<String>,
    pub tunnel_url: Option<String>,
    pub browser_url: String,
    pub room_id: String,
    pub agent: String,
    pub command: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TunnelStatus {
    pub session_id: String,
    pub repo: String,
    pub created_at: Timestamp,
    pub tunnel_connected: bool,
}
