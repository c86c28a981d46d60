//! What only GitHub has: issues, pull requests and checks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::inquiry::{Check, CheckedCommit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Draft,
    Open,
    Merged,
    Closed,
}

impl State {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Open => "open",
            Self::Merged => "merged",
            Self::Closed => "closed",
        }
    }
}

/// An issue or a pull request, with what was said about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Discussion {
    pub number: u32,
    pub title: String,
    pub url: String,
    pub state: State,
    pub labels: Vec<String>,
    /// Oldest first. The first is its description.
    pub comments: Vec<Comment>,
    /// Present for a pull request.
    pub branches: Option<Branches>,
    /// Those of a pull request's latest commit. Failures come first.
    pub checks: Vec<Check>,
    /// What could not be read.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Branches {
    pub head: String,
    pub base: String,
    /// Whether GitHub no longer has `head`.
    pub is_head_deleted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub author: String,
    pub at: Option<Timestamp>,
    /// Markdown.
    pub text: String,
    /// For a review, its verdict in words.
    pub verdict: Option<String>,
    pub path: Option<String>,
    pub line: Option<u32>,
}

/// The reply of `GET /api/repository/checks`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checks {
    /// `None` in a repository that has none.
    pub commit: Option<CheckedCommit>,
    /// Failures come first.
    pub checks: Vec<Check>,
    /// Why these are of another commit than was expected, and what could not be read.
    pub remarks: Vec<String>,
}
