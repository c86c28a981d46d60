//! A model with storage that outlives it, and the records to feed it.

use std::collections::BTreeMap;

use autopilot_model::screens::ScreenKind;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::thread::{Body, Delivery};
use autopilot_model::{ConversationId, Effect, Launch, Message, Model, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Reply, Request, RoomEvent};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::room::Record;
use serde_json::{Value, json};

pub(crate) struct Client {
    pub model: Model,
    pub stored: BTreeMap<String, String>,
    /// All but those that store.
    pub effects: Vec<Effect>,
    pub now: Timestamp,
}

impl Client {
    pub(crate) fn start(opening: Opening, stored: BTreeMap<String, String>) -> Self {
        let launch = Launch {
            opening,
            stored: stored.clone().into_iter().collect(),
            seed: "seed".to_owned(),
            ..Launch::default()
        };
        let mut client = Self { model: Model::new(launch), stored, effects: Vec::new(), now: Timestamp(1) };
        client.send(Message::Started);
        client
    }

    pub(crate) fn in_room() -> Self {
        Self::start(Opening::Room(room_id().to_string()), BTreeMap::new())
    }

    pub(crate) fn send(&mut self, message: impl Into<Message>) {
        for effect in self.model.update(message.into(), self.now) {
            match effect {
                Effect::Store(key, Some(value)) => _ = self.stored.insert(key, value),
                Effect::Store(key, None) => _ = self.stored.remove(&key),
                effect => self.effects.push(effect),
            }
        }
    }

    pub(crate) fn receive(&mut self, event: RoomEvent) {
        self.send(Reply::Room(room_id(), event));
    }

    pub(crate) fn type_draft(&mut self, text: &str) {
        self.send(Message::Conversation(self.focused(), ConversationMessage::DraftChanged(text.to_owned())));
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.type_draft(text);
        self.send(Message::Conversation(self.focused(), ConversationMessage::Send));
    }

    pub(crate) fn screen(&self) -> ScreenKind {
        self.model.screens.current().kind()
    }

    pub(crate) fn focused(&self) -> ConversationId {
        self.model.focused_conversation().expect("a conversation is on screen")
    }

    pub(crate) fn conversation(&self) -> ConversationRef<'_> {
        self.model.stores.rooms.conversation(&self.focused()).expect("what is on screen is open")
    }

    pub(crate) fn texts(&self) -> Vec<(&str, Delivery)> {
        self.texts_in(&self.focused())
    }

    pub(crate) fn texts_in(&self, id: &ConversationId) -> Vec<(&str, Delivery)> {
        let conversation = self.model.stores.rooms.conversation(id).expect("the conversation is open");
        let texts = conversation.thread.entries().iter().filter_map(|entry| match &entry.body {
            Body::Said(said) => Some((said.chat_message.text.as_str(), said.delivery)),
            Body::Call(_) => None,
        });
        texts.collect()
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.effects.iter().filter_map(|effect| match effect {
            Effect::Request(request) => Some(request),
            _ => None,
        })
    }

    /// The key and text of each message that was handed to the network.
    pub(crate) fn sends(&self) -> Vec<(String, String)> {
        let sends = self.requests().filter_map(|request| match request {
            Request::Send { key, message, .. } => Some((key.clone(), message.content.clone())),
            _ => None,
        });
        sends.collect()
    }
}

pub(crate) fn room_id() -> RoomId {
    RoomId::local("r")
}

pub(crate) fn record(json: Value) -> Record {
    serde_json::from_value(json).expect("a record")
}

pub(crate) fn message(seq: u64, content: &str, key: Option<&str>) -> Record {
    record(json!({
        "type": "message", "id": seq.to_string(), "room_id": "r", "sender": "a",
        "content": content, "seq": seq, "idempotency_key": key,
    }))
}
