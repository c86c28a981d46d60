//! Archives, restores and deletes tasks. The embedder deals with their worktrees.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::session::Link;

use crate::change::Change;
use crate::error::Result;
use crate::ids::{AgentRef, TaskNumber};
use crate::sql::Database;
use crate::tables::worktrees::{OwnWorktree, SetUpState};
use crate::transaction::Transaction;
use crate::{approvals, purge, review, rooms, sessions, tables, tasks, tunnels};

/// Takes the task off the list, and returns the ids of the tunnels that were its agents'.
pub fn archive(tx: &mut Transaction, task: TaskNumber, now: Timestamp) -> Result<Vec<String>> {
    let tunnels = end_agents(tx, task, "The agent was ended, so that its task could be archived.", now)?;
    let row = tables::tasks::get(tx.db, task)?;
    if let Some(own) = tables::worktrees::get(tx.db, task)? {
        tables::worktrees::put(tx.db, task, &OwnWorktree { port: None, ..own })?;
    }
    review::conflicts::replace(tx, task, Vec::new())?;
    tasks::set_archived_at(tx, task, &row.agent, row.archived_at.or(Some(now)))?;
    Ok(tunnels)
}

/// Closes the tunnels of the task's agents, and returns their ids. A session in a terminal goes on.
pub fn end_agents(
    tx: &mut Transaction,
    task: TaskNumber,
    reason: &str,
    now: Timestamp,
) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for agent in agents_of(tx.db, task)? {
        approvals::withdraw_all(tx, &agent, "The task was put away first.", now)?;
        let Some(tunnel) = tables::tunnels::of_agent(tx.db, &agent)? else { continue };
        if sessions::get(tx.db, &agent)?.link != Link::Ended {
            tunnels::abandon(tx, &tunnel, AgentUpdate::Notice(reason.to_owned()), now)?;
            // The tunnel's socket then finds that its token is gone, and tells the connector.
            tx.announce(Change::KeysRevoked);
        }
        ids.push(tunnel.id);
    }
    Ok(ids)
}

/// The folder that a task comes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    Unchanged,
    /// Its worktree was made anew, and so needs its set-up.
    New,
}

/// Puts the task back on the list.
pub fn restore(
    tx: &mut Transaction,
    task: TaskNumber,
    folder: Folder,
    spare_ports: &[u16],
) -> Result<AgentRef> {
    if let Some(mut own) = tables::worktrees::get(tx.db, task)? {
        if own.port.is_none() {
            let candidates = [own.layout.preferred_port].into_iter().chain(spare_ports.iter().copied());
            own.port = Some(tasks::free_port(tx.db, candidates)?);
        }
        if folder == Folder::New && own.set_up == SetUpState::Settled {
            own.set_up = SetUpState::Due;
        }
        tables::worktrees::put(tx.db, task, &own)?;
    }
    let agent = tables::tasks::get(tx.db, task)?.agent;
    tasks::set_archived_at(tx, task, &agent, None)?;
    Ok(agent)
}

/// Deletes the task with its records and agents. What a session spent stays in the totals, since it was spent.
pub fn delete(tx: &mut Transaction, task: TaskNumber, now: Timestamp) -> Result<()> {
    end_agents(tx, task, "The task was deleted.", now)?;
    remove(tx, task)
}

/// The same for a task whose agents need no ending. It appends nothing to the log.
pub(crate) fn remove(tx: &mut Transaction, task: TaskNumber) -> Result<()> {
    let row = tables::tasks::get(tx.db, task)?;
    let room = row.agent.room;
    tables::task_removal::delete_records(tx.db, room, task)?;
    for agent in agents_of(tx.db, task)? {
        if sessions::exists(tx.db, &agent)? {
            let stem = agent.name_without_number();
            let number = agent.name[stem.len()..].trim_start_matches('-').parse().unwrap_or(1);
            tables::agent_numbers::raise(tx.db, room, stem, number)?;
        } else {
            // It may post under this name again, and would then report its totals a second time.
            tables::task_removal::delete_reports(tx.db, &agent)?;
        }
        tables::task_removal::delete_agent(tx.db, &agent)?;
    }
    tables::task_removal::delete_task(tx.db, task)?;
    purge::note_deletion(tx.db)?;
    tx.announce(Change::TaskDeleted { room, id: row.id });
    rooms::revise(tx, room)
}

fn agents_of(db: &dyn Database, task: TaskNumber) -> Result<Vec<AgentRef>> {
    let current = tables::tasks::get(db, task)?.agent;
    let earlier = tables::tasks::earlier_names(db, task, &current.name)?;
    let room = current.room;
    Ok(earlier.into_iter().map(|name| AgentRef { room, name }).chain([current]).collect())
}
