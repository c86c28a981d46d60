//! `push_devices` and `push_shown`.

use std::collections::BTreeMap;

use autopilot_protocol::Timestamp;
use autopilot_protocol::push::{Device, Subscription};

use crate::caller::Caller;
use crate::error::Result;
use crate::ids::{Channel, Owner, RoomNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

const OF_OWNER: &str = "key_id IN (SELECT id FROM keys WHERE owner = ?1)";

/// A device whose subscription has not ended.
pub(crate) struct Recipient {
    pub device: u64,
    pub owner: Owner,
    pub subscription: Subscription,
    pub created_at: Timestamp,
    pub present_at: Timestamp,
}

impl FromRow for Recipient {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            device: row.get(0)?,
            owner: row.get(1)?,
            subscription: Subscription { endpoint: row.get(2)?, keys: row.get::<Json<_>>(3)?.0 },
            created_at: row.get(4)?,
            present_at: row.get(5)?,
        })
    }
}

impl FromRow for Device {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            is_current: row.get(2)?,
            accepted_at: row.get(3)?,
            trouble: row.get(4)?,
            has_ended: row.get(5)?,
        })
    }
}

pub(crate) fn recipients(db: &dyn Database) -> Result<Vec<Recipient>> {
    db.all(
        "SELECT number, owner, endpoint, push.keys, push.created_at, present_at
         FROM push_devices AS push JOIN keys ON keys.id = key_id WHERE NOT has_ended",
        &[],
    )
}

/// The owner's devices, oldest first.
pub fn devices(db: &dyn Database, caller: &Caller) -> Result<Vec<Device>> {
    db.all(
        "SELECT number, device, key_id = ?2, accepted_at, trouble, has_ended
         FROM push_devices JOIN keys ON keys.id = key_id WHERE owner = ?1 ORDER BY number",
        params![caller.owner, caller.key_id],
    )
}

/// Takes the place of any device with this key or this endpoint.
pub(crate) fn replace(
    db: &dyn Database,
    key_id: &str,
    subscription: &Subscription,
    now: Timestamp,
) -> Result<()> {
    let Subscription { endpoint, keys } = subscription;
    db.execute("DELETE FROM push_devices WHERE key_id = ?1 OR endpoint = ?2", params![key_id, endpoint])?;
    db.execute(
        "INSERT INTO push_devices (key_id, endpoint, keys, created_at, present_at, accepted_at)
         VALUES (?1, ?2, ?3, ?4, ?4, ?4)",
        params![key_id, endpoint, Json(keys), now],
    )
}

/// Returns whether the owner had that device.
pub(crate) fn delete(db: &dyn Database, owner: Owner, device: u64) -> Result<bool> {
    let sql = format!("DELETE FROM push_devices WHERE {OF_OWNER} AND number = ?2 RETURNING 1");
    db.exists(&sql, params![owner, device])
}

pub fn note_presence(db: &dyn Database, owner: Owner, now: Timestamp) -> Result<()> {
    db.execute(&format!("UPDATE push_devices SET present_at = ?2 WHERE {OF_OWNER}"), params![owner, now])
}

pub(crate) fn note_accepted(db: &dyn Database, device: u64, now: Timestamp) -> Result<()> {
    db.execute(
        "UPDATE push_devices SET accepted_at = ?2, trouble = NULL WHERE number = ?1",
        params![device, now],
    )
}

pub(crate) fn note_trouble(db: &dyn Database, device: u64, trouble: &str) -> Result<()> {
    db.execute("UPDATE push_devices SET trouble = ?2 WHERE number = ?1", params![device, trouble])
}

pub(crate) fn end(db: &dyn Database, device: u64) -> Result<()> {
    db.execute("DELETE FROM push_shown WHERE device = ?1", params![device])?;
    db.execute("UPDATE push_devices SET has_ended = 1, trouble = NULL WHERE number = ?1", params![device])
}

/// Each tag that may be on the device, and whether its delivery is over.
pub(crate) fn shown_tags(db: &dyn Database, device: u64, room: Channel) -> Result<BTreeMap<String, bool>> {
    let sql = "SELECT tag, is_over FROM push_shown WHERE device = ?1 AND room = ?2";
    Ok(db.all::<(String, bool)>(sql, params![device, room])?.into_iter().collect())
}

/// Does nothing if the device has been removed.
pub(crate) fn insert_shown(db: &dyn Database, device: u64, room: Channel, tag: &str) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO push_shown (device, room, tag) SELECT number, ?2, ?3 FROM push_devices WHERE number = ?1",
        params![device, room, tag],
    )
}

pub(crate) fn finish_shown(db: &dyn Database, device: u64, room: Channel, tag: &str) -> Result<()> {
    db.execute(
        "UPDATE push_shown SET is_over = 1 WHERE device = ?1 AND room = ?2 AND tag = ?3",
        params![device, room, tag],
    )
}

pub(crate) fn delete_shown(db: &dyn Database, device: u64, room: Channel, tag: &str) -> Result<()> {
    db.execute(
        "DELETE FROM push_shown WHERE device = ?1 AND room = ?2 AND tag = ?3",
        params![device, room, tag],
    )
}

/// The rooms for which a message could be due.
pub fn rooms(db: &dyn Database) -> Result<Vec<RoomNumber>> {
    db.all(
        "SELECT number FROM rooms WHERE owner IN (SELECT owner FROM push_devices JOIN keys ON keys.id = key_id)
         UNION SELECT room FROM push_shown",
        &[],
    )
}
