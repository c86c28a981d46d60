//! What a person asks of tasks, and what they need to know first.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::place::Place;
use super::repository_name::RepositoryName;
use crate::queue::Image;

/// The body of `POST /api/tasks`, whose reply is one [`Task`](super::Task) for each agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskOrder {
    pub prompt: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    /// A folder of the repository, on the hub's machine. For a runner, it may instead be a [`RepositoryName::name`].
    pub repository: String,
    /// The [`RepositoryName::first_commit`] that goes with such a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_commit: Option<String>,
    /// Each gets a task of its own. With none, the first installed agent does.
    pub agents: Vec<AgentChoice>,
    /// The model of each agent that names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub workplace: Workplace,
    pub place: Place,
    /// Starts the agent in the loosest mode that it offers. Only a sandbox allows it.
    pub asks_less: bool,
    /// The branch or other revision that a worktree starts from. By default it is the checkout's `HEAD`.
    pub base: Option<String>,
    /// The name of the new branch, which must be free. By default it is made from the prompt's first words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The name under which the prompt shows. By default it is `you`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// The [`SetUp::text`] that the user has just seen and accepted.
    pub accepted_set_up: Option<String>,
    /// Starts the task without running the repository's set-up.
    pub skips_set_up: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentChoice {
    /// The name of a [`Program`](crate::session::Program).
    pub agent: String,
    /// By default, the agent chooses.
    pub model: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Workplace {
    /// A new worktree, on a new branch.
    #[default]
    Worktree,
    /// The given folder itself.
    Here,
}

/// The reply of `GET /api/local/repository`: what there is to choose from for a new task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RepositoryInfo {
    /// Its local branches, with the most recently changed first.
    pub branches: Vec<String>,
    /// `None` if `HEAD` is detached.
    pub current_branch: Option<String>,
    pub set_up: Option<SetUp>,
    /// Where a task can run. Whether a sandbox can be made shows only when one is asked for.
    pub places: Vec<Place>,
    /// What a runner would know it by.
    pub name: RepositoryName,
}

/// A repository's `.autopilot.toml`, if that asks for something to be done in a new worktree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetUp {
    /// The whole file.
    pub text: String,
    /// Whether the user has accepted exactly this text for this repository.
    pub is_accepted: bool,
    /// Why the file cannot be used, and the remedy. A task then starts only if it skips the set-up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// The body of `POST /api/tasks/{id}/messages`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskMessage {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

/// The reply of `GET /api/tasks/{id}/removal`: what is at stake when a task's worktree is removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Removal {
    /// The ignored files and folders, which neither archiving nor deleting keeps.
    pub ignored: Vec<String>,
    /// Commits that only the task's branch, or a repository inside its worktree, has. Archiving keeps them, and deleting does not.
    pub unmerged_commits: u64,
    /// Files with changes that are not committed. Archiving keeps them, and deleting does not.
    pub uncommitted_files: u64,
}

impl Removal {
    /// What only deleting loses, such as `2 unmerged commits and 1 uncommitted file`.
    pub fn unmerged_work(&self) -> Option<String> {
        let count = |number, noun| match number {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{number} {noun}s")),
        };
        let commits = count(self.unmerged_commits, "unmerged commit");
        let files = count(self.uncommitted_files, "uncommitted file");
        commits.into_iter().chain(files).reduce(|commits, files| format!("{commits} and {files}"))
    }

    pub fn has_more_work_than(&self, shown: &Self) -> bool {
        self.unmerged_commits > shown.unmerged_commits || self.uncommitted_files > shown.uncommitted_files
    }

    /// The first of the ignored files and folders that `shown` does not name.
    pub fn ignored_beyond(&self, shown: &Self) -> Option<&str> {
        let named: HashSet<_> = shown.ignored.iter().collect();
        self.ignored.iter().find(|name| !named.contains(name)).map(String::as_str)
    }
}

/// The body of `POST /api/tasks/{id}/archive` and of `DELETE /api/tasks/{id}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Confirmation {
    /// What the user agreed to. The hub refuses if more is at stake once the agent has ended.
    pub shown: Option<Removal>,
}

/// What may be lost when a task is deleted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Discard {
    /// Only ignored files.
    NoWork,
    /// No more than the user was shown.
    Shown(Removal),
    Everything,
}
