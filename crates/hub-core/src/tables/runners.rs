//! `runner_codes`, `runners` and `runner_rooms`.

use autopilot_protocol::Timestamp;
use autopilot_protocol::identity::{PublicKey, RunnerIdentity};
use autopilot_protocol::runner::Runner;

use crate::caller::{Caller, SecretHash};
use crate::error::{Error, Result};
use crate::signing::PrivateKey;
use crate::sql::{Database, FromRow, Json, Row, params};

const SELECT: &str = "SELECT name, public_key, caller, hub_key, paired_at FROM runners";

pub struct RunnerRow {
    pub runner: Runner,
    /// Its key, which reaches no room.
    pub caller: Caller,
    pub hub_key: PrivateKey,
}

impl FromRow for RunnerRow {
    fn from_row(row: &dyn Row) -> Result<Self> {
        let Json(caller) = row.get::<Json<Caller>>(2)?;
        let identity = RunnerIdentity {
            id: caller.key_id.clone(),
            name: row.get(0)?,
            public_key: PublicKey(row.get(1)?),
        };
        let runner = Runner { identity, member: caller.member.clone(), paired_at: row.get(4)? };
        Ok(Self { runner, caller, hub_key: row.get::<Json<_>>(3)?.0 })
    }
}

pub(crate) fn insert_code(
    db: &dyn Database,
    code: SecretHash,
    maker: &Caller,
    expires_at: Timestamp,
) -> Result<()> {
    db.execute("INSERT INTO runner_codes VALUES (?1, ?2, ?3)", params![code, Json(maker), expires_at])
}

/// Gives its maker.
pub(crate) fn take_code(db: &dyn Database, code: SecretHash, now: Timestamp) -> Result<Option<Caller>> {
    let sql = "DELETE FROM runner_codes WHERE hash = ?1 AND expires_at > ?2 RETURNING maker";
    Ok(db.optional(sql, params![code, now])?.map(|Json(maker)| maker))
}

pub(crate) fn delete_expired_codes(db: &dyn Database, now: Timestamp) -> Result<()> {
    db.execute("DELETE FROM runner_codes WHERE expires_at <= ?1", params![now])
}

pub(crate) fn insert(db: &dyn Database, RunnerRow { runner, caller, hub_key }: &RunnerRow) -> Result<()> {
    let RunnerIdentity { id, name, public_key } = &runner.identity;
    db.execute(
        "INSERT INTO runners VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        params![id, name, public_key.0, Json(caller), Json(hub_key), runner.paired_at],
    )
}

pub fn get(db: &dyn Database, id: &str) -> Result<RunnerRow> {
    db.optional(&format!("{SELECT} WHERE id = ?1"), params![id])?.ok_or(Error::NotFound("runner"))
}

pub(crate) fn exists(db: &dyn Database, id: &str) -> Result<bool> {
    db.exists("SELECT 1 FROM runners WHERE id = ?1", params![id])
}

/// By name.
pub fn all(db: &dyn Database) -> Result<Vec<Runner>> {
    Ok(db
        .all::<RunnerRow>(&format!("{SELECT} ORDER BY name"), &[])?
        .into_iter()
        .map(|row| row.runner)
        .collect())
}

/// Gives how many rooms the runner then has.
pub(crate) fn add_room(db: &dyn Database, runner: &str, room_id: &str) -> Result<u64> {
    db.execute("INSERT OR IGNORE INTO runner_rooms VALUES (?1, ?2)", params![runner, room_id])?;
    db.one("SELECT count(*) FROM runner_rooms WHERE runner = ?1", params![runner])
}

/// Some may have been deleted.
pub fn room_ids(db: &dyn Database) -> Result<Vec<String>> {
    db.all("SELECT DISTINCT room_id FROM runner_rooms", &[])
}
