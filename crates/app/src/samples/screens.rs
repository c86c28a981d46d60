//! The main screens, filled with fixed content.

use autopilot_model::call::Disclosure;
use autopilot_model::find::FindMessage;
use autopilot_model::inbox::InboxMessage;
use autopilot_model::palette::PaletteMessage;
use autopilot_model::storage::Appearance;
use autopilot_model::{Launch, Message, Opening};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Connection, LobbyNews, Reply, RoomNews};
use autopilot_protocol::op::{CallReport, CallState, Place, ThreadOp, Utterance, Voice};
use autopilot_protocol::room::{Page, Room};
use serde_json::json;
use wgpui::{Environment, Size, Ui};

use super::{DRAWN, START, call};
use crate::Autopilot;

/// A reply with every kind of block.
pub const RICH_REPLY: &str = include_str!("rich.md");

/// Each screen's name, and what leads to it from [`room`].
pub fn screens() -> [(&'static str, Vec<Message>); 8] {
    let (request, find) = (
        json!({"id": "a", "input": {"command": "git push --force-with-lease"}, "folder": "/work/shop", "choices": [
            {"id": "y", "kind": "allow_once", "label": "Yes"}, {"id": "n", "kind": "deny", "label": "No"}]}),
        [FindMessage::Open, FindMessage::QueryChanged("failed".to_owned())].map(Message::Find),
    );
    let asking = CallReport { approval: serde_json::from_value(request).ok(), ..CallReport::default() };
    let cards = [
        Message::Disclose(Place(2, 0), Disclosure::Raw),
        Message::Disclose(Place(3, 0), Disclosure::Expanded),
        call(9, "Bash", CallState::AwaitingApproval, START, asking),
        Message::Op(ThreadOp::Move(Place(4, 0), Place(0, 1))),
    ];
    [
        ("room", Vec::new()),
        ("cards", cards.into()),
        ("find", find.into()),
        ("palette", vec![Message::Palette(PaletteMessage::Show(true))]),
        ("shortcuts", vec![Message::ShowShortcuts(true)]),
        ("inbox", vec![InboxMessage::Show.into()]),
        ("timeline", super::fleet::timeline()),
        ("cost", super::fleet::cost()),
    ]
}

/// A room with a question, two calls and [`RICH_REPLY`], drawn after `messages`.
pub fn room(appearance: Appearance, viewport: Size, messages: Vec<Message>) -> Ui<Autopilot> {
    let launch =
        Launch { opening: Opening::Room("r".to_owned()), appearance: Some(appearance), ..Launch::default() };
    let mut ui = Autopilot::start(launch, Environment::new(viewport), START);
    let waiting = json!([{"agent": "claude", "seq": 9, "summary": "git push", "is_question": false, "since": Timestamp(START.0 - 90_000)}]);
    let room = Room {
        id: "r".to_owned(),
        name: "shop".to_owned(),
        waiting: serde_json::from_value(waiting).unwrap_or_default(),
        ..Room::default()
    };
    let say =
        |slot, voice, text: &str| Message::Op(ThreadOp::Say(Place(slot, 0), Utterance::new(voice, text)));
    let done = |slot, name, input, result| {
        let report = CallReport {
            input: Some(input),
            result: Some(result),
            duration_ms: Some(1_200),
            ..CallReport::default()
        };
        call(slot, name, CallState::Completed, START, report)
    };
    let passes: String =
        (1..=40).map(|number| format!("test cart::case_{number} ... \x1b[32mok\x1b[0m\n")).collect();
    let output =
        format!("10%\r55%\r\x1b[36mCompiling\x1b[0m shop\n{passes}test result: \x1b[1;31mFAILED\x1b[0m");
    let order =
        serde_json::from_str(r#"{"total": 81.50, "id": 123456789012345678901234567890, "paid": true}"#);
    let content = [
        Reply::Lobby(String::new(), LobbyNews::Rooms(vec![room])).into(),
        Reply::Lobby(String::new(), LobbyNews::Connection(Connection::Live)).into(),
        Reply::Room("r".to_owned(), RoomNews::Latest(Page::default())).into(),
        Reply::Room("r".to_owned(), RoomNews::Connection(Connection::Live)).into(),
        say(1, Voice::User, "Why is the total wrong?"),
        done(2, "http_request", json!({"url": "/orders/7"}), order.unwrap_or_default()),
        done(3, "Bash", json!({"command": "cargo test"}), output.into()),
        say(4, Voice::Assistant, RICH_REPLY),
    ];
    for message in content.into_iter().chain(messages) {
        ui.send(message, START);
        ui.frame(START);
    }
    ui.frame(DRAWN);
    ui
}
