//! Keeps other rooms from a key that is good for one room only.
//!
//! A collision is the only thing in a room's log that names another room. It is taken out as the log is read,
//! which also covers what an earlier release stored.

use autopilot_domain::{bulk, raw_json};
use autopilot_protocol::room::Record;
use serde_json::value::{RawValue, to_raw_value};

use crate::caller::Caller;
use crate::error::{Error, Result};

pub fn filter_record(reader: &Caller, record: &mut Record) {
    if let Some(room_id) = &reader.only_room {
        keep_to_room(room_id, record);
    }
}

pub(crate) fn keep_to_room(room_id: &str, record: &mut Record) {
    if let Record::ToolCall { call } = record {
        call.report.collisions.retain(|collision| collision.room_id == room_id);
    }
}

pub fn filter_frames(reader: &Caller, frames: &mut [Box<RawValue>]) -> Result<()> {
    for frame in frames {
        if let Some(filtered) = filtered(reader, frame.get())? {
            *frame = filtered;
        }
    }
    Ok(())
}

pub fn filter_text(reader: &Caller, frame: String) -> Result<String> {
    Ok(filtered(reader, &frame)?.map_or(frame, |filtered| filtered.get().to_owned()))
}

/// A result may have a field of that name too.
fn has_collisions(frame: &str) -> bool {
    let collisions = || raw_json::field(raw_json::field(frame, "call").ok()??.get(), "collisions").ok()?;
    frame.contains("\"collisions\":") && collisions().is_some()
}

/// Gives nothing for most frames, which pass unparsed.
fn filtered(reader: &Caller, frame: &str) -> Result<Option<Box<RawValue>>> {
    if reader.only_room.is_none() || !has_collisions(frame) {
        return Ok(None);
    }
    let unreadable = |error: serde_json::Error| Error::Storage(error.to_string());
    let mut record = bulk::read_record(frame).map_err(unreadable)?;
    filter_record(reader, &mut record);
    to_raw_value(&record).map(Some).map_err(unreadable)
}
