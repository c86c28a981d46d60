//! `runner_orders`.

use autopilot_protocol::Timestamp;

use crate::error::Result;
use crate::sql::{Database, params};

pub(crate) fn room_of(db: &dyn Database, key: &str) -> Result<Option<String>> {
    db.optional("SELECT room_id FROM runner_orders WHERE idempotency_key = ?1", params![key])
}

pub(crate) fn insert(
    db: &dyn Database,
    key: &str,
    runner: &str,
    room_id: &str,
    now: Timestamp,
) -> Result<()> {
    db.execute("INSERT INTO runner_orders VALUES (?1, ?2, ?3, ?4, 1)", params![key, runner, room_id, now])
}

/// How many of the runner's orders from `since` on it has yet to answer, and when it was last given one.
pub(crate) fn of_runner(
    db: &dyn Database,
    runner: &str,
    since: Timestamp,
) -> Result<(usize, Option<Timestamp>)> {
    db.one(
        "SELECT count(*) FILTER (WHERE is_pending AND created_at >= ?2), max(created_at) FROM runner_orders WHERE runner = ?1",
        params![runner, since],
    )
}

pub(crate) fn settle(db: &dyn Database, key: &str) -> Result<()> {
    db.execute("UPDATE runner_orders SET is_pending = 0 WHERE idempotency_key = ?1", params![key])
}

pub(crate) fn delete_if_pending(db: &dyn Database, key: &str) -> Result<()> {
    db.execute("DELETE FROM runner_orders WHERE idempotency_key = ?1 AND is_pending", params![key])
}

pub(crate) fn delete_before(db: &dyn Database, cutoff: Timestamp) -> Result<()> {
    db.execute("DELETE FROM runner_orders WHERE created_at < ?1", params![cutoff])
}
