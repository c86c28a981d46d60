//! Whose copy a room is, and whether they are there.

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::publish::{LogEnd, Permissions, Publisher};
use autopilot_protocol::runner::RoomRunner;

use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, Owner, RoomNumber};
use crate::sql::Database;
use crate::tables::rooms::NewRoom;
pub use crate::tables::rooms::{copies, copy_of_task};
use crate::transaction::Transaction;
use crate::{publishing, rooms, tables};

const NOT_YOURS: Error = Error::Conflict("Someone else publishes this room, or it is the hub's own.");
const OTHER_RUNNER: Error = Error::Conflict(
    "The hub has this room from an earlier key of this runner. Revoke that runner there, or delete its room.",
);

pub fn of(db: &dyn Database, room: RoomNumber) -> Result<Publisher> {
    tables::rooms::get(db, room)?.publisher.ok_or(NOT_YOURS)
}

/// Several publishers may have repositories of one name.
pub fn room_name(own_name: &str, publisher: &Publisher) -> String {
    let runner = publisher.runner.as_ref().map(|runner| &runner.identity.name);
    let origin = runner.or(publisher.member.as_ref().map(|member| &member.login));
    origin.map_or_else(|| own_name.to_owned(), |origin| format!("{own_name} ({origin})"))
}

/// Makes the copy with this id, unless `publisher` has it already. A runner renews its offer, and takes over from
/// one that its member has revoked.
pub fn claim_room(
    tx: &mut Transaction,
    id: &str,
    owner: Owner,
    name: &str,
    publisher: &Publisher,
    now: Timestamp,
) -> Result<RoomNumber> {
    let Some(room) = tables::rooms::by_id(tx.db, id)? else {
        let room =
            rooms::insert_as(tx, id, &NewRoom { owner, name, idempotency_key: None, repository: None }, now)?;
        return set(tx, room, publisher, now).map(|()| room);
    };
    match tables::rooms::owner(tx.db, room)? {
        Some(Owner::NOBODY) => {
            return Err(Error::Unavailable("The room's last copy is still being deleted.".to_owned()));
        }
        Some(own) if own == owner => {}
        _ => return Err(NOT_YOURS),
    }
    let known = of(tx.db, room)?;
    match (&known.runner, &publisher.runner) {
        _ if !known.is(publisher.member.as_ref()) => Err(NOT_YOURS),
        (None, None) => Ok(room),
        (Some(old), Some(new)) if may_follow(old, new) => {
            tables::rooms::rename(tx.db, room, name)?;
            set(tx, room, &Publisher { runner: publisher.runner.clone(), ..known }, now).map(|()| room)
        }
        (Some(_), Some(_)) => Err(OTHER_RUNNER),
        _ => Err(NOT_YOURS),
    }
}

fn may_follow(old: &RoomRunner, new: &RoomRunner) -> bool {
    let is_same_key = old.identity.id == new.identity.id;
    let is_renewal = is_same_key && !old.is_revoked;
    let is_takeover = !is_same_key && old.is_revoked;
    is_renewal || is_takeover
}

/// The room with this id, if the caller is its publisher.
pub fn find_own(db: &dyn Database, caller: &Caller, id: &str) -> Result<RoomNumber> {
    if !caller.is_runner() {
        caller.require(Role::Operator)?;
    }
    let room = tables::rooms::find(db, &Caller { only_room: None, ..caller.clone() }, id)?;
    let publisher = of(db, room)?;
    let is_own = match &publisher.runner {
        Some(runner) => runner.identity.id == caller.key_id && !runner.is_revoked,
        None => !caller.is_runner() && publisher.is(caller.member.as_ref()),
    };
    if is_own { Ok(room) } else { Err(NOT_YOURS) }
}

/// For the first frame of a publisher's socket. It gives how far the copy has got.
pub fn note_arrival(
    tx: &mut Transaction,
    room: RoomNumber,
    permissions: Permissions,
    now: Timestamp,
) -> Result<LogEnd> {
    let publisher = of(tx.db, room)?;
    if publisher.is_revoked() {
        return Err(Error::InvalidKey);
    }
    set(tx, room, &Publisher { permissions, is_connected: true, ..publisher }, now)?;
    publishing::end_of(tx.db, room)
}

pub fn note_absence(tx: &mut Transaction, room: RoomNumber, now: Timestamp) -> Result<()> {
    set(tx, room, &Publisher { is_connected: false, ..of(tx.db, room)? }, now)
}

/// A runner would only make the room again.
pub fn require_no_runner(db: &dyn Database, room: RoomNumber) -> Result<()> {
    match tables::rooms::get(db, room)?
        .publisher
        .filter(|publisher| publisher.runner.is_some() && publisher.is_connected)
    {
        Some(publisher) => Err(Error::Obstructed(format!(
            "{} still offers this repository. Start it without that --repo, or revoke it, and then delete the room.",
            publisher.computer()
        ))),
        None => Ok(()),
    }
}

/// Ends what these revoked keys had in the copies of this database.
pub(crate) fn disown(tx: &mut Transaction, key_ids: &[String], now: Timestamp) -> Result<()> {
    key_ids.iter().try_for_each(|id| tables::held_asks::delete_of_key(tx.db, id))?;
    mark_revoked(tx, |_, runner_id| Ok(key_ids.iter().any(|id| id == runner_id)), now)
}

/// The same for every key that is gone, in a database that has all of the hub's keys.
pub(crate) fn disown_unknown(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    tables::held_asks::delete_of_unknown_keys(tx.db)?;
    mark_revoked(tx, |db, runner_id| Ok(!tables::runners::exists(db, runner_id)?), now)
}

/// For a hub that starts, and so has no sockets.
pub fn recover(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    copies(tx.db)?.into_iter().try_for_each(|(room, _)| note_absence(tx, room, now))?;
    disown_unknown(tx, now)
}

fn mark_revoked(
    tx: &mut Transaction,
    is_revoked: impl Fn(&dyn Database, &str) -> Result<bool>,
    now: Timestamp,
) -> Result<()> {
    for (room, _) in copies(tx.db)? {
        let mut publisher = of(tx.db, room)?;
        if let Some(runner) = &mut publisher.runner
            && is_revoked(tx.db, &runner.identity.id)?
        {
            runner.is_revoked = true;
            publisher.is_connected = false;
            tables::held_asks::delete_all(tx.db, room)?;
            set(tx, room, &publisher, now)?;
        }
    }
    Ok(())
}

pub(crate) fn set(
    tx: &mut Transaction,
    room: RoomNumber,
    publisher: &Publisher,
    now: Timestamp,
) -> Result<()> {
    if tables::rooms::get(tx.db, room)?.publisher.as_ref() == Some(publisher) {
        return Ok(());
    }
    tables::rooms::set_publisher(tx.db, room, publisher)?;
    for name in tables::room_state::live_agents(tx.db, room, now)? {
        if let Some((task, _)) = tables::tasks::of_agent(tx.db, &AgentRef::new(room, name))? {
            tx.announce(Change::TaskChanged(task));
        }
    }
    rooms::revise(tx, room)
}
