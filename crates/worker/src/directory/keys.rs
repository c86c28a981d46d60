//! `keys`. Whatever a key hands out belongs to the same member.

use autopilot_hub_api::hosts::LinkOrder;
use autopilot_hub_core::keys::{self, Issued, KeyScope};
use autopilot_hub_core::sql::{Json, Value, params};
use autopilot_hub_core::{Caller, Error, Host, Owner, Result, SecretHash, runners};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Link, Member, Role};
use serde::Deserialize;

use super::{Directory, Id};
use crate::host::TeamHost;

/// The keys that the caller in `?1` to `?3` may list and revoke. A member has only their own, and the owner has all.
const OF_CALLER: &str = "(owner = ?1 OR made_by = ?2) AND (?3 IS NULL OR member = ?3) AND NOT is_owner_key";

#[derive(Deserialize)]
struct KeyRow {
    id: String,
    owner: i64,
    role: String,
    room_id: Option<String>,
    member: Option<u64>,
    login: Option<String>,
    made_by: Option<String>,
    created_at: i64,
    is_claimed: u8,
    device: Option<String>,
    used_at: Option<i64>,
}

const COLUMNS: &str =
    "id, owner, role, room_id, member, (SELECT login FROM members WHERE members.id = member) AS login,
    made_by, created_at, secret_hash IS NOT NULL AS is_claimed, device, used_at";

impl KeyRow {
    fn role(&self) -> Result<Role> {
        serde_json::from_str(&self.role).map_err(|error| Error::Storage(error.to_string()))
    }
}

/// Which keys are to end.
#[derive(Clone, Copy)]
pub(crate) enum Keys<'a> {
    /// If the caller may revoke it.
    One {
        caller: &'a Caller,
        id: &'a str,
    },
    OwnerKeysBut(Option<SecretHash>),
    OfMember(u64),
    /// Those of the links to one room.
    ViewersOf(&'a str),
}

/// A key that has been let in.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub caller: Caller,
    pub device: Option<String>,
}

fn member_id(caller: &Caller) -> Option<u64> {
    caller.member.as_ref().map(|member| member.id)
}

impl Directory {
    /// It also notes that the key was used.
    pub(crate) async fn authenticate(&self, secret_hash: SecretHash, now: Timestamp) -> Result<Admitted> {
        let sql = format!("UPDATE keys SET used_at = ?2 WHERE secret_hash = ?1 RETURNING {COLUMNS}");
        let key: KeyRow =
            self.optional(&sql, params![secret_hash.to_hex(), now]).await?.ok_or(Error::InvalidKey)?;
        let role = key.role()?;
        let caller = Caller {
            key_id: key.id,
            owner: Owner(key.owner),
            role,
            only_room: key.room_id.filter(|_| role == Role::Viewer),
            secret_hash,
            member: key.member.zip(key.login).map(|(id, login)| Member { id, login }),
        };
        Ok(Admitted { caller, device: key.device })
    }

    pub(crate) async fn create_key(
        &self,
        caller: &Caller,
        role: Role,
        scope: KeyScope,
        now: Timestamp,
    ) -> Result<Issued> {
        let key = Issued { id: TeamHost.random_uuid(), secret: keys::new_secret(&TeamHost) };
        let owner = (scope == KeyScope::SameOwner).then_some(caller.owner);
        self.execute(
            "INSERT INTO keys (id, owner, role, member, made_by, secret_hash, created_at)
             VALUES (?1, coalesce(?2, (SELECT max(owner) + 1 FROM (SELECT owner FROM keys UNION SELECT owner FROM rooms))),
                     ?3, ?4, ?5, ?6, ?7)",
            params![key.id, owner, Json(role), member_id(caller), caller.key_id, SecretHash::of(&key.secret).to_hex(), now],
        )
        .await?;
        Ok(key)
    }

    /// It ends with its maker's key, unless that is a sign-in, which a member may end without losing their runners.
    pub(crate) async fn create_runner_key(&self, maker: &Caller, now: Timestamp) -> Result<Caller> {
        let secret_hash = SecretHash::of(&keys::new_secret(&TeamHost));
        let made: Option<Id> = self
            .optional(
                "INSERT INTO keys (id, owner, role, room_id, member, made_by, secret_hash, created_at)
                 SELECT ?1, owner, ?2, ?3, member, iif(member IS NOT NULL AND made_by IS NULL, NULL, id), ?4, ?5
                 FROM keys WHERE id = ?6 RETURNING id",
                params![TeamHost.random_uuid(), Json(Role::Viewer), Caller::NO_ROOM, secret_hash.to_hex(), now, maker.key_id],
            )
            .await?;
        made.ok_or(runners::DEAD_CODE)?;
        Ok(self.authenticate(secret_hash, now).await?.caller)
    }

    pub(crate) async fn create_link(
        &self,
        caller: &Caller,
        order: &LinkOrder,
        now: Timestamp,
    ) -> Result<Issued> {
        self.insert_link(caller.owner, member_id(caller), Some(&caller.key_id), order, now).await
    }

    /// For a member who has just signed in.
    pub(crate) async fn create_sign_in_link(
        &self,
        member: &Member,
        claim_by: Timestamp,
        now: Timestamp,
    ) -> Result<Issued> {
        let order = LinkOrder { role: Role::Operator, room_id: None, claim_by };
        self.insert_link(Owner::HOST, Some(member.id), None, &order, now).await
    }

    async fn insert_link(
        &self,
        owner: Owner,
        member: Option<u64>,
        made_by: Option<&str>,
        LinkOrder { role, room_id, claim_by }: &LinkOrder,
        now: Timestamp,
    ) -> Result<Issued> {
        let link = Issued { id: TeamHost.random_uuid(), secret: keys::new_token(&TeamHost) };
        self.execute(
            "INSERT INTO keys (id, owner, role, room_id, member, made_by, link_hash, claim_by, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                link.id,
                owner,
                Json(role),
                room_id,
                member,
                made_by,
                SecretHash::of(&link.secret).to_hex(),
                claim_by,
                now
            ],
        )
        .await?;
        Ok(link)
    }

    pub(crate) async fn claim(&self, token: &str, user_agent: &str, now: Timestamp) -> Result<Claim> {
        let api_key = keys::new_secret(&TeamHost);
        let [secret, token] = [&api_key, token].map(|secret| SecretHash::of(secret).to_hex());
        let sql = format!(
            "UPDATE keys SET secret_hash = ?1, link_hash = NULL, device = ?4, used_at = ?3
             WHERE link_hash = ?2 AND claim_by > ?3 RETURNING {COLUMNS}"
        );
        let key: Option<KeyRow> =
            self.optional(&sql, params![secret, token, now, keys::describe_device(user_agent)]).await?;
        let KeyRow { room_id, member, login, .. } = key.ok_or(Error::DeadLink)?;
        Ok(Claim { api_key, room_id, member: member.zip(login).map(|(id, login)| Member { id, login }) })
    }

    /// The caller's links that are claimed or still can be, newest first.
    pub(crate) async fn links(&self, caller: &Caller, now: Timestamp) -> Result<Vec<Link>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM keys
             WHERE {OF_CALLER} AND claim_by IS NOT NULL AND (secret_hash IS NOT NULL OR claim_by > ?4)
             ORDER BY created_at DESC"
        );
        let rows: Vec<KeyRow> =
            self.all(&sql, params![caller.owner, caller.key_id, member_id(caller), now]).await?;
        let link = |key: KeyRow| {
            let role = key.role()?;
            let device = match key.login.filter(|_| caller.member.is_none()) {
                Some(login) => Some(format!("{login}'s {}", key.device.as_deref().unwrap_or("link"))),
                None => key.device,
            };
            Ok(Link {
                is_current: key.id == caller.key_id,
                id: key.id,
                role,
                room_id: key.room_id,
                created_at: Timestamp(key.created_at),
                claimed: key.is_claimed != 0,
                device,
                used_at: key.used_at.map(Timestamp),
                made_by: key.made_by,
            })
        };
        rows.into_iter().map(link).collect()
    }

    /// The ids of these keys, and of all that they have handed out.
    pub(crate) async fn select_keys(&self, keys: Keys<'_>) -> Result<Vec<String>> {
        match keys {
            Keys::One { caller, id } => {
                let condition = format!("{OF_CALLER} AND id = ?4");
                self.keys_where(&condition, params![caller.owner, caller.key_id, member_id(caller), id]).await
            }
            Keys::OwnerKeysBut(kept) => {
                let condition = "is_owner_key AND secret_hash IS NOT ?1";
                self.keys_where(condition, params![kept.map(SecretHash::to_hex)]).await
            }
            Keys::OfMember(member) => self.keys_where("member = ?1", params![member]).await,
            Keys::ViewersOf(room) => {
                self.keys_where("room_id = ?1 AND role = ?2", params![room, Json(Role::Viewer)]).await
            }
        }
    }

    pub(crate) async fn add_owner_key(&self, secret_hash: SecretHash, now: Timestamp) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO keys (id, owner, role, is_owner_key, secret_hash, created_at)
             VALUES (?1, ?2, ?3, 1, ?4, ?5)",
            params![TeamHost.random_uuid(), Owner::HOST, Json(Role::Operator), secret_hash.to_hex(), now],
        )
        .await
    }

    pub(crate) async fn delete_expired_links(&self, now: Timestamp) -> Result<()> {
        self.execute("DELETE FROM keys WHERE secret_hash IS NULL AND claim_by <= ?1", params![now]).await
    }

    pub(crate) async fn delete_keys(&self, ids: &[String]) -> Result<()> {
        self.execute("DELETE FROM keys WHERE id IN (SELECT value FROM json_each(?1))", params![Json(ids)])
            .await
    }

    async fn keys_where(&self, condition: &str, parameters: &[Value<'_>]) -> Result<Vec<String>> {
        let select = format!(
            "WITH RECURSIVE ended (id) AS (
                 SELECT id FROM keys WHERE {condition} UNION SELECT keys.id FROM keys JOIN ended ON made_by = ended.id)
             SELECT id FROM ended"
        );
        Ok(self.all(&select, parameters).await?.into_iter().map(|Id { id }| id).collect())
    }
}
