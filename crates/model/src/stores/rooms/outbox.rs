//! Messages that a backend has yet to acknowledge. Each is stored before it is sent, and a room's
//! messages go one at a time under an idempotency key, so each arrives once and in order.

use std::collections::BTreeSet;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::Request;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::{Author, ChatMessage, Voice};
use autopilot_protocol::queue::Prompt;
use autopilot_protocol::room::{NewMessage, SenderType};
use serde::{Deserialize, Serialize};

use crate::effect::Effect;
use crate::ids::ConversationId;
use crate::storage::{Stored, Table};
use crate::thread::{Delivery, EntryKey, Thread};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outgoing {
    /// The idempotency key.
    key: String,
    pub room: RoomId,
    sender: String,
    content: String,
    /// No two of one client's are equal.
    written_at: Timestamp,
    /// The agent that it is for.
    #[serde(default)]
    to: Option<String>,
    /// What that agent gets before it.
    #[serde(default)]
    context: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<ImageRef>,
    /// Whether a team hub keeps it for an absent publisher. That hub keeps the order, so the next need not wait.
    #[serde(skip)]
    is_held: bool,
}

impl Outgoing {
    pub(super) fn conversation(&self) -> ConversationId {
        ConversationId { room: self.room.clone(), agent: self.to.clone() }
    }

    pub(super) fn entry_key(&self) -> EntryKey {
        EntryKey::Unsent(self.written_at)
    }

    pub(super) fn prompt(&self) -> Prompt {
        let images = self.images.iter().filter_map(ImageRef::to_image).collect();
        Prompt { text: self.content.clone(), context: self.context.clone(), images, is_urgent: false }
    }

    fn request(&self) -> Effect {
        let Self { key, room, sender, to, .. } = self.clone();
        let Prompt { text: content, context, images, .. } = self.prompt();
        let message = NewMessage {
            sender,
            sender_type: SenderType::Human,
            content,
            to,
            context,
            images,
            ..NewMessage::default()
        };
        Request::Send { room, key, message }.into()
    }
}

#[derive(Debug)]
pub(super) struct Outbox {
    /// Oldest first. Each room's first is on its way.
    queue: Vec<Outgoing>,
    delayed_rooms: BTreeSet<RoomId>,
    seed: String,
    last_written_at: Timestamp,
}

impl Outbox {
    pub(super) fn load(stored: &Stored<'_>, seed: String) -> Self {
        let mut queue: Vec<Outgoing> = stored.all(Table::Outgoing).map(|(_, outgoing)| outgoing).collect();
        queue.sort_by_key(|outgoing| outgoing.written_at);
        let last_written_at = queue.last().map(|outgoing| outgoing.written_at).unwrap_or_default();
        Self { queue, delayed_rooms: BTreeSet::new(), seed, last_written_at }
    }

    pub(super) fn resume(&self, effects: &mut Vec<Effect>) {
        let mut rooms = BTreeSet::new();
        effects
            .extend(self.queue.iter().filter(|outgoing| rooms.insert(&outgoing.room)).map(Outgoing::request));
    }

    pub(super) fn push(
        &mut self,
        id: &ConversationId,
        sender: &str,
        Prompt { text, context, images, .. }: Prompt,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        self.last_written_at = now.max(self.last_written_at.shifted(1));
        let outgoing = Outgoing {
            key: format!("{}-{}", self.seed, self.last_written_at.0),
            room: id.room.clone(),
            sender: sender.to_owned(),
            content: text,
            written_at: self.last_written_at,
            to: id.agent.clone(),
            context,
            images: images.iter().map(ImageRef::from).collect(),
            is_held: false,
        };
        effects.push(Table::Outgoing.store(&outgoing.key, &outgoing));
        if self.first_of(&id.room).is_none() {
            effects.push(outgoing.request());
        }
        self.queue.push(outgoing);
    }

    /// Takes out the message with `key`, and sends its room's next.
    pub(super) fn remove(&mut self, key: &str, effects: &mut Vec<Effect>) -> Option<Outgoing> {
        let index = self.queue.iter().position(|outgoing| outgoing.key == key)?;
        let was_on_its_way = self.first_of(&self.queue[index].room).is_some_and(|first| first.key == key);
        let outgoing = self.queue.remove(index);
        self.delayed_rooms.remove(&outgoing.room);
        effects.push(Table::Outgoing.remove(key));
        if was_on_its_way && let Some(next) = self.first_of(&outgoing.room) {
            effects.push(next.request());
        }
        Some(outgoing)
    }

    /// Notes that the message with `key` is held up, and gives its room, all of whose messages wait behind it.
    pub(super) fn mark_delayed(&mut self, key: &str) -> Option<RoomId> {
        let room = &self.queue.iter().find(|outgoing| outgoing.key == key)?.room;
        self.delayed_rooms.insert(room.clone());
        Some(room.clone())
    }

    /// Sends the room's next message, and gives the room if this is news.
    pub(super) fn mark_held(&mut self, key: &str, effects: &mut Vec<Effect>) -> Option<RoomId> {
        let outgoing = self.queue.iter_mut().find(|outgoing| outgoing.key == key && !outgoing.is_held)?;
        outgoing.is_held = true;
        let room = outgoing.room.clone();
        self.delayed_rooms.remove(&room);
        effects.extend(self.first_of(&room).map(Outgoing::request));
        Some(room)
    }

    pub(super) fn show_in(&self, id: &ConversationId, thread: &mut Thread) {
        let delivery =
            if self.delayed_rooms.contains(&id.room) { Delivery::Unsent } else { Delivery::Sending };
        let belongs = |outgoing: &&Outgoing| {
            outgoing.room == id.room && (id.agent.is_none() || id.agent == outgoing.to)
        };
        for outgoing in self.queue.iter().filter(belongs) {
            let chat_message = ChatMessage {
                author: Some(Author::named(&outgoing.sender)),
                to: outgoing.to.clone(),
                images: outgoing.images.clone(),
                ..ChatMessage::new(Voice::User, &outgoing.content)
            };
            thread.say(
                outgoing.entry_key(),
                chat_message,
                if outgoing.is_held { Delivery::Held } else { delivery },
            );
        }
    }

    /// Oldest first.
    pub(super) fn keys_in(&self, is_chosen: impl Fn(&RoomId) -> bool) -> Vec<String> {
        self.queue
            .iter()
            .filter(|outgoing| is_chosen(&outgoing.room))
            .map(|outgoing| outgoing.key.clone())
            .collect()
    }

    fn first_of(&self, room: &RoomId) -> Option<&Outgoing> {
        self.queue.iter().find(|outgoing| outgoing.room == *room && !outgoing.is_held)
    }
}
