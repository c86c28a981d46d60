//! `reviews` and `discarded_snapshots`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{Snapshot, WorkState};
use autopilot_protocol::review::{
    ChangeSummary, CheckOutcome, CheckRun, CheckStatus, LineCount, ObjectId, PullRequest, PullRequestState,
    Standing,
};
use autopilot_protocol::task::TaskId;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json, params};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewState {
    pub revision: u64,
    pub look: Option<Look>,
    /// Why the last look failed.
    pub problem: Option<String>,
    pub reviewed: Option<ObjectId>,
    pub check: Option<StoredCheck>,
    pub pull_request: Option<PullRequest>,
}

/// What the hub saw when it last looked at a task's checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub standing: Standing,
    /// The files that were on disk. The standing of an ended task leaves out what others have changed since.
    pub tree: ObjectId,
    pub head: ObjectId,
    /// The last commit that its base branch has too.
    pub fork: Option<ObjectId>,
    pub is_shared: bool,
    pub base_conflicts: Vec<String>,
}

impl Look {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { left_out: self.standing.left_out.clone(), ..Snapshot::of_tree(self.tree.clone()) }
    }

    /// `None` if it has nothing left to merge.
    pub fn work(&self) -> Option<WorkState> {
        let Standing { span, files, uncommitted_files, is_merged, .. } = &self.standing;
        let is_open = *files > 0 && (!is_merged || *uncommitted_files > 0);
        // A shared checkout's span may take in commits that are not its task's.
        let base = self.fork.as_ref().unwrap_or(if self.is_shared { &self.head } else { &span.from });
        is_open.then(|| WorkState { base: base.clone(), head: self.head.clone(), tree: span.to.clone() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredCheck {
    pub number: u64,
    pub command: String,
    pub snapshot: Snapshot,
    pub started_at: Timestamp,
    pub outcome: Option<CheckOutcome>,
    pub ended_at: Option<Timestamp>,
}

impl ReviewState {
    /// The local base branch may not have heard of a pull request's merge yet.
    pub(crate) fn is_merged_on_forge(&self) -> bool {
        self.pull_request.as_ref().is_some_and(|request| request.state == PullRequestState::Merged)
    }

    pub fn check_run(&self) -> Option<CheckRun> {
        let StoredCheck { number, command, snapshot, started_at, outcome, ended_at } = self.check.clone()?;
        let latest = self.look.as_ref().filter(|_| self.problem.is_none());
        let is_stale = latest.is_none_or(|look| !look.snapshot().has_same_files(&snapshot));
        Some(CheckRun { number, command, tree: snapshot.tree, started_at, outcome, ended_at, is_stale })
    }
}

/// What a task's own JSON says of its review.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Summary {
    pub lines: Option<LineCount>,
    pub check: Option<CheckStatus>,
    pub changes: ChangeSummary,
}

pub fn get(db: &dyn Database, task: TaskNumber) -> Result<ReviewState> {
    let state: Option<Json<_>> = db.optional("SELECT state FROM reviews WHERE task = ?1", params![task])?;
    Ok(state.map(|Json(state)| state).unwrap_or_default())
}

pub(crate) fn summary(db: &dyn Database, task: TaskNumber) -> Result<Option<Summary>> {
    let summary: Option<Json<_>> =
        db.optional("SELECT summary FROM reviews WHERE task = ?1", params![task])?;
    Ok(summary.map(|Json(summary)| summary))
}

/// It does nothing for a task that has been deleted.
pub(crate) fn put(db: &dyn Database, task: TaskNumber, state: &ReviewState, summary: &Summary) -> Result<()> {
    db.execute(
        "INSERT INTO reviews (task, task_id, repository, state, summary)
         SELECT number, id, (SELECT repository FROM checkouts WHERE checkouts.number = checkout), ?2, ?3
         FROM tasks WHERE number = ?1
         ON CONFLICT (task) DO UPDATE
         SET repository = excluded.repository, state = excluded.state, summary = excluded.summary",
        params![task, Json(state), Json(summary)],
    )
}

/// The tasks that are not archived, and have a worktree of their own or an agent that has not ended.
const FOLLOWED: &str = "archived_at IS NULL AND (
    EXISTS (SELECT 1 FROM worktrees WHERE worktrees.task = tasks.number)
    OR EXISTS (SELECT 1 FROM task_agents WHERE task_agents.task = tasks.number AND ended_seq IS NULL))";

pub(crate) fn is_followed(db: &dyn Database, task: TaskNumber) -> Result<bool> {
    db.exists(&format!("SELECT 1 FROM tasks WHERE number = ?1 AND {FOLLOWED}"), params![task])
}

/// Those with a checkout on the hub's machine, newest first.
pub fn followed(db: &dyn Database) -> Result<Vec<TaskNumber>> {
    db.all(
        &format!("SELECT number FROM tasks WHERE checkout IS NOT NULL AND {FOLLOWED} ORDER BY number DESC"),
        &[],
    )
}

/// The followed tasks in other worktrees of the task's repository.
pub(crate) fn rivals(db: &dyn Database, task: TaskNumber) -> Result<Vec<(TaskNumber, Json<ReviewState>)>> {
    let sql = format!(
        "SELECT task, state FROM reviews CROSS JOIN tasks ON tasks.number = task
         WHERE repository = (SELECT repository FROM reviews WHERE task = ?1)
           AND checkout != (SELECT checkout FROM tasks WHERE number = ?1) AND {FOLLOWED}"
    );
    db.all(&sql, params![task])
}

pub(crate) fn with_running_check(db: &dyn Database) -> Result<Vec<TaskNumber>> {
    db.all(
        "SELECT task FROM reviews WHERE state ->> '$.check' IS NOT NULL AND state ->> '$.check.outcome' IS NULL",
        &[],
    )
}

pub fn with_open_pull_request(db: &dyn Database) -> Result<Vec<TaskNumber>> {
    db.all(
        "SELECT task FROM reviews CROSS JOIN tasks ON number = task
         WHERE archived_at IS NULL AND summary ->> '$.changes.pull_request.state' IN ('draft', 'open')",
        &[],
    )
}

/// The deleted tasks whose snapshots are still kept, each with git's common folder.
pub fn discarded(db: &dyn Database) -> Result<Vec<(TaskId, String)>> {
    let rows: Vec<(String, String)> = db.all("SELECT task_id, repository FROM discarded_snapshots", &[])?;
    Ok(rows.into_iter().map(|(id, repository)| (TaskId::new(id), repository)).collect())
}

pub fn forget_discarded(db: &dyn Database, task: &TaskId) -> Result<()> {
    db.execute("DELETE FROM discarded_snapshots WHERE task_id = ?1", params![task.as_str()])
}
