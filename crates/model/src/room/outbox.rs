//! Messages that a backend has yet to acknowledge. Each is stored before it is sent, and a room's
//! messages go one at a time under an idempotency key, so each arrives once and in order.

use std::collections::BTreeSet;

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
    /// Each room's first is on its way.
    queue: Vec<Outgoing>,
    delayed_rooms: BTreeSet<String>,
    seed: String,
    last_written_at: Timestamp,
}

/// After everything that the backend has numbered.
fn place(outgoing: &Outgoing) -> Place {
    Place(u64::MAX, outgoing.written_at.0 as u64)
}

fn send(outgoing: &Outgoing) -> Effect {
    let Outgoing { key, room, sender, content, to, context, .. } = outgoing.clone();
    Request::Send {
        room,
        key,
        message: NewMessage { sender, sender_type: SenderType::Human, content, color: None, to, context },
    }
    .into()
}

impl Outbox {
    pub(super) fn new(queue: Vec<Outgoing>, seed: String) -> Self {
        let last_written_at = queue.last().map(|outgoing| outgoing.written_at).unwrap_or_default();
        Self { queue, delayed_rooms: BTreeSet::new(), seed, last_written_at }
    }

    pub(super) fn resume(&self, effects: &mut Vec<Effect>) {
        let mut rooms = BTreeSet::new();
        effects.extend(self.queue.iter().filter(|outgoing| rooms.insert(&outgoing.room)).map(send));
    }

    pub(super) fn add(
        &mut self,
        room: &mut OpenRoom,
        sender: &str,
        content: String,
        context: Option<String>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let written_at = now.max(self.last_written_at.shifted(1));
        self.last_written_at = written_at;
        let key = format!("{}-{}", self.seed, written_at.0);
        let outgoing = Outgoing {
            key,
            room: room.id.clone(),
            sender: sender.to_owned(),
            content,
            written_at,
            to: room.desk.agent.clone(),
            context,
        };
        effects.push(Key::Outgoing(&outgoing.key).store(&outgoing));
        effects.extend(self.first_of(&room.id).is_none().then(|| send(&outgoing)));
        self.queue.push(outgoing);
        self.show_in(room);
    }

    pub(super) fn show_in(&self, room: &mut OpenRoom) {
        let delivery =
            if self.delayed_rooms.contains(&room.id) { Delivery::Unsent } else { Delivery::Sending };
        let is_shown = |outgoing: &&Outgoing| {
            outgoing.room == room.id && (room.desk.agent.is_none() || room.desk.agent == outgoing.to)
        };
        for outgoing in self.queue.iter().filter(is_shown) {
            let author = Some(Author::named(&outgoing.sender));
            let utterance = Utterance {
                author,
                to: outgoing.to.clone(),
                ..Utterance::new(Voice::User, &outgoing.content)
            };
            room.conversation.thread.say(place(outgoing), utterance, delivery);
        }
    }

    pub(super) fn delay(&mut self, key: &str, room: Option<&mut OpenRoom>) {
        self.delayed_rooms.extend(
            self.queue.iter().filter(|outgoing| outgoing.key == key).map(|outgoing| outgoing.room.clone()),
        );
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
        let was_on_its_way = self.first_of(&self.queue[index].room).is_some_and(|first| first.key == key);
        let outgoing = self.queue.remove(index);
        self.delayed_rooms.remove(&outgoing.room);
        effects.push(Key::Outgoing(key).remove());
        effects.extend(self.first_of(&outgoing.room).filter(|_| was_on_its_way).map(send));
        if let Some(room) = room {
            room.conversation.thread.remove(place(&outgoing));
            self.show_in(room);
        }
        Some(outgoing)
    }

    fn first_of(&self, room: &str) -> Option<&Outgoing> {
        self.queue.iter().find(|outgoing| outgoing.room == room)
    }
}
