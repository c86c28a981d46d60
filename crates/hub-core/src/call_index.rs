//! Each call in a few words, kept up as its records arrive, so that no overview has to scan the log.

mod fold;
mod repeats;

use autopilot_domain::event;
use autopilot_protocol::Timestamp;
use autopilot_protocol::op::CallReport;
use autopilot_protocol::room::{AgentEvent, CallRecord};

use crate::change::FileEdit;
use crate::error::Result;
use crate::ids::AgentRef;
use crate::sql::Database;
use crate::tables::call_index::IndexedCall;
use crate::transaction::Transaction;
use crate::{paths, sessions, tables};
pub(crate) use repeats::find_repeat;

pub(crate) fn index_call(db: &dyn Database, agent: &AgentRef, record: &CallRecord) -> Result<IndexedCall> {
    let CallRecord { room_id, seq, call_seq, root_seq, created_at, report, .. } = record;
    let stored = if call_seq == seq { None } else { tables::call_index::get(db, agent.room, *call_seq)? };
    let mut call = match stored {
        Some(call) => call,
        None => {
            let mut call = fold::start(room_id, &agent.name, *call_seq, *created_at, report);
            call.summary.depth = depth(db, agent, report)?;
            call.details.root_seq = *root_seq;
            call
        }
    };
    fold::apply(&mut call, *seq, *created_at, report);
    tables::call_index::put(db, agent.room, &call, *created_at)?;
    Ok(call)
}

/// Indexes the call that a `tool_use` event reports. Other events report none.
pub(crate) fn index_event(
    db: &dyn Database,
    agent: &AgentRef,
    event: &AgentEvent,
) -> Result<Option<IndexedCall>> {
    let Some(report) = event::call(event) else { return Ok(None) };
    let mut call = fold::start(&event.room_id, &agent.name, event.seq, event.created_at, &report);
    fold::apply(&mut call, event.seq, event.created_at, &report);
    tables::call_index::put(db, agent.room, &call, event.created_at)?;
    Ok(Some(call))
}

fn depth(db: &dyn Database, agent: &AgentRef, report: &CallReport) -> Result<u8> {
    let Some(parent) = &report.parent else { return Ok(0) };
    let Some(parent) = tables::calls::get(db, agent, &report.run_id, parent)? else { return Ok(1) };
    let parent = tables::call_index::get(db, agent.room, parent.call_seq)?;
    Ok(parent.map_or(1, |parent| parent.summary.depth.saturating_add(1)))
}

/// Passes a call that edits files on to the projection that finds collisions.
pub(crate) fn emit_edit(
    tx: &mut Transaction,
    agent: &AgentRef,
    call: IndexedCall,
    now: Timestamp,
) -> Result<()> {
    if call.details.files.is_empty() {
        return Ok(());
    }
    let folder = sessions::get(tx.db, agent)?.folder;
    let paths = call.details.files.iter().map(|file| paths::resolve(folder.as_deref(), file)).collect();
    tx.effects.edits.push(FileEdit { agent: agent.clone(), call: call.summary, paths, at: now });
    Ok(())
}
