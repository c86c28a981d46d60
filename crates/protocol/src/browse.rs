//! What can be opened in a repository, whether that is a folder or on GitHub.

mod briefing;
mod forge;
mod node;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::review::{Changes, FileDiff};
pub use briefing::{Briefing, Lead, Purpose, Step};
pub use forge::{Branches, Checks, Comment, Discussion, State};
pub use node::{Entry, FILE_LIMIT, Node, NodeKind, Opened, PathQuery, START_BYTES};

/// How many items a page of a list has, before any are filtered out.
pub const PAGE_LENGTH: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListKind {
    Issues,
    Pulls,
    Commits,
}

impl ListKind {
    pub const ALL: [Self; 3] = [Self::Issues, Self::Pulls, Self::Commits];

    /// As a route, GitHub and an address write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Issues => "issues",
            Self::Pulls => "pulls",
            Self::Commits => "commits",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Issues => "Issues",
            Self::Pulls => "Pull requests",
            Self::Commits => "Commits",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ListQuery {
    pub kind: ListKind,
    /// Asks for the closed issues or pull requests, in place of the open ones.
    #[serde(default)]
    pub closed: bool,
    /// Words that an item must hold.
    #[serde(default)]
    pub filter: String,
}

impl ListQuery {
    pub fn new(kind: ListKind) -> Self {
        Self { kind, closed: false, filter: String::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListPage {
    pub items: Vec<ListItem>,
    pub has_more: bool,
    /// What the list leaves out.
    pub remark: Option<String>,
}

/// An issue, a pull request or a commit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ListItem {
    #[serde(flatten)]
    pub id: ItemId,
    pub title: String,
    pub author: Option<String>,
    /// When it last changed.
    pub at: Option<Timestamp>,
    pub state: Option<State>,
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemId {
    Issue(u32),
    Pull(u32),
    Commit(String),
}

/// A commit, or all that a pull request would change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub title: String,
    /// The rest of a commit's message.
    pub body: String,
    pub author: Option<String>,
    pub at: Option<Timestamp>,
    /// Its span is of two commits.
    pub changes: Changes,
    /// By path. GitHub sends the lines with the list, and leaves out those of a large file. For a folder this is
    /// `None`, and each file's lines are asked for.
    pub diffs: Option<BTreeMap<String, FileDiff>>,
}
