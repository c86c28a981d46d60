//! Notices two live agents that edit one file. A file is its whole path, so separate worktrees never meet.
//!
//! Each step is a transaction of its own, on either the index of edits or one room, and takes only values
//! from the step before. So the rooms and the index need not share a database.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::{CallSummary, Collision};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{CallRecord, Record};
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::Link;

use crate::change::{Change, FileEdit};
use crate::error::Result;
use crate::host::Host;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::tables::call_index::IndexedCall;
use crate::tables::edits::EditingCall;
use crate::transaction::Transaction;
use crate::{log, tables};

/// A card has no room for more.
const MAX_PER_CALL: usize = 8;

/// Another agent's edit of a file.
struct Overlap<'a> {
    path: &'a str,
    other: EditingCall,
}

/// Tells the cards of both calls of each collision that `edit` is part of.
///
/// The changes of each step are added to `changes` as it ends, so they are complete even if a later one fails.
pub fn project(db: &dyn Database, host: &dyn Host, edit: &FileEdit, changes: &mut Vec<Change>) -> Result<()> {
    let (overlaps, _) = Transaction::run(db, host, |tx| update_index(tx.db, edit))?;
    let mut collisions = Vec::new();
    for overlap in overlaps {
        let (collision, effects) = Transaction::run(db, host, |tx| notify_other(tx, &overlap, edit))?;
        collisions.extend(collision);
        changes.extend(effects.changes);
    }
    if !collisions.is_empty() {
        let ((), effects) = Transaction::run(db, host, |tx| notify_editor(tx, edit, collisions))?;
        changes.extend(effects.changes);
    }
    Ok(())
}

fn update_index<'a>(db: &dyn Database, edit: &'a FileEdit) -> Result<Vec<Overlap<'a>>> {
    let FileEdit { agent, call, paths, .. } = edit;
    tables::edits::delete_of_call(db, agent.room, call.seq)?;
    let is_done = call.state == CallState::Completed;
    let mut overlaps = Vec::new();
    if !is_done && !call.state.is_open() {
        return Ok(overlaps);
    }
    for path in paths {
        if is_done {
            tables::edits::delete_done(db, path, agent)?;
        }
        tables::edits::put(db, path, agent, call.seq, is_done)?;
        let others = tables::edits::by_others(db, path, agent)?;
        overlaps.extend(others.into_iter().map(|other| Overlap { path, other }));
    }
    Ok(overlaps)
}

/// Runs in the other agent's room. Returns its side of the collision, if it lives and has made its edit.
fn notify_other(tx: &mut Transaction, overlap: &Overlap, edit: &FileEdit) -> Result<Option<Collision>> {
    let Overlap { path, other } = overlap;
    if !is_live(tx.db, &other.agent, edit.at)? {
        return Ok(None);
    }
    let Some(call) = tables::call_index::get(tx.db, other.agent.room, other.seq)? else { return Ok(None) };
    let theirs = collision_with(&call.summary, path);
    add_to_card(tx, &other.agent, call, collision_with(&edit.call, path), edit.at)?;
    Ok(theirs)
}

fn notify_editor(tx: &mut Transaction, edit: &FileEdit, collisions: Vec<Collision>) -> Result<()> {
    match tables::call_index::get(tx.db, edit.agent.room, edit.call.seq)? {
        Some(call) => add_to_card(tx, &edit.agent, call, collisions, edit.at),
        None => Ok(()),
    }
}

fn is_live(db: &dyn Database, agent: &AgentRef, now: Timestamp) -> Result<bool> {
    let Some(agent) = tables::room_state::agent(db, agent)? else { return Ok(false) };
    let is_linked = known(&agent.session).is_some_and(|session| session.link == Link::Live);
    Ok(is_linked || assess(&agent, now).status != Status::Offline)
}

/// Only an edit that was made is something to collide with.
fn collision_with(call: &CallSummary, path: &str) -> Option<Collision> {
    (call.state == CallState::Completed).then(|| Collision {
        path: path.to_owned(),
        agent: call.agent.clone(),
        at: call.ended_at.unwrap_or(call.began_at),
        room_id: call.room_id.clone(),
        seq: call.seq,
    })
}

/// Appends a record with all of the call's collisions, if any of these is new.
fn add_to_card(
    tx: &mut Transaction,
    agent: &AgentRef,
    mut call: IndexedCall,
    collisions: impl IntoIterator<Item = Collision>,
    now: Timestamp,
) -> Result<()> {
    let listed = &mut call.details.collisions;
    let count_before = listed.len();
    for new in collisions {
        let is_listed = listed
            .iter()
            .any(|old| old.path == new.path && old.agent == new.agent && old.room_id == new.room_id);
        if !is_listed && listed.len() < MAX_PER_CALL {
            listed.push(new);
        }
    }
    if listed.len() == count_before {
        return Ok(());
    }
    let (room_id, seq) = tables::rooms::advance(tx.db, agent.room, false)?;
    if call.summary.state.is_open() {
        call.details.last_seq = seq;
    }
    tables::call_index::put(tx.db, agent.room, &call, now)?;
    let IndexedCall { summary, details } = call;
    let call = CallRecord {
        room_id,
        seq,
        call_seq: summary.seq,
        root_seq: details.root_seq,
        open_calls: tables::calls::count_open(tx.db, agent)?,
        agent: summary.agent,
        color: None,
        created_at: now,
        by_hub: true,
        repeat: None,
        // With its name and state, it makes sense on a page that lacks the call's start.
        report: CallReport {
            id: details.id,
            run_id: details.run_id,
            name: Some(summary.name),
            state: Some(summary.state),
            collisions: details.collisions,
            ..CallReport::default()
        },
    };
    log::append(tx, agent.room, &mut Record::ToolCall { call: Box::new(call) }, None)
}
