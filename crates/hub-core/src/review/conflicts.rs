//! Which tasks would conflict with each other.

use autopilot_protocol::checkout::WorkState;

use super::state::touch;
use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::{Database, Json};
use crate::tables;
use crate::transaction::Transaction;

/// The unmerged work of the followed tasks in the repository's other worktrees.
pub fn rivals(db: &dyn Database, task: TaskNumber) -> Result<Vec<(TaskNumber, WorkState)>> {
    let states = tables::reviews::rivals(db, task)?;
    Ok(states.into_iter().filter_map(|(other, Json(state))| Some((other, state.look?.work()?))).collect())
}

/// Replaces all of the task's conflicts. A rival with no files has none.
pub fn replace(
    tx: &mut Transaction,
    task: TaskNumber,
    mut conflicts: Vec<(TaskNumber, Vec<String>)>,
) -> Result<()> {
    conflicts.retain(|(_, files)| !files.is_empty());
    conflicts.sort();
    let earlier = tables::conflicts::of(tx.db, task)?;
    if earlier == conflicts {
        return Ok(());
    }
    tables::conflicts::clear(tx.db, task)?;
    for (other, files) in &conflicts {
        tables::conflicts::insert(tx.db, task, *other, files)?;
    }
    for (other, _) in earlier.iter().chain(&conflicts) {
        touch(tx, *other)?;
    }
    touch(tx, task)
}
