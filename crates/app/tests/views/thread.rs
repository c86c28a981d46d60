use autopilot_app::Autopilot;
use autopilot_app::samples::{self, START, SampleHub, VIEWPORT, call, room_id};
use autopilot_model::{Action, Launch};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{Reply, RoomEvent};
use autopilot_protocol::op::{CallReport, CallState, Place, ThreadOp};
use serde_json::json;
use wgpui::{Environment, Input, Key, Modifiers, Point, PointerKind, Wheel, Work};

use crate::{App, IN_PANE, SECOND, add_to_overlay, open_overlay, say};

/// A thread whose last entries read the same however long it is: they count down to `Message 0 `.
fn with_messages(count: u64) -> App {
    let mut app = open_overlay();
    for slot in 0..count {
        let text = format!("Message {} has **some** words.", count - 1 - slot);
        samples::add_to_overlay(&mut app.ui, say(slot, &text));
    }
    app
}

fn drawn(count: u64) -> App {
    let mut app = with_messages(count);
    app.draw();
    app
}

fn stream(app: &mut App, offset: usize, text: &str) {
    add_to_overlay(
        app,
        ThreadOp::Stream {
            voice: autopilot_protocol::op::Voice::Assistant,
            place: Place(1 << 40, 0),
            sender: "agent".to_owned(),
            offset,
            text: text.to_owned(),
        },
    );
}

#[test]
fn a_frame_of_100_000_entries_costs_what_one_of_1_000_does() {
    let costs = |count| {
        let mut app = with_messages(count);
        [
            app.measure(App::draw),
            app.measure(|app| app.scroll_at(IN_PANE, -500.0)),
            app.measure(|app| app.press(Key::End)),
            app.measure(|app| stream(app, 0, "New")),
        ]
    };
    let small = costs(1_000);
    let large = costs(100_000);
    assert_eq!(small, large);
    assert!((15..30).contains(&small[0].rows_laid_out), "{small:?}");
    assert!(small[0].bytes_shaped > 0, "{small:?}");
}

#[test]
fn scrolling_back_over_recent_rows_lays_out_and_shapes_none_of_them() {
    let mut app = drawn(1_000);
    app.scroll_at(IN_PANE, -300.0);
    let work = app.measure(|app| app.scroll_at(IN_PANE, 100.0));
    assert_eq!(work.frames, 1);
    assert_eq!(work.rows_laid_out, 0);
    assert_eq!(work.bytes_shaped, 0);
}

#[test]
fn a_token_reshapes_only_the_open_block() {
    for (so_far, most) in [
        ("A whole paragraph.\n\n".repeat(5_000) + "The open", 20),
        ("word ".repeat(20_000), 2_048),
        ("```\n".to_owned() + &"code\n".repeat(20_010), 200),
    ] {
        let mut app = open_overlay();
        stream(&mut app, 0, &so_far);
        let work = app.measure(|app| stream(app, so_far.len(), "ing"));
        assert!(work.rows_laid_out == 1, "{work:?}");
        assert!((1..=most).contains(&work.bytes_shaped), "{work:?}");
    }
}

#[test]
fn streaming_leaves_a_reader_undisturbed() {
    let mut app = drawn(300);
    let op = call(20, "Bash", CallState::Running, app.now, CallReport::default());
    add_to_overlay(&mut app, op);
    app.scroll_at(IN_PANE, -3_000.0);
    let before = app.bounds_of("Message 110 ");

    let work = app.measure(|app| {
        stream(app, 0, "More text");
        add_to_overlay(app, say(10, &"Line\n\n".repeat(40)));
    });

    assert_eq!(app.bounds_of("Message 110 "), before);
    assert_eq!(work.bytes_shaped, 0);
}

#[test]
fn it_follows_the_end_until_the_reader_scrolls_up_and_offers_the_way_back() {
    let mut app = drawn(100);
    add_to_overlay(&mut app, say(100, "Newest"));
    assert!(app.shows("Newest"));
    assert!(!app.shows("Jump to latest"));

    app.scroll_at(IN_PANE, -60.0);
    add_to_overlay(&mut app, say(101, "Even newer"));
    assert!(!app.shows("Even newer"));

    app.click("Jump to latest");
    add_to_overlay(&mut app, say(102, "Latest"));
    assert!(app.shows("Latest"));
    assert!(!app.shows("Jump to latest"));
}

#[test]
fn keys_and_the_scrollbar_reach_both_ends() {
    let mut app = drawn(1_000);
    app.press(Key::Home);
    assert!(app.shows("Message 999 "));
    app.press(Key::PageDown);
    app.wait(SECOND);
    assert!(!app.shows("Message 999 "));
    assert!(app.shows("Message 970 "));

    let thumb = Point::new(744.0, 125.0);
    let middle = Point::new(744.0, 386.0);
    let bottom = Point::new(600.0, 790.0);
    app.input(Input::PointerPressed(thumb, PointerKind::Mouse, Modifiers::default()));
    app.input(Input::PointerMoved(middle));
    assert!(app.shows("Message 500 "));
    app.input(Input::PointerMoved(bottom));
    app.input(Input::PointerReleased(bottom));
    assert!(app.shows("Message 0 "), "and a drag that ends outside does not dismiss the pane");
}

#[test]
fn a_wheel_notch_glides_exactly_its_distance_and_then_rests() {
    let mut app = drawn(100);
    let before = app.bounds_of("Message 10 ").y;
    let work = app.measure(|app| {
        app.input(Input::Wheel(IN_PANE, Wheel::Notch(-66.0)));
        app.wait(SECOND);
    });
    assert_eq!(app.bounds_of("Message 10 ").y, before + 66.0);
    assert!(work.frames > 5, "{work:?}");
    assert!(app.ui.next_frame(app.now).is_none(), "{work:?}");
}

#[test]
fn nothing_is_drawn_while_nothing_changes() {
    let mut app = drawn(100);
    app.input(Input::PointerMoved(IN_PANE));
    let work = app.measure(|app| {
        app.input(Input::PointerMoved(IN_PANE + Point::new(5.0, 5.0)));
        app.wait(60 * SECOND);
    });
    assert_eq!(work, Work::default());
}

#[test]
fn a_pulse_costs_no_layout_and_stops_out_of_view() {
    let mut app = drawn(100);
    let op = call(100, "Bash", CallState::Running, app.now, CallReport::default());
    add_to_overlay(&mut app, op);
    let before = app.ui.scene().describe();
    let work = app.measure(|app| app.wait(SECOND * 2 / 5));
    assert_eq!(work, Work { frames: 5, ..Work::default() });
    assert_ne!(app.ui.scene().describe(), before);

    app.press(Key::Home);
    assert_eq!(app.measure(|app| app.wait(60 * SECOND)), Work::default());
}

#[test]
fn awkward_text_is_drawn_without_a_panic() {
    let mut app = open_overlay();
    let texts = [
        "abc\u{2029}אבג\u{1c}x",
        "```\nabc\rאבג\u{85}x\n```",
        "`אב`ג **a**\u{301}`\u{301}`",
        "e\u{301}\u{301}\u{301}",
        "|a|\n|-|",
        &">".repeat(2_000),
        "",
    ];
    for (text, slot) in texts.iter().zip(0..) {
        add_to_overlay(&mut app, say(slot, text));
    }
    add_to_overlay(&mut app, say(99, "Still here"));
    assert!(app.shows("Still here"));
}

#[test]
fn scrolling_and_streaming_leave_the_screen_around_the_thread_out_of_flexbox() {
    let mut app = open_overlay();
    for slot in 0..200 {
        add_to_overlay(&mut app, say(slot, &format!("Line {slot}.")));
    }
    app.scroll_at(IN_PANE, -200.0);
    assert_eq!(app.measure(|app| app.scroll_at(IN_PANE, 100.0)).elements_laid_out, 0);
    let work = app.measure(|app| add_to_overlay(app, say(190, "Changed.")));
    assert!(work.rows_laid_out == 1, "{work:?}");
    assert!(work.elements_laid_out < 8, "{work:?}");
}

#[test]
fn frame_times_show_behind_a_key_and_cause_no_frames() {
    let mut app = open_overlay();
    app.ui.note_frame_time(std::time::Duration::from_micros(2_500));
    app.press(Key::F2);
    assert!(app.ui.scene().texts().any(|text| text.paragraph.content().starts_with("Median 2.5 ms")));
    assert_eq!(app.measure(|app| app.wait(SECOND)).frames, 0);
}

#[test]
fn scrolling_and_gliding_lay_out_the_list_and_not_the_screen_around_it() {
    let mut app = open_overlay();
    for slot in 0..200 {
        add_to_overlay(&mut app, say(slot, "A line"));
    }
    let work = app.measure(|app| {
        app.scroll_at(IN_PANE, -40.0);
        app.input(Input::Wheel(IN_PANE, Wheel::Notch(-300.0)));
        app.wait(SECOND / 4);
    });
    assert!(work.frames > 10, "{work:?}");
    assert!(work.screens_laid_out == 0, "{work:?}");
    assert!(app.shows("Jump to latest"));
}

#[test]
fn tokens_lay_out_only_their_thread_and_the_rest_of_the_screen_soon_follows() {
    let mut hub = SampleHub::default();
    let task = hub.start("Round every total", "claude");
    let mut app = App::new(Autopilot::start(Launch::default(), Environment::new(VIEWPORT), START), START);
    for message in [hub.lobby(), vec![Action::OpenTask(hub.key(task)).into()], hub.room(usize::MAX)].concat()
    {
        app.send(message);
    }
    let chunk = |seq: u64, offset: usize, text: &str| {
        let chunk = json!({
            "type": "chunk", "seq": seq, "first_seq": 100, "id": "m", "agent": hub.tasks[task].agent_name,
            "kind": "reply", "offset": offset, "text": text, "created_at": Timestamp(START.0),
        });
        Reply::Room(room_id(), RoomEvent::Record(serde_json::from_value(chunk).unwrap())).into()
    };
    app.send(chunk(100, 0, "It now"));

    let work = app.measure(|app| app.send(chunk(101, 6, " rounds")));
    assert!(app.shows("It now rounds"));
    assert_eq!((work.screens_laid_out, work.rows_laid_out), (0, 1));

    let work = app.measure(|app| app.wait(SECOND / 4));
    assert_eq!(work.screens_laid_out, 1);
}
