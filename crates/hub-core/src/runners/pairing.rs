//! From a code to a runner that may offer rooms.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::identity::RunnerIdentity;
use autopilot_protocol::room::Invalid;
use autopilot_protocol::runner::{Pairing, PairingRequest, Runner, Statement};
use autopilot_protocol::task::Place;
use sha2::{Digest, Sha256};

use crate::caller::{Caller, SecretHash};
use crate::error::{Error, Result};
use crate::keys;
use crate::signing::{self, PrivateKey};
use crate::sql::Database;
use crate::tables;
use crate::tables::keys::Key;
use crate::tables::runners::RunnerRow;
use crate::transaction::Transaction;

const CODE_LIFETIME: Duration = Duration::from_secs(600);
/// Without the signs that are mistaken for each other. Twelve of them hold 60 bits.
const CODE_ALPHABET: &[u8; 32] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
const CODE_GROUPS: usize = 3;
const GROUP_LENGTH: usize = 4;
const NAME_LENGTH: usize = 40;
const RUNNER_LIMIT: usize = 100;
const ROOM_LIMIT: u64 = 50;

pub const DEAD_CODE: Error = Error::Conflict(
    "That code is wrong, was used before, or has expired. Get a new one in Settings, under Runners.",
);
const TOO_MANY_RUNNERS: Error =
    Error::Conflict("This hub has 100 runners, which is the most. Revoke one first.");
const TOO_MANY_ROOMS: Error = Error::Conflict(
    "This runner has offered 50 repositories, which is the most for one key. Revoke it, and pair it again.",
);

/// Gives the code, which is never shown again, and when it expires.
pub fn create_code(tx: &mut Transaction, caller: &Caller, now: Timestamp) -> Result<(String, Timestamp)> {
    let random = Sha256::digest(tx.host.random_uuid());
    let sign = |byte: &u8| char::from(CODE_ALPHABET[usize::from(*byte) % CODE_ALPHABET.len()]);
    let groups =
        random.chunks(GROUP_LENGTH).take(CODE_GROUPS).map(|group| group.iter().map(sign).collect::<String>());
    let code = groups.collect::<Vec<_>>().join("-");
    let expires_at = now + CODE_LIFETIME;
    tables::runners::delete_expired_codes(tx.db, now)?;
    tables::runners::insert_code(tx.db, hash_of(&code), caller, expires_at)?;
    Ok((code, expires_at))
}

/// A code may be typed in any case, and without its hyphens.
fn hash_of(code: &str) -> SecretHash {
    SecretHash::of(&code.replace(['-', ' '], "").to_uppercase())
}

/// Uses the code up, and gives who made it. A request that is refused leaves the code as it was.
pub fn redeem_code(tx: &mut Transaction, request: &PairingRequest, now: Timestamp) -> Result<Caller> {
    let PairingRequest { code, name, public_key, signature } = request;
    let maker = tables::runners::take_code(tx.db, hash_of(code), now)?.ok_or(DEAD_CODE)?;
    if !signing::proves(signature, Statement::Pairing { code, name }, public_key) {
        return Err(Invalid::new("signature", "must be one that public_key made for this request").into());
    }
    require_free_name(tx.db, name)?;
    Ok(maker)
}

fn require_free_name(db: &dyn Database, name: &str) -> Result<()> {
    let is_plain = name.starts_with(|sign: char| sign.is_ascii_alphanumeric())
        && name.chars().all(|sign| sign.is_ascii_alphanumeric() || "._-".contains(sign));
    if !is_plain || name.len() > NAME_LENGTH || !matches!(Place::from(name.to_lowercase()), Place::Named(_)) {
        return Err(Error::Unusable(format!(
            "A runner's name has up to {NAME_LENGTH} ASCII letters, digits, dots, hyphens and underscores, starts with a \
             letter or a digit, and is not local, sandbox or any. Give another with --name."
        )));
    }
    let others = tables::runners::all(db)?;
    if others.iter().any(|other| other.identity.name.eq_ignore_ascii_case(name)) {
        return Err(Error::Obstructed(format!(
            "A runner named {name} is paired already. Give another name with --name, or revoke that one."
        )));
    }
    if others.len() >= RUNNER_LIMIT { Err(TOO_MANY_RUNNERS) } else { Ok(()) }
}

/// For a hub that keeps its keys in this database. The key ends with its maker's.
pub fn create_key(tx: &mut Transaction, maker: &Caller, now: Timestamp) -> Result<Caller> {
    tables::keys::find(tx.db, maker.secret_hash)?.ok_or(DEAD_CODE)?;
    let room_id = Some(Caller::NO_ROOM.to_owned());
    let key = Key { id: tx.host.random_uuid(), owner: maker.owner, role: Role::Viewer, room_id };
    let secret_hash = SecretHash::of(&keys::new_secret(tx.host));
    tables::keys::insert(tx.db, &key, secret_hash, Some(&maker.key_id), now)?;
    keys::authenticate(tx.db, secret_hash)
}

/// `caller` is the runner's new key.
pub fn add(tx: &mut Transaction, request: PairingRequest, caller: Caller, now: Timestamp) -> Result<Pairing> {
    let PairingRequest { name, public_key, .. } = request;
    require_free_name(tx.db, &name)?;
    let identity = RunnerIdentity { id: caller.key_id.clone(), name, public_key };
    let runner = Runner { identity, member: caller.member.clone(), paired_at: now };
    let row = RunnerRow { runner, caller, hub_key: PrivateKey::generate(tx.host) };
    tables::runners::insert(tx.db, &row)?;
    Ok(Pairing { hub_key: row.hub_key.public_key(), runner: row.runner })
}

pub fn add_room(tx: &mut Transaction, runner_id: &str, room_id: &str) -> Result<()> {
    tables::runners::get(tx.db, runner_id)?;
    if tables::runners::add_room(tx.db, runner_id, room_id)? > ROOM_LIMIT {
        Err(TOO_MANY_ROOMS)
    } else {
        Ok(())
    }
}
