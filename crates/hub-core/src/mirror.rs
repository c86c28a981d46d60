//! A copy of a room that another hub publishes.
//!
//! Only the publisher appends to the log. What is derived from it is worked out here as it is there, so the copy can be
//! read, searched and summed up while the publisher is away.

use std::collections::HashSet;

use autopilot_domain::bulk;
use autopilot_domain::usage::Totals;
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::{Batch, Publisher};
use autopilot_protocol::room::{CallRecord, EventKind, Message, MessageKind, Record};
use autopilot_protocol::task::Task;

use crate::change::Change;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::tables::tasks::NewTask;
use crate::transaction::Transaction;
use crate::{archive, call_index, calls, ledger, log, publishers, rooms, tables, tasks};

pub const UNREADABLE: Error = Error::Conflict(
    "The other hub cannot read what this one sends. Use the same version of Autopilot at both ends.",
);

/// A batch that is stored again changes nothing.
pub fn store(tx: &mut Transaction, room: RoomNumber, batch: &Batch, now: Timestamp) -> Result<()> {
    let own = tables::rooms::get(tx.db, room)?;
    if own.publisher.as_ref().is_none_or(Publisher::is_revoked) {
        return Err(Error::InvalidKey);
    }
    // A runner's room is named after what it offers.
    let name = batch
        .name
        .as_ref()
        .zip(own.publisher.filter(|publisher| publisher.runner.is_none()))
        .map(|(name, publisher)| publishers::room_name(name, &publisher));
    if let Some(name) = name.filter(|name| *name != own.name) {
        rooms::rename(tx, room, &name, now)?;
    }
    if let Some(ids) = &batch.task_ids {
        let kept: HashSet<_> = ids.iter().collect();
        for (task, _) in tasks::of_room(tx.db, room)?.into_iter().filter(|(_, id)| !kept.contains(id)) {
            delete_task(tx, task)?;
        }
    }
    for task in &batch.tasks {
        put_task(tx, room, Task { room_id: own.id.clone(), imported: None, ..task.clone() })?;
    }
    let mut last_seq = own.last_seq;
    for frame in &batch.records {
        let record = bulk::read_record(frame.get()).map_err(|_| UNREADABLE)?;
        if room_id_of(&record).is_some_and(|id| id != own.id) {
            return Err(UNREADABLE);
        }
        if record.seq() > last_seq {
            last_seq = record.seq();
            append(tx, room, &record, frame.get(), now)?;
        }
    }
    Ok(())
}

fn room_id_of(record: &Record) -> Option<&str> {
    match record {
        Record::Message(message) => Some(&message.room_id),
        Record::AgentEvent { event } => Some(&event.room_id),
        Record::ToolCall { call } => Some(&call.room_id),
        Record::Chunk(_) | Record::Session(_) | Record::Taken(_) => None,
    }
}

fn put_task(tx: &mut Transaction, room: RoomNumber, task: Task) -> Result<()> {
    // A command finds a task by its id before its branch, so an id must not be able to pass for a branch.
    let id = task.id.as_str();
    if id.len() < 32 || !id.chars().all(|sign| sign.is_ascii_hexdigit() || sign == '-') {
        return Err(UNREADABLE);
    }
    let agent = AgentRef::new(room, &task.agent_name);
    let number = match tables::tasks::by_id(tx.db, &task.id)? {
        Some(number) => number,
        None => {
            let new = NewTask { program: Some(&task.agent), ..NewTask::default() };
            tables::tasks::insert(tx.db, task.id.as_str(), &agent, &new, task.created_at)?
        }
    };
    let stored = tables::tasks::get(tx.db, number)?;
    // A publisher has no say in any other room.
    if stored.agent.room != room {
        return Err(UNREADABLE);
    }
    // It stays with the key that began it, so that no later key vouches for what an earlier one sent.
    let runner = match &stored.published {
        Some(earlier) => earlier.runner.clone(),
        None => publishers::of(tx.db, room)?.runner.map(|runner| runner.identity),
    };
    let task = &Task { runner, ..task };
    if stored.published.as_ref() == Some(task) {
        return Ok(());
    }
    for name in task.earlier_names.iter().chain([&task.agent_name]) {
        let agent = AgentRef::new(room, name);
        match tables::tasks::of_agent(tx.db, &agent)? {
            Some((known, _)) if known == number => continue,
            // A name is given again only once its task has been deleted.
            Some((earlier, _)) => delete_task(tx, earlier)?,
            None => {}
        }
        tables::tasks::add_agent(tx.db, number, &agent)?;
    }
    tables::tasks::set_published(tx.db, number, task)?;
    if stored.archived_at != task.archived_at {
        tasks::set_archived_at(tx, number, &agent, task.archived_at)?;
    }
    tx.announce(Change::TaskChanged(number));
    Ok(())
}

/// The records that withdrew its requests were deleted with it, and must not be made up here.
fn delete_task(tx: &mut Transaction, task: TaskNumber) -> Result<()> {
    let room = tables::tasks::get(tx.db, task)?.agent.room;
    tables::approvals::delete_of_task(tx.db, room, task)?;
    archive::remove(tx, task)
}

fn append(
    tx: &mut Transaction,
    room: RoomNumber,
    record: &Record,
    frame: &str,
    now: Timestamp,
) -> Result<()> {
    let agent = AgentRef::new(room, record.agent());
    let counts_as_message =
        matches!(record, Record::Message(Message { kind: MessageKind::Reply | MessageKind::Error, .. }));
    tables::rooms::advance_to(tx.db, room, record.seq(), counts_as_message)?;
    let mut metric = None;
    match record {
        Record::Message(message) if message.first_seq.is_some() => {
            tables::records::delete_chunks(tx.db, &agent)?
        }
        Record::Session(_) => tables::records::delete_session(tx.db, &agent)?,
        Record::Taken(taken) if taken.is_withdrawn => {
            tasks::delete_message(tx.db, &agent, taken.message_seq)?
        }
        Record::ToolCall { call } => follow_call(tx, &agent, call, now)?,
        Record::AgentEvent { event } if event.kind() == EventKind::Metric => {
            metric =
                Some((event, Totals::of(&tables::room_state::agent(tx.db, &agent)?.unwrap_or_default())));
        }
        Record::AgentEvent { event } => drop(call_index::index_event(tx.db, &agent, event)?),
        Record::Message(_) | Record::Chunk(_) | Record::Taken(_) => {}
    }
    log::append_frame(tx, room, record, frame, None, None)?;
    metric.map_or(Ok(()), |(event, before)| ledger::enter_metric(tx, &agent, event, before))
}

fn follow_call(tx: &Transaction, agent: &AgentRef, call: &CallRecord, now: Timestamp) -> Result<()> {
    if let Some(decision) = &call.report.decision
        && tables::approvals::ids_of_agent(tx.db, agent)?.contains(&decision.approval)
    {
        tables::approvals::delete(tx.db, agent.room, &decision.approval)?;
    }
    calls::track(tx.db, agent, &mut call.report.clone(), call.seq, call.created_at)?;
    let indexed = call_index::index_call(tx.db, agent, call)?;
    // Readers ask what has changed since they last did, and this may have come late.
    tables::call_index::put(tx.db, agent.room, &indexed, now)
}
