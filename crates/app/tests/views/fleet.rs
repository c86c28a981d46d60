//! The timeline, catch-up and silence, by pointer, key and clock.

use std::time::Duration;

use autopilot_app::Task;
use autopilot_app::samples::fleet::{digest, summary, timeline_of};
use autopilot_app::samples::{self, DRAWN, START, room_id};
use autopilot_app::theme::DARK;
use autopilot_model::Message;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::screens::timeline::{self, TimelineScreen};
use autopilot_model::storage::Appearance;
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, FleetRequest, LobbyEvent, Reply, Request, RoomEvent};
use autopilot_protocol::digest::Since;
use autopilot_protocol::fleet::{CallSummary, When};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::op::CallState;
use serde_json::json;
use wgpui::harness::Harness;
use wgpui::{Event, Input, Key, Point, Rect, Size, Wheel};

use crate::{App, SECOND, requests};

const MINUTE: i64 = 60_000;

fn open(messages: Vec<Message>) -> App {
    let mut app = Harness::new(samples::room(Appearance::Dark, Size::new(1200.0, 800.0), messages), DRAWN);
    requests(&mut app);
    app
}

fn window(app: &App) -> std::ops::Range<f64> {
    app.ui.app().model.screens.get::<TimelineScreen>().unwrap().camera.window(Timestamp(app.now.0))
}

/// The tick over the failed call, which is taller than the legend's square.
fn failure(app: &App) -> Option<Rect> {
    let mut quads = app.ui.scene().layers.iter().flat_map(|layer| &layer.quads);
    quads.rfind(|quad| quad.fill == DARK.danger && quad.rect.height > 16.0).map(|quad| quad.rect)
}

/// An hour of calls back to back, of which one fails in a millisecond.
fn crowd(count: i64) -> Vec<CallSummary> {
    let gap = 60 * MINUTE / count;
    let call = |index: i64| {
        let (state, length) =
            if index == count / 2 { (CallState::Failed, 1) } else { (CallState::Completed, gap) };
        summary(index as u64 + 1, "ada", state, 60 * MINUTE - index * gap, length)
    };
    (0..count).map(call).collect()
}

#[test]
fn a_failure_stays_under_the_pointer_from_a_week_to_a_millisecond_and_a_crowd_costs_few_quads() {
    let mut app = open(timeline_of(crowd(50_000)));
    app.click("Week");
    app.wait(SECOND);
    let mut lengths = Vec::new();
    for _ in 0..34 {
        let mark = failure(&app).unwrap_or_else(|| panic!("it is gone at {:?}", lengths.last()));
        assert!(app.ui.scene().layers[0].quads.len() < 300);
        lengths.push(window(&app).end - window(&app).start);
        app.input(Input::Wheel(mark.center(), Wheel::Notch(-100.0)));
        app.wait(SECOND);
    }
    assert!(lengths[0] > 7.0 * Timestamp::DAY as f64, "{lengths:?}");
    assert!((lengths[33] - 1.0).abs() < 0.01, "{lengths:?}");
}

#[test]
fn hovering_describes_a_bar_a_click_asks_for_its_card_and_the_keys_do_the_same() {
    let mut app = open(timeline_of(crowd(1_000)));
    let mark = failure(&app).unwrap().center();
    app.input(Input::PointerMoved(mark));
    assert!(app.shows("ada: Bash step 501, failed, 1ms"));
    app.click_at(mark);
    let card =
        |seq| [Request::Fleet(FleetRequest::Snapshot(room_id(), When::After(seq), Some("ada".to_owned())))];
    assert_eq!(requests(&mut app), card(501));

    let mut app = open(timeline_of(crowd(1_000)));
    app.press(Key::Character('f'));
    assert_eq!(requests(&mut app), card(501));
    // While one answer is awaited, only the last wish is asked for after it.
    app.type_text("jjk");
    assert!(app.shows("step 502, completed"));
    assert!(requests(&mut app).is_empty());
    app.send(Reply::Fleet(FleetReply::Snapshot(room_id(), When::After(501), Ok(Default::default()))).into());
    assert_eq!(requests(&mut app), card(502));
}

#[test]
fn the_ruler_names_the_millisecond_wherever_it_begins() {
    let mut app = open(timeline_of(crowd(100)));
    app.input(Input::Pinch(failure(&app).unwrap().center(), 1e12));
    for _ in 0..20 {
        app.send(timeline::Message::Pan(0.05).into());
        let name = format!(".{:03}", window(&app).start as i64 % 1_000);
        let is_named = app.ui.scene().texts().any(|text| text.paragraph.content().ends_with(&name));
        assert!(is_named || window(&app).start.fract() > 0.85, "{name}");
    }
}

#[test]
fn dragging_and_pinching_keep_a_time_under_the_fingers_and_then_no_frame_is_drawn() {
    let mut app = open(timeline_of(crowd(100)));
    let before = window(&app);
    let mark = failure(&app).unwrap().center();
    app.drag(mark, Point::new(mark.x + 120.0, mark.y));
    app.input(Input::PointerReleased(mark));
    assert!((failure(&app).unwrap().center().x - mark.x - 120.0).abs() <= 1.0);
    app.input(Input::Pinch(Point::new(mark.x + 119.0, mark.y), 4.0));
    assert!((failure(&app).unwrap().center().x - mark.x - 120.0).abs() <= 3.0);
    assert_eq!(((before.end - before.start) / (window(&app).end - window(&app).start)).round(), 4.0);

    let start = window(&app).start;
    app.press(Key::Left);
    assert!(app.measure(|app| app.wait(SECOND)).frames > 5, "a key glides");
    assert!(window(&app).start < start, "a key glides");
    assert_eq!(app.measure(|app| app.wait(60 * SECOND)).frames, 0);
}

#[test]
fn an_absence_leaves_a_line_and_a_card_whose_rows_open_diffs_and_calls() {
    let mut app = open(Vec::new());
    let receive = |app: &mut App, seq: u64| {
        let record = json!({
            "type": "message", "id": "m", "room_id": "r", "sender": "ada",
            "content": format!("News {seq}"), "seq": seq,
        });
        app.send(Reply::Room(room_id(), RoomEvent::Record(serde_json::from_value(record).unwrap())).into());
    };
    for (seq, absence, is_told) in [(5, 5, false), (7, 300, true)] {
        receive(&mut app, seq);
        app.input(Input::Event(Event::Focused(false)));
        receive(&mut app, seq + 1);
        app.wait(absence * SECOND);
        app.input(Input::Event(Event::Focused(true)));
        assert_eq!(
            requests(&mut app).contains(&Request::Fleet(FleetRequest::Digest(room_id(), Since::Seq(seq)))),
            is_told
        );
    }
    app.send(Reply::Fleet(FleetReply::Digest(room_id(), Since::Seq(7), Ok(digest()))).into());
    assert!(
        (app.bounds_of("News 7").y..app.bounds_of("News 8").y)
            .contains(&app.bounds_of("You left off here").y)
    );
    app.click("Changed cart.rs, +1 −1");
    assert!(app.shows("twelve"));
    app.click("Last test failed: cargo test");
    assert!(app.shows("Show Raw"));
    app.press(Key::Escape);
    assert!(!app.shows("Since you left"));
}

#[test]
fn a_living_agent_that_falls_silent_in_a_turn_enters_the_inbox_by_itself() {
    let mut app = open(vec![Command::Show(ScreenKind::Inbox).into()]);
    let fact = |value| json!({"seq": 1, "value": value});
    let agent = json!({
        "last_seen": fact(json!(Timestamp(START.0))), "said": fact(json!("working")),
        "session": fact(json!({"origin": "local", "link": "live"})),
    });
    let room = json!({"id": "r", "name": "shop", "last_seq": 1, "agents": {"ada": agent}});
    app.send(
        Reply::Lobby(BackendId::Local, LobbyEvent::Changed(serde_json::from_value(room).unwrap())).into(),
    );
    let timer = app.ui.take_effects().into_iter().find_map(|task| match task {
        Task::After(delay, message) if delay > Duration::from_secs(60) => Some((delay, message)),
        _ => None,
    });
    let (delay, check) = timer.unwrap();
    assert!(!app.shows("is stuck"));
    app.wait(delay);
    app.send(check);
    assert!(app.shows("ada is stuck in shop, just now. silent for over 10 min in a turn"));
}
