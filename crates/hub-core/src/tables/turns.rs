//! `turns`. Only a task's last turn can be open.

use autopilot_protocol::Timestamp;
use autopilot_protocol::task::{Turn, TurnOutcome};

use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::{Database, FromRow, Json, Row, params};

impl FromRow for Turn {
    fn from_row(row: &dyn Row) -> Result<Self> {
        Ok(Self {
            number: row.get(0)?,
            prompt: row.get(1)?,
            prompt_seq: row.get(2)?,
            started_at: row.get(3)?,
            ended_at: row.get(4)?,
            outcome: row.get::<Option<Json<_>>>(5)?.map(|Json(outcome)| outcome),
            first_seq: row.get(6)?,
            last_seq: row.get(7)?,
        })
    }
}

pub(crate) fn open(
    db: &dyn Database,
    task: TaskNumber,
    first_seq: u64,
    prompt_seq: Option<u64>,
    prompt: Option<&str>,
    at: Timestamp,
) -> Result<()> {
    db.execute(
        "INSERT INTO turns (task, number, first_seq, prompt_seq, prompt, started_at)
         VALUES (?1, coalesce((SELECT max(number) FROM turns WHERE task = ?1), 0) + 1, ?2, ?3, ?4, ?5)",
        params![task, first_seq, prompt_seq, prompt, at],
    )
}

pub(crate) fn close(
    db: &dyn Database,
    task: TaskNumber,
    last_seq: u64,
    outcome: Option<TurnOutcome>,
    at: Option<Timestamp>,
) -> Result<()> {
    db.execute(
        "UPDATE turns SET last_seq = ?2, outcome = ?3, ended_at = ?4
         WHERE task = ?1 AND number = (SELECT max(number) FROM turns WHERE task = ?1)",
        params![task, last_seq, outcome.map(Json), at],
    )
}

pub(crate) fn agents_in_open_turns(db: &dyn Database) -> Result<Vec<AgentRef>> {
    db.all(
        "SELECT room, turn_state ->> '$.opened_by' FROM turns INDEXED BY open_turns
         CROSS JOIN tasks ON tasks.number = task WHERE last_seq IS NULL",
        &[],
    )
}

pub(crate) fn count(db: &dyn Database, task: TaskNumber) -> Result<u64> {
    db.one("SELECT coalesce(max(number), 0) FROM turns WHERE task = ?1", params![task])
}

/// The turns after the one with this `number`, oldest first.
pub fn after(db: &dyn Database, task: TaskNumber, number: u64, limit: u64) -> Result<Vec<Turn>> {
    db.all(
        "SELECT number, prompt, prompt_seq, started_at, ended_at, outcome, first_seq, last_seq FROM turns
         WHERE task = ?1 AND number > ?2 ORDER BY number LIMIT ?3",
        params![task, number, limit],
    )
}

/// Deletes the turns that begin after the record `seq`.
pub(crate) fn delete_after(db: &dyn Database, task: TaskNumber, seq: u64) -> Result<()> {
    db.execute("DELETE FROM turns WHERE task = ?1 AND first_seq > ?2", params![task, seq])
}

pub(crate) fn delete_started_from(db: &dyn Database, task: TaskNumber, at: Timestamp) -> Result<()> {
    db.execute("DELETE FROM turns WHERE task = ?1 AND started_at >= ?2", params![task, at])
}
