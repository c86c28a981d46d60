//! Messages that the backend has yet to acknowledge. Each is stored before it is sent, and
//! they go one at a time under an idempotency key, so each arrives once and in order.

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Request;
use autopilot_protocol::op::{Author, Place, Utterance, Voice};
use autopilot_protocol::room::{NewMessage, SenderType};

use super::OpenRoom;
use crate::Effect;
use crate::storage::{Key, Outgoing};
use crate::thread::Delivery;

#[derive(Debug)]
pub(super) struct Outbox {
    /// The first is on its way.
    queue: Vec<Outgoing>,
    delivery: Delivery,
    seed: String,
    last_written_at: Timestamp,
}

/// After everything that the backend has numbered.
fn place(outgoing: &Outgoing) -> Place {
    Place(u64::MAX, outgoing.written_at.0 as u64)
}

impl Outbox {
    pub(super) fn new(queue: Vec<Outgoing>, seed: String) -> Self {
        let last_written_at = queue.last().map(|outgoing| outgoing.written_at).unwrap_or_default();
        Self { queue, delivery: Delivery::Sending, seed, last_written_at }
    }

    pub(super) fn add(
        &mut self,
        room: &mut OpenRoom,
        sender: &str,
        content: String,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let written_at = now.max(self.last_written_at.shifted(1));
        self.last_written_at = written_at;
        let key = format!("{}-{}", self.seed, written_at.0);
        let outgoing =
            Outgoing { key, room: room.id.clone(), sender: sender.to_owned(), content, written_at };
        effects.push(Key::Outgoing(&outgoing.key).store(&outgoing));
        self.queue.push(outgoing);
        if self.queue.len() == 1 {
            self.send_next(effects);
        }
        self.show_in(room);
    }

    pub(super) fn send_next(&mut self, effects: &mut Vec<Effect>) {
        let Some(Outgoing { key, room, sender, content, .. }) = self.queue.first().cloned() else { return };
        let message = NewMessage { sender, sender_type: SenderType::Human, content, color: None };
        effects.push(Request::Send { room, key, message }.into());
    }

    pub(super) fn show_in(&self, room: &mut OpenRoom) {
        for outgoing in self.queue.iter().filter(|outgoing| outgoing.room == room.id) {
            let author = Some(Author::named(&outgoing.sender));
            let utterance = Utterance { author, ..Utterance::new(Voice::User, &outgoing.content) };
            room.conversation.thread.say(place(outgoing), utterance, self.delivery);
        }
    }

    pub(super) fn delay(&mut self, room: Option<&mut OpenRoom>) {
        if !self.queue.is_empty() {
            self.delivery = Delivery::Unsent;
        }
        if let Some(room) = room {
            self.show_in(room);
        }
    }

    /// Takes out the message with `key`, which the backend has answered for.
    pub(super) fn settle(
        &mut self,
        key: &str,
        room: Option<&mut OpenRoom>,
        effects: &mut Vec<Effect>,
    ) -> Option<Outgoing> {
        let index = self.queue.iter().position(|outgoing| outgoing.key == key)?;
        let outgoing = self.queue.remove(index);
        self.delivery = Delivery::Sending;
        effects.push(Key::Outgoing(key).remove());
        if index == 0 {
            self.send_next(effects);
        }
        if let Some(room) = room {
            room.conversation.thread.remove(place(&outgoing));
            self.show_in(room);
        }
        Some(outgoing)
    }
}
