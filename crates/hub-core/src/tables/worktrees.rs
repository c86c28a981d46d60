//! `worktrees` and `accepted_set_ups`.

use serde::{Deserialize, Serialize};

use crate::caller::SecretHash;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

/// Where a worktree is and what it was made from. None of this ever changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorktreeLayout {
    /// Git's common folder.
    pub repository: String,
    pub path: String,
    /// The checkout that was given for the task. The set-up and the files to copy come from there.
    pub source: String,
    /// The branch that the hub made.
    pub branch: String,
    pub base: String,
    pub base_commit: String,
    /// The port that the task has whenever no other has taken it.
    pub preferred_port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetUpState {
    /// It runs before the agent next starts.
    Due,
    /// It has run, failed or been declined in the present folder.
    Settled,
    /// The order asked for none.
    Unwanted,
}

#[derive(Clone, Debug)]
pub struct OwnWorktree {
    pub layout: WorktreeLayout,
    pub port: Option<u16>,
    pub set_up: SetUpState,
}

impl FromRow for OwnWorktree {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self { layout: row.get::<Json<_>>(0)?.0, port: row.get(1)?, set_up: row.get::<Json<_>>(2)?.0 })
    }
}

/// The worktree that the hub made for the task, if it made one.
pub fn get(db: &dyn Database, task: TaskNumber) -> Result<Option<OwnWorktree>> {
    db.optional("SELECT layout, port, set_up FROM worktrees WHERE task = ?1", params![task])
}

/// The branches that the hub made for the tasks of the repository with this common folder, archived ones too.
pub fn branches_in(db: &dyn Database, repository: &str) -> Result<Vec<String>> {
    let sql = "SELECT json_extract(layout, '$.branch') FROM worktrees
               WHERE json_extract(layout, '$.repository') = ?1";
    db.all(sql, params![repository])
}

pub(crate) fn put(db: &dyn Database, task: TaskNumber, worktree: &OwnWorktree) -> Result<()> {
    db.execute(
        "INSERT INTO worktrees (task, layout, port, set_up) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (task) DO UPDATE SET port = excluded.port, set_up = excluded.set_up",
        params![task, Json(&worktree.layout), worktree.port, Json(&worktree.set_up)],
    )
}

pub(crate) fn is_port_taken(db: &dyn Database, port: u16) -> Result<bool> {
    db.exists("SELECT 1 FROM worktrees WHERE port = ?1", params![port])
}

pub(crate) fn exist_in(db: &dyn Database, room: RoomNumber) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM tasks CROSS JOIN worktrees ON task = number WHERE room = ?1 LIMIT 1",
        params![room],
    )
}

/// Whether the user has accepted exactly this text for the repository with this common folder.
pub fn is_set_up_accepted(db: &dyn Database, repository: &str, text: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM accepted_set_ups WHERE repository = ?1 AND text_hash = ?2";
    db.exists(sql, params![repository, SecretHash::of(text)])
}

/// Only a hash is stored, since the text may hold a secret.
pub fn accept_set_up(db: &dyn Database, repository: &str, text: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO accepted_set_ups (repository, text_hash) VALUES (?1, ?2)";
    db.execute(sql, params![repository, SecretHash::of(text)])
}
