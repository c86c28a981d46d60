use autopilot_app::samples::room_id;
use autopilot_app::theme::DARK;
use autopilot_model::{Opening, Timer};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{Link, MadeLink, Role, User};
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, Request, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId, Seq};
use autopilot_protocol::room::{Message, Page, Record, Room};
use kittest::Queryable;
use serde_json::{Value, json};
use wgpui::{Color, Input, Key, KeyPress, Modifiers, Point, Size};

use crate::{App, SECOND, hub_unreachable, launch, requests};

const IN_CHAT: Point = Point::new(600.0, 300.0);
pub(crate) const HOUR_MS: i64 = 3_600_000;

pub(crate) struct Team {
    pub app: App,
    pub seq: u64,
}

impl Team {
    /// The hub's clock is an hour ahead of the client's throughout.
    pub(crate) fn new(viewport: Size) -> Self {
        let mut team = Self { app: launch(Opening::Room("r".to_owned()), viewport), seq: 1000 };
        team.app.send(hub(LobbyEvent::ClockOffset(HOUR_MS)).into());
        team.app.send(
            hub(LobbyEvent::Rooms(vec![Room {
                id: "r".to_owned(),
                name: "release".to_owned(),
                ..Room::default()
            }]))
            .into(),
        );
        team.receive(RoomEvent::Latest(Page::default()));
        team.receive(RoomEvent::Connection(Connection::Live));
        team
    }

    pub(crate) fn wide() -> Self {
        Self::new(Size::new(1280.0, 800.0))
    }

    pub(crate) fn receive(&mut self, event: RoomEvent) {
        self.app.send(Reply::Room(room_id(), event).into());
    }

    pub(crate) fn event(&mut self, agent: &str, event_type: &str, data: &Value) {
        self.seq += 1;
        let created_at = Timestamp(self.app.now.0 + HOUR_MS);
        let event = json!({
            "id": "e", "room_id": "r", "agent": agent, "event_type": event_type, "data": data,
            "created_at": created_at, "seq": self.seq,
        });
        self.receive(RoomEvent::Record(
            serde_json::from_value(json!({"type": "agent_event", "event": event})).expect("a record"),
        ));
    }

    fn dot(&self, label: &str) -> Color {
        let chip = self.app.bounds_of(label);
        self.app.ui.scene().layers[0]
            .quads
            .iter()
            .find(|quad| quad.rect.width == 8.0 && chip.contains(quad.rect.center()))
            .expect("a dot")
            .border_color
    }

    fn sent(&mut self) -> Vec<String> {
        let content =
            |request| if let Request::Send { message, .. } = request { Some(message.content) } else { None };
        requests(&mut self.app).into_iter().filter_map(content).collect()
    }
}

fn hub(event: LobbyEvent) -> Reply {
    Reply::Lobby(BackendId::Local, event)
}

fn message(seq: u64) -> Record {
    let message = json!({
        "type": "message", "id": "m", "room_id": "r", "sender": "lead", "sender_type": "agent",
        "content": format!("Message {seq}."), "seq": seq,
    });
    serde_json::from_value(message).expect("a record")
}

#[test]
fn dots_follow_events_and_go_grey_after_two_silent_minutes_whatever_the_clocks_say() {
    let mut team = Team::wide();
    team.event("coder", "status_change", &json!({"status": "working"}));
    team.event("writer", "status_change", &json!({"status": "idle"}));
    team.event("tester", "error", &json!({"message": "No browser"}));
    assert_eq!(
        ["coder: working", "writer: idle", "tester: stuck"].map(|label| team.dot(label)),
        [DARK.success, DARK.warning, DARK.danger]
    );

    team.app.wait(119 * SECOND);
    assert!(team.app.shows("coder: working, quiet for 1 min"));
    team.app.wait(SECOND);
    assert_eq!(team.dot("coder: offline, no signal for 2 min"), DARK.field_border);

    // A laptop's sleep: the clock jumps, with no frame in between.
    team.app.now.0 += HOUR_MS;
    team.app.draw();
    assert!(team.app.shows("writer: offline, no signal for 62 min"));
}

#[test]
fn the_events_button_counts_what_is_unseen_and_the_panel_filters() {
    let mut team = Team::wide();
    team.event("coder", "tool_use", &json!({"tool": "Edit", "file": "app.css"}));
    team.event("coder", "heartbeat", &json!({"uptime_s": 30}));
    team.event("tester", "deployed", &json!({"to": "staging"}));
    assert!(team.app.shows("Edit, completed"));

    team.app.click("Events, 2 new");
    assert!(team.app.shows("Edit · app.css"));
    assert!(team.app.shows(r#"deployed {"to":"staging"}"#));
    assert!(!team.app.shows("up 30 s"));
    assert!(!team.app.shows(" new"));

    team.app.click("Filter: tester");
    assert!(!team.app.shows("Edit · app.css"));
    assert!(team.app.shows("deployed"));
    team.app.click("Filter: tester");
    team.app.click("Filter: Heartbeats");
    assert!(team.app.shows("up 30 s"));
    assert!(!team.app.shows("deployed"));
}

#[test]
fn a_click_on_a_name_scrolls_the_panel_to_that_agents_latest_event() {
    let mut team = Team::wide();
    for step in 0..50 {
        team.event("busy", "step", &json!({"n": step}));
    }
    team.event("quiet", "last_word", &json!({}));
    for step in 0..50 {
        team.event("busy", "step", &json!({"n": step}));
    }
    team.app.click("quiet: idle");
    assert!(team.app.shows("last_word"));
    team.app.click("busy: idle");
    assert!(team.app.shows(r#"{"n":49}"#));
    assert!(!team.app.shows("last_word"));
}

#[test]
fn tasks_tokens_cost_and_inline_events_show() {
    let mut team = Team::wide();
    team.event("coder", "task_update", &json!({"task_id": 1, "subject": "Fix login", "status": "completed"}));
    team.event("coder", "task_update", &json!({"task_id": 2, "subject": "Write docs", "progress": 40}));
    team.event("coder", "metric", &json!({"tokens_in": 1000, "tokens_out": 1, "cost_usd": 0.1}));
    team.event("coder", "metric", &json!({"tokens_in": 12_000, "tokens_out": 400, "cost_usd": 0.25}));
    assert!(team.app.shows("1/2 tasks  ·  12.4k tokens  ·  $0.25"));
    assert!(team.app.shows("coder finished Fix login"));

    team.app.click("Events");
    assert!(team.app.shows("coder · 40%"));
    team.app.click("Show in chat");
    assert!(!team.app.shows("coder finished Fix login"));
}

#[test]
fn an_agent_has_its_chat_colour_everywhere() {
    let mut team = Team::wide();
    let Record::Message(plain) = message(1) else { unreachable!() };
    team.receive(RoomEvent::Record(Record::Message(Message { color: Some("#FF9800".to_owned()), ..plain })));
    team.event("lead", "status_change", &json!({"status": "working"}));
    team.event("lead", "tool_use", &json!({"tool": "Edit"}));
    team.app.click("Events");
    let names = team.app.ui.scene().texts().filter(|text| text.paragraph.content() == "lead");
    assert_eq!(
        names.filter(|name| name.color == Color::hex(0xFF9800)).count(),
        4,
        "status bar, message, card and activity"
    );
}

#[test]
fn a_review_is_answered_only_from_a_card_that_shows_all_of_it() {
    let mut team = Team::wide();
    let content = format!(
        "**Permission request: Bash**\n\n```sh\necho {} && rm -r build\u{202e}\n```",
        "a".repeat(900)
    );
    let frame = json!({
        "id": "m", "room_id": "r", "sender": "hook", "content": content, "seq": 1,
        "permission_review_id": "p",
    });
    team.receive(RoomEvent::Decoded(
        autopilot_backends::worker::Decoder::default().frame(frame, Timestamp(0)),
    ));
    team.app.type_text("y");
    team.app.press(Key::Enter);
    team.app.wait(SECOND);
    assert!(team.app.shows("rm -r build\\u{202e}"));
    team.app.click("Allow");
    let decisions: Vec<_> = requests(&mut team.app)
        .into_iter()
        .filter(|request| matches!(request, Request::Decide { .. }))
        .collect();
    assert_eq!(
        decisions,
        [Request::Decide {
            room: room_id(),
            approval: "p".to_owned(),
            verdict: autopilot_protocol::approval::Verdict {
                choice: "allow".to_owned(),
                by: "me".to_owned(),
                ..Default::default()
            }
        }]
    );
    assert!(team.app.shows("awaiting approval"), "only the worker's answer changes the card");
}

#[test]
fn enter_sends_but_not_with_shift_or_while_composing() {
    let mut team = Team::wide();
    team.app.type_text("one");
    team.app
        .press(KeyPress { key: Key::Enter, modifiers: Modifiers { shift: true, ..Modifiers::default() } });
    team.app.input(Input::Composition("しけん".to_owned()));
    team.app.press(Key::Enter);
    team.app.input(Input::Composition(String::new()));
    team.app.input(Input::Text("試験".to_owned()));
    assert_eq!(team.sent(), [""; 0]);

    team.app.press(Key::Enter);
    team.app.press(Key::Enter);
    assert_eq!(team.sent(), ["one\n試験"]);
    assert!(team.app.shows("Sending…"));
}

#[test]
fn a_lost_connection_is_shown_and_so_is_what_waits_for_it() {
    let mut team = Team::wide();
    assert!(team.app.shows("Live"));
    team.receive(RoomEvent::Connection(Connection::Reconnecting(hub_unreachable())));
    team.app.type_text("hello");
    team.app.press(Key::Enter);
    let Some(Request::Send { key, .. }) = requests(&mut team.app).pop() else { panic!("nothing was sent") };
    team.app.send(Reply::SendDelayed(key).into());
    assert!(team.app.shows("Reconnecting…"));
    assert!(team.app.shows("Cannot reach the hub."));
    assert!(team.app.shows("Unsent"));
}

#[test]
fn older_history_loads_on_scrolling_up_without_a_jump() {
    let mut team = Team::wide();
    team.receive(RoomEvent::Latest(Page {
        records: (100..200).map(message).collect(),
        older: Some(100),
        last_seq: 199,
        ..Page::default()
    }));
    let older = Request::Older(room_id(), Seq(100));
    assert!(!requests(&mut team.app).contains(&older));

    team.app.scroll_at(IN_CHAT, -100_000.0);
    team.app.scroll_at(IN_CHAT, -10.0);
    assert_eq!(requests(&mut team.app), [older]);
    let before = ["Message 100.", "Message 105."].map(|label| team.app.bounds_of(label));
    team.receive(RoomEvent::Older(Ok(Page { records: (1..100).map(message).collect(), ..Page::default() })));
    assert_eq!(["Message 100.", "Message 105."].map(|label| team.app.bounds_of(label)), before);
    team.app.scroll_at(IN_CHAT, -200.0);
    assert!(team.app.shows("Message 99."));
}

#[test]
fn other_rooms_show_their_unread_messages_until_opened() {
    let mut team = Team::wide();
    team.app.send(
        hub(LobbyEvent::Changed(Room {
            id: "o".to_owned(),
            name: "ops".to_owned(),
            message_count: 3,
            ..Room::default()
        }))
        .into(),
    );
    team.app.click("Room ops, 3 unread");
    assert!(!team.app.shows("unread"));
    assert!(requests(&mut team.app).contains(&Request::FollowRoom(RoomId::local("o"))));
}

#[test]
fn share_shows_a_read_only_link_with_its_code_and_can_revoke_it() {
    let mut team = Team::wide();
    team.app.click("Share");
    assert!(requests(&mut team.app).contains(&Request::Share(room_id(), Role::Viewer)));
    let made = MadeLink {
        id: "l".to_owned(),
        token: "t".to_owned(),
        url: "https://hub.example.com/auth/t".to_owned(),
        expires_at: None,
    };
    team.app.send(Reply::Shared(Role::Viewer, Ok(made)).into());
    team.app.send(
        Reply::Links(Ok(vec![Link {
            id: "l".to_owned(),
            role: Role::Viewer,
            room_id: None,
            created_at: Timestamp(0),
            claimed: false,
            device: None,
            used_at: None,
            made_by: None,
            is_current: false,
        }]))
        .into(),
    );
    team.app.send(Reply::Links(Err(hub_unreachable())).into());
    assert!(team.app.shows("The links could not be listed."));
    assert!(team.app.shows("QR code"));
    assert!(team.app.shows("https://hub.example.com/auth/t"));

    team.app.click("Revoke");
    assert!(!requests(&mut team.app).iter().any(|request| matches!(request, Request::Revoke(..))));
    team.app.wait(std::time::Duration::from_secs(1));
    team.app.click("Revoke it");
    assert!(requests(&mut team.app).contains(&Request::Revoke(BackendId::Local, "l".to_owned())));
    assert!(!team.app.shows("QR code"));
    assert!(team.app.shows("until the hub confirms"));
    assert!(!team.app.shows("was revoked"));

    team.app.send(Reply::Revoked("l".to_owned(), Err(hub_unreachable())).into());
    assert!(team.app.shows("may still work. Cannot reach the hub."));
    assert!(team.app.shows("QR code"));

    team.app.click("Revoke");
    team.app.wait(std::time::Duration::from_secs(1));
    team.app.click("Revoke it");
    team.app.send(Reply::Revoked("l".to_owned(), Ok(())).into());
    assert!(team.app.shows("This link was revoked"));
    assert!(!team.app.shows("may still work"));

    team.app.press(Key::Escape);
    team.app.send(Reply::Revoked("other".to_owned(), Err(hub_unreachable())).into());
    let is_told = team.app.ui.scene().texts().any(|text| text.paragraph.content().contains("may still work"));
    assert!(is_told, "a failure is told after the dialog has closed");
}

#[test]
fn a_read_only_key_gets_no_composer_and_no_share() {
    let mut team = Team::wide();
    team.app.send(Reply::User(User { role: Some(Role::Viewer), ..User::default() }).into());
    assert!(team.app.shows("read-only"));
    assert!(!team.app.shows("Share"));
    assert!(team.app.ui.field_state().is_none());
}

#[test]
fn on_a_phone_nothing_reaches_past_the_edge_and_the_panels_are_drawers() {
    let mut team = Team::new(Size::new(360.0, 640.0));
    for agent in 0..9 {
        team.event(
            &format!("agent-with-a-long-name-{agent}"),
            "status_change",
            &json!({"status": "working", "detail": "x".repeat(300)}),
        );
    }
    for opener in ["Events", "Share", "Menu"] {
        team.app.click(opener);
        assert!(team.app.ui.scene().layers.len() > 1, "{opener}");
        let overflowing = team
            .app
            .ui
            .scene()
            .texts()
            .find(|text| text.origin.x < 0.0 || text.origin.x + text.paragraph.size().width > 360.0);
        assert_eq!(overflowing.map(|text| text.paragraph.content()), None);
        team.app.press(Key::Escape);
    }
    assert!(team.app.root().get_by_role(wgpui::Role::TextInput).bounds().bottom() < 640.0);
}

#[test]
fn a_room_can_be_made_from_the_palette_while_the_sidebar_is_a_closed_drawer() {
    let mut app = Team::new(Size::new(360.0, 640.0)).app;
    app.shortcut('k');
    app.type_text("new room");
    app.press(Key::Enter);
    app.type_text(" ops ");
    app.press(Key::Enter);
    assert!(requests(&mut app).contains(&Request::CreateRoom("ops".to_owned())));
}

#[test]
fn a_busy_room_off_screen_costs_no_frame_and_no_task() {
    let mut team = Team::wide();
    team.app.shortcut('i');
    team.app.wait(SECOND);
    team.app.send(Timer::SaveRooms.into());
    team.app.ui.take_effects();

    for seq in 1..=100 {
        let reply = Reply::Room(room_id(), RoomEvent::Record(message(seq)));
        team.app.ui.send(reply.into(), team.app.now);
    }
    assert_eq!(team.app.ui.next_frame(team.app.now), None);
    assert_eq!(team.app.ui.take_effects(), []);

    team.app.click("Room release");
    assert!(team.app.shows("Message 100."));
}
