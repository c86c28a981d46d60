//! Keeps the messages and answers for a room's publisher until it has taken them.

use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Ask, Down, Publisher};
use autopilot_text::plain::first_characters;
use serde_json::json;

use crate::caller::{Caller, SecretHash};
use crate::error::{Error, Result};
use crate::ids::RoomNumber;
use crate::tables::held_asks::HeldAsk;
pub use crate::tables::held_asks::frames;
use crate::transaction::Transaction;
use crate::{keys, publishers, tables};

const LIMIT: u64 = 100;
/// They are all sent at once when the publisher comes back.
const BYTES: usize = 16 * 1024 * 1024;
const CAUSE_CHARACTERS: usize = 400;
const TOO_MANY: &str = "Too much already waits for this room's publisher to come back. Try again then.";

/// Gives the ask's id and its frame. A repeat is the same ask again, and a later answer replaces an earlier one.
pub fn hold(
    tx: &mut Transaction,
    room: RoomNumber,
    caller: &Caller,
    mut ask: Ask,
) -> Result<(String, String)> {
    let is_message = ask.path.ends_with("/messages");
    ask.idempotency_key =
        is_message.then(|| ask.idempotency_key.take().unwrap_or_else(|| keys::new_token(tx.host)));
    let id = SecretHash::of(&json!([ask.path, ask.idempotency_key]).to_string()).to_hex();
    let frame = serde_json::to_string(&Down::Ask(Ask { id: id.clone(), ..ask })).map_err(|_| Error::Bug)?;
    let (count, bytes) = tables::held_asks::count_beside(tx.db, room, &id)?;
    if count >= LIMIT || (count > 0 && bytes + frame.len() > BYTES) {
        return Err(Error::Unavailable(TOO_MANY.to_owned()));
    }
    tables::held_asks::put(
        tx.db,
        room,
        &HeldAsk { id: &id, key_id: &caller.key_id, is_message, frame: &frame },
    )?;
    Ok((id, frame))
}

/// What the publisher made of an ask.
#[derive(Clone, Debug)]
pub enum Delivery {
    Taken,
    /// Whoever sent it has been told.
    Refused,
    /// Whoever sent it is long gone, so the room itself must say so.
    RefusedUnheard {
        cause: String,
    },
}

/// It does nothing for an ask that was not held.
pub fn release(
    tx: &mut Transaction,
    room: RoomNumber,
    id: &str,
    delivery: Delivery,
    now: Timestamp,
) -> Result<()> {
    let was_message = tables::held_asks::delete(tx.db, room, id)? == Some(true);
    let undelivered = match delivery {
        Delivery::Taken if was_message => None,
        Delivery::RefusedUnheard { cause } if was_message => {
            Some(first_characters(&cause, CAUSE_CHARACTERS).to_owned())
        }
        _ => return Ok(()),
    };
    publishers::set(tx, room, &Publisher { undelivered, ..publishers::of(tx.db, room)? }, now)
}
