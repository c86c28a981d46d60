//! What each agent in a room did since some moment.
//!
//! Calls are named by their [`CallSummary::seq`](crate::fleet::CallSummary::seq).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::fleet::Spent;
use crate::op::{CallState, Diff};
use crate::review::{CheckRun, LineCount, ObjectId};

/// Where a digest starts. Either bound is exclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    Seq(u64),
    Time(Timestamp),
}

/// The reply of `GET /api/rooms/{id}/report`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Digest {
    pub room_id: String,
    /// The room's name.
    pub room: String,
    /// The task's name, if this is of one task only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// Where this starts, unless that is the room's start.
    pub since: Option<Timestamp>,
    /// The agents that did anything, by name.
    pub agents: Vec<AgentDigest>,
}

/// What one agent did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentDigest {
    pub agent: String,
    pub call_count: u64,
    pub first_call: Option<u64>,
    /// The files that it changed: by git where there is `evidence`, and otherwise as it reported them.
    pub files: Vec<ChangedFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The commands whose last run failed.
    pub unfixed: Vec<Run>,
    /// Its last command that starts a known test runner.
    pub last_test: Option<TestRun>,
    /// What anyone changed in its folder after that began.
    pub edited_after_test: Vec<Edit>,
    /// The calls whose outcome is lost. What they changed is not among `files`.
    #[serde(default)]
    pub lost_calls: Vec<u64>,
    /// The subjects of the to-dos that it finished.
    #[serde(rename = "finished_tasks")]
    pub finished_todos: Vec<String>,
    /// How long it waited for a person.
    pub waited_ms: u64,
    /// The calls that waited, longest first.
    pub waiting_calls: Vec<u64>,
    /// What it spent, if it said.
    pub spent: Option<Spent>,
}

/// What Autopilot itself saw of an agent's checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// The tree, or the commit, that its files are listed up to.
    pub tree: ObjectId,
    /// Whether others may have made some of the changes, as the checkout is not the agent's own.
    pub is_shared: bool,
    pub check: Option<CheckRun>,
}

/// How git says that a file changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GitChange {
    pub kind: ChangeKind,
    /// `None` for a binary file.
    pub lines: Option<LineCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// From this path.
    Renamed(String),
}

/// A file, and how it changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    /// From the top of the checkout if git names it, and otherwise from the agent's folder if it is in that.
    pub path: String,
    /// The calls that changed it.
    pub calls: Vec<u64>,
    /// Their changes, in order.
    pub diffs: Vec<Diff>,
    /// Whether those are all of them. Some calls report none, and a digest holds only so much.
    pub has_all_diffs: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitChange>,
}

/// One run of a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub command: String,
    #[serde(flatten, with = "crate::call::state_fields")]
    #[schemars(with = "crate::call::state_fields::Fields")]
    pub state: CallState,
    /// The start of its error.
    pub error: Option<String>,
    pub call: u64,
}

/// One run of a command that starts a test runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestRun {
    #[serde(flatten)]
    pub run: Run,
    /// The status of the whole command, if the agent gave it.
    pub exit_code: Option<i32>,
    #[serde(default)]
    pub result: TestResult,
}

/// What is proved about the tests themselves. A command can complete though they fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestResult {
    Passed,
    Failed,
    #[default]
    #[serde(other)]
    Unknown,
}

/// One change to a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// As in [`ChangedFile::path`].
    pub path: String,
    pub call: u64,
}
