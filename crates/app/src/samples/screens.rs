//! The main screens, filled with fixed content.

use autopilot_model::call::Disclosure;
use autopilot_model::command::Command;
use autopilot_model::find::FindMessage;
use autopilot_model::screens::cost::{self, Grouping, Measure};
use autopilot_model::storage::Appearance;
use autopilot_model::{Action, ConversationId, Launch, Message, Opening, ThreadMessage};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, RoomEvent};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::op::{CallReport, CallState, Place, ThreadOp, Voice};
use autopilot_protocol::room::{Page, Room};
use autopilot_protocol::session::Program;
use serde_json::json;
use wgpui::{Environment, Size, Ui};

use super::basics::{DRAWN, START, call, in_room, room_id, say};
use super::workspace::SampleHub;
use crate::application::Autopilot;

/// A reply with every kind of block.
pub const RICH_REPLY: &str = include_str!("rich.md");

/// Each screen's name, and what leads to it from [`room`].
pub fn screens() -> [(&'static str, Vec<Message>); 17] {
    let choices = json!([
        {"id": "y", "kind": "allow_once", "label": "Yes"}, {"id": "n", "kind": "deny", "label": "No"},
    ]);
    let input = json!({"command": "git push --force-with-lease"});
    let request = json!({"id": "a", "input": input, "folder": "/work/shop", "choices": choices});
    let asking = CallReport { approval: serde_json::from_value(request).ok(), ..CallReport::default() };
    let disclose = |slot, disclosure| {
        let thread = ConversationId::channel(room_id()).into();
        Message::Thread(thread, ThreadMessage::Disclose(Place(slot, 0).into(), disclosure))
    };
    let cards = vec![
        disclose(2, Disclosure::Raw),
        disclose(3, Disclosure::Expanded),
        in_room(call(9, "Bash", CallState::AwaitingApproval, START, asking)),
        in_room(ThreadOp::Move(Place(4, 0), Place(0, 1))),
    ];
    let hub = SampleHub::busy();
    let task = [hub.lobby(), vec![Action::OpenTask(hub.key(3)).into()], hub.room(usize::MAX)].concat();
    let programs = ["claude", "codex", "gemini"].map(|name| Program {
        name: name.to_owned(),
        command: name.to_owned(),
        is_installed: true,
    });
    let new_task =
        [task.clone(), vec![Command::NewTask.into(), Reply::Programs(Ok(programs.into())).into()]].concat();
    let tokens_by_task =
        [cost::Message::SetMeasure(Measure::Tokens), cost::Message::SetGrouping(Grouping::Task)]
            .map(Message::from);
    [
        ("task", task),
        ("new-task", new_task),
        ("room", Vec::new()),
        ("cards", cards),
        ("find", vec![Command::Find.into(), FindMessage::QueryChanged("failed".to_owned()).into()]),
        ("palette", vec![Command::TogglePalette.into()]),
        ("shortcuts", vec![Command::ToggleShortcuts.into()]),
        ("inbox", super::inbox::filled()),
        ("timeline", super::fleet::timeline()),
        ("cost", super::cost::screen()),
        ("tokens", [super::cost::screen(), tokens_by_task.into()].concat()),
        ("search", super::history::search()),
        ("start", super::history::start()),
        ("importing", super::history::importing()),
        ("history", super::history::settings()),
        ("retention", super::history::retention()),
        ("settings", super::rules::settings()),
    ]
}

/// A room with a question, two calls and [`RICH_REPLY`], drawn after `messages`.
pub fn room(appearance: Appearance, viewport: Size, messages: Vec<Message>) -> Ui<Autopilot> {
    let launch =
        Launch { opening: Opening::Room("r".to_owned()), appearance: Some(appearance), ..Launch::default() };
    let mut ui = Autopilot::start(launch, Environment::new(viewport), START);
    let since = Timestamp(START.0 - 90_000);
    let waiting =
        json!([{"agent": "claude", "seq": 9, "summary": "git push", "is_question": false, "since": since}]);
    let room = Room {
        id: "r".to_owned(),
        name: "shop".to_owned(),
        waiting: serde_json::from_value(waiting).unwrap_or_default(),
        ..Room::default()
    };

    let done = |slot, name, input, result| {
        let report = CallReport {
            input: Some(input),
            result: Some(result),
            duration_ms: Some(1_200),
            ..CallReport::default()
        };
        in_room(call(slot, name, CallState::Completed, START, report))
    };
    let passes: String =
        (1..=40).map(|number| format!("test cart::case_{number} ... \x1b[32mok\x1b[0m\n")).collect();
    let output =
        format!("10%\r55%\r\x1b[36mCompiling\x1b[0m shop\n{passes}test result: \x1b[1;31mFAILED\x1b[0m");
    let order =
        serde_json::from_str(r#"{"total": 81.50, "id": 123456789012345678901234567890, "paid": true}"#);
    let content = [
        Reply::Lobby(BackendId::Local, LobbyEvent::Rooms(vec![room])).into(),
        Reply::Lobby(BackendId::Local, LobbyEvent::Connection(Connection::Live)).into(),
        Reply::Room(room_id(), RoomEvent::Latest(Page::default())).into(),
        Reply::Room(room_id(), RoomEvent::Connection(Connection::Live)).into(),
        in_room(say(1, Voice::User, "Why is the total wrong?")),
        done(2, "http_request", json!({"url": "/orders/7"}), order.unwrap_or_default()),
        done(3, "Bash", json!({"command": "cargo test"}), output.into()),
        in_room(say(4, Voice::Assistant, RICH_REPLY)),
    ];
    for message in content.into_iter().chain(messages) {
        ui.send(message, START);
        ui.frame(START);
    }
    ui.frame(DRAWN);
    ui
}
