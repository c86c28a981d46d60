//! Appends to a room's log, and keeps the room's state and its tasks in step with it.

use autopilot_domain::bulk::Bulk;
use autopilot_domain::mask::Mask;
use autopilot_domain::status;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Record, Stamp};
use autopilot_protocol::room_state::{Agent, RoomState};

use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::sql::Database;
use crate::tasks::Standing;
use crate::transaction::Transaction;
use crate::{images, tables, tasks};

/// A longer frame is announced without its text, so that the changes that listeners keep stay small.
const ANNOUNCED_FRAME_LIMIT: usize = 16 * 1024;

/// What may come with a post, besides its content.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras<'a> {
    pub idempotency_key: Option<&'a str>,
    /// The fields for which the post has only stand-ins.
    pub bulk: Option<&'a Bulk>,
}

/// Takes the room's next sequence number, for a record that has no id of its own.
pub(crate) fn next_seq(tx: &Transaction, room: RoomNumber) -> Result<u64> {
    Ok(tables::rooms::advance(tx.db, room, false)?.1)
}

/// Takes the room's next sequence number, for a message or an event.
pub(crate) fn stamp(
    tx: &Transaction,
    room: RoomNumber,
    counts_as_message: bool,
    now: Timestamp,
) -> Result<Stamp> {
    let (room_id, seq) = tables::rooms::advance(tx.db, room, counts_as_message)?;
    Ok(Stamp { id: tx.host.random_uuid(), room_id, seq, created_at: now })
}

/// Masks `record`, and appends it. A message's images are stored apart.
pub(crate) fn append(
    tx: &mut Transaction,
    room: RoomNumber,
    record: &mut Record,
    idempotency_key: Option<&str>,
) -> Result<()> {
    record.mask();
    let detached = match record {
        Record::Message(message) => Some(images::detach(&mut message.images, message.seq)),
        _ => None,
    };
    append_masked(tx, room, record, None, Extras { idempotency_key, bulk: None })?;
    detached.map_or(Ok(()), |images| images.store(tx.db, room))
}

/// For a call or an event, which its caller has masked already in order to index it.
///
/// `original` is the record with its request unmasked. It is kept for as long as that request waits.
pub(crate) fn append_masked(
    tx: &mut Transaction,
    room: RoomNumber,
    record: &Record,
    original: Option<&Record>,
    Extras { idempotency_key, bulk }: Extras,
) -> Result<()> {
    let mut frame = serde_json::to_string(record).expect("a record has string keys");
    if let Some(bulk) = bulk {
        frame = bulk.restore_in(frame).map_err(|_| Error::Bug)?;
    }
    append_frame(tx, room, record, &frame, original, idempotency_key)
}

/// `frame` is what is stored and sent of `record`.
pub(crate) fn append_frame(
    tx: &mut Transaction,
    room: RoomNumber,
    record: &Record,
    frame: &str,
    original: Option<&Record>,
    idempotency_key: Option<&str>,
) -> Result<()> {
    let seq = record.seq();
    let agent = AgentRef::new(room, record.agent());
    let applied = tasks::apply_record(tx, &agent, record, || tables::queue::contains(tx.db, &agent, seq))?;
    if let Some(applied) = applied {
        tasks::unarchive_on_activity(tx, applied.task, &agent, record)?;
        if applied.has_turn_changed {
            tx.announce(Change::TurnChanged(applied.task));
        }
    }
    tables::records::insert(tx.db, room, record, frame, idempotency_key)?;
    if let Some(update) = status::delta(record) {
        merge_state(tx.db, room, update)?;
    }
    if let Some(original) = original {
        tables::originals::insert_request(tx.db, room, original)?;
    }
    // Listeners get a request with secrets from the database, each in the form that its key allows.
    let frame = (original.is_none() && frame.len() <= ANNOUNCED_FRAME_LIMIT).then(|| frame.into());
    tx.announce(Change::Record { room, seq, task: applied.map(|applied| applied.task), frame });
    Ok(())
}

fn merge_state(db: &dyn Database, room: RoomNumber, mut update: RoomState) -> Result<()> {
    for (name, last_seen) in update.wrote_at {
        if tables::room_state::get::<Agent>(db, room, &name)?.is_some() {
            update.agents.insert(name, Agent { last_seen, ..Agent::default() });
        }
    }
    for (name, mut state) in update.agents {
        let stored = tables::room_state::get::<Agent>(db, room, &name)?;
        let standing = stored.as_ref().map(|stored| Standing::of(&name, stored));
        state.merge(stored.unwrap_or_default());
        tables::room_state::put(db, room, &name, &state)?;
        if standing != Some(Standing::of(&name, &state)) {
            tasks::store_standing(db, &AgentRef { room, name }, &state)?;
        }
    }
    for (id, mut todo) in update.todos {
        todo.merge(tables::room_state::get(db, room, &id)?.unwrap_or_default());
        tables::room_state::put(db, room, &id, &todo)?;
    }
    Ok(())
}
