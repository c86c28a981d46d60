//! An agent's side of the chat: the prompts that it got elsewhere, and its own text, whole or streamed.

use autopilot_protocol::Timestamp;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::room::{Chunk, Message, MessageKind, NewMessage, Record, SenderType};

use crate::error::Result;
use crate::ids::AgentRef;
use crate::transaction::Transaction;
use crate::{log, tables};

/// Appends a prompt that did not go through the hub's queue.
pub(crate) fn append_prompt(
    tx: &mut Transaction,
    agent: &AgentRef,
    content: String,
    now: Timestamp,
) -> Result<()> {
    let message = NewMessage {
        sender: "you".to_owned(),
        content,
        to: Some(agent.name.clone()),
        ..NewMessage::default()
    };
    let message = message.stamp(log::stamp(tx, agent.room, true, now)?, None);
    log::append(tx, agent.room, &mut Record::Message(message), None)
}

pub(crate) fn append(
    tx: &mut Transaction,
    agent: &AgentRef,
    kind: MessageKind,
    content: String,
    now: Timestamp,
) -> Result<()> {
    let message = stamp(tx, agent, kind, content, now)?;
    log::append(tx, agent.room, &mut Record::Message(message), None)
}

fn stamp(
    tx: &mut Transaction,
    agent: &AgentRef,
    kind: MessageKind,
    content: String,
    now: Timestamp,
) -> Result<Message> {
    let message = NewMessage {
        sender: agent.name.clone(),
        sender_type: SenderType::Agent,
        content,
        ..NewMessage::default()
    };
    let counts_as_message = matches!(kind, MessageKind::Reply | MessageKind::Error);
    let stamp = log::stamp(tx, agent.room, counts_as_message, now)?;
    Ok(Message { kind, ..message.stamp(stamp, None) })
}

/// Appends an image in a reply, as a message with no text.
pub(crate) fn append_image(
    tx: &mut Transaction,
    agent: &AgentRef,
    image: ImageRef,
    now: Timestamp,
) -> Result<()> {
    let message =
        Message { images: vec![image], ..stamp(tx, agent, MessageKind::Reply, String::new(), now)? };
    log::append(tx, agent.room, &mut Record::Message(message), None)
}

/// A chunk with another id or kind ends the message before it.
pub(crate) fn append_chunk(
    tx: &mut Transaction,
    agent: &AgentRef,
    id: String,
    kind: MessageKind,
    text: String,
    now: Timestamp,
) -> Result<()> {
    let mut last = tables::records::last_chunk(tx.db, agent)?;
    if last.take_if(|last| last.id != id || last.kind != kind).is_some() {
        finish_stream(tx, agent, now)?;
    }
    if last.is_none() && text.trim().is_empty() {
        return Ok(());
    }
    let seq = log::next_seq(tx, agent.room)?;
    let chunk = Chunk {
        seq,
        first_seq: last.as_ref().map_or(seq, |last| last.first_seq),
        id,
        agent: agent.name.clone(),
        kind,
        offset: last.map_or(0, |last| last.offset + last.text.len()),
        text,
        created_at: now,
    };
    log::append(tx, agent.room, &mut Record::Chunk(chunk), None)
}

/// Replaces the agent's chunks with one message.
pub(crate) fn finish_stream(tx: &mut Transaction, agent: &AgentRef, now: Timestamp) -> Result<()> {
    finish_stream_before(tx, agent, None, now)
}

/// The same, for a message that is to read before the call at `call_seq`.
pub(crate) fn finish_stream_before(
    tx: &mut Transaction,
    agent: &AgentRef,
    call_seq: Option<u64>,
    now: Timestamp,
) -> Result<()> {
    let chunks = tables::records::chunks(tx.db, agent)?;
    let Some(first) = chunks.first() else { return Ok(()) };
    tables::records::delete_chunks(tx.db, agent)?;
    let text: String = chunks.iter().map(|chunk| chunk.text.as_str()).collect();
    let message = Message {
        first_seq: Some(first.first_seq),
        before_seq: call_seq.filter(|call_seq| *call_seq < first.first_seq),
        ..stamp(tx, agent, first.kind, text, now)?
    };
    log::append(tx, agent.room, &mut Record::Message(message), None)
}
