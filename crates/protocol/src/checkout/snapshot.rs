//! A checkout at one moment. The hub stores these, so fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::review::{BaseBranch, LeftOut, ObjectId};

/// The tracked and untracked files of a checkout, without the ignored ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The files as git would commit them, with its filters and line ends applied.
    pub tree: ObjectId,
    /// The exact bytes of the files that were not committed, and of those that a filter may strip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<ObjectId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// The uncommitted files that only their owner may read, which no tree can say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub private: Vec<String>,
    /// The commit that the checkout was at, if it had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<ObjectId>,
}

impl Snapshot {
    pub fn of_tree(tree: ObjectId) -> Self {
        Self { tree, verbatim: None, left_out: Vec::new(), private: Vec::new(), head: None }
    }

    pub fn trees(&self) -> Vec<ObjectId> {
        [&self.tree].into_iter().chain(&self.verbatim).cloned().collect()
    }

    pub fn has_same_files(&self, other: &Self) -> bool {
        self.tree == other.tree && self.left_out == other.left_out
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenCheckpoint {
    pub snapshot: Snapshot,
    /// The checkpoint before, or else `HEAD`.
    pub previous: ObjectId,
    /// How long ago the last of the files changed that differ from `previous`, if any do.
    pub quiet_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub snapshot: Snapshot,
    /// Before the first commit, this is the empty tree.
    pub head: ObjectId,
    pub branch: Option<String>,
    pub uncommitted_files: u64,
    pub base: Option<BaseState>,
    /// Whether any change since the snapshot began will be reported.
    pub is_watched: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaseState {
    pub branch: BaseBranch,
    /// The last commit that both branches have.
    pub fork: ObjectId,
    /// The files in which the snapshot would conflict with the branch.
    pub conflicts: Vec<String>,
    /// Whether the branch has all of the snapshot's changes in other commits, as after a squash.
    pub has_the_changes: bool,
}

/// A task's work, as a merge would see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkState {
    pub base: ObjectId,
    pub head: ObjectId,
    pub tree: ObjectId,
}

/// How `HEAD` got from one commit to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HeadMove {
    /// By new commits of its own.
    Committed,
    /// By a merge, a rebase, a reset or a switch, which may bring other people's work.
    Other,
}
