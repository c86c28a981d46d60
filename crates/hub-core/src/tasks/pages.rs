//! Pages of a task's records and calls. Their cost does not depend on what else is in the room.

use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::task::{Cursor, TaskPage};
use serde_json::value::RawValue;

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, UNBOUNDED};
use crate::tables::imported;
use crate::tables::records::{self, RawRecord};
use crate::tables::task_records::{self, Side};

/// Something that a task has in the order of sequence numbers.
trait Item: Sized {
    fn seq(&self) -> u64;
    fn read(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<Self>>;
    fn exists(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool>;
}

impl Item for RawRecord {
    fn seq(&self) -> u64 {
        self.seq
    }

    fn read(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<Self>> {
        // Imported records come before all others, so a page reaches the far kind only once the near one is used up.
        let [near, far] = match side {
            Side::Before(_) => [task_records::records, imported::records],
            Side::After(_) => [imported::records, task_records::records],
        };
        let mut records = near(db, task, side, limit)?;
        if !records::fill_a_page(&records) {
            records.extend(far(db, task, side, limit - records.len() as u64)?);
        }
        Ok(records)
    }

    fn exists(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool> {
        Ok(task_records::has_records(db, task, side)? || imported::has_records(db, task, side)?)
    }
}

impl Item for CallSummary {
    fn seq(&self) -> u64 {
        self.seq
    }

    fn read(db: &dyn Database, task: TaskNumber, side: Side, limit: u64) -> Result<Vec<Self>> {
        task_records::calls(db, task, side, limit)
    }

    fn exists(db: &dyn Database, task: TaskNumber, side: Side) -> Result<bool> {
        task_records::has_calls(db, task, side)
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
        Cursor::Latest => T::read(db, task, Side::Before(UNBOUNDED), limit)?,
        Cursor::Before(seq) => T::read(db, task, Side::Before(seq), limit)?,
        Cursor::After(seq) => T::read(db, task, Side::After(seq), limit)?,
        Cursor::Around(seq) => {
            let mut items = T::read(db, task, Side::Before(seq), limit / 2)?;
            let rest = limit - items.len() as u64;
            items.extend(T::read(db, task, Side::After(seq.saturating_sub(1)), rest)?);
            items
        }
    };
    items.sort_by_key(T::seq);
    let mut page = TaskPage { items, older: None, newer: None };
    if let Some(first) = page.items.first().map(T::seq)
        && T::exists(db, task, Side::Before(first))?
    {
        page.older = Some(first);
    }
    if let Some(last) = page.items.last().map(T::seq)
        && T::exists(db, task, Side::After(last))?
    {
        page.newer = Some(last);
    }
    Ok(page)
}
