//! Keys and one-time links. Only their hashes are stored.

mod device;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Claim, Role};

pub use self::device::describe as describe_device;
use crate::caller::{Caller, SecretHash};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::ids::Owner;
use crate::sql::Database;
use crate::tables::keys::Key;
pub use crate::tables::keys::{links, note_use};
use crate::transaction::Transaction;
use crate::{publishers, tables};

/// A new key or link. Its secret is never shown again.
pub struct Issued {
    pub id: String,
    pub secret: String,
}

/// Whose rooms a new key reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    SameOwner,
    /// An owner who has no rooms yet.
    NewOwner,
}

pub fn new_token(host: &dyn Host) -> String {
    host.random_uuid().replace('-', "")
}

pub fn new_secret(host: &dyn Host) -> String {
    format!("apk_{}", new_token(host))
}

/// Makes these the host's own keys. Replacing one revokes all that it handed out.
pub fn set_host_keys(tx: &mut Transaction, operator: &str, agent: &str, now: Timestamp) -> Result<()> {
    for (id, role, secret) in [("operator", Role::Operator, operator), ("agent", Role::Agent, agent)] {
        let key = Key { id: id.to_owned(), owner: Owner::HOST, role, room_id: None };
        tables::keys::delete_unless_secret_is(tx.db, id, SecretHash::of(secret))?;
        tables::keys::insert(tx.db, &key, SecretHash::of(secret), None, now)?;
    }
    Ok(())
}

pub fn authenticate(db: &dyn Database, secret_hash: SecretHash) -> Result<Caller> {
    let Key { id, owner, role, room_id } = tables::keys::find(db, secret_hash)?.ok_or(Error::InvalidKey)?;
    let only_room = room_id.filter(|_| role == Role::Viewer);
    Ok(Caller { key_id: id, owner, role, only_room, secret_hash, member: None })
}

pub fn create(
    tx: &mut Transaction,
    caller: &Caller,
    role: Role,
    scope: KeyScope,
    now: Timestamp,
) -> Result<Issued> {
    let owner = match scope {
        KeyScope::SameOwner => caller.owner,
        KeyScope::NewOwner => tables::keys::unused_owner(tx.db)?,
    };
    let key = Key { id: tx.host.random_uuid(), owner, role, room_id: None };
    let secret = new_secret(tx.host);
    tables::keys::insert(tx.db, &key, SecretHash::of(&secret), Some(&caller.key_id), now)?;
    Ok(Issued { id: key.id, secret })
}

pub fn create_link(
    tx: &mut Transaction,
    caller: &Caller,
    role: Role,
    room_id: Option<String>,
    claim_by: Timestamp,
    now: Timestamp,
) -> Result<Issued> {
    if let Some(id) = &room_id {
        tables::rooms::find(tx.db, caller, id)?;
    }
    let key = Key { id: tx.host.random_uuid(), owner: caller.owner, role, room_id };
    let token = new_token(tx.host);
    tables::keys::insert_link(tx.db, &key, SecretHash::of(&token), &caller.key_id, claim_by, now)?;
    Ok(Issued { id: key.id, secret: token })
}

/// Turns a link into a key, once. `user_agent` is the header of the browser that asks.
pub fn claim(tx: &mut Transaction, token: &str, user_agent: &str, now: Timestamp) -> Result<Claim> {
    let api_key = new_secret(tx.host);
    let device = describe_device(user_agent);
    let (token, secret) = (SecretHash::of(token), SecretHash::of(&api_key));
    let key = tables::keys::claim_link(tx.db, token, secret, device.as_deref(), now)?;
    Ok(Claim { api_key, room_id: key.ok_or(Error::DeadLink)?.room_id, member: None })
}

/// Notes a key that is kept elsewhere, so that tunnels and devices here can belong to it.
pub fn adopt(tx: &mut Transaction, caller: &Caller, device: Option<&str>, now: Timestamp) -> Result<()> {
    let key = Key { id: caller.key_id.clone(), owner: caller.owner, role: caller.role, room_id: None };
    tables::keys::insert(tx.db, &key, caller.secret_hash, None, now)?;
    device.map_or(Ok(()), |device| tables::keys::set_device(tx.db, &key.id, device))
}

/// Ends what belongs to adopted keys that have been revoked.
pub fn disown(tx: &mut Transaction, ids: &[String], now: Timestamp) -> Result<()> {
    publishers::disown(tx, ids, now)?;
    ids.iter().try_for_each(|id| tables::keys::delete_by_id(tx.db, id))?;
    tx.announce(Change::KeysRevoked);
    Ok(())
}

/// Revokes a link or a key, and all that it handed out.
pub fn revoke(tx: &mut Transaction, caller: &Caller, id: &str, now: Timestamp) -> Result<()> {
    if !tables::keys::delete(tx.db, caller, id)? {
        return Err(Error::NotFound("link"));
    }
    publishers::disown_unknown(tx, now)?;
    tx.announce(Change::KeysRevoked);
    Ok(())
}
