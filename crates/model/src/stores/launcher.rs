//! Starting agents.

use std::collections::BTreeMap;

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::repo::Target;
use autopilot_protocol::session::{NewAgent, Program, Started};

use crate::effect::Effect;
use crate::ids::ConversationId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AgentLaunch {
    /// The hub's first program.
    Default,
    Program(String),
    /// An agent that the user connects themselves.
    Tunnel,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Idle,
    Starting,
    Failed(ApiError),
}

#[derive(Debug, Default)]
pub struct Launcher {
    pub progress: Progress,
    /// What the hub could start.
    pub programs: Vec<Program>,
    /// Each tunnel's command. It holds a token, so it is never stored.
    commands: BTreeMap<ConversationId, String>,
}

impl Launcher {
    /// The command that connects this agent, if it was made since the program began.
    pub fn command(&self, id: &ConversationId) -> Option<&str> {
        self.commands.get(id).map(String::as_str)
    }

    pub(crate) fn is_starting(&self) -> bool {
        self.progress == Progress::Starting
    }

    /// The hub runs agents only in its own folders. Any other repository gets a tunnel.
    pub(crate) fn start(&mut self, launch: AgentLaunch, target: Target, effects: &mut Vec<Effect>) {
        let agent = match (launch, target) {
            (AgentLaunch::Default, Target::Folder(path)) => NewAgent::Local { path, program: None },
            (AgentLaunch::Program(name), Target::Folder(path)) => {
                NewAgent::Local { path, program: Some(name) }
            }
            (_, target) => NewAgent::Tunnel(target),
        };
        self.progress = Progress::Starting;
        effects.push(Request::StartAgent(agent).into());
    }

    /// Gives the new agent's conversation.
    pub(crate) fn on_started(&mut self, backend: &BackendId, started: Started) -> ConversationId {
        let id = ConversationId::with_agent(backend.room(&started.room_id), started.agent);
        if let Some(command) = started.command {
            self.commands.insert(id.clone(), command);
        }
        self.reset();
        id
    }

    pub(crate) fn on_failed(&mut self, error: ApiError) {
        self.progress = Progress::Failed(error);
    }

    pub(crate) fn reset(&mut self) {
        self.progress = Progress::Idle;
    }
}
