//! Messages, events and call reports that are posted to a room.

use autopilot_domain::mask::Mask;
use autopilot_domain::status;
use autopilot_domain::usage::Totals;
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::room::{EventKind, Message, NewCall, NewEvent, NewMessage, Post, Record, SenderType};

use crate::caller::Caller;
use crate::calls::Source;
use crate::error::{Error, Result};
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
pub use crate::log::Extras;
use crate::sql::Database;
use crate::tables::tasks::TurnState;
use crate::transaction::Transaction;
use crate::{call_index, calls, ledger, log, queue, sessions, tables, tasks};

/// Appends what `caller` posts. Only an operator may report for an agent that has a session.
pub fn submit(
    tx: &mut Transaction,
    caller: &Caller,
    room: RoomNumber,
    mut post: Post,
    extras: Extras,
    now: Timestamp,
) -> Result<Record> {
    if let (Post::Message(message), Some(member)) = (&mut post, &caller.member)
        && (message.sender_type == SenderType::Human || message.to.is_some())
    {
        message.sender.clone_from(&member.login);
    }
    let is_person = matches!(&post, Post::Message(message) if message.sender_type == SenderType::Human);
    let is_claimed = !is_person || caller.role != Role::Operator;
    if caller.role == Role::Operator {
        return append_as(tx, room, post, is_claimed, extras, now);
    }
    let turn_state = match &post {
        Post::Message(message) => session_turn_state(tx.db, &AgentRef::new(room, &message.sender))?,
        Post::Event(_) | Post::Call(_) => None,
    };
    let record = append_as(tx, room, post, is_claimed, extras, now)?;
    // Anyone may chat under any name, but that is no sign of what a session is doing.
    if let Some((task, state)) = turn_state {
        tables::tasks::set_turn_state(tx.db, task, &state)?;
    }
    // It is checked by its effect, which only the record tells. A refusal undoes the transaction.
    require_no_session_changed(tx.db, room, &record)?;
    Ok(record)
}

fn session_turn_state(db: &dyn Database, agent: &AgentRef) -> Result<Option<(TaskNumber, TurnState)>> {
    if sessions::exists(db, agent)? { tables::tasks::of_agent(db, agent) } else { Ok(None) }
}

fn require_no_session_changed(db: &dyn Database, room: RoomNumber, record: &Record) -> Result<()> {
    let change = status::delta(record).unwrap_or_default();
    // The id of a session's to-do starts with its agent's name and a slash.
    let todo_owners = change.todos.keys().flat_map(|id| id.match_indices('/').map(|(end, _)| &id[..end]));
    // Spaces around a name do not show.
    for name in change.agents.keys().map(String::as_str).chain(todo_owners).map(str::trim) {
        if sessions::exists(db, &AgentRef::new(room, name))? {
            return Err(Error::ReservedName(name.to_owned()));
        }
    }
    Ok(())
}

/// Appends `post`, or returns what an earlier post with the same key stored.
pub fn append(
    tx: &mut Transaction,
    room: RoomNumber,
    post: Post,
    extras: Extras,
    now: Timestamp,
) -> Result<Record> {
    append_as(tx, room, post, false, extras, now)
}

fn append_as(
    tx: &mut Transaction,
    room: RoomNumber,
    post: Post,
    is_claimed: bool,
    extras: Extras,
    now: Timestamp,
) -> Result<Record> {
    if let Some(key) = extras.idempotency_key
        && let Some(earlier) = tables::records::by_idempotency_key(tx.db, room, &post, key)?
    {
        return Ok(earlier);
    }
    match post {
        Post::Message(message) => append_message(tx, room, message, is_claimed, extras.idempotency_key, now),
        Post::Event(event) => append_event(tx, room, event, extras, now),
        Post::Call(call) => {
            let NewCall { agent, color, report } = *call;
            let agent = AgentRef::new(room, agent);
            calls::append(tx, &agent, report, Source::Agent { color, extras }, now)
        }
    }
}

fn append_message(
    tx: &mut Transaction,
    room: RoomNumber,
    mut message: NewMessage,
    is_claimed: bool,
    idempotency_key: Option<&str>,
    now: Timestamp,
) -> Result<Record> {
    let stamp = log::stamp(tx, room, true, now)?;
    let recipient = message.to.as_ref().map(|name| AgentRef::new(room, name));
    if let Some(agent) = &recipient {
        if let Some(context) = &message.context {
            tasks::note_preamble(tx.db, agent, context)?;
        }
        let prompt = Prompt {
            text: message.content.clone(),
            context: message.context.take(),
            images: message.images.clone(),
            is_urgent: false,
        };
        queue::push(tx, agent, stamp.seq, &prompt)?;
    }
    let mut record =
        Record::Message(Message { is_claimed, ..message.stamp(stamp, idempotency_key.map(str::to_owned)) });
    log::append(tx, room, &mut record, idempotency_key)?;
    if let Some(agent) = &recipient {
        queue::dispatch(tx, agent, now)?;
    }
    Ok(record)
}

fn append_event(
    tx: &mut Transaction,
    room: RoomNumber,
    event: NewEvent,
    extras: Extras,
    now: Timestamp,
) -> Result<Record> {
    let agent = AgentRef::new(room, &event.agent);
    if event.ends_run() {
        calls::close_open(tx, &agent, "The run ended first.", now)?;
    }
    let mut event = event.stamp(log::stamp(tx, room, false, now)?);
    event.mask();
    let spent_before = match event.kind() {
        EventKind::Metric => Some(Totals::of(&tables::room_state::agent(tx.db, &agent)?.unwrap_or_default())),
        _ => None,
    };
    let call = call_index::index_event(tx.db, &agent, &event)?;
    let record = Record::AgentEvent { event };
    log::append_masked(tx, room, &record, None, extras)?;
    if let (Record::AgentEvent { event }, Some(before)) = (&record, spent_before) {
        ledger::enter_metric(tx, &agent, event, before)?;
    }
    if let Some(call) = call {
        call_index::emit_edit(tx, &agent, call, now)?;
    }
    Ok(record)
}
