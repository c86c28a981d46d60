//! Version 5: a task for every agent, with the turns that the log still shows.

use std::collections::{HashMap, HashSet};

use autopilot_protocol::room_state::{Agent, known};
use autopilot_protocol::session::Origin;

use super::replay::for_each_record;
use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber};
use crate::tables::tasks::NewTask;
use crate::tables::tunnels::Tunnel;
use crate::transaction::Transaction;
use crate::{tables, tasks};

struct OldAgent {
    agent: AgentRef,
    state: Agent,
    tunnel: Option<Tunnel>,
    /// The id of its session, if hooks reported it.
    terminal: Option<String>,
}

pub(super) fn backfill(tx: &Transaction) -> Result<()> {
    let rooms = tables::rooms::all(tx.db)?;
    let mut agents = Vec::new();
    for &room in &rooms {
        let mut terminals: HashMap<_, _> = tables::terminals::of_room(tx.db, room)?.into_iter().collect();
        for (name, state) in tables::room_state::all(tx.db, room)? {
            let terminal = terminals.remove(&name);
            let agent = AgentRef { room, name };
            let tunnel = tables::tunnels::of_agent(tx.db, &agent)?;
            agents.push(OldAgent { agent, state, tunnel, terminal });
        }
    }
    // Tasks are listed in the order in which they were made, and few agents have a known start.
    agents.sort_by_key(|old| {
        let created_at = old.tunnel.as_ref().map(|tunnel| tunnel.created_at);
        created_at.or(known(&old.state.last_seen).copied())
    });
    for old in &agents {
        start_task(tx, old)?;
    }
    rooms.into_iter().try_for_each(|room| replay(tx, room))
}

fn start_task(tx: &Transaction, old: &OldAgent) -> Result<()> {
    let session = known(&old.state.session);
    let mut new =
        NewTask { folder: session.and_then(|session| session.folder.as_deref()), ..NewTask::default() };
    if let Some(tunnel) = &old.tunnel {
        new.program = tunnel.launch.program();
        new.conversation = tunnel.conversation.as_deref();
        new.folder = tunnel.launch.folder().or(new.folder);
    } else if let Some(terminal) = &old.terminal {
        // A terminal's agent was always named after its program.
        new.program = Some(old.agent.name_without_number());
        new.conversation = Some(terminal);
    }
    // The first record that is left need not be the agent's first, since events expire.
    let created_at = old.tunnel.as_ref().map(|tunnel| tunnel.created_at);
    let task = tasks::start_or_resume(tx, &old.agent, &new, created_at)?;

    let Some(session) = session else { return Ok(()) };
    if matches!(session.origin, Origin::Local | Origin::Terminal) {
        tables::tasks::set_checkout_pending(tx.db, task, true)?;
    }
    if let Some(branch) = session.branch.as_deref().and_then(branch_in_label) {
        tables::tasks::set_branch(tx.db, task, Some(branch))?;
    }
    Ok(())
}

/// A label names a branch only if it is bare, or is followed by ` in ` and a worktree. A branch has no spaces.
fn branch_in_label(label: &str) -> Option<&str> {
    let branch = label.split_once(" in ").map_or(label, |(branch, _)| branch);
    (branch != "detached").then_some(branch)
}

fn replay(tx: &Transaction, room: RoomNumber) -> Result<()> {
    let taken: HashSet<u64> = tables::records::taken_messages(tx.db, room)?.into_iter().collect();
    for_each_record(tx.db, room, |record| {
        let seq = record.seq();
        let agent = AgentRef::new(room, record.agent());
        let was_queued = || Ok(taken.contains(&seq) || tables::queue::contains(tx.db, &agent, seq)?);
        tasks::apply_record(tx, &agent, &record, was_queued).map(drop)
    })
}
