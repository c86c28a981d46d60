//! Starting agents, and the second overlay, in which they work.

use std::collections::BTreeMap;

use autopilot_protocol::client::Sentence;
use autopilot_protocol::session::Program;

use crate::overlay::Visibility;

/// Something that the user did about starting agents.
#[derive(Clone, Debug, PartialEq)]
pub enum LaunchMessage {
    /// They asked for a new agent: the program of this name, or else the default.
    Start(Option<String>),
    /// They asked for a new agent that they connect themselves.
    StartElsewhere,
    /// They opened the second overlay on the agents that are there.
    Open,
    /// They went back to the first overlay.
    Back,
    /// They dismissed the second overlay.
    Close,
    /// They chose whether the findings go with the first message.
    ShareFindings(bool),
}

/// How far starting an agent has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    /// None is being started.
    #[default]
    Idle,
    /// The hub has yet to answer.
    Starting,
    /// The last one did not start.
    Failed(Sentence),
}

/// The state of starting agents.
#[derive(Clone, Debug, Default)]
pub struct Launcher {
    /// The second overlay.
    pub workbench: Visibility,
    /// How far starting has got.
    pub progress: Progress,
    /// What the hub could start.
    pub programs: Vec<Program>,
    /// Whether the user keeps the findings from the agent.
    pub withholds_findings: bool,
    /// Each tunnel's command, by room and agent. It holds a token, so it is never stored.
    pub(crate) commands: BTreeMap<(String, String), String>,
    /// What the user asked before there was an agent.
    pub(crate) first_prompt: Option<String>,
}

impl Launcher {
    /// The command that connects this agent, if it was made since the program began.
    pub fn command(&self, room: &str, agent: &str) -> Option<&str> {
        self.commands.get(&(room.to_owned(), agent.to_owned())).map(String::as_str)
    }
}
