//! Starting agents.

use std::collections::BTreeMap;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::menus::PastSession;
use autopilot_protocol::repo::Target;
use autopilot_protocol::session::{NewAgent, Program, Started};

use crate::effect::Effect;
use crate::ids::ConversationId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AgentLaunch {
    /// The hub's first program.
    Default,
    Program(String),
    /// A program, going on with its own session of this id.
    PastSession {
        program: String,
        id: String,
    },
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

/// What one program has kept of a folder.
#[derive(Debug)]
pub struct PastSessions {
    pub program: String,
    /// Absent until the program has answered.
    pub sessions: Option<ApiResult<Vec<PastSession>>>,
}

#[derive(Debug, Default)]
pub struct Launcher {
    pub progress: Progress,
    /// What the hub could start.
    pub programs: Vec<Program>,
    pub past_sessions: Vec<PastSessions>,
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
        let local = |path, program, session| NewAgent::Local { path, program, session };
        let agent = match (launch, target) {
            (AgentLaunch::Default, Target::Folder(path)) => local(path, None, None),
            (AgentLaunch::Program(name), Target::Folder(path)) => local(path, Some(name), None),
            (AgentLaunch::PastSession { program, id }, Target::Folder(path)) => {
                local(path, Some(program), Some(id))
            }
            (_, target) => NewAgent::Tunnel(target),
        };
        self.progress = Progress::Starting;
        effects.push(Request::StartAgent(agent).into());
    }

    pub(crate) fn list_past_sessions(&mut self, target: &Target, effects: &mut Vec<Effect>) {
        self.past_sessions.clear();
        let Target::Folder(path) = target else { return };
        for Program { name, .. } in self.programs.iter().filter(|program| program.is_installed) {
            self.past_sessions.push(PastSessions { program: name.clone(), sessions: None });
            effects.push(Request::PastSessions { program: name.clone(), path: path.clone() }.into());
        }
    }

    pub(crate) fn on_past_sessions(&mut self, program: &str, sessions: ApiResult<Vec<PastSession>>) {
        if let Some(listed) = self.past_sessions.iter_mut().find(|listed| listed.program == program) {
            listed.sessions = Some(sessions);
        }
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
