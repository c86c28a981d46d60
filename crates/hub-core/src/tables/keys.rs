//! `keys`. A link is a key whose secret is made when the link is claimed.

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Link, Role};

use crate::caller::{Caller, SecretHash};
use crate::error::Result;
use crate::ids::Owner;
use crate::sql::{Database, FromRow, Json, Row, params};

pub(crate) struct Key {
    pub id: String,
    pub owner: Owner,
    pub role: Role,
    pub room_id: Option<String>,
}

impl FromRow for Key {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self { id: row.get(0)?, owner: row.get(1)?, role: row.get::<Json<_>>(2)?.0, room_id: row.get(3)? })
    }
}

impl FromRow for Link {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            role: row.get::<Json<_>>(1)?.0,
            room_id: row.get(2)?,
            created_at: row.get(3)?,
            claimed: row.get(4)?,
            device: row.get(5)?,
            used_at: row.get(6)?,
            made_by: row.get(7)?,
            is_current: row.get(8)?,
        })
    }
}

pub(crate) fn find(db: &dyn Database, secret: SecretHash) -> Result<Option<Key>> {
    db.optional("SELECT id, owner, role, room_id FROM keys WHERE secret_hash = ?1", params![secret])
}

/// Does nothing if the id or the secret is taken.
pub(crate) fn insert(
    db: &dyn Database,
    key: &Key,
    secret: SecretHash,
    made_by: Option<&str>,
    now: Timestamp,
) -> Result<()> {
    db.execute(
        "INSERT OR IGNORE INTO keys (id, owner, role, room_id, made_by, secret_hash, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![key.id, key.owner, Json(key.role), key.room_id, made_by, secret, now],
    )
}

pub(crate) fn insert_link(
    db: &dyn Database,
    key: &Key,
    token: SecretHash,
    made_by: &str,
    claim_by: Timestamp,
    now: Timestamp,
) -> Result<()> {
    db.execute(
        "INSERT INTO keys (id, owner, role, room_id, made_by, link_hash, claim_by, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![key.id, key.owner, Json(key.role), key.room_id, made_by, token, claim_by, now],
    )
}

pub(crate) fn claim_link(
    db: &dyn Database,
    token: SecretHash,
    secret: SecretHash,
    device: Option<&str>,
    now: Timestamp,
) -> Result<Option<Key>> {
    db.optional(
        "UPDATE keys SET secret_hash = ?1, link_hash = NULL, device = ?4, used_at = ?3
         WHERE link_hash = ?2 AND claim_by > ?3
         RETURNING id, owner, role, room_id",
        params![secret, token, now, device],
    )
}

/// Only a link's use is kept, since only links are listed.
pub fn note_use(db: &dyn Database, id: &str, now: Timestamp) -> Result<()> {
    db.execute("UPDATE keys SET used_at = ?2 WHERE id = ?1 AND claim_by IS NOT NULL", params![id, now])
}

/// The owner's links that are claimed or still can be, newest first.
pub fn links(db: &dyn Database, caller: &Caller, now: Timestamp) -> Result<Vec<Link>> {
    db.all(
        "SELECT id, role, room_id, created_at, secret_hash IS NOT NULL AS claimed, device, used_at, made_by, id = ?3
         FROM keys
         WHERE owner = ?1 AND claim_by IS NOT NULL AND (claimed OR claim_by > ?2) ORDER BY created_at DESC",
        params![caller.owner, now, caller.key_id],
    )
}

pub(crate) fn unused_owner(db: &dyn Database) -> Result<Owner> {
    db.one("SELECT max(owner) + 1 FROM (SELECT owner FROM keys UNION SELECT owner FROM rooms)", &[])
}

pub(crate) fn delete_unless_secret_is(db: &dyn Database, id: &str, secret: SecretHash) -> Result<()> {
    db.execute("DELETE FROM keys WHERE id = ?1 AND secret_hash != ?2", params![id, secret])
}

/// Deletes a key that was handed out by the caller or for their rooms. Returns whether there was one.
pub(crate) fn delete(db: &dyn Database, caller: &Caller, id: &str) -> Result<bool> {
    db.exists(
        "DELETE FROM keys WHERE id = ?1 AND made_by IS NOT NULL AND (owner = ?2 OR made_by = ?3) RETURNING 1",
        params![id, caller.owner, caller.key_id],
    )
}

pub(crate) fn delete_by_id(db: &dyn Database, id: &str) -> Result<()> {
    db.execute("DELETE FROM keys WHERE id = ?1", params![id])
}

pub(crate) fn set_device(db: &dyn Database, id: &str, device: &str) -> Result<()> {
    db.execute("UPDATE keys SET device = ?2 WHERE id = ?1 AND device IS NOT ?2", params![id, device])
}

pub(crate) fn delete_expired_links(db: &dyn Database, now: Timestamp) -> Result<()> {
    db.execute("DELETE FROM keys WHERE secret_hash IS NULL AND claim_by <= ?1", params![now])
}
