//! What a hub says of itself, to anyone.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Member, Role};

/// The reply of `GET /api/hub`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct About {
    pub name: String,
    pub version: String,
    /// Release 0.1.0 declared none.
    #[serde(default = "Capability::of_native_hub")]
    pub capabilities: BTreeSet<Capability>,
}

impl About {
    pub fn new(capabilities: BTreeSet<Capability>) -> Self {
        Self { name: "autopilot".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned(), capabilities }
    }
}

/// What a client has learnt of a hub, and of its own key there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub capabilities: BTreeSet<Capability>,
    pub role: Option<Role>,
    pub member: Option<Member>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { capabilities: Capability::of_native_hub(), role: None, member: None }
    }
}

/// A group of routes that only some hubs have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    /// It runs on a computer, and has that one's folders, agents, terminals, history and fonts.
    Machine,
    Rules,
    /// It connects to other backends, and publishes to them.
    Connections,
    /// Other hubs can publish rooms to it.
    PublishedRooms,
    GithubSignIn,
    #[serde(other)]
    Unknown,
}

impl Capability {
    pub fn of_native_hub() -> BTreeSet<Self> {
        [Self::Machine, Self::Rules, Self::Connections].into()
    }
}
