//! A record as changes to a thread.

use autopilot_protocol::op::{Author, CallUpdate, ChatMessage, Place, ThreadOp, Voice};
use autopilot_protocol::room::{AgentEvent, CallRecord, EventKind, Message, Record, SenderType};

use crate::event::{self, join, text};
use crate::status;

/// What `record` changes in a thread and in its room's state. With `inline_events`, changes of status,
/// errors and finished to-dos become lines in the thread too.
pub fn ops(record: &Record, inline_events: bool) -> Vec<ThreadOp> {
    let entry = match record {
        Record::Message(message) => Some(say(message)),
        Record::Chunk(chunk) => Some(ThreadOp::Stream {
            place: Place(chunk.first_seq, 0),
            sender: chunk.agent.clone(),
            voice: chunk.kind.voice(),
            offset: chunk.offset,
            text: chunk.text.clone(),
        }),
        Record::Taken(taken) if taken.is_withdrawn => Some(ThreadOp::Withdraw(Place(taken.message_seq, 0))),
        Record::Taken(taken) => Some(ThreadOp::Move(Place(taken.message_seq, 0), Place(taken.seq, 1))),
        Record::AgentEvent { event } if event.kind() == EventKind::ToolUse => event_card(event),
        Record::AgentEvent { event } if inline_events => event_line(event),
        Record::ToolCall { call } => Some(card(call)),
        Record::AgentEvent { .. } | Record::Session(_) => None,
    };
    entry
        .into_iter()
        .chain(move_before_call(record))
        .chain(status::delta(record).map(ThreadOp::RoomState))
        .collect()
}

fn say(message: &Message) -> ThreadOp {
    let voice = match message.sender_type {
        SenderType::Agent => message.kind.voice(),
        SenderType::Human => Voice::User,
    };
    let author = Author { name: message.sender.clone(), color: message.color.clone() };
    let chat_message = ChatMessage {
        author: (voice != Voice::System).then_some(author),
        at: message.created_at,
        to: message.to.clone(),
        images: message.images.clone(),
        is_claimed: message.is_claimed,
        ..ChatMessage::new(voice, &message.content)
    };
    ThreadOp::Say(Place(message.first_seq.unwrap_or(message.seq), 0), chat_message)
}

fn move_before_call(record: &Record) -> Option<ThreadOp> {
    let Record::Message(message) = record else { return None };
    let first_seq = message.first_seq.unwrap_or(message.seq);
    Some(ThreadOp::Move(Place(first_seq, 0), Place::before(message.before_seq?, first_seq)))
}

fn card(call: &CallRecord) -> ThreadOp {
    let place = match call.root_seq {
        Some(root) => Place(root, call.call_seq),
        None => Place(call.call_seq, 0),
    };
    let report = call.report.clone();
    let update = CallUpdate { order: call.seq, at: call.created_at, author: Some(call.author()), report };
    ThreadOp::Call(place, Box::new(update))
}

fn event_card(event: &AgentEvent) -> Option<ThreadOp> {
    let report = event::call(event)?;
    let update = CallUpdate { order: event.seq, at: event.created_at, author: Some(event.author()), report };
    Some(ThreadOp::Call(Place(event.seq, 0), Box::new(update)))
}

fn event_line(event: &AgentEvent) -> Option<ThreadOp> {
    if event::flag(event, "inline") == Some(false) {
        return None;
    }
    let news = match event.kind() {
        EventKind::StatusChange => {
            format!("is {}", join([text(event, "status"), text(event, "detail")], ": "))
        }
        EventKind::Error => join([Some("hit an error".to_owned()), text(event, "message")], ": "),
        EventKind::TaskUpdate if event::todo(event).is_done() => {
            format!("finished {}", event::todo_name(event))
        }
        _ => return None,
    };
    let line = ChatMessage::new(Voice::System, format!("{} {news}", event.agent));
    Some(ThreadOp::Say(Place(event.seq, 0), line))
}
