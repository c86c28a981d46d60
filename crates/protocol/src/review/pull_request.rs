//! A task's pull request, as GitHub last described it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::inquiry::{Check, CheckState};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PullRequest {
    /// As `owner/name`.
    pub repository: String,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub state: PullRequestState,
    /// Those of its latest commit.
    pub checks: Vec<Check>,
    /// Reviews, comments on lines and comments on the whole, oldest first.
    pub comments: Vec<PullRequestComment>,
    pub fetched_at: Timestamp,
    /// Why the last try to fetch it failed.
    pub problem: Option<String>,
}

impl PullRequest {
    pub fn summary(&self) -> PullRequestSummary {
        let checks = self.checks.iter().map(|check| check.state).min();
        PullRequestSummary { number: self.number, state: self.state, checks }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestSummary {
    pub number: u64,
    pub state: PullRequestState,
    /// The most urgent among them.
    pub checks: Option<CheckState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullRequestState {
    Draft,
    Open,
    Merged,
    Closed,
}

impl PullRequestState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Draft | Self::Open)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestComment {
    /// Unique within the pull request.
    pub id: u64,
    pub author: String,
    /// For a review, its verdict in words, such as `requested changes`.
    pub verdict: Option<String>,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub text: String,
    /// Whether it has gone to the agent.
    pub is_sent: bool,
}
