//! An agent whose process the hub knows: where it works, how it is reached, and how it is steered.

use serde::{Deserialize, Serialize};

use crate::repo::Target;

/// What the hub knows of an agent's session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub origin: Origin,
    pub link: Link,
    /// What the agent calls the conversation.
    pub title: Option<String>,
    pub folder: Option<String>,
    /// The branch, and the worktree unless that is the main one.
    pub branch: Option<String>,
    /// The modes that it may be put in.
    pub modes: Vec<Mode>,
    /// The id of its present mode.
    pub mode: Option<String>,
    pub context: Option<ContextUse>,
    /// The last message that it took off its queue. Later ones to it are still queued.
    pub taken_seq: u64,
}

impl Session {
    /// Whether it takes messages from here.
    pub fn is_steerable(&self) -> bool {
        self.origin != Origin::Terminal
    }

    pub fn current_mode(&self) -> Option<&Mode> {
        self.modes.iter().find(|mode| Some(&mode.id) == self.mode.as_ref())
    }

    pub fn learn(&mut self, fact: Fact) {
        match fact {
            Fact::Title(title) => self.title = Some(title),
            Fact::Folder(folder) => self.folder = Some(folder),
            Fact::Branch(branch) => self.branch = Some(branch),
            Fact::Modes(modes) => self.modes = modes,
            Fact::Mode(mode) => self.mode = Some(mode),
            Fact::Context(context) => self.context = Some(context),
        }
    }
}

/// What an agent may say of its session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Title(String),
    Folder(String),
    Branch(String),
    Modes(Vec<Mode>),
    Mode(String),
    Context(ContextUse),
}

/// How an agent came to the hub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The hub started it.
    Local,
    /// `autopilot connect` runs it.
    Tunnel,
    /// It is behind an Autopilot worker's relay.
    Worker,
    /// The user started it, and it is only watched.
    #[default]
    #[serde(other)]
    Terminal,
}

/// Whether an agent's process is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// It has yet to connect.
    Awaited,
    Live,
    /// Its tunnel dropped, and it may come back.
    Lost,
    Ended,
    /// There is no telling.
    #[default]
    #[serde(other)]
    Unknown,
}

/// A way of working, such as asking before each change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Mode {
    /// The agent's id for it.
    pub id: String,
    pub name: String,
    pub description: Option<String>,
}

/// Tokens in a context window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContextUse {
    pub used: u64,
    pub size: u64,
}

/// An agent program that the hub could start, as `GET /api/local/agents` lists it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub command: String,
    /// Whether that is on the hub's `PATH`.
    pub is_installed: bool,
}

/// Where a new agent is to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NewAgent {
    /// In a folder of the hub's machine: the program of this name, or else the first.
    Local { path: String, program: Option<String> },
    /// Wherever the user runs the tunnel's command.
    Tunnel(Target),
}

/// An agent that was started or resumed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Started {
    pub room_id: String,
    /// Its name there.
    pub agent: String,
    /// What the user must run to connect it, unless the hub runs it.
    pub command: Option<String>,
}

/// What a person may tell an agent, besides messages and verdicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Steering {
    /// Ends its turn, and leaves it running.
    Stop,
    /// Ends its process. The conversation can be resumed.
    End,
    /// Starts it again, or makes a new command for its tunnel.
    Resume,
    SetMode {
        mode: String,
    },
}
