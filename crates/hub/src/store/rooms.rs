//! Rooms, and the board of each.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Room;
use autopilot_protocol::room_state::{Agent, RoomState, Todo};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{Caller, Owner};
use super::{Change, Json, Write, new_id};
use crate::error::Error;

/// A room's short key in the database. Holding one means that access has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RoomNumber(pub(super) i64);

/// Another owner's room is as unknown as one that does not exist.
pub(crate) fn find(db: &Connection, caller: &Caller, id: &str) -> Result<RoomNumber, Error> {
    let mut query =
        db.prepare_cached("SELECT number FROM rooms WHERE id = ?1 AND owner = ?2 AND id = coalesce(?3, id)")?;
    let number =
        query.query_row(params![id, caller.owner.0, caller.only_room], |row| row.get(0)).optional()?;
    number.map(RoomNumber).ok_or(Error::NotFound("room"))
}

/// The caller's rooms, newest first.
pub(crate) fn visible(db: &Connection, caller: &Caller) -> Result<Vec<RoomNumber>, Error> {
    let mut query = db.prepare_cached(
        "SELECT number FROM rooms WHERE owner = ?1 AND id = coalesce(?2, id) ORDER BY number DESC",
    )?;
    Ok(query
        .query_map(params![caller.owner.0, caller.only_room], |row| row.get(0).map(RoomNumber))?
        .collect::<Result<_, _>>()?)
}

pub(crate) fn summary(db: &Connection, room: RoomNumber) -> Result<Room, Error> {
    let agents = entries(db, room, "agent")?;
    let sql = "SELECT waiting FROM calls INDEXED BY open_calls WHERE room = ?1 AND is_open AND waiting IS NOT NULL ORDER BY state_seq";
    let waiting = db
        .prepare_cached(sql)?
        .query_map([room.0], |row| Ok(row.get::<_, Json<_>>(0)?.0))?
        .collect::<Result<_, _>>()?;
    let mut query = db.prepare_cached(
        "SELECT id, name, created_at, last_seq, message_count, repository FROM rooms WHERE number = ?1",
    )?;
    let found = query.query_row([room.0], |row| {
        let created_at = Timestamp(row.get(2)?);
        Ok(Room {
            id: row.get(0)?,
            name: row.get(1)?,
            created_at,
            last_seq: row.get(3)?,
            message_count: row.get(4)?,
            agents,
            repository: row.get(5)?,
            waiting,
        })
    });
    found.optional()?.ok_or(Error::NotFound("room"))
}

pub(crate) fn last_seq(db: &Connection, room: RoomNumber) -> Result<u64, Error> {
    let mut query = db.prepare_cached("SELECT last_seq FROM rooms WHERE number = ?1")?;
    query.query_row([room.0], |row| row.get(0)).optional()?.ok_or(Error::NotFound("room"))
}

pub(crate) fn board(db: &Connection, room: RoomNumber) -> Result<RoomState, Error> {
    Ok(RoomState {
        agents: entries(db, room, "agent")?,
        tasks: entries(db, room, "task")?,
        ..RoomState::default()
    })
}

fn entries<T: DeserializeOwned>(
    db: &Connection,
    room: RoomNumber,
    kind: &str,
) -> rusqlite::Result<BTreeMap<String, T>> {
    let mut query = db.prepare_cached("SELECT name, state FROM board WHERE room = ?1 AND kind = ?2")?;
    query.query_map(params![room.0, kind], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))?.collect()
}

impl Write<'_> {
    pub(crate) fn create_room(
        &mut self,
        caller: &Caller,
        name: &str,
        idempotency_key: Option<&str>,
    ) -> Result<Room, Error> {
        let earlier = "SELECT number FROM rooms WHERE owner = ?1 AND idempotency_key = ?2";
        if let Some(number) = self
            .db
            .query_row(earlier, params![caller.owner.0, idempotency_key], |row| row.get(0))
            .optional()?
        {
            return summary(self.db, RoomNumber(number));
        }
        let room = self.insert_room(caller.owner, name, idempotency_key, None)?;
        summary(self.db, room)
    }

    /// The room of a repository's agents, made on first need.
    pub(super) fn repository_room(
        &mut self,
        owner: Owner,
        repository: &Target,
    ) -> rusqlite::Result<RoomNumber> {
        let (sql, key) =
            ("SELECT number FROM rooms WHERE owner = ?1 AND repository = ?2", repository.to_string());
        match self.db.query_row(sql, params![owner.0, key], |row| row.get(0)).optional()? {
            Some(number) => Ok(RoomNumber(number)),
            None => self.insert_room(owner, &repository.title(), None, Some(&key)),
        }
    }

    fn insert_room(
        &mut self,
        owner: Owner,
        name: &str,
        idempotency_key: Option<&str>,
        repository: Option<&str>,
    ) -> rusqlite::Result<RoomNumber> {
        self.db.execute(
            "INSERT INTO rooms (id, owner, name, created_at, idempotency_key, repository) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            params![new_id(), owner.0, name, Timestamp::now().0, idempotency_key, repository],
        )?;
        let room = RoomNumber(self.db.last_insert_rowid());
        self.changes.push(Change::RoomCreated(room));
        Ok(room)
    }

    pub(crate) fn rename_room(&mut self, room: RoomNumber, name: &str) -> Result<Room, Error> {
        self.db.execute("UPDATE rooms SET name = ?2 WHERE number = ?1", params![room.0, name])?;
        self.changes.push(Change::RoomRenamed(room));
        summary(self.db, room)
    }

    pub(crate) fn delete_room(&mut self, caller: &Caller, id: String) -> Result<(), Error> {
        let room = find(self.db, caller, &id)?;
        self.db.execute("DELETE FROM rooms WHERE number = ?1", [room.0])?;
        self.changes.push(Change::RoomDeleted { room, id, owner: caller.owner });
        Ok(())
    }

    pub(super) fn update_board(&self, room: RoomNumber, news: RoomState) -> rusqlite::Result<()> {
        news.agents
            .into_iter()
            .try_for_each(|(name, agent)| self.merge_entry(room, "agent", &name, agent, Agent::merge))?;
        news.tasks
            .into_iter()
            .try_for_each(|(id, task)| self.merge_entry(room, "task", &id, task, Todo::merge))
    }

    fn merge_entry<T>(
        &self,
        room: RoomNumber,
        kind: &str,
        name: &str,
        mut news: T,
        merge: fn(&mut T, T),
    ) -> rusqlite::Result<()>
    where
        T: Serialize + DeserializeOwned,
    {
        let mut query =
            self.db.prepare_cached("SELECT state FROM board WHERE room = ?1 AND kind = ?2 AND name = ?3")?;
        if let Some(Json(known)) =
            query.query_row(params![room.0, kind, name], |row| row.get(0)).optional()?
        {
            merge(&mut news, known);
        }
        let mut replace = self.db.prepare_cached(
            "INSERT OR REPLACE INTO board (room, kind, name, state) VALUES (?1, ?2, ?3, ?4)",
        )?;
        replace.execute(params![room.0, kind, name, Json(news)]).map(drop)
    }
}
