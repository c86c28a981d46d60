//! Taking in the sessions that agents have kept on the hub's machine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The reply of `GET /api/import`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportOffer {
    /// What has never been read, for each program that has any such sessions.
    pub programs: Vec<ProgramHistory>,
    /// Whether the hub keeps up with new and growing sessions by itself, as it does from the first import on.
    pub is_following: bool,
    /// The latest that the user asked of this hub's process.
    pub run: Option<ImportRun>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProgramHistory {
    pub name: String,
    pub title: String,
    pub sessions: u64,
    pub bytes: u64,
}

/// One pass over all sessions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportRun {
    #[serde(flatten)]
    pub state: ImportState,
    /// All that were found.
    pub sessions: u64,
    /// Those that became tasks.
    pub added: u64,
    /// Those that already had a task, and were read again.
    pub updated: u64,
    /// Those that have not changed since they were last read.
    pub unchanged: u64,
    /// Those that make no task: nothing was asked in them, they cannot be read, or the user has deleted theirs.
    pub left_out: u64,
    /// The size of the sessions that need reading, and how much of that is done.
    pub bytes: u64,
    pub bytes_done: u64,
    /// Lines that are torn, damaged or of an unknown type.
    pub skipped_lines: u64,
    pub unreadable: Vec<Unreadable>,
}

impl ImportRun {
    pub fn is_running(&self) -> bool {
        self.state == ImportState::Running
    }

    /// The sessions that have been dealt with.
    pub fn sessions_done(&self) -> u64 {
        self.added + self.updated + self.unchanged + self.left_out
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ImportState {
    #[default]
    Running,
    Done,
    /// The user stopped it. What it had taken in stays.
    Stopped,
    /// The hub could not store any more.
    Failed {
        cause: String,
    },
}

/// A file or a folder that was passed over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unreadable {
    pub path: String,
    pub cause: String,
}

/// The part of a task's thread that was read from its agent's own files.
///
/// Its records are numbered from 1, below all of the task's others. Only the task's own pages have them, and its
/// room's do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ImportedThread {
    /// It rises whenever those records change, and they must then be read afresh.
    pub revision: u64,
    /// Whether that is all of the task, since the hub has never seen it live.
    pub is_whole_task: bool,
}
