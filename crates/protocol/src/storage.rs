//! What a hub keeps on its disk, and for how long.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// The reply of `GET /api/storage`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Storage {
    /// The data folder.
    pub folder: String,
    /// The size of the database, with its write-ahead log.
    pub bytes: u64,
    pub rooms: u64,
    pub tasks: u64,
    /// Those of `tasks` that were only ever imported.
    pub imported_tasks: u64,
    /// The rows of the ledger.
    pub requests: u64,
    /// When the oldest task began.
    pub oldest: Option<Timestamp>,
    pub retention: Retention,
    /// For each of [`Retention::OFFERED_DAYS`], how many tasks it would delete now.
    pub expiring: Vec<Expiring>,
}

/// The body of `PUT /api/storage/retention`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retention {
    /// An ended task is deleted after this many days without activity, unless it has a worktree or archived work.
    /// `None` keeps tasks for ever.
    pub task_days: Option<u32>,
}

impl Retention {
    pub const OFFERED_DAYS: [u32; 3] = [30, 90, 365];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Expiring {
    pub days: u32,
    pub tasks: u64,
}
