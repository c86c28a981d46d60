//! Keys and one-time links. Only their hashes are stored.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, Role};
use rusqlite::{OptionalExtension, Row, params};
use sha2::{Digest, Sha256};

use super::{Change, Json, Store, new_id};
use crate::data_dir::Keys;
use crate::error::Error;

pub(crate) type Hash = [u8; 32];

/// Whose rooms a key reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(pub i64);

impl Owner {
    /// The user whose data folder this is.
    pub(crate) const HOST: Self = Self(1);
}

/// What a request's key stands for.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub key_id: String,
    pub owner: Owner,
    pub role: Role,
    /// The one room that the key is good for.
    pub only_room: Option<String>,
    hash: Hash,
}

impl Caller {
    pub(crate) fn require(&self, role: Role) -> Result<(), Error> {
        if self.role >= role { Ok(()) } else { Err(Error::NeedsRole(role)) }
    }

    pub(crate) fn require_host(&self) -> Result<(), Error> {
        if self.owner == Owner::HOST && self.role == Role::Operator { Ok(()) } else { Err(Error::NotTheHost) }
    }
}

/// A new link's id, its token and its deadline.
pub(crate) struct NewToken {
    pub id: String,
    pub token: String,
    pub claim_by: Timestamp,
}

pub(crate) fn new_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub(crate) fn new_secret() -> String {
    format!("apk_{}", new_token())
}

pub(super) fn hash(secret: &str) -> Hash {
    Sha256::digest(secret).into()
}

impl Store {
    /// Makes the data folder's keys the valid ones. Replacing one revokes all that it handed out.
    pub(crate) async fn adopt_home_keys(&self, keys: Keys) -> Result<(), Error> {
        self.write(move |write| {
            for (id, role, secret) in [("operator", Role::Operator, keys.operator), ("agent", Role::Agent, keys.agent)] {
                write.db.execute("DELETE FROM keys WHERE id = ?1 AND secret_hash != ?2", params![id, hash(&secret)])?;
                write.db.execute(
                    "INSERT OR IGNORE INTO keys (id, owner, role, secret_hash, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
                    params![id, Owner::HOST.0, Json(role), hash(&secret), Timestamp::now().0],
                )?;
            }
            Ok(())
        })
        .await
    }

    pub(crate) async fn authenticate(&self, secret: &str) -> Result<Caller, Error> {
        let hash = hash(secret);
        let cached = self.0.callers.lock().get(&hash).cloned();
        match cached {
            Some(caller) => Ok(caller),
            None => self.look_up(hash).await,
        }
    }

    /// Fails if the caller's key has been revoked since.
    pub(crate) async fn confirm(&self, caller: &Caller) -> Result<Caller, Error> {
        self.look_up(caller.hash).await
    }

    /// This runs on the writer, so that the cache cannot be refilled while a revocation is under way.
    async fn look_up(&self, hash: Hash) -> Result<Caller, Error> {
        let store = self.clone();
        self.write(move |write| {
            let read = |row: &Row| {
                let (Json(role), room_id): (_, Option<String>) = (row.get(2)?, row.get(3)?);
                Ok(Caller {
                    key_id: row.get(0)?,
                    owner: Owner(row.get(1)?),
                    role,
                    only_room: room_id.filter(|_| role == Role::Viewer),
                    hash,
                })
            };
            let sql = "SELECT id, owner, role, room_id FROM keys WHERE secret_hash = ?1";
            let caller =
                write.db.prepare_cached(sql)?.query_row([hash], read).optional()?.ok_or(Error::InvalidKey)?;
            store.0.callers.lock().insert(hash, caller.clone());
            Ok(caller)
        })
        .await
    }

    /// A key's id and secret: for the caller's own rooms, or for an owner who has none yet.
    pub(crate) async fn create_key(
        &self,
        caller: Caller,
        role: Role,
        for_new_owner: bool,
    ) -> Result<(String, String), Error> {
        self.write(move |write| {
            let unused = "SELECT max(owner) + 1 FROM (SELECT owner FROM keys UNION SELECT owner FROM rooms)";
            let owner = if for_new_owner { write.db.query_row(unused, [], |row| row.get(0))? } else { caller.owner.0 };
            let (id, secret) = (new_id(), new_secret());
            write.db.execute(
                "INSERT INTO keys (id, owner, role, made_by, secret_hash, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                params![id, owner, Json(role), caller.key_id, hash(&secret), Timestamp::now().0],
            )?;
            Ok((id, secret))
        })
        .await
    }

    pub(crate) async fn create_link(
        &self,
        caller: Caller,
        role: Role,
        room_id: Option<String>,
        life: Duration,
    ) -> Result<NewToken, Error> {
        self.write(move |write| {
            if let Some(id) = &room_id {
                super::rooms::find(write.db, &caller, id)?;
            }
            let now = Timestamp::now();
            let link = NewToken { id: new_id(), token: new_token(), claim_by: now + life };
            write.db.execute(
                "INSERT INTO keys (id, owner, role, room_id, made_by, link_hash, claim_by, created_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                params![
                    link.id,
                    caller.owner.0,
                    Json(role),
                    room_id,
                    caller.key_id,
                    hash(&link.token),
                    link.claim_by.0,
                    now.0
                ],
            )?;
            Ok(link)
        })
        .await
    }

    pub(crate) async fn claim(&self, token: &str, now: Timestamp) -> Result<Claim, Error> {
        let (link_hash, api_key) = (hash(token), new_secret());
        self.write(move |write| {
            let sql = "UPDATE keys SET secret_hash = ?1, link_hash = NULL WHERE link_hash = ?2 AND claim_by > ?3 RETURNING room_id";
            let room_id = write.db.query_row(sql, params![hash(&api_key), link_hash, now.0], |row| row.get(0));
            Ok(Claim { api_key, room_id: room_id.optional()?.ok_or(Error::DeadLink)? })
        })
        .await
    }

    /// The owner's links that are claimed or still can be, newest first.
    pub(crate) async fn links(&self, owner: Owner) -> Result<Vec<Link>, Error> {
        self.read(move |db| {
            let mut query = db.prepare(
                "SELECT id, role, room_id, created_at, secret_hash IS NOT NULL AS claimed FROM keys
                 WHERE owner = ?1 AND claim_by IS NOT NULL AND (claimed OR claim_by > ?2) ORDER BY created_at DESC",
            )?;
            let links = query.query_map([owner.0, Timestamp::now().0], |row| {
                let (Json(role), created_at) = (row.get(1)?, Timestamp(row.get(3)?));
                Ok(Link { id: row.get(0)?, role, room_id: row.get(2)?, created_at, claimed: row.get(4)? })
            })?;
            Ok(links.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// Revokes a link or a key, and all that it handed out.
    pub(crate) async fn revoke(&self, caller: Caller, id: String) -> Result<(), Error> {
        let store = self.clone();
        self.write(move |write| {
            let sql =
                "DELETE FROM keys WHERE id = ?1 AND made_by IS NOT NULL AND (owner = ?2 OR made_by = ?3)";
            if write.db.execute(sql, params![id, caller.owner.0, caller.key_id])? == 0 {
                return Err(Error::NotFound("link"));
            }
            store.0.callers.lock().clear();
            write.changes.push(Change::KeysRevoked);
            Ok(())
        })
        .await
    }
}
