use std::collections::BTreeMap;

use autopilot_model::room::{OpenRoom, RoomMessage};
use autopilot_model::storage::Appearance;
use autopilot_model::thread::{Body, Delivery};
use autopilot_model::{Effect, Launch, Message, Model, Opening, Screen, ScrollTarget};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{LobbyNews, Reply, Request, RoomNews};
use autopilot_protocol::op::{CallState, Place};
use autopilot_protocol::room::{Page, Record};
use proptest::prelude::{Just, Strategy, prop, proptest};
use serde_json::{Value, json};

/// A model whose storage outlives it.
struct Client {
    model: Model,
    stored: BTreeMap<String, String>,
    effects: Vec<Effect>,
}

impl Client {
    fn start(opening: Opening, stored: BTreeMap<String, String>) -> Self {
        let launch = Launch {
            opening,
            stored: stored.clone().into_iter().collect(),
            seed: "seed".to_owned(),
            ..Launch::default()
        };
        let mut client = Self { model: Model::new(launch), stored, effects: Vec::new() };
        client.send(Message::Started);
        client
    }

    fn in_room() -> Self {
        Self::start(Opening::Room("r".to_owned()), BTreeMap::new())
    }

    fn send(&mut self, message: impl Into<Message>) {
        for effect in self.model.update(message.into(), Timestamp(1)) {
            match effect {
                Effect::Store(key, Some(value)) => _ = self.stored.insert(key, value),
                Effect::Store(key, None) => _ = self.stored.remove(&key),
                effect => self.effects.push(effect),
            }
        }
    }

    fn hear(&mut self, news: RoomNews) {
        self.send(Reply::Room("r".to_owned(), news));
    }

    fn write(&mut self, text: &str) {
        self.send(RoomMessage::DraftChanged(text.to_owned()));
        self.send(RoomMessage::Send);
    }

    fn room(&self) -> &OpenRoom {
        self.model.rooms.open.as_ref().expect("a room is open")
    }

    fn texts(&self) -> Vec<(&str, Delivery)> {
        let entries = self.room().conversation.thread.entries().iter();
        entries
            .filter_map(|entry| {
                if let Body::Said(said) = &entry.body {
                    Some((&*said.utterance.text, said.delivery))
                } else {
                    None
                }
            })
            .collect()
    }

    /// The key and text of each message that was handed to the network.
    fn sends(&self) -> Vec<(String, String)> {
        let send = |effect: &Effect| match effect {
            Effect::Request(Request::Send { key, message, .. }) => {
                Some((key.clone(), message.content.clone()))
            }
            _ => None,
        };
        self.effects.iter().filter_map(send).collect()
    }

    fn state(&self) -> String {
        let room = self.room();
        let activity: Vec<_> =
            (0..room.activity.shown_count()).map(|index| room.activity.shown(index)).collect();
        format!("{:#?} {:#?} {activity:#?}", room.conversation.thread.entries(), room.conversation.board)
    }
}

fn record(json: Value) -> Record {
    serde_json::from_value(json).expect("a record")
}

fn hub(news: LobbyNews) -> Reply {
    Reply::Lobby(String::new(), news)
}

fn message(seq: u64, content: &str, key: Option<&str>) -> Record {
    record(
        json!({"type": "message", "id": seq.to_string(), "room_id": "r", "sender": "a", "content": content, "seq": seq, "idempotency_key": key}),
    )
}

/// One of many kinds of record, by `choice`. Calls share two cards.
fn any_record(seq: u64, choice: usize) -> Record {
    let (agent, at) = (["a", "b"][choice % 2], Timestamp(seq as i64 * 100));
    let event = |event_type: &str, data: Value| {
        record(
            json!({"type": "agent_event", "event": {"id": seq.to_string(), "room_id": "r", "agent": agent, "event_type": event_type, "data": data, "created_at": at, "seq": seq}}),
        )
    };
    match choice / 2 {
        0 => message(seq, "text", None),
        1 => event(
            "status_change",
            json!({"status": (["idle", "working", "stuck", "offline"][seq as usize % 4])}),
        ),
        2 => event(
            "task_update",
            json!({"task_id": 1, "status": (["in_progress", "completed"][seq as usize % 2]), "progress": seq}),
        ),
        3 => event("metric", json!({"tokens_in": seq})),
        4 => event("error", json!({"message": seq})),
        5 => event("tool_use", json!({"tool": "Edit"})),
        6 => event("heartbeat", json!({})),
        state => record(json!({"type": "tool_call", "call": {
            "room_id": "r", "seq": seq, "call_seq": 1000 + choice % 2, "agent": agent, "created_at": at, "id": agent, "name": seq.to_string(),
            "open_calls": {"total": seq % 2, "awaiting_approval": 0}, "state": CallState::ALL.get(state - 7),
            "input": seq, "result": seq, "log": {"message": seq.to_string()},
        }})),
    }
}

/// Records, and a shuffled delivery of them with repeats.
fn deliveries() -> impl Strategy<Value = (Vec<Record>, Vec<Record>)> {
    prop::collection::vec((0..30_usize, 1..4_usize), 1..30).prop_flat_map(|choices| {
        let records: Vec<_> =
            choices.iter().zip(1..).map(|((choice, _), seq)| any_record(seq, *choice)).collect();
        let repeated: Vec<_> = records
            .iter()
            .zip(&choices)
            .flat_map(|(record, (_, copies))| vec![record.clone(); *copies])
            .collect();
        (Just(records), Just(repeated).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn any_order_duplication_or_reconnect_ends_in_the_same_state((records, delivery) in deliveries(), reconnect_at in 0..60_usize, known in 0..30_usize) {
        let mut orderly = Client::in_room();
        records.iter().for_each(|record| orderly.hear(RoomNews::Record(record.clone())));

        let mut troubled = Client::in_room();
        for (index, record) in delivery.into_iter().enumerate() {
            if index == reconnect_at {
                let page = records[..known.min(records.len())].to_vec();
                troubled.hear(RoomNews::Latest(Page { last_seq: page.len() as u64, records: page, ..Page::default() }));
            }
            troubled.hear(RoomNews::Record(record));
        }
        assert_eq!(troubled.state(), orderly.state());
    }
}

#[test]
fn messages_written_offline_survive_a_restart_and_go_out_once_in_order() {
    let mut client = Client::in_room();
    client.write("first");
    client.write("second");
    let (key, _) = client.sends()[0].clone();
    client.send(Reply::SendDelayed(key.clone()));
    assert_eq!(client.texts(), [("first", Delivery::Unsent), ("second", Delivery::Unsent)]);

    let mut client = Client::start(Opening::Resume, client.stored);
    assert_eq!(
        client.sends(),
        [(key.clone(), "first".to_owned())],
        "the same key, so a post that did arrive is not doubled"
    );
    client.hear(RoomNews::Record(message(1, "first", Some(&key))));
    client.send(Reply::Sent(key.clone(), Ok(Some(message(1, "first", Some(&key))))));
    assert_eq!(client.texts(), [("first", Delivery::Stored), ("second", Delivery::Sending)]);
    assert_eq!(client.sends().iter().map(|(_, text)| text).collect::<Vec<_>>(), ["first", "second"]);
    assert_eq!(client.stored.keys().filter(|key| key.contains("outgoing")).count(), 1);
}

#[test]
fn a_refused_message_goes_back_to_the_composer() {
    let mut client = Client::in_room();
    client.write("too long");
    client.send(Reply::Sent(client.sends()[0].0.clone(), Err("body is larger than 4 MiB".to_owned())));
    assert_eq!((client.texts(), &*client.room().desk.draft), (Vec::new(), "too long"));
    assert_eq!(client.room().refusal.as_deref(), Some("body is larger than 4 MiB"));
}

fn first_format() -> BTreeMap<String, String> {
    let values: BTreeMap<String, Value> =
        serde_json::from_str(include_str!("storage-v1.json")).expect("JSON");
    values.into_iter().map(|(key, value)| (key, value.to_string())).collect()
}

#[test]
fn values_of_the_first_storage_format_open_whole_before_the_network_answers() {
    let client = Client::start(Opening::Resume, first_format());
    assert_eq!((client.model.screen, client.model.appearance()), (Screen::Room, Some(Appearance::Light)));
    assert_eq!(
        (client.model.rooms.open_name(), &*client.room().desk.draft),
        (Some("release"), "half a thought")
    );
    assert_eq!(client.texts(), [("stored", Delivery::Stored), ("written offline", Delivery::Sending)]);
    assert_eq!(client.room().desk.bookmark.map(|bookmark| bookmark.place), Some(Place(5, 0)));
}

#[test]
fn stale_history_is_replaced_and_older_pages_load_until_the_bookmark_is_reached() {
    let mut client = Client::start(Opening::Resume, first_format());
    let page = |seq, older| Page {
        records: vec![message(seq, "fresh", None)],
        older,
        last_seq: 900,
        ..Page::default()
    };
    client.effects.clear();
    client.hear(RoomNews::Latest(page(900, Some(900))));
    assert_eq!(client.texts()[0].0, "fresh");
    assert!(client.effects.contains(&Request::Older("r".to_owned(), 900).into()));

    client.hear(RoomNews::Older(Ok(page(5, Some(5)))));
    assert!(client.effects.contains(&Effect::Scroll(ScrollTarget::Thread(client.room().desk.bookmark))));
    assert!(!client.effects.contains(&Request::Older("r".to_owned(), 5).into()));
}

#[test]
fn every_visited_room_has_stored_history_that_heartbeats_do_not_push_out() {
    let mut client = Client::in_room();
    client.hear(RoomNews::Record(message(1, "before a quiet hour", None)));
    (2..200).for_each(|seq| client.hear(RoomNews::Record(any_record(seq, 12))));
    client.send(RoomMessage::Open("other".to_owned()));
    client.send(RoomMessage::Save);
    assert_eq!(
        Client::start(Opening::Room("r".to_owned()), client.stored).texts()[0].0,
        "before a quiet hour"
    );
}

#[test]
fn a_room_that_is_gone_is_not_resumed() {
    let mut client = Client::start(Opening::Resume, first_format());
    client.send(hub(LobbyNews::Rooms(Vec::new())));
    assert_eq!(client.model.screen, Screen::Start);
}
