//! Who publishes a room, and whom they let do what.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::Member;
use crate::runner::{RoomRunner, Runner, RunnerStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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

/// The hub that a room is a copy from: a member's own, or a runner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Publisher {
    /// `None` if it publishes under the team hub's owner key, or to a hub that has no members.
    pub member: Option<Member>,
    pub permissions: Permissions,
    /// While it is not, the room shows what it last said.
    pub is_connected: bool,
    /// Why it refused a message that had been kept for it, until it takes another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undelivered: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<Box<RoomRunner>>,
}

impl Publisher {
    pub fn name(&self) -> &str {
        self.member.as_ref().map_or("the team hub's owner", |member| &member.login)
    }

    /// It starts a sentence.
    pub fn computer(&self) -> String {
        match &self.runner {
            Some(runner) => format!("The runner {}", runner.identity.name),
            None => format!("The computer that {} publishes from", self.name()),
        }
    }

    pub fn absence(&self) -> String {
        format!("{} {}.", self.computer(), if self.is_revoked() { "was revoked" } else { "is not connected" })
    }

    /// How `runner` stands, by the publishers of a hub's rooms.
    pub fn status_of<'a>(runner: Runner, publishers: impl IntoIterator<Item = &'a Self>) -> RunnerStatus {
        let connected = publishers.into_iter().filter(|publisher| publisher.is_connected);
        let own = connected
            .filter_map(|publisher| publisher.runner.as_ref())
            .filter(|own| own.identity == runner.identity);
        let mut offers: Vec<_> = own.map(|own| own.offer.clone()).collect();
        offers.sort_by(|one, other| one.repository.name.cmp(&other.repository.name));
        RunnerStatus { runner, is_connected: !offers.is_empty(), offers }
    }

    pub fn is_revoked(&self) -> bool {
        self.runner.as_ref().is_some_and(|runner| runner.is_revoked)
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
        let name = self.name();
        match (audience, self.runner.is_some()) {
            (Audience::Nobody, true) => format!("{} lets nobody {deed} from here.", self.computer()),
            (Audience::Nobody, false) => {
                format!("This room is published by {name}, who lets nobody {deed} from here.")
            }
            (_, true) => format!("{} lets only {name} {deed}.", self.computer()),
            (_, false) => format!("Only {name}, who publishes this room, may {deed} here."),
        }
    }
}
