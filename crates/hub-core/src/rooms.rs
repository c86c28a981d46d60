//! Makes, renames, deletes and sums up rooms.

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;

use crate::caller::Caller;
use crate::change::Change;
use crate::error::Result;
use crate::ids::{Owner, RoomNumber};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::room_state::state;
use crate::tables::rooms::NewRoom;
pub use crate::tables::rooms::{find, last_seq, visible};
use crate::transaction::Transaction;

pub fn summary(db: &dyn Database, room: RoomNumber) -> Result<Room> {
    Ok(Room {
        agents: tables::room_state::all(db, room)?,
        waiting: tables::calls::waiting(db, room)?,
        inbox: tables::inbox_marks::get(db, room)?,
        ..tables::rooms::get(db, room)?
    })
}

/// Makes a room, or returns the one that was made with the same key.
pub fn create(
    tx: &mut Transaction,
    owner: Owner,
    name: &str,
    idempotency_key: Option<&str>,
    now: Timestamp,
) -> Result<Room> {
    if let Some(key) = idempotency_key
        && let Some(earlier) = tables::rooms::by_idempotency_key(tx.db, owner, key)?
    {
        return summary(tx.db, earlier);
    }
    let room = insert(tx, &NewRoom { owner, name, idempotency_key, repository: None }, now)?;
    summary(tx.db, room)
}

/// The room of a repository's agents, made on first need.
pub(crate) fn for_repository(
    tx: &mut Transaction,
    owner: Owner,
    target: &Target,
    now: Timestamp,
) -> Result<RoomNumber> {
    let repository = target.to_string();
    if let Some(room) = tables::rooms::by_repository(tx.db, owner, &repository)? {
        return Ok(room);
    }
    let name = target.title();
    insert(tx, &NewRoom { owner, name: &name, idempotency_key: None, repository: Some(&repository) }, now)
}

fn insert(tx: &mut Transaction, new: &NewRoom, now: Timestamp) -> Result<RoomNumber> {
    let room = tables::rooms::insert(tx.db, &tx.host.random_uuid(), new, now)?;
    tx.announce(Change::RoomCreated(room));
    Ok(room)
}

pub fn rename(tx: &mut Transaction, room: RoomNumber, name: &str) -> Result<Room> {
    tables::rooms::rename(tx.db, room, name)?;
    tx.announce(Change::RoomRenamed(room));
    summary(tx.db, room)
}

/// Its records, tunnels and tasks go with it.
pub fn delete(tx: &mut Transaction, caller: &Caller, id: String) -> Result<()> {
    let room = find(tx.db, caller, &id)?;
    tables::rooms::delete(tx.db, room)?;
    tx.announce(Change::RoomDeleted { room, id, owner: caller.owner });
    Ok(())
}
