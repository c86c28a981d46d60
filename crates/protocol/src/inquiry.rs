//! The overlay's commands, which need no model, and what they find.

use autopilot_text::plain::first_characters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// The most matches that a search lists.
pub const LISTED_MATCHES: usize = 30;
/// The most manifests that are read.
pub const LISTED_MANIFESTS: usize = 25;
/// The most characters to search for. GitHub takes no more.
pub const QUERY_LIMIT: usize = 200;

/// A question about a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub enum Inquiry {
    /// Where some text is, whatever its case.
    Search { text: String },
    /// What the manifests depend on.
    Deps,
    /// How the latest checks went.
    Ci,
}

/// One piece of an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub enum InquiryEvent {
    Step(String),
    /// A line with the text.
    Match(Match),
    /// How many lines have the text in all, where that is known.
    Total(Option<u64>),
    Manifest(Manifest),
    /// The commit whose checks follow.
    Commit(CheckedCommit),
    /// A check. Failures come first.
    Check(Check),
    /// Something to know about the answer, such as what it leaves out.
    Remark(String),
    /// It failed. Nothing follows.
    Failed(String),
    /// Nothing follows.
    Done,
}

impl InquiryEvent {
    /// Whether nothing follows.
    pub fn is_last(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Done)
    }
}

/// A line that has the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub path: String,
    pub line: usize,
    /// It and its neighbours, each with its number.
    pub context: Vec<(usize, String)>,
}

/// A file that lists dependencies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub path: String,
    pub dependencies: Vec<Dependency>,
    /// Why it could not be read.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    pub name: String,
    /// Its version or its source, as the manifest has it.
    pub requirement: String,
    /// What it is needed for, unless that is everything.
    pub group: Option<String>,
}

/// One check of a commit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub state: CheckState,
    /// What it says of itself.
    pub summary: Option<String>,
    pub url: Option<String>,
    /// The start of what a failed check reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CheckedCommit {
    pub sha: String,
    /// The first line of its message.
    pub title: String,
    pub committed_at: Option<Timestamp>,
}

impl CheckedCommit {
    pub fn short_sha(&self) -> &str {
        first_characters(&self.sha, 7)
    }
}

/// How a check went, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Failed,
    Running,
    Cancelled,
    Passed,
    Skipped,
}

impl CheckState {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Running => "running",
            Self::Cancelled => "cancelled",
            Self::Passed => "passed",
            Self::Skipped => "skipped",
        }
    }
}
