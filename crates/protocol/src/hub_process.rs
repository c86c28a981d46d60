//! The process that runs a hub, and how long it lives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::room::Room;
use crate::room_state::{Agent, known};
use crate::session::{Link, Origin};

/// The reply of `GET /api/local/hub`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HubProcess {
    pub pid: u32,
    /// Whether it was told to outlive the window that started it.
    pub is_kept: bool,
}

/// The body of `POST /api/local/hub`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "order", rename_all = "snake_case")]
pub enum HubOrder {
    /// Go on after the window that started it has closed.
    Keep,
    /// End, and so end the agents that it runs.
    Stop,
}

/// The names of the agents in `room` whose work would be cut off if their hub ended. Those in a terminal or
/// behind a tunnel have a process of their own, and go on.
pub fn dependent_agents(room: &Room) -> impl Iterator<Item = &str> {
    room.agents.iter().filter(|(_, agent)| depends_on_hub(agent)).map(|(name, _)| name.as_str())
}

fn depends_on_hub(agent: &Agent) -> bool {
    known(&agent.session).is_some_and(|session| {
        let has_work = agent.is_in_turn() || session.has_messages_due();
        session.origin == Origin::Local && session.link != Link::Ended && has_work
    })
}
