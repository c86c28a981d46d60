use std::collections::BTreeMap;

use autopilot_model::screens::ScreenKind;
use autopilot_model::storage::Appearance;
use autopilot_model::thread::Delivery;
use autopilot_model::{Action, Effect, Opening, ScrollTarget, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{LobbyEvent, Reply, Request, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId, Seq};
use autopilot_protocol::op::{CallState, Place};
use autopilot_protocol::room::{Page, Record};
use proptest::prelude::{Just, Strategy, prop, proptest};
use serde_json::{Value, json};

use crate::support::{Client, message, record, room_id};

/// All that the focused conversation shows.
fn state(client: &Client) -> String {
    let conversation = client.conversation();
    let log = &conversation.room.activity;
    let activity: Vec<_> = (0..log.shown_count()).map(|index| log.shown(index)).collect();
    format!("{:#?} {:#?} {activity:#?}", conversation.thread.entries(), conversation.room.state)
}

/// One of many kinds of record, by `choice`. Calls share two cards.
fn any_record(seq: u64, choice: usize) -> Record {
    let agent = ["a", "b"][choice % 2];
    let at = Timestamp(seq as i64 * 100);
    let event = |event_type: &str, data: Value| {
        record(json!({
            "type": "agent_event",
            "event": {
                "id": seq.to_string(), "room_id": "r", "agent": agent, "event_type": event_type,
                "data": data, "created_at": at, "seq": seq,
            },
        }))
    };
    match choice / 2 {
        0 => message(seq, "text", None),
        1 => event(
            "status_change",
            json!({"status": (["idle", "working", "stuck", "offline"][seq as usize % 4])}),
        ),
        2 => event(
            "task_update",
            json!({
                "task_id": 1, "status": (["in_progress", "completed"][seq as usize % 2]),
                "progress": seq,
            }),
        ),
        3 => event("metric", json!({"tokens_in": seq})),
        4 => event("error", json!({"message": seq})),
        5 => event("tool_use", json!({"tool": "Edit"})),
        6 => event("heartbeat", json!({})),
        state => record(json!({
            "type": "tool_call",
            "call": {
                "room_id": "r", "seq": seq, "call_seq": 1000 + choice % 2, "agent": agent,
                "created_at": at, "id": agent, "name": seq.to_string(),
                "open_calls": {"total": seq % 2, "awaiting_approval": 0},
                "state": CallState::ALL.get(state - 7), "input": seq, "result": seq,
                "log": {"message": seq.to_string()},
            },
        })),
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
for record in &records {
orderly.receive(RoomEvent::Record(record.clone()));
}

        let mut troubled = Client::in_room();
        for (index, record) in delivery.into_iter().enumerate() {
            if index == reconnect_at {
                let page = records[..known.min(records.len())].to_vec();
                troubled.receive(RoomEvent::Latest(Page { last_seq: page.len() as u64, records: page, ..Page::default() }));
            }
            troubled.receive(RoomEvent::Record(record));
        }
        assert_eq!(state(&troubled), state(&orderly));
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
    client.receive(RoomEvent::Record(message(1, "first", Some(&key))));
    client.send(Reply::Sent(key.clone(), Ok(Some(message(1, "first", Some(&key))))));
    assert_eq!(client.texts(), [("first", Delivery::Stored), ("second", Delivery::Sending)]);
    assert_eq!(client.sends().iter().map(|(_, text)| text).collect::<Vec<_>>(), ["first", "second"]);
    assert_eq!(client.stored.keys().filter(|key| key.contains("outgoing")).count(), 1);
}

#[test]
fn a_refused_message_goes_back_to_the_composer() {
    let mut client = Client::in_room();
    client.write("too long");
    let error = ApiError::new(ErrorKind::Refused, "body is larger than 4 MiB");
    client.send(Reply::Sent(client.sends()[0].0.clone(), Err(error.clone())));
    assert_eq!(client.texts(), Vec::new());
    assert_eq!(client.conversation().draft(), "too long");
    assert_eq!(client.conversation().room.refusal, Some(error));
}

fn first_format() -> BTreeMap<String, String> {
    let values: BTreeMap<String, Value> =
        serde_json::from_str(include_str!("storage-v1.json")).expect("JSON");
    values.into_iter().map(|(key, value)| (key, value.to_string())).collect()
}

#[test]
fn values_of_the_first_storage_format_open_whole_before_the_network_answers() {
    let client = Client::start(Opening::Resume, first_format());
    assert_eq!(client.screen(), ScreenKind::Room);
    assert_eq!(client.model.appearance(), Some(Appearance::Light));
    assert_eq!(client.model.title().as_deref(), Some("release"));
    assert_eq!(client.conversation().draft(), "half a thought");
    assert_eq!(client.texts(), [("stored", Delivery::Stored), ("written offline", Delivery::Sending)]);
    assert_eq!(client.conversation().bookmark().map(|bookmark| bookmark.key), Some(Place(5, 0).into()));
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
    client.receive(RoomEvent::Latest(page(900, Some(900))));
    assert_eq!(client.texts()[0].0, "fresh");
    assert!(client.effects.contains(&Request::Older(room_id(), Seq(900)).into()));

    client.receive(RoomEvent::Older(Ok(page(5, Some(5)))));
    let bookmark = ScrollTarget::Thread(client.focused().into(), client.conversation().bookmark());
    assert!(client.effects.contains(&Effect::Scroll(bookmark)));
    assert!(!client.effects.contains(&Request::Older(room_id(), Seq(5)).into()));
}

#[test]
fn every_visited_room_has_stored_history_that_heartbeats_do_not_push_out() {
    let mut client = Client::in_room();
    client.receive(RoomEvent::Record(message(1, "before a quiet hour", None)));
    for seq in 2..200 {
        client.receive(RoomEvent::Record(any_record(seq, 12)));
    }
    client.send(Action::OpenRoom(RoomId::local("other")));
    client.send(Timer::SaveRooms);
    assert_eq!(
        Client::start(Opening::Room("r".to_owned()), client.stored).texts()[0].0,
        "before a quiet hour"
    );
}

#[test]
fn a_room_that_is_gone_is_not_resumed() {
    let mut client = Client::start(Opening::Resume, first_format());
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Rooms(Vec::new())));
    assert_eq!(client.screen(), ScreenKind::Start);
}
