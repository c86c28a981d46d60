use std::time::Duration;

use autopilot_app::samples::call;
use autopilot_app::theme::DARK;
use autopilot_protocol::op::{CallReport, CallState, LogLevel, LogLine};
use serde_json::json;
use wgpui::{Color, Key};

use crate::{App, SECOND, add_to_overlay, open_overlay, say};

fn report(app: &mut App, slot: u64, name: &str, state: CallState, report: CallReport) {
    app.wait(Duration::from_millis(1));
    let op = call(slot, name, state, app.now, report);
    add_to_overlay(app, op);
}

/// The character and the opaque colour of the mark on the card with this label.
fn mark(app: &App, label: &str) -> (String, Color) {
    let card = app.bounds_of(label);
    let is_icon = |text: &&wgpui::TextRun| card.contains(text.origin) && !text.paragraph.content().is_ascii();
    let mark = app.ui.scene().texts().filter(is_icon).last().expect("a mark");
    let Color([red, green, blue, _]) = mark.color;
    (mark.paragraph.content().to_owned(), Color([red, green, blue, 255]))
}

#[test]
fn a_card_appears_its_duration_ticks_and_it_gets_its_tick() {
    let mut app = open_overlay();
    report(&mut app, 1, "web_search", CallState::Running, CallReport::default());
    assert_eq!(mark(&app, "web_search, running, 0.0s").1, DARK.accent);
    app.wait(Duration::from_millis(499));
    assert!(app.shows("running, 0.0s"));
    app.wait(Duration::from_millis(1));
    assert!(app.shows("running, 0.5s"));
    app.wait(SECOND);
    assert!(app.shows("running, 1.5s"));

    report(
        &mut app,
        1,
        "web_search",
        CallState::Completed,
        CallReport { duration_ms: Some(1_700), ..CallReport::default() },
    );
    assert_eq!(mark(&app, "web_search, completed, 1.7s").1, DARK.success);
}

#[test]
fn a_click_expands_and_show_raw_shows_the_whole_json() {
    let mut app = open_overlay();
    let result = json!({"body": format!("{}THE END", "word ".repeat(350))});
    let log = Some(LogLine { message: "connecting".to_owned(), level: LogLevel::Info });
    let outcome = CallReport {
        input: Some(json!({"url": "https://example.com"})),
        result: Some(result),
        log,
        ..CallReport::default()
    };
    report(&mut app, 1, "web_fetch", CallState::Completed, outcome);
    assert!(!app.shows("Result"));

    app.click("web_fetch");
    assert!(app.shows("url: https://example.com"));
    assert!(app.shows("body: word word"));
    assert!(app.shows("connecting"));
    assert!(app.shows("THE END"));
    assert!(app.shows("763 characters left out"));

    app.click("Show Raw");
    assert!(app.shows("{\n  \"url\": \"https://example.com\"\n}"));
    assert!(app.shows("THE END\"\n}"));

    app.click("web_fetch, completed");
    assert!(!app.shows("Input"));
}

#[test]
fn two_tools_stack_and_finish_independently() {
    let mut app = open_overlay();
    report(&mut app, 1, "first_tool", CallState::Running, CallReport::default());
    report(&mut app, 2, "second_tool", CallState::Running, CallReport::default());
    let first = app.bounds_of("first_tool");
    let second = app.bounds_of("second_tool");
    assert!(first.bottom() <= second.y);
    assert!(first.x == second.x);
    assert!(first.height == 32.0);

    app.click("first_tool");
    report(&mut app, 2, "second_tool", CallState::Completed, CallReport::default());
    assert!(app.shows("first_tool, running"));
    assert!(app.shows("second_tool, completed"));
    assert!(app.shows("No input or output yet"));
    report(&mut app, 1, "first_tool", CallState::Completed, CallReport::default());
    assert!(app.shows("first_tool, completed"));
}

#[test]
fn a_failure_is_red_with_its_error_in_the_expanded_card() {
    let mut app = open_overlay();
    report(
        &mut app,
        1,
        "send_email",
        CallState::Failed,
        CallReport { error: Some("No mailbox".to_owned()), ..CallReport::default() },
    );
    assert_eq!(mark(&app, "send_email, failed").1, DARK.danger);
    assert!(!app.shows("No mailbox"));

    app.click("send_email");
    let error =
        app.ui.scene().texts().find(|text| text.paragraph.content() == "No mailbox").expect("the error");
    assert_eq!(error.color, DARK.danger);
}

#[test]
fn each_state_has_a_shape_of_its_own() {
    let mut app = open_overlay();
    let mut shapes = std::collections::BTreeSet::new();
    for (state, slot) in CallState::ALL.into_iter().zip(0..) {
        report(&mut app, slot, "tool", state, CallReport::default());
        shapes.insert(mark(&app, &format!("tool, {}", state.describe())).0);
    }
    assert_eq!(shapes.len(), 8);
}

#[test]
fn a_card_opens_from_the_keyboard() {
    let mut app = open_overlay();
    report(
        &mut app,
        1,
        "Bash",
        CallState::Completed,
        CallReport { result: Some(json!("\x1b[32mok\x1b[0m")), ..CallReport::default() },
    );
    for key in [Key::Tab, Key::Tab, Key::Tab, Key::Enter] {
        app.press(key);
    }
    assert!(app.ui.scene().texts().any(|text| text.paragraph.content() == "ok"));
}

#[test]
fn a_card_at_the_end_opens_where_it_is_and_then_glides_into_view() {
    let mut app = open_overlay();
    for slot in 0..60 {
        add_to_overlay(&mut app, say(slot, "Filler"));
    }
    report(
        &mut app,
        60,
        "Bash",
        CallState::Completed,
        CallReport { result: Some(json!("a\nb\nc")), ..CallReport::default() },
    );
    let before = app.bounds_of("Run");
    app.click("Run");
    assert_eq!(app.bounds_of("Run"), before);
    app.wait(SECOND);
    assert!(app.bounds_of("a\nb\nc").height == 60.0);
    assert!(!app.shows("Jump to latest"));
}

#[test]
fn a_huge_result_costs_only_what_shows_and_its_end_can_be_reached() {
    let mut app = open_overlay();
    let lines: Vec<_> = (0..200_000).map(|line| line.to_string()).chain(["FAILED".to_owned()]).collect();
    let work = app.measure(|app| {
        report(
            app,
            1,
            "Bash",
            CallState::Completed,
            CallReport { result: Some(json!(lines)), ..CallReport::default() },
        );
        app.click("Run");
        app.click("Show Raw");
        app.press(Key::End);
    });
    assert!(app.shows("FAILED"));
    assert!(work.bytes_shaped < 4_000, "{work:?}");
}
