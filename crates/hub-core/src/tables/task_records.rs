//! `task_records`: which records of a room are a task's.

use autopilot_protocol::fleet::CallSummary;

use super::records::{RawRecord, raw_page};
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::{Database, Json, params};

/// The rows on one side of a sequence number, the nearest first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Before(u64),
    After(u64),
}

impl Side {
    fn seq(self) -> u64 {
        let (Self::Before(seq) | Self::After(seq)) = self;
        seq
    }

    /// Takes the task, [`Side::seq`] and a limit. `table` has a row for some of the records.
    fn select(self, columns: &str, table: &str) -> String {
        let (comparison, order) = match self {
            Self::Before(_) => ("<", "DESC"),
            Self::After(_) => (">", "ASC"),
        };
        format!(
            "SELECT {columns} FROM task_records CROSS JOIN {table} USING (room, seq)
             WHERE task = ?1 AND seq {comparison} ?2 ORDER BY seq {order} LIMIT ?3"
        )
    }
}

pub(crate) fn insert(db: &dyn Database, task: TaskNumber, room: RoomNumber, seq: u64) -> Result<()> {
    db.execute("INSERT INTO task_records (task, room, seq) VALUES (?1, ?2, ?3)", params![task, room, seq])
}

pub(crate) fn contains(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<bool> {
    db.exists("SELECT 1 FROM task_records WHERE task = ?1 AND seq = ?2", params![task, seq])
}

pub(crate) fn records(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<RawRecord>> {
    raw_page(db, &side.select("seq, coalesce(packed, frame)", "records"), params![task, side.seq(), limit])
}

pub(crate) fn has_records(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool> {
    db.exists(&side.select("1", "records"), params![task, side.seq(), 1_u32])
}

/// A call lies where it began.
pub(crate) fn calls(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<CallSummary>> {
    let rows = db.all(&side.select("deed", "ledger"), params![task, side.seq(), limit])?;
    Ok(rows.into_iter().map(|Json(call)| call).collect())
}

pub(crate) fn has_calls(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool> {
    db.exists(&side.select("1", "ledger"), params![task, side.seq(), 1_u32])
}

pub(crate) fn delete(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<()> {
    db.execute("DELETE FROM task_records WHERE task = ?1 AND seq = ?2", params![task, seq])
}
