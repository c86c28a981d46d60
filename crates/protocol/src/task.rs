//! Tasks, their turns, and the checkouts that they work in.
//!
//! Whatever is `None` here is unknown. The hub never fills a gap with a guess.

mod filter;
mod orders;
mod place;
mod repository_name;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::fleet::Certainty;
use crate::identity::RunnerIdentity;
use crate::import::ImportedThread;
use crate::inbox::{Absence, Need};
use crate::record::Record;
use crate::review::{ChangeSummary, CheckStatus};
use crate::room_state::Status;
use crate::session::{Link, Origin};
pub use crate::task_id::TaskId;
pub use filter::{Scope, TaskFilter};
pub use orders::{
    AgentChoice, Confirmation, Discard, Removal, RepositoryInfo, SetUp, TaskMessage, TaskOrder, Workplace,
};
pub use place::Place;
pub use repository_name::RepositoryName;

/// One conversation with one agent in one checkout, however it was started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub id: TaskId,
    /// The user's title for it, or else the agent's own, or else the start of the first prompt.
    pub title: Option<String>,
    /// The agent's program where the hub knows it, and otherwise [`Task::agent_name`].
    pub agent: String,
    /// The name by which the room's records and routes know the agent, such as `claude-2`.
    pub agent_name: String,
    /// The names of the agents that ran it before, if it was resumed under a new name.
    pub earlier_names: Vec<String>,
    /// The agent's id for the model that it uses.
    pub model: Option<String>,
    /// `None` for an agent that only posts to the API.
    pub origin: Option<Origin>,
    pub link: Option<Link>,
    pub room_id: String,
    /// The [main folder](Checkout::main_folder), or for a remote agent the name that its tunnel was given.
    pub repository: Option<String>,
    /// Where the agent started, on its own machine. This may lie below the top of the worktree.
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// Known only on the hub's own machine.
    pub checkout: Option<Checkout>,
    /// Present if the hub made a worktree for it.
    pub worktree: Option<Worktree>,
    /// Present if the hub runs its agent in a sandbox or under a wrapper.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Present if it is on a runner. It is the key over whose link the task first came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<RunnerIdentity>,
    /// The same for all tasks that were started from one prompt, and `None` for a task with no siblings.
    pub sibling_group: Option<String>,
    pub archived_at: Option<Timestamp>,
    pub status: Status,
    /// Requests come first, oldest first.
    pub attention: Vec<Attention>,
    /// Lines since its base, by git.
    pub added: Option<u64>,
    pub removed: Option<u64>,
    pub check: Option<CheckStatus>,
    /// The tasks whose latest files would conflict with its own.
    pub conflicts: Option<Vec<TaskId>>,
    /// Present once the hub has tried to look at its checkout.
    pub changes: Option<ChangeSummary>,
    /// What the agent reported, and the list price of its other requests.
    pub cost_usd: Option<f64>,
    /// How far `cost_usd` can be trusted.
    #[serde(default)]
    pub cost_certainty: Certainty,
    #[serde(default)]
    pub imported: Option<ImportedThread>,
    pub turn_count: u64,
    pub created_at: Option<Timestamp>,
    /// The agent's last sign of life.
    pub last_seen: Option<Timestamp>,
}

impl Task {
    /// What to call it, even before it has a title.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.agent_name)
    }

    /// Whether the hub knows it only from its agent's own files.
    pub fn is_only_imported(&self) -> bool {
        self.imported.is_some_and(|thread| thread.is_whole_task)
    }

    pub fn is_archived(&self) -> bool {
        self.archived_at.is_some()
    }
}

/// A worktree that the hub made for a task.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Worktree {
    /// The branch or other revision that it was made from.
    pub base: String,
    /// For a development server. No other current task has it.
    pub port: Option<u16>,
}

/// The reply of `GET /api/tasks/{id}/wait`: how the work that a task was given stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Progress {
    /// It is starting, is in a turn, or has a message to begin on.
    Busy,
    /// It asks for something, or is stuck.
    NeedsUser {
        summary: String,
    },
    Failed {
        cause: String,
    },
    /// Its last turn ended by itself.
    Finished,
    /// It was stopped, or has had no turn.
    Idle,
}

/// Something that a task waits for the user to answer or to see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attention {
    pub need: Need,
    /// If the agent went away in its turn, `need` only says how urgent that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absence: Option<Absence>,
    pub summary: String,
    pub since: Timestamp,
    /// The record that it goes back to.
    pub seq: u64,
    /// The id by which a request is answered.
    pub approval: Option<String>,
}

/// A git worktree. Both paths are whole, with links resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Checkout {
    /// Git's common folder, which is the same for all worktrees of a repository and so identifies it.
    pub repository: String,
    pub worktree: String,
    /// As of the hub's last look. `None` also stands for a detached `HEAD`.
    pub branch: Option<String>,
    /// The [main folder](Self::main_folder), if git's folder does not lie in it as `.git`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

impl Checkout {
    /// The folder that stands for the repository in all its worktrees: the main one, or a bare repository itself.
    pub fn main_folder(&self) -> &str {
        match self.repository.strip_suffix("/.git") {
            Some("") => "/",
            Some(folder) => folder,
            None => self.home.as_ref().unwrap_or(&self.worktree),
        }
    }
}

/// An agent's work from when it starts until it is idle again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    /// Counts from 1 in each task.
    pub number: u64,
    /// Its first [`Turn::PROMPT_LENGTH`] characters.
    pub prompt: Option<String>,
    /// The message that holds the whole prompt.
    pub prompt_seq: Option<u64>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub outcome: Option<TurnOutcome>,
    /// The task's records from here to `last_seq` are the turn's.
    pub first_seq: u64,
    /// `None` exactly while the turn is open.
    pub last_seq: Option<u64>,
}

impl Turn {
    pub const PROMPT_LENGTH: usize = 4_000;

    pub fn is_open(&self) -> bool {
        self.last_seq.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnOutcome {
    Finished,
    /// It was stopped, or it failed.
    Interrupted,
}

/// Which page of a task to read. Each number is a sequence number of its room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    Latest,
    Before(u64),
    After(u64),
    /// Up to half of the page lies before this, and the rest starts with it.
    Around(u64),
}

/// Some of a task's records or calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskPage<T = Record> {
    /// Oldest first.
    pub items: Vec<T>,
    /// The [`Cursor::Before`] of the page before this one, if there is one.
    pub older: Option<u64>,
    /// The [`Cursor::After`] of the page after this one, if there is one.
    pub newer: Option<u64>,
}
