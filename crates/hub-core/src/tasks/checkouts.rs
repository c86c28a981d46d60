//! Ties tasks to their checkouts. The embedder runs git, outside any transaction, and passes the result in.

use autopilot_protocol::session::Origin;
use autopilot_protocol::task::Checkout;

use crate::change::Change;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::tables;
use crate::transaction::Transaction;

/// Takes in what git says of the `folder` that an agent is in now.
///
/// A task stays with the checkout that it began in, so a look at any other changes nothing.
pub fn observe_checkout(
    tx: &mut Transaction,
    agent: &AgentRef,
    folder: &str,
    checkout: &Checkout,
) -> Result<()> {
    let Some((task, _)) = tables::tasks::of_agent(tx.db, agent)? else { return Ok(()) };
    let stored = tables::tasks::get(tx.db, task)?;
    match &stored.checkout {
        Some(own) if own.repository == checkout.repository && own.worktree == checkout.worktree => {}
        None if stored.folder.as_deref() == Some(folder) => {
            tables::tasks::set_checkout(tx.db, task, checkout)?
        }
        _ => return Ok(()),
    }
    if stored.checkout.is_none() || stored.branch != checkout.branch {
        tx.announce(Change::TaskChanged(task));
    }
    tables::tasks::set_branch(tx.db, task, checkout.branch.as_deref())
}

/// Takes in what git says of one of the [`pending_folders`](super::pending_folders), which a migration left.
///
/// Today's branch says nothing of an old task's, so that stays as the old data had it.
pub fn resolve_pending(tx: &Transaction, folder: &str, checkout: Option<&Checkout>) -> Result<()> {
    for task in tables::tasks::pending_in(tx.db, folder)? {
        tables::tasks::set_checkout_pending(tx.db, task.number, false)?;
        let Some(checkout) = checkout else { continue };
        // A terminal's room is named after the repository as it was then. The folder may hold another by now.
        let session = tables::room_state::agent(tx.db, &task.agent)?.and_then(|agent| agent.session);
        let is_terminal = session.is_some_and(|session| session.value.origin == Origin::Terminal);
        let room = task.room_repository.as_deref();
        if !is_terminal || room == Some(checkout.main_folder()) || room == Some(&checkout.worktree) {
            tables::tasks::set_checkout(tx.db, task.number, checkout)?;
        }
    }
    Ok(())
}
