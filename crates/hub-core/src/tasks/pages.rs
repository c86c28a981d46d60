//! Pages of a task's records and calls. Their cost does not depend on what else is in the room.

use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::task::{Cursor, TaskPage};
use serde_json::value::RawValue;

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::Database;
use crate::tables;
use crate::tables::records::RawRecord;

/// Something that a task has in the order of sequence numbers.
trait Item: Sized {
    fn seq(&self) -> u64;
    /// Latest first.
    fn before(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>>;
    /// Oldest first.
    fn after(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>>;
}

impl Item for RawRecord {
    fn seq(&self) -> u64 {
        self.seq
    }

    fn before(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>> {
        tables::records::of_task_before(db, task, seq, limit)
    }

    fn after(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>> {
        tables::records::of_task_after(db, task, seq, limit)
    }
}

impl Item for CallSummary {
    fn seq(&self) -> u64 {
        self.seq
    }

    fn before(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>> {
        tables::call_index::of_task_before(db, task, seq, limit)
    }

    fn after(db: &dyn Database, task: TaskNumber, seq: u64, limit: u64) -> Result<Vec<Self>> {
        tables::call_index::of_task_after(db, task, seq, limit)
    }
}

pub fn records(
    db: &dyn Database,
    task: TaskNumber,
    cursor: Cursor,
    limit: u64,
) -> Result<TaskPage<Box<RawValue>>> {
    let TaskPage { items, older, newer } = page::<RawRecord>(db, task, cursor, limit)?;
    Ok(TaskPage { items: items.into_iter().map(|record| record.frame).collect(), older, newer })
}

pub fn calls(
    db: &dyn Database,
    task: TaskNumber,
    cursor: Cursor,
    limit: u64,
) -> Result<TaskPage<CallSummary>> {
    page(db, task, cursor, limit)
}

fn page<T: Item>(db: &dyn Database, task: TaskNumber, cursor: Cursor, limit: u64) -> Result<TaskPage<T>> {
    let mut items = match cursor {
        Cursor::Latest => T::before(db, task, u64::MAX, limit)?,
        Cursor::Before(seq) => T::before(db, task, seq, limit)?,
        Cursor::After(seq) => T::after(db, task, seq, limit)?,
        Cursor::Around(seq) => {
            let mut items = T::before(db, task, seq, limit / 2)?;
            items.extend(T::after(db, task, seq.saturating_sub(1), limit - items.len() as u64)?);
            items
        }
    };
    items.sort_by_key(T::seq);
    let mut page = TaskPage { items, older: None, newer: None };
    if let Some(first) = page.items.first().map(T::seq)
        && !T::before(db, task, first, 1)?.is_empty()
    {
        page.older = Some(first);
    }
    if let Some(last) = page.items.last().map(T::seq)
        && !T::after(db, task, last, 1)?.is_empty()
    {
        page.newer = Some(last);
    }
    Ok(page)
}
