//! Messages, events and call reports that are posted to a room.

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{NewCall, NewEvent, NewMessage, Post, Record};
use autopilot_protocol::tunnel::AgentCommand;

use crate::calls::Source;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber};
use crate::transaction::Transaction;
use crate::{call_index, calls, commands, log, tables, usage};

/// Appends `post`, or returns what an earlier post with the same key stored.
pub fn append(
    tx: &mut Transaction,
    room: RoomNumber,
    post: Post,
    idempotency_key: Option<&str>,
    now: Timestamp,
) -> Result<Record> {
    if let Some(key) = idempotency_key
        && let Some(earlier) = tables::records::by_idempotency_key(tx.db, room, &post, key)?
    {
        return Ok(earlier);
    }
    match post {
        Post::Message(message) => append_message(tx, room, message, idempotency_key, now),
        Post::Event(event) => append_event(tx, room, event, idempotency_key, now),
        Post::Call(call) => {
            let NewCall { agent, color, report } = *call;
            let agent = AgentRef::new(room, agent);
            calls::append(tx, &agent, report, Source::Agent { color, idempotency_key }, now)
        }
    }
}

fn append_message(
    tx: &mut Transaction,
    room: RoomNumber,
    mut message: NewMessage,
    idempotency_key: Option<&str>,
    now: Timestamp,
) -> Result<Record> {
    let stamp = log::stamp(tx, room, true, now)?;
    if let Some(name) = &message.to {
        let agent = AgentRef::new(room, name);
        tables::tunnels::of_agent(tx.db, &agent)?.ok_or(Error::NOT_STEERABLE)?;
        let prompt = AgentCommand::Prompt { text: message.content.clone(), context: message.context.take() };
        commands::enqueue(tx, &agent, &prompt, Some(stamp.seq))?;
    }
    let record = Record::Message(message.stamp(stamp, idempotency_key.map(str::to_owned)));
    log::append(tx, room, &record, idempotency_key)?;
    Ok(record)
}

fn append_event(
    tx: &mut Transaction,
    room: RoomNumber,
    event: NewEvent,
    idempotency_key: Option<&str>,
    now: Timestamp,
) -> Result<Record> {
    let agent = AgentRef::new(room, &event.agent);
    if event.ends_run() {
        calls::cancel_open(tx, &agent, "The run ended first.", now)?;
    }
    let event = event.stamp(log::stamp(tx, room, false, now)?);
    usage::record(tx.db, &agent, &event, || tables::room_state::agent(tx.db, &agent))?;
    let call = call_index::index_event(tx.db, &agent, &event)?;
    let record = Record::AgentEvent { event };
    log::append(tx, room, &record, idempotency_key)?;
    if let Some(call) = call {
        call_index::emit_edit(tx, &agent, call, now)?;
    }
    Ok(record)
}
