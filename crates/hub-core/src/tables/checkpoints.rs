//! `checkpoints`, and what they need of `turns`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{HeadMove, Snapshot};
use autopilot_protocol::review::{Coverage, LineCount, ObjectId, Span};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, Json, params};

/// The snapshots around one turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnRecord {
    /// If the first checkpoint was late, this is the one before it.
    pub before: Option<Snapshot>,
    pub after: Option<Snapshot>,
    /// The checkpoint before `before`, or else `HEAD`. What differs from that is not the agent's doing.
    pub previous: Option<ObjectId>,
    /// When the last file changed that `after` has anew.
    pub changed_at: Option<Timestamp>,
    pub head_move: Option<HeadMove>,
    pub coverage: Coverage,
    pub files: u64,
    pub lines: LineCount,
    pub others: Vec<String>,
}

impl TurnRecord {
    pub fn new(before: Option<Snapshot>, coverage: Coverage) -> Self {
        Self {
            before,
            after: None,
            previous: None,
            changed_at: None,
            head_move: None,
            coverage,
            files: 0,
            lines: LineCount::default(),
            others: Vec::new(),
        }
    }

    pub fn span(&self) -> Option<Span> {
        Some(Span { from: self.before.as_ref()?.tree.clone(), to: self.after.as_ref()?.tree.clone() })
    }

    /// The commits that `HEAD` moved between, if it moved.
    pub fn commits(&self) -> Option<Span> {
        let span = Span { from: self.before.as_ref()?.head.clone()?, to: self.after.as_ref()?.head.clone()? };
        Some(span).filter(|span| span.from != span.to)
    }

    pub fn awaits_end(&self) -> bool {
        self.after.is_none() && self.coverage != Coverage::Missing
    }
}

fn unwrap(rows: Vec<(u64, Json<TurnRecord>)>) -> Vec<(u64, TurnRecord)> {
    rows.into_iter().map(|(turn, Json(record))| (turn, record)).collect()
}

/// Those of the turn `first` and of later ones, by turn.
pub fn since(db: &dyn Database, task: TaskNumber, first: u64) -> Result<Vec<(u64, TurnRecord)>> {
    let sql = "SELECT turn, record FROM checkpoints WHERE task = ?1 AND turn >= ?2 ORDER BY turn";
    db.all(sql, params![task, first]).map(unwrap)
}

pub fn get(db: &dyn Database, task: TaskNumber, turn: u64) -> Result<Option<TurnRecord>> {
    let sql = "SELECT record FROM checkpoints WHERE task = ?1 AND turn = ?2";
    Ok(db.optional(sql, params![task, turn])?.map(|Json(record)| record))
}

/// The first that has a snapshot.
pub fn first(db: &dyn Database, task: TaskNumber) -> Result<Option<(u64, TurnRecord)>> {
    let sql = "SELECT turn, record FROM checkpoints WHERE task = ?1 AND record ->> '$.before' IS NOT NULL
               ORDER BY turn LIMIT 1";
    Ok(unwrap(db.all(sql, params![task])?).pop())
}

pub(crate) fn last(db: &dyn Database, task: TaskNumber) -> Result<Option<(u64, TurnRecord)>> {
    let sql = "SELECT turn, record FROM checkpoints WHERE task = ?1 ORDER BY turn DESC LIMIT 1";
    Ok(unwrap(db.all(sql, params![task])?).pop())
}

pub(crate) fn put(
    db: &dyn Database,
    task: TaskNumber,
    turn: u64,
    record: &TurnRecord,
    paths: Option<&Vec<String>>,
) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO checkpoints (task, turn, record, paths) VALUES (?1, ?2, ?3, ?4)",
        params![task, turn, Json(record), paths.map(Json)],
    )
}

/// For each turn from `first` on that has a row, what changed in it, if that is stored.
pub(crate) fn paths(
    db: &dyn Database,
    task: TaskNumber,
    first: u64,
) -> Result<Vec<Option<Json<Vec<String>>>>> {
    db.all("SELECT paths FROM checkpoints WHERE task = ?1 AND turn >= ?2", params![task, first])
}

/// The names of the other tasks in the task's checkout that had a turn between these times.
pub(crate) fn others_at_work(
    db: &dyn Database,
    task: TaskNumber,
    from: Timestamp,
    to: Timestamp,
) -> Result<Vec<String>> {
    db.all(
        "SELECT coalesce(user_title, title, first_prompt, agent) FROM tasks
         WHERE checkout = (SELECT checkout FROM tasks WHERE number = ?1) AND number != ?1 AND EXISTS (
             SELECT 1 FROM turns WHERE task = tasks.number AND started_at < ?3 AND (last_seq IS NULL OR ended_at > ?2))",
        params![task, from, to],
    )
}

/// The tasks in the task's checkout that are in a turn.
pub(crate) fn in_turn_beside(db: &dyn Database, task: TaskNumber) -> Result<Vec<TaskNumber>> {
    db.all(
        "SELECT task FROM turns INDEXED BY open_turns CROSS JOIN tasks ON tasks.number = task
         WHERE last_seq IS NULL AND checkout = (SELECT checkout FROM tasks WHERE number = ?1)",
        params![task],
    )
}

/// Each task of the room that has been looked at, with its first turn that was not over by the record `seq`.
pub fn first_turns_after(db: &dyn Database, room: RoomNumber, seq: u64) -> Result<Vec<(TaskNumber, u64)>> {
    db.all(
        "SELECT task, min(number) FROM turns
         WHERE task IN (
                 SELECT task FROM task_agents INDEXED BY unended_agents WHERE room = ?1 AND ended_seq IS NULL
                 UNION
                 SELECT task FROM task_agents INDEXED BY ended_agents
                 WHERE room = ?1 AND ended_seq > ?2 AND NOT is_imported)
           AND (last_seq IS NULL OR last_seq > ?2)
           AND EXISTS (SELECT 1 FROM reviews WHERE reviews.task = turns.task)
         GROUP BY task",
        params![room, seq],
    )
}
