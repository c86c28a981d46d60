//! Shows an operator the requests that wait as they were asked.
//!
//! The log holds only masked records, so whatever reads it is safe for any key. Only these functions put an
//! original in a record's place, and only for an operator.

use autopilot_protocol::access::Role;
use autopilot_protocol::room::Record;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::originals::erasures;

/// `frames` are as the room's log has them.
pub fn restore<'a>(
    db: &dyn Database,
    reader: &Caller,
    room: RoomNumber,
    frames: impl IntoIterator<Item = &'a mut Box<RawValue>>,
) -> Result<()> {
    // Frames pass unparsed, so their text is all that there is to know them by.
    replace(db, reader, room, frames, |frame, masked| frame.get() == masked.get())
}

pub fn restore_in_task(
    db: &dyn Database,
    reader: &Caller,
    task: TaskNumber,
    frames: &mut [Box<RawValue>],
) -> Result<()> {
    restore(db, reader, tables::tasks::get(db, task)?.agent.room, frames)
}

pub fn restore_records(
    db: &dyn Database,
    reader: &Caller,
    room: RoomNumber,
    records: &mut [Record],
) -> Result<()> {
    replace(db, reader, room, records, |record: &Record, masked| record.seq() == masked.seq())
}

fn replace<'a, T: Clone + DeserializeOwned + 'a>(
    db: &dyn Database,
    reader: &Caller,
    room: RoomNumber,
    items: impl IntoIterator<Item = &'a mut T>,
    is_same: fn(&T, &T) -> bool,
) -> Result<()> {
    let mut items = items.into_iter().peekable();
    if reader.role != Role::Operator || items.peek().is_none() {
        return Ok(());
    }
    let requests = tables::originals::requests(db, room)?;
    for item in items {
        if let Some((_, original)) = requests.iter().find(|(masked, _)| is_same(item, masked)) {
            item.clone_from(original);
        }
    }
    Ok(())
}
