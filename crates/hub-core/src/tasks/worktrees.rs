//! What is stored of the worktrees that the hub makes. The embedder does all that touches their files.

use autopilot_protocol::session::Link;

use crate::error::{Error, Result};
use crate::ids::TaskNumber;
use crate::sql::Database;
use crate::tables;
use crate::tables::worktrees::{OwnWorktree, SetUpState};
use crate::transaction::Transaction;

pub const NO_PORT: Error =
    Error::Conflict("No free port was found for the task. Archive some tasks, and try again.");

/// The first of `candidates` that no task has.
pub(crate) fn free_port(db: &dyn Database, candidates: impl IntoIterator<Item = u16>) -> Result<u16> {
    for port in candidates {
        if !tables::worktrees::is_port_taken(db, port)? {
            return Ok(port);
        }
    }
    Err(NO_PORT)
}

/// The set-up has run, failed or been declined, so the agent's next start goes without it.
pub fn settle_set_up(tx: &Transaction, task: TaskNumber) -> Result<()> {
    match tables::worktrees::get(tx.db, task)? {
        Some(own) if own.set_up == SetUpState::Due => {
            tables::worktrees::put(tx.db, task, &OwnWorktree { set_up: SetUpState::Settled, ..own })
        }
        _ => Ok(()),
    }
}

/// Fails if another task's agent is running in the task's checkout.
pub fn require_alone(db: &dyn Database, task: TaskNumber) -> Result<()> {
    for other in tables::tasks::neighbours(db, task)? {
        let session = tables::room_state::agent(db, &other.agent)?.and_then(|agent| agent.session);
        if session.is_some_and(|session| matches!(session.value.link, Link::Awaited | Link::Live)) {
            return Err(Error::Obstructed(format!(
                "The task {:?} is running in this task's worktree. End or archive that one first.",
                other.title.unwrap_or(other.agent.name)
            )));
        }
    }
    Ok(())
}
