//! The inbox, its count, and its alerts.

use std::collections::BTreeMap;

use autopilot_model::screens::{ScreenKind, start};
use autopilot_model::{Opening, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Waiting;
use autopilot_protocol::client::{Connection, LobbyEvent, Reply};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::{Record, Room};
use autopilot_protocol::room_state::RoomState;
use serde_json::{Value, json};
use wgpui::{Application, Event, Input, Key, KeyPress, Modifiers, Request, Size};

use crate::{App, SECOND, hub_unreachable, launch};

const TO_INBOX: KeyPress =
    KeyPress { key: Key::Character('i'), modifiers: Modifiers { shift: false, command: true, word: false } };

struct Fleet {
    app: App,
    rooms: BTreeMap<String, Room>,
}

impl Fleet {
    fn new() -> Self {
        let mut app = launch(Opening::Resume, Size::new(1280.0, 800.0));
        app.send(start::Message::QueryChanged("stay here".to_owned()).into());
        app.send(Reply::Backends(Vec::new()).into());
        app.send(Reply::Lobby(BackendId::Local, LobbyEvent::Connection(Connection::Live)).into());
        Self { app, rooms: BTreeMap::new() }
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Room, Timestamp)) {
        self.app.wait(SECOND);
        let room = self.rooms.entry(id.to_owned()).or_insert_with(|| Room {
            id: id.to_owned(),
            name: id.to_owned(),
            ..Room::default()
        });
        room.last_seq += 1;
        change(room, Timestamp(self.app.now.0));
        self.app.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(room.clone())).into());
    }

    fn event(&mut self, id: &str, agent: &str, event_type: &str, data: &Value) {
        self.change(id, |room, now| {
            let event = json!({
                "id": "e", "room_id": id, "agent": agent, "event_type": event_type, "data": data,
                "created_at": now, "seq": room.last_seq,
            });
            let mut board = RoomState { agents: room.agents.clone(), ..RoomState::default() };
            let record: Record = serde_json::from_value(json!({
                "type": "agent_event", "event": event,
            }))
            .unwrap();
            board.merge(autopilot_domain::status::delta(&record).unwrap());
            room.agents = board.agents;
        });
    }

    fn ask(&mut self, id: &str) {
        self.change(id, |room, since| {
            room.waiting.push(Waiting {
                seq: room.last_seq,
                agent: "coder".to_owned(),
                summary: "Bash \x1b[31mmake".to_owned(),
                since,
                ..Waiting::default()
            })
        });
    }

    fn alerts(&mut self) -> Vec<String> {
        let alert = |request| {
            if let Request::Notify(alert) = request {
                Some(format!("{}: {}", alert.title, alert.body))
            } else {
                None
            }
        };
        self.app.ui.take_requests().into_iter().filter_map(alert).collect()
    }
}

#[test]
fn it_lists_every_need_longest_first_and_the_keyboard_alone_clears_it() {
    let mut fleet = Fleet::new();
    fleet.event("api", "greeter", "status_change", &json!({"status": "idle"}));
    fleet.event("web", "builder", "status_change", &json!({"status": "working"}));
    fleet.event("api", "tester", "error", &json!({"message": "No server"}));
    fleet.ask("web");
    fleet.event("web", "builder", "status_change", &json!({"status": "idle"}));
    fleet.event("api", "lead", "status_change", &json!({"status": "stuck"}));
    assert_eq!(fleet.app.ui.app().title(), "(4) Autopilot");

    fleet.app.press(TO_INBOX);
    let order = [
        "tester hit an error in api",
        "coder needs approval in web",
        "builder finished in web",
        "lead is stuck in api",
    ];
    assert!(order.map(|label| fleet.app.bounds_of(label).y).is_sorted());
    fleet.app.press(Key::Enter);
    assert_eq!(fleet.app.ui.app().model.screens.current().kind(), ScreenKind::Room);
    assert_eq!(fleet.app.ui.app().title().as_str(), "(3) api – Autopilot");
    fleet.app.press(TO_INBOX);
    fleet.app.press(Key::Down);
    fleet.app.type_text("e");
    assert!(!fleet.app.shows(order[2]));
    assert!(fleet.app.shows(order[1]));
    fleet.app.type_text("e");
    fleet.change("web", |room, _| room.waiting.clear());
    assert!(fleet.app.shows("Nothing needs you"));

    fleet.event("web", "builder", "status_change", &json!({"status": "offline"}));
    assert_eq!(fleet.app.ui.app().title(), "Inbox – Autopilot", "the same work does not finish twice");
    fleet.event("api", "tester", "error", &json!({"message": "Still none"}));
    assert!(fleet.app.shows("Still none"));
}

#[test]
fn an_alert_goes_out_once_and_only_a_person_who_looks_holds_it_back() {
    let mut fleet = Fleet::new();
    fleet.app.press(TO_INBOX);
    fleet.ask("seen");
    fleet.app.wait(SECOND);
    fleet.app.press(Key::Down);
    fleet.ask("unattended");
    assert_eq!(fleet.alerts(), [""; 0]);

    // The window kept the focus, but nobody touched it.
    fleet.app.wait(30 * SECOND);
    fleet.app.send(Timer::CheckInbox.into());
    assert_eq!(fleet.alerts(), ["coder in unattended needs approval: Bash make"]);

    fleet.app.input(Input::Event(Event::Focused(false)));
    fleet.ask("away");
    fleet.event("away", "coder", "heartbeat", &json!({}));
    assert_eq!(fleet.alerts().len(), 1);
    fleet.app.input(Input::Event(Event::NotificationOpened("away#1".to_owned())));
    assert_eq!(fleet.app.ui.app().model.title().as_deref(), Some("away"));
}

#[test]
fn a_request_cannot_be_cleared_and_still_shows_while_it_is_snoozed() {
    let mut fleet = Fleet::new();
    fleet.ask("web");
    fleet.app.press(TO_INBOX);
    fleet.app.press(Key::Backspace);
    assert_eq!(fleet.app.ui.app().title(), "(1) Inbox – Autopilot");
    assert!(fleet.app.ui.app().model.stores.toast.as_ref().unwrap().text.contains("cannot be cleared"));

    fleet.app.click("Snooze for 15 min: coder in web");
    assert_eq!(fleet.app.ui.app().title(), "Inbox – Autopilot");
    assert!(fleet.app.shows("Bash make. Snoozed until"));
    assert!(!fleet.app.shows("Nothing needs you"));

    fleet.app.wait(15 * 60 * SECOND);
    fleet.app.send(Timer::CheckInbox.into());
    assert_eq!(fleet.app.ui.app().title(), "(1) Inbox – Autopilot");
}

#[test]
fn clearing_is_undone_by_a_key_or_from_the_list_of_what_was_cleared() {
    let mut fleet = Fleet::new();
    fleet.event("api", "tester", "error", &json!({"message": "No server"}));
    fleet.app.press(TO_INBOX);
    fleet.app.type_text("e");
    assert!(!fleet.app.shows("No server"));
    fleet.app.type_text("z");
    assert!(fleet.app.shows("No server"));
    assert!(!fleet.app.shows("Undo"));

    fleet.app.click("Clear: tester in api");
    fleet.app.click("Show 1 cleared");
    fleet.app.click("Restore: tester in api");
    assert_eq!(fleet.app.ui.app().title(), "(1) Inbox – Autopilot");
}

#[test]
fn without_a_connection_it_claims_neither_calm_nor_a_silent_agent() {
    let mut fleet = Fleet::new();
    fleet.event("api", "coder", "status_change", &json!({"status": "working"}));
    fleet.change("api", |room, _| {
        let session = json!({"seq": 2, "value": {"origin": "local", "link": "live"}});
        room.agents.get_mut("coder").unwrap().session = serde_json::from_value(session).unwrap();
    });
    fleet.app.press(TO_INBOX);
    assert!(fleet.app.shows("Nothing needs you"));

    fleet.app.wait(11 * 60 * SECOND);
    let connection = |state| Reply::Lobby(BackendId::Local, LobbyEvent::Connection(state)).into();
    fleet.app.send(connection(Connection::Reconnecting(hub_unreachable())));
    assert!(fleet.app.shows("Cannot tell what needs you"));
    assert!(fleet.app.shows("What waits on your hub may be missing or out of date. Cannot reach the hub."));

    fleet.app.send(connection(Connection::Live));
    assert!(fleet.app.shows("coder is stuck in api"));
}
