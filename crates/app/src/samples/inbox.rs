//! An inbox with an item of each standing, and a connection that is down.

use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::{ScreenKind, inbox};
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::backend::{Backend, Kind};
use autopilot_protocol::client::{Connection, LobbyEvent, Reply};
use autopilot_protocol::ids::BackendId;
use serde_json::json;

use super::basics::START;

pub(super) fn filled() -> Vec<Message> {
    let minutes_ago = |minutes: i64| Timestamp(START.0 - minutes * 60_000);
    let failed = |seq: i64, message: &str| json!({"error": {"seq": seq, "value": message}, "changed_at": {"seq": seq, "value": minutes_ago(seq)}});
    let room = json!({
        "id": "api",
        "name": "api",
        "agents": {"tester": failed(3, "The database refused the connection."), "linter": failed(4, "No config.")},
        "waiting": [
            {"agent": "planner", "seq": 5, "summary": "Which currency?", "is_question": true, "since": minutes_ago(8)},
        ],
        "inbox": {
            "revision": 2,
            "marks": [
                {"seq": 4, "need": "error", "state": "cleared"},
                {"seq": 5, "need": "question", "state": "snoozed", "until": minutes_ago(-9)},
            ],
        },
    });
    let office = Backend {
        id: "office".to_owned(),
        name: "office".to_owned(),
        host: "office.example.com".to_owned(),
        kind: Some(Kind::Hub),
    };
    let lost =
        Connection::Reconnecting(ApiError::new(ErrorKind::Unreachable, "Cannot reach office.example.com."));
    vec![
        Reply::Lobby(BackendId::Local, LobbyEvent::Changed(serde_json::from_value(room).unwrap_or_default()))
            .into(),
        Reply::Backends(vec![office]).into(),
        Reply::Lobby(BackendId::remote("office"), LobbyEvent::Connection(lost)).into(),
        Command::Show(ScreenKind::Inbox).into(),
        inbox::Message::ShowCleared(true).into(),
    ]
}
