//! Makes, renames, deletes and sums up rooms.

use std::collections::BTreeSet;

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::Checkout;

use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::{Owner, RoomNumber, TaskNumber};
use crate::sql::{Database, UNBOUNDED};
use crate::tables;
pub use crate::tables::room_state::state;
pub use crate::tables::rooms::NewRoom;
pub use crate::tables::rooms::{all, find, get as bare, last_seq, owner, visible};
use crate::transaction::Transaction;

const HAS_WORKTREES: Error = Error::Conflict(
    "This room has tasks with worktrees or archived work. Delete those tasks first, and then the room.",
);

/// How many of its past agents a room lists for a client that finds the others in the list of tasks.
const RECENT_AGENTS: u64 = 50;

/// Which agents a room's summary lists. It never lists those of archived tasks, or of tasks that were only imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listed {
    All,
    /// Those that have neither ended nor been silent for days.
    Live,
    /// The live ones, and those that may still have an item in the inbox.
    WithNews,
    /// The live ones, and the latest of the others.
    Recent,
}

pub(crate) fn agent_names(
    db: &dyn Database,
    room: RoomNumber,
    listed: Listed,
    now: Timestamp,
) -> Result<Vec<String>> {
    let mut names = tables::room_state::live_agents(db, room, now)?;
    let (since, limit) = match listed {
        Listed::Live => return Ok(names),
        Listed::All => (None, UNBOUNDED),
        Listed::WithNews => (Some(now), UNBOUNDED),
        Listed::Recent => (None, RECENT_AGENTS),
    };
    names.extend(tables::room_state::past_agents(db, room, since, limit, now)?);
    Ok(names)
}

pub fn summary(db: &dyn Database, room: RoomNumber, listed: Listed, now: Timestamp) -> Result<Room> {
    summary_of(db, room, agent_names(db, room, listed, now)?)
}

/// The live agents, and those of the room's tasks that are among `changed`, so that a client sees each agent end.
pub fn summary_of_changes(
    db: &dyn Database,
    room: RoomNumber,
    changed: &BTreeSet<TaskNumber>,
    now: Timestamp,
) -> Result<Room> {
    let mut names = agent_names(db, room, Listed::Live, now)?;
    for task in changed {
        names.extend(tables::tasks::listed_agents(db, room, *task)?);
    }
    summary_of(db, room, names)
}

fn summary_of(db: &dyn Database, room: RoomNumber, names: Vec<String>) -> Result<Room> {
    let agents = tables::room_state::agents(db, room, names)?;
    let mut waiting = tables::calls::waiting(db, room)?;
    waiting.retain(|call| agents.contains_key(&call.agent));
    Ok(Room { agents, waiting, inbox: tables::inbox_marks::get(db, room)?, ..tables::rooms::get(db, room)? })
}

/// For a change to a room's summary that is no record. Clients go by [`Room::version`], so that must rise.
pub(crate) fn revise(tx: &mut Transaction, room: RoomNumber) -> Result<()> {
    let mut inbox = tables::inbox_marks::get(tx.db, room)?;
    inbox.revision += 1;
    tables::inbox_marks::put(tx.db, room, &inbox)?;
    tx.announce(Change::RoomRevised(room));
    Ok(())
}

/// All worktrees of a repository share the room of its main folder. Release 0.1.0 gave some a room of their `own`,
/// and one that exists stays in use, since the user's rules are tied to it.
pub(crate) fn target_for(
    db: &dyn Database,
    owner: Owner,
    own: &Target,
    checkout: Option<&Checkout>,
) -> Result<Target> {
    match checkout {
        Some(checkout) if tables::rooms::by_repository(db, owner, &own.to_string())?.is_none() => {
            Ok(Target::Folder(checkout.main_folder().to_owned()))
        }
        _ => Ok(own.clone()),
    }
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
        return summary(tx.db, earlier, Listed::All, now);
    }
    let room = insert(tx, &NewRoom { owner, name, idempotency_key, repository: None }, now)?;
    summary(tx.db, room, Listed::All, now)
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
    insert_as(tx, &tx.host.random_uuid(), new, now)
}

/// For a room that has its id from an index which is kept elsewhere.
pub fn insert_as(tx: &mut Transaction, id: &str, new: &NewRoom, now: Timestamp) -> Result<RoomNumber> {
    let room = tables::rooms::insert(tx.db, id, new, now)?;
    tx.announce(Change::RoomCreated(room));
    Ok(room)
}

pub fn rename(tx: &mut Transaction, room: RoomNumber, name: &str, now: Timestamp) -> Result<Room> {
    tables::rooms::rename(tx.db, room, name)?;
    tx.announce(Change::RoomRenamed(room));
    summary(tx.db, room, Listed::All, now)
}

/// The room is gone at once for everyone. [`purge`](crate::purge) then deletes what was in it, a little at a time.
pub fn delete(tx: &mut Transaction, caller: &Caller, id: String) -> Result<()> {
    let room = find(tx.db, caller, &id)?;
    if tables::worktrees::exist_in(tx.db, room)? {
        return Err(HAS_WORKTREES);
    }
    tables::purge::abandon_room(tx.db, room)?;
    tx.announce(Change::RoomDeleted { room, id, owner: caller.owner });
    Ok(())
}
