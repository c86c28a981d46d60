//! An agent whose process the hub knows: where it works, how it is reached, and how it is steered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::menus::{Setting, SettingChoice, SettingKind, SlashCommand};
use crate::queue::{QueueState, QueuedMessage};
use crate::repo::Target;

/// What the hub knows of an agent's session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
    /// The latest message that it has taken off its queue.
    pub taken_seq: u64,
    /// The messages that it has yet to take, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queue: Vec<QueuedMessage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<SettingChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<SettingChoice>,
    /// Absent until the agent has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abilities: Option<Abilities>,
    /// How it is reached, if it runs in a terminal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminal: Option<TerminalAccess>,
    /// Whether it runs in a terminal, and is in a turn that it was told to stop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_stopping: bool,
}

impl Session {
    /// Whether it is behind a tunnel, through which it can be set up, ended and resumed.
    pub fn is_steerable(&self) -> bool {
        self.origin != Origin::Terminal
    }

    pub fn takes_messages(&self) -> bool {
        self.is_steerable() || self.running_terminal().is_some_and(|terminal| terminal.takes_messages)
    }

    /// An agent that has yet to say is taken to, unless it runs in a terminal.
    pub fn takes_images(&self) -> bool {
        self.abilities.map_or(self.is_steerable(), |abilities| abilities.takes_images)
    }

    pub fn can_be_stopped(&self) -> bool {
        self.is_steerable() || self.running_terminal().is_some_and(|terminal| terminal.can_be_stopped)
    }

    fn running_terminal(&self) -> Option<&TerminalAccess> {
        self.terminal.as_ref().filter(|_| self.link != Link::Ended)
    }

    /// How the message `seq` stands, if the agent has yet to take it.
    pub fn queue_state(&self, seq: u64) -> Option<QueueState> {
        // Release 0.1.0 listed no queue and no abilities, and its agents took their messages in order.
        let is_released = self.queue.is_empty() && self.abilities.is_none() && self.is_steerable();
        let listed = self.queue.iter().find(|message| message.seq == seq).map(|message| message.state);
        listed.or((is_released && seq > self.taken_seq).then_some(QueueState::Waiting))
    }

    /// Whether a message waits that will go to it without the user.
    pub fn has_messages_due(&self) -> bool {
        self.queue.iter().any(|message| !message.state.awaits_user())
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
            Fact::Abilities(abilities) => self.abilities = Some(abilities),
            Fact::Terminal(terminal) => self.terminal = Some(terminal),
            Fact::Settings(settings) => {
                let current =
                    |kind| settings.iter().find(|setting| setting.kind == kind).map(Setting::current);
                self.model = current(SettingKind::Model);
                self.effort = current(SettingKind::Effort);
            }
            Fact::Commands(_) => {}
        }
    }
}

/// What an agent may say of its session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Title(String),
    Folder(String),
    Branch(String),
    Modes(Vec<Mode>),
    Mode(String),
    Context(ContextUse),
    Abilities(Abilities),
    Terminal(TerminalAccess),
    /// All of them, since a change to one can add or remove others.
    Settings(Vec<Setting>),
    Commands(Vec<SlashCommand>),
}

/// What an agent can do with a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Abilities {
    pub takes_images: bool,
    /// Whether a message can join a turn that is under way. If not, sending one now stops that turn.
    pub takes_messages_mid_turn: bool,
}

/// How far a session in a terminal can be reached from the hub.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TerminalAccess {
    /// Which terminal it is, to follow the words "It runs in".
    pub name: Option<String>,
    pub takes_messages: bool,
    pub can_be_stopped: bool,
    /// What a stop has to wait for, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_delay: Option<StopDelay>,
    /// What to know before sending a message, or why none can be sent.
    pub remark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopDelay {
    NextCall,
    /// The answer to a request that only its terminal can answer.
    Dialog,
}

/// How an agent came to the hub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The hub started it.
    Local,
    /// `autopilot connect` runs it.
    Tunnel,
    /// It is behind an Autopilot worker's relay.
    Worker,
    /// The user started it, and its hooks report it.
    #[default]
    #[serde(other)]
    Terminal,
}

/// Whether an agent's process is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mode {
    /// The agent's id for it.
    pub id: String,
    pub name: String,
    pub description: Option<String>,
}

/// Tokens in a context window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ContextUse {
    pub used: u64,
    pub size: u64,
}

/// An agent program that the hub could start, as `GET /api/local/agents` lists it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
    Local {
        path: String,
        program: Option<String>,
        /// The id of a [`PastSession`](crate::menus::PastSession) to go on with.
        session: Option<String>,
    },
    /// Wherever the user runs the tunnel's command.
    Tunnel(Target),
}

/// An agent that was started or resumed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Started {
    pub room_id: String,
    /// Its name there.
    pub agent: String,
    /// What the user must run to connect it, unless the hub runs it.
    pub command: Option<String>,
}

/// What a person may tell an agent, besides messages and verdicts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Steering {
    /// Ends its turn, and leaves it running. It goes on to the next queued message.
    Stop,
    /// Ends its turn, and holds its queued messages.
    Pause,
    /// Ends its process. The conversation can be resumed.
    End,
    /// Starts it again, or makes a new command for its tunnel. Held messages go on to it.
    Resume,
    /// Has the hub run the conversation of a session that was started in a terminal.
    ContinueHere,
    SetMode {
        mode: String,
    },
    /// Gives the [`Setting`] with this id a value.
    Set {
        setting: String,
        value: String,
    },
}
