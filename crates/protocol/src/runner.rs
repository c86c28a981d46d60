//! Runners: machines that take tasks from a hub.
//!
//! A runner is a hub of its own that [publishes](crate::publish) one room for each repository that it offers. It pairs
//! once with a code, and opens each socket by signing a challenge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::access::Member;
use crate::identity::{PublicKey, RunnerIdentity, Signature};
use crate::permission_ceiling::PermissionCeiling;
use crate::task::{Place, RepositoryName, TaskOrder, Workplace};

/// The reply of `POST /api/runners/codes`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PairingCode {
    pub code: String,
    /// The hub's address, as it knows it.
    pub url: String,
    pub expires_at: Timestamp,
}

impl PairingCode {
    pub fn command(&self) -> String {
        format!("autopilot runner --url {} --code {}", self.url, self.code)
    }

    /// What to know if no other machine can reach that address.
    pub fn loopback_advice(&self) -> Option<String> {
        let port = self.url.strip_prefix("http://127.0.0.1:")?;
        Some(format!(
            "Only this computer reaches that address. Carry it to the other machine with ssh -R {port}:127.0.0.1:{port}, \
             or start the hub with --listen and --public-url."
        ))
    }
}

/// The body of `POST /api/pairings`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PairingRequest {
    pub code: String,
    pub name: String,
    pub public_key: PublicKey,
    /// Of [`Statement::Pairing`].
    pub signature: Signature,
}

/// Its reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pairing {
    pub runner: Runner,
    /// With which the hub proves itself to this runner.
    pub hub_key: PublicKey,
}

/// As `GET /api/runners` lists it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Runner {
    #[serde(flatten)]
    pub identity: RunnerIdentity,
    /// Who paired it, on a team hub.
    pub member: Option<Member>,
    pub paired_at: Timestamp,
}

/// The reply of `POST /api/pairings/{id}/challenges`. It can be answered once, and briefly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Challenge {
    pub challenge: String,
}

/// The body of `PUT /api/pairings/{id}/rooms/{room}`, which makes the room's copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RoomProof {
    pub challenge: String,
    /// Of [`Statement::Offering`].
    pub signature: Signature,
    /// The runner's own challenge to the hub.
    pub nonce: String,
    pub offer: RunnerOffer,
}

/// Its reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Admission {
    /// It opens the room's `publisher/ws`, and reads nothing.
    pub ticket: String,
    /// Of [`Statement::Admitting`].
    pub signature: Signature,
}

/// What is signed. No signature of one statement is good for another.
#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    Pairing { code: &'a str, name: &'a str },
    Challenging { terms: &'a str },
    Offering { runner_id: &'a str, room_id: &'a str, challenge: &'a str },
    Admitting { nonce: &'a str, ticket: &'a str },
}

impl Statement<'_> {
    /// A JSON array of strings, with no spaces.
    pub fn to_bytes(self) -> Vec<u8> {
        let words: &[&str] = match self {
            Self::Pairing { code, name } => &["autopilot pairing 1", code, name],
            Self::Challenging { terms } => &["autopilot challenging 1", terms],
            Self::Offering { runner_id, room_id, challenge } => {
                &["autopilot offering 1", runner_id, room_id, challenge]
            }
            Self::Admitting { nonce, ticket } => &["autopilot admitting 1", nonce, ticket],
        };
        serde_json::json!(words).to_string().into_bytes()
    }
}

/// What a runner takes tasks for in one room. It checks each order itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RunnerOffer {
    pub repository: RepositoryName,
    /// The names of its agent programs, the default first.
    pub agents: Vec<String>,
    /// Where on the runner they run.
    pub place: Place,
    pub ceiling: PermissionCeiling,
}

impl RunnerOffer {
    pub fn allows_asking_less(&self) -> bool {
        self.place == Place::Sandbox && self.ceiling == PermissionCeiling::Any
    }

    /// What it has against an order, to follow the runner's name.
    pub fn refusal(&self, order: &TaskOrder) -> Option<String> {
        if let Some(lacking) = order.agents.iter().find(|choice| !self.agents.contains(&choice.agent)) {
            Some(format!("does not offer the agent {:?}. It has {}.", lacking.agent, self.agents.join(", ")))
        } else if order.workplace == Workplace::Here {
            Some("works only in new worktrees.".to_owned())
        } else if order.asks_less && !self.allows_asking_less() {
            Some(
                "lets an agent work without asking only if it runs with --on sandbox --loosest-mode any."
                    .to_owned(),
            )
        } else {
            None
        }
    }

    /// Whether a task that began under earlier terms may go on under these.
    pub fn covers(&self, agent: &str, place: &Place) -> bool {
        self.agents.iter().any(|offered| offered == agent)
            && (self.place == *place || self.place == Place::Local)
    }

    /// Such as `claude, codex in a sandbox. Its loosest mode is ask`.
    pub fn describe_agents(&self) -> String {
        let place = match &self.place {
            Place::Local | Place::AnyRunner => String::new(),
            Place::Sandbox => " in a sandbox".to_owned(),
            Place::Named(wrapper) => format!(" under {wrapper}"),
        };
        format!("{}{place}. Its loosest mode is {}", self.agents.join(", "), self.ceiling.name())
    }
}

/// The runner that a room is a copy from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RoomRunner {
    #[serde(flatten)]
    pub identity: RunnerIdentity,
    /// As it last made it.
    pub offer: RunnerOffer,
    pub is_revoked: bool,
}

/// A runner, with what its rooms say of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct RunnerStatus {
    #[serde(flatten)]
    pub runner: Runner,
    pub is_connected: bool,
    /// Those of the rooms that are connected.
    pub offers: Vec<RunnerOffer>,
}

impl RunnerStatus {
    pub fn describe(&self) -> String {
        let Some(first) = self.offers.first() else { return "Not connected.".to_owned() };
        let names: Vec<_> = self.offers.iter().map(|offer| &*offer.repository.name).collect();
        format!("Connected. It offers {}, and runs {}.", names.join(", "), first.describe_agents())
    }
}
