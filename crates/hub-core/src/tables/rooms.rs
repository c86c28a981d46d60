//! `rooms`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::TaskId;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::ids::{Owner, RoomNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

const NOT_FOUND: Error = Error::NotFound("room");

pub struct NewRoom<'a> {
    pub owner: Owner,
    pub name: &'a str,
    pub idempotency_key: Option<&'a str>,
    pub repository: Option<&'a str>,
}

impl FromRow for Room {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            created_at: row.get(2)?,
            last_seq: row.get(3)?,
            message_count: row.get(4)?,
            repository: row.get(5)?,
            publisher: row.get::<Option<Json<_>>>(6)?.map(|Json(publisher)| publisher),
            ..Self::default()
        })
    }
}

/// Another owner's room is as unknown as one that does not exist.
pub fn find(db: &dyn Database, caller: &Caller, id: &str) -> Result<RoomNumber> {
    let sql = "SELECT number FROM rooms WHERE id = ?1 AND owner = ?2 AND id = coalesce(?3, id)";
    db.optional(sql, params![id, caller.owner, caller.only_room])?.ok_or(NOT_FOUND)
}

/// The caller's rooms, newest first.
pub fn visible(db: &dyn Database, caller: &Caller) -> Result<Vec<RoomNumber>> {
    db.all(
        "SELECT number FROM rooms WHERE owner = ?1 AND id = coalesce(?2, id) ORDER BY number DESC",
        params![caller.owner, caller.only_room],
    )
}

pub fn all(db: &dyn Database) -> Result<Vec<RoomNumber>> {
    db.all("SELECT number FROM rooms ORDER BY number", &[])
}

/// The room without its agents and requests.
pub fn get(db: &dyn Database, room: RoomNumber) -> Result<Room> {
    let sql = "SELECT id, name, created_at, last_seq, message_count, repository, publisher FROM rooms WHERE number = ?1";
    db.optional(sql, params![room])?.ok_or(NOT_FOUND)
}

pub fn owner(db: &dyn Database, room: RoomNumber) -> Result<Option<Owner>> {
    db.optional("SELECT owner FROM rooms WHERE number = ?1", params![room])
}

pub fn last_seq(db: &dyn Database, room: RoomNumber) -> Result<u64> {
    db.optional("SELECT last_seq FROM rooms WHERE number = ?1", params![room])?.ok_or(NOT_FOUND)
}

/// Takes the room's next sequence number, and returns it after the room's id.
pub(crate) fn advance(db: &dyn Database, room: RoomNumber, counts_as_message: bool) -> Result<(String, u64)> {
    db.execute(
        "UPDATE rooms SET last_seq = last_seq + 1, message_count = message_count + ?2 WHERE number = ?1",
        params![room, counts_as_message],
    )?;
    // Only its publisher numbers a copy's records.
    db.optional("SELECT id, last_seq FROM rooms WHERE number = ?1 AND publisher IS NULL", params![room])?
        .ok_or(Error::READ_ONLY)
}

/// Whoever owns it.
pub(crate) fn by_id(db: &dyn Database, id: &str) -> Result<Option<RoomNumber>> {
    db.optional("SELECT number FROM rooms WHERE id = ?1", params![id])
}

/// The rooms that other hubs publish, each with its id.
pub fn copies(db: &dyn Database) -> Result<Vec<(RoomNumber, String)>> {
    db.all("SELECT number, id FROM rooms WHERE publisher IS NOT NULL AND owner != ?1", params![Owner::NOBODY])
}

/// The id of the task's room, if that is one of those.
pub fn copy_of_task(db: &dyn Database, task: &TaskId) -> Result<Option<String>> {
    db.optional(
        "SELECT rooms.id FROM tasks CROSS JOIN rooms ON rooms.number = room WHERE tasks.id = ?1 AND publisher IS NOT NULL",
        params![task.as_str()],
    )
}

pub(crate) fn is_copy(db: &dyn Database, room: RoomNumber) -> Result<bool> {
    db.exists("SELECT 1 FROM rooms WHERE number = ?1 AND publisher IS NOT NULL", params![room])
}

pub(crate) fn by_idempotency_key(db: &dyn Database, owner: Owner, key: &str) -> Result<Option<RoomNumber>> {
    db.optional("SELECT number FROM rooms WHERE owner = ?1 AND idempotency_key = ?2", params![owner, key])
}

pub(crate) fn by_repository(db: &dyn Database, owner: Owner, repository: &str) -> Result<Option<RoomNumber>> {
    db.optional("SELECT number FROM rooms WHERE owner = ?1 AND repository = ?2", params![owner, repository])
}

/// The room's repository, if it has one and is `owner`'s.
pub(crate) fn repository(db: &dyn Database, owner: Owner, room: RoomNumber) -> Result<Option<String>> {
    db.optional(
        "SELECT repository FROM rooms WHERE number = ?1 AND owner = ?2 AND repository IS NOT NULL",
        params![room, owner],
    )
}

pub(crate) fn with_repository(db: &dyn Database, owner: Owner) -> Result<Vec<(RoomNumber, String)>> {
    db.all("SELECT number, repository FROM rooms WHERE owner = ?1 AND repository IS NOT NULL", params![owner])
}

pub(crate) fn insert(db: &dyn Database, id: &str, room: &NewRoom, now: Timestamp) -> Result<RoomNumber> {
    db.one(
        "INSERT INTO rooms (id, owner, name, created_at, idempotency_key, repository)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING number",
        params![id, room.owner, room.name, now, room.idempotency_key, room.repository],
    )
}

pub(crate) fn set_publisher(db: &dyn Database, room: RoomNumber, publisher: &Publisher) -> Result<()> {
    db.execute("UPDATE rooms SET publisher = ?2 WHERE number = ?1", params![room, Json(publisher)])
}

/// For a record whose sequence number another hub has given.
pub(crate) fn advance_to(
    db: &dyn Database,
    room: RoomNumber,
    seq: u64,
    counts_as_message: bool,
) -> Result<()> {
    db.execute(
        "UPDATE rooms SET last_seq = ?2, message_count = message_count + ?3 WHERE number = ?1",
        params![room, seq, counts_as_message],
    )
}

pub(crate) fn rename(db: &dyn Database, room: RoomNumber, name: &str) -> Result<()> {
    db.execute("UPDATE rooms SET name = ?2 WHERE number = ?1", params![room, name])
}

/// Makes all later records come after the sequence number `count`, and gives the last that none of them will have.
pub(crate) fn reserve(db: &dyn Database, room: RoomNumber, count: u64) -> Result<u64> {
    db.one(
        "UPDATE rooms SET last_seq = max(last_seq, CAST(?2 AS INTEGER)) WHERE number = ?1 RETURNING last_seq",
        params![room, count],
    )
}
