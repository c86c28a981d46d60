//! Where secrets show, and where they do not.

use autopilot_backends::recording;
use autopilot_backends::worker::Decoder;
use autopilot_model::Opening;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{RecordingSource, ReplayEvent, Reply, Request, RoomEvent};
use serde_json::json;
use wgpui::{Key, Size};

use crate::room::Team;
use crate::{App, SECOND, add_to_room, launch, requests, say};

fn is_drawn(app: &App, words: &str) -> bool {
    app.ui.scene().texts().any(|text| text.paragraph.content().contains(words))
}

/// Answers the replay's request as the network layer would.
fn read_recording(app: &mut App) {
    for request in requests(app) {
        if let Request::Replay(number, RecordingSource::Bytes(bytes), masking) = request {
            app.send(
                Reply::Replay(number, ReplayEvent::End(recording::read(&bytes, masking).unwrap())).into(),
            );
        }
    }
}

#[test]
fn a_replay_shows_its_original_on_request_and_masks_it_again() {
    let prompt = |session, prompt| {
        json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}).to_string()
    };
    let file = prompt("s", "Use DB_PASSWORD=test1234");
    let source = RecordingSource::Bytes(file.as_bytes().into());
    let mut app = launch(Opening::Recording("hooks.jsonl".to_owned(), source), Size::new(1000.0, 700.0));
    read_recording(&mut app);
    assert!(app.shows("DB_PASSWORD=[REDACTED]") && !app.shows("test1234"));

    app.click("Show original");
    read_recording(&mut app);
    assert!(app.shows("DB_PASSWORD=test1234"));

    app.click("Mask secrets");
    read_recording(&mut app);
    assert!(app.shows("DB_PASSWORD=[REDACTED]") && !app.shows("test1234"));
}

#[test]
fn a_workers_review_shows_its_secret_only_while_it_waits() {
    let mut team = Team::wide();
    let mut decoder = Decoder::default();
    let content = "**Permission request: Bash**\n\n```sh\nDB_PASSWORD=test1234 make\n```";
    let review = json!({
        "id": "m", "room_id": "r", "sender": "hook", "content": content, "seq": 1, "permission_review_id": "p",
    });
    team.receive(RoomEvent::Decoded(decoder.frame(review, Timestamp(0))));
    assert!(team.app.shows("DB_PASSWORD=test1234 make"));

    let decision = json!({"type": "permission_decision", "permission_review_id": "p", "status": "approved"});
    team.receive(RoomEvent::Decoded(decoder.frame(decision, Timestamp(1))));
    team.app.wait(SECOND);
    assert!(is_drawn(&team.app, "DB_PASSWORD=[REDACTED] make") && !is_drawn(&team.app, "test1234"));
}

#[test]
fn copying_a_mask_says_so() {
    let mut team = Team::wide();
    add_to_room(&mut team.app, say(600, "Run `DB_PASSWORD=[REDACTED] make`"));
    team.app.shortcut('a');
    team.app.shortcut('c');
    assert!(is_drawn(&team.app, "Copied. It has [REDACTED] in place of a secret."));
}

#[test]
fn a_message_is_sent_with_the_spaces_around_it() {
    let mut team = Team::wide();
    team.app.type_text("  indented, and with a hard break  ");
    team.app.press(Key::Enter);
    let sent = requests(&mut team.app).into_iter().find_map(|request| match request {
        Request::Send { message, .. } => Some(message.content),
        _ => None,
    });
    assert_eq!(sent.as_deref(), Some("  indented, and with a hard break  "));
}
