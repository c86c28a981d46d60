//! A checkout at one moment. The hub stores these, so fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::review::{BaseBranch, LeftOut, ObjectId};

/// The tracked and untracked files of a checkout, without the ignored ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The files as git would commit them, with its filters and line ends applied.
    pub tree: ObjectId,
    /// The exact bytes of the files that were not committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<ObjectId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
}

impl Snapshot {
    pub fn of_tree(tree: ObjectId) -> Self {
        Self { tree, verbatim: None, left_out: Vec::new() }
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaseState {
    pub branch: BaseBranch,
    /// The last commit that both branches have.
    pub fork: ObjectId,
    /// The files in which the snapshot would conflict with the branch.
    pub conflicts: Vec<String>,
}

/// A task's work, as a merge would see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkState {
    pub base: ObjectId,
    pub head: ObjectId,
    pub tree: ObjectId,
}
