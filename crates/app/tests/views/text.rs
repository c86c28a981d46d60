//! Selecting, copying and finding, and text that is too much.

use autopilot_app::samples::{self, DRAWN, RICH_REPLY, START};
use autopilot_app::theme::DARK;
use autopilot_model::Timer;
use autopilot_model::storage::Appearance;
use autopilot_protocol::client::{Request as Asked, RoomEvent};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::{CallReport, CallState, Place, ThreadOp, Voice};
use autopilot_protocol::room::Page;
use kittest::{NodeT, Queryable};
use serde_json::{Value, json};
use wgpui::harness::Harness;
use wgpui::{Input, Key, KeyPress, Modifiers, Point, PointerKind, Rect, Request, Role, Size};

use crate::room::Team;
use crate::{App, SECOND, add_to_overlay, add_to_room, open_overlay, requests, say};

pub(crate) const PHONE: Size = Size::new(360.0, 740.0);

pub(crate) fn sample(viewport: Size) -> App {
    Harness::new(samples::room(Appearance::Dark, viewport, Vec::new()), DRAWN)
}

fn wide() -> App {
    sample(Size::new(1000.0, 900.0))
}

fn clipboard(app: &mut App) -> String {
    let copied = |request| if let Request::Copy(text) = request { Some(text) } else { None };
    app.ui.take_requests().into_iter().filter_map(copied).next_back().unwrap_or_default()
}

fn copy(app: &mut App) -> String {
    app.shortcut('c');
    clipboard(app)
}

/// On the first line of `bounds`, `x` from its left.
fn first_line(bounds: Rect, x: f32) -> Point {
    Point::new(bounds.x + x, bounds.y + 10.0)
}

fn stream(offset: usize, text: &str) -> ThreadOp {
    let sender = "claude".to_owned();
    ThreadOp::Stream {
        place: Place(9_000, 0),
        sender,
        voice: Voice::Assistant,
        offset,
        text: text.to_owned(),
    }
}

fn finished(slot: u64, result: Value) -> ThreadOp {
    samples::call(
        slot,
        "Bash",
        CallState::Completed,
        START,
        CallReport { result: Some(result), ..CallReport::default() },
    )
}

#[test]
fn clicks_select_a_word_and_a_line_and_whole_blocks_are_copied_as_their_source() {
    let mut app = wide();
    let word = first_line(app.bounds_of("The cart applied"), 40.0);
    app.click_at(word);
    assert_eq!(copy(&mut app), "");
    app.click_at(word);
    assert_eq!(copy(&mut app), "cart");
    app.click_at(word);
    assert_eq!(copy(&mut app), RICH_REPLY.lines().next().unwrap());

    app.wait(SECOND);
    let from = app.bounds_of("Find the cause");
    let to = app.bounds_of("Release");
    app.drag(first_line(to, 200.0), first_line(from, 0.0));
    assert_eq!(copy(&mut app), "- [x] Find the cause\n  1. Reproduce it\n- [ ] Release");
    app.input(Input::PointerReleased(from.center()));

    app.shortcut('a');
    assert_eq!(
        copy(&mut app),
        format!(
            "Why is the total wrong?\n\nhttp_request /orders/7\n\nRun cargo test\n\n{}",
            RICH_REPLY.trim_end()
        )
    );
    app.type_text("draft");
    app.shortcut('a');
    assert_eq!(copy(&mut app), "draft");
}

#[test]
fn a_drag_goes_on_past_the_edge_and_holds_while_text_streams() {
    let mut app = open_overlay();
    for slot in 0..60 {
        add_to_overlay(&mut app, say(slot, &format!("Line {slot}.")));
    }
    add_to_overlay(&mut app, stream(0, "Still going"));
    let start = app.bounds_of("Line 58.");
    app.drag(first_line(start, 300.0), first_line(start, 0.0));
    add_to_overlay(&mut app, stream(11, &"\n\nand on".repeat(30)));
    assert_eq!(app.bounds_of("Line 58."), start);
    assert_eq!(copy(&mut app), "Line 58.".to_owned());

    app.input(Input::PointerMoved(Point::new(start.x, 0.0)));
    app.wait(2 * SECOND);
    app.input(Input::PointerReleased(Point::new(start.x, 0.0)));
    let lines: Vec<_> = (0..=58).map(|slot| format!("Line {slot}.")).collect();
    assert_eq!(copy(&mut app), lines.join("\n\n"));
    app.wait(3 * SECOND);
    assert_eq!(app.measure(|app| app.wait(SECOND)).frames, 0);
}

#[test]
fn code_is_coloured_scrolls_sideways_and_is_copied_without_its_fence() {
    let mut app = wide();
    let left = |app: &App| {
        app.ui.scene().texts().find(|text| text.paragraph.content().contains("fn total")).unwrap().origin.x
    };
    let before = left(&app);
    let code = app.bounds_of("fn total");
    let work = app.measure(|app| app.input(Input::WheelSideways(code.center(), 50.0)));
    assert_eq!(before - left(&app), 50.0);
    assert_eq!(work.rows_laid_out, 0);
    app.input(Input::WheelSideways(code.center(), -500.0));
    assert_eq!(left(&app), before);
    app.click("Copy code");
    assert_eq!(clipboard(&mut app), RICH_REPLY.split("```").nth(1).unwrap()["rust".len()..].trim());
    assert_eq!(
        colored(&app, DARK.faint),
        [
            "/// The price after the discount, which is applied once, however many lines the cart has and whichever currency it is in.",
            "// \"10% off\""
        ]
    );
}

/// The stretches that a span colours so.
fn colored(app: &App, color: wgpui::Color) -> Vec<String> {
    let runs = app.ui.scene().texts().flat_map(|text| text.paragraph.buffer().layout_runs());
    let stretch = |run: cosmic_text::LayoutRun| {
        let glyphs =
            run.glyphs.iter().filter(|glyph| glyph.color_opt.is_some_and(|own| own.as_rgba() == color.0));
        glyphs.map(|glyph| &run.text[glyph.start..glyph.end]).collect::<String>()
    };
    runs.map(stretch).filter(|text| !text.is_empty()).collect()
}

#[test]
fn output_keeps_its_colours_and_raw_json_its_order_and_digits() {
    let mut app = wide();
    app.click("Run, completed");
    assert!(app.shows("Compiling shop\n"));
    assert!(!app.shows("55%"));
    assert!(app.shows("32 lines left out"));
    assert_eq!(colored(&app, DARK.danger), ["FAILED"]);
    app.click("Run, completed");
    app.click("http_request, completed");
    app.click("Show Raw");
    assert!(
        app.shows("{\n  \"total\": 81.50,\n  \"id\": 123456789012345678901234567890,\n  \"paid\": true\n}")
    );
    assert!(colored(&app, DARK.accent).contains(&"\"total\"".to_owned()));
}

#[test]
fn nothing_that_has_streamed_in_moves_or_vanishes() {
    let mut app = Team::new(Size::new(1000.0, 900.0)).app;
    let source = RICH_REPLY.split_once("\n\n").unwrap().1.split_once("\n[^1]").unwrap().0.replace("~~", "");
    let mut before: Vec<(String, f32)> = Vec::new();
    for (offset, letter) in source.char_indices() {
        add_to_room(&mut app, stream(offset, &letter.to_string()));
        let texts: Vec<_> =
            app.ui.scene().texts().map(|text| (text.paragraph.content().to_owned(), text.origin.y)).collect();
        for (text, y) in before.iter().filter(|_| offset > 0) {
            assert!(
                texts.iter().any(|(now, at)| now.starts_with(text) && at == y),
                "{text:?} after {:?}",
                &source[..=offset]
            );
        }
        before = texts;
    }
    assert!(app.shows("90.00"));
    assert!(app.shows("need a refund."));
}

#[test]
fn find_counts_through_the_thread_and_opens_the_card_that_holds_a_match() {
    let mut app = wide();
    app.shortcut('f');
    app.type_text("CASE_2");
    assert!(app.shows("11 of 11"));
    assert!(app.shows("case_29 "));
    app.press(Key::Enter);
    assert!(app.shows("1 of 11"));
    app.press(KeyPress { key: Key::Enter, modifiers: Modifiers { shift: true, ..Modifiers::default() } });
    app.click("Previous match");
    assert!(app.shows("10 of 11"));
    let is_current = |quad: &&wgpui::Quad| quad.border_color == DARK.warning && quad.border.top > 0.0;
    assert_eq!(app.ui.scene().layers[0].quads.iter().filter(is_current).count(), 1);

    add_to_room(&mut app, say(20, "And **case**_2 again."));
    app.send(Timer::RecountMatches.into());
    assert!(app.shows("10 of 12"));
    app.press(Key::Enter);
    app.press(Key::Enter);
    assert!(app.shows("12 of 12"));
    assert!(!app.shows("case_40"));
    app.type_text("?");
    assert!(app.shows("No matches"));
    app.press(Key::Escape);
    app.type_text("x");
    assert_eq!(app.ui.field_state().unwrap().label, "Message");
}

#[test]
fn find_reads_older_history_and_reveals_a_match_that_is_off_to_the_side() {
    let mut team = Team::new(PHONE);
    team.receive(RoomEvent::Latest(Page { older: Some(500), ..Page::default() }));
    let mut app = team.app;
    for slot in 600..700 {
        add_to_room(&mut app, say(slot, "Filler"));
    }
    add_to_room(&mut app, say(650, &format!("```\n{}needle\n```", "hay ".repeat(100))));
    let asked_before = requests(&mut app);
    app.shortcut('f');
    app.type_text("needle");
    assert!(app.shows("1 of 1+"));
    assert!(
        asked_before
            .into_iter()
            .chain(requests(&mut app))
            .any(|request| matches!(request, Asked::Older(_, Seq(500))))
    );
    let current =
        app.ui.scene().layers[0].quads.iter().find(|quad| quad.border_color == DARK.warning).unwrap();
    assert_eq!(current.rect.intersection(current.clip), current.rect);
}

#[test]
fn huge_output_shows_both_ends_at_a_bounded_cost_and_can_be_had_whole() {
    let mut random = 1_u32;
    let noise = std::iter::repeat_with(|| {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (random >> 24) as u8
    });
    let noise = String::from_utf8_lossy(&noise.take(64 * 1024).collect::<Vec<_>>()).into_owned();
    for output in [
        "a line of a log that is about fifty bytes long ..\n".repeat(200_000),
        "x".repeat(5_000_000),
        noise + "\x18",
    ] {
        let mut app = open_overlay();
        let output = output + "FAILED";
        let work = app.measure(|app| {
            add_to_overlay(app, finished(1, json!(output)));
            app.click("Run, completed");
            assert!(app.shows("FAILED"));
            assert!(app.shows("left out"));
            app.click("Copy all");
            app.click("Save as a file");
            app.click("Show all");
        });
        assert!(work.bytes_shaped < 20_000, "{work:?}");
        let whole = autopilot_text::plain::plain(&output).into_owned();
        let requests = app.ui.take_requests();
        assert!(requests.contains(&Request::Save("autopilot-output.txt".to_owned(), whole.clone())));
        assert!(requests.contains(&Request::Copy(whole)));
    }
}

#[test]
fn hostile_messages_cost_a_screenful_and_are_copied_whole() {
    let table = format!("|{}\n|{}\n|{}|", "a|".repeat(3_000), "-|".repeat(3_000), "y".repeat(1_000_000));
    for source in [
        "x".repeat(1_000_000),
        format!("{} deep", ">".repeat(10_000)),
        format!("e{}", "\u{301}".repeat(20_000)),
        table,
    ] {
        let mut app = open_overlay();
        let work = app.measure(|app| add_to_overlay(app, say(1, &source)));
        assert!(work.bytes_shaped < 50_000, "{work:?}");
        assert!(work.elements_laid_out < 500, "{work:?}");
        assert_eq!(app.shows("cut here"), source.starts_with('|'));
        app.shortcut('a');
        assert!(copy(&mut app) == source);
    }
}

#[test]
fn right_to_left_text_starts_at_the_right() {
    let mut app = open_overlay();
    add_to_overlay(&mut app, say(1, "שלום abc"));
    let text = app.ui.scene().texts().find(|text| text.paragraph.content().starts_with('ש')).unwrap();
    let glyphs = text.paragraph.buffer().layout_runs().next().unwrap().glyphs;
    let first = glyphs.iter().find(|glyph| glyph.start == 0).unwrap();
    assert!((text.origin.x + first.x + first.w - app.bounds_of("שלום").right()).abs() < 1.0);
}

#[test]
fn a_long_press_copies_the_message_and_a_swipe_moves_code() {
    let mut app = sample(PHONE);
    let touch =
        |app: &mut App, at| app.input(Input::PointerPressed(at, PointerKind::Touch, Modifiers::default()));
    let at = app.bounds_of("Release").center();
    touch(&mut app, at);
    app.wait(SECOND);
    app.input(Input::PointerReleased(at));
    assert_eq!(clipboard(&mut app), RICH_REPLY.trim_end());
    assert!(
        app.root()
            .get_by_role(Role::Log)
            .children()
            .any(|said| said.accesskit_node().value().unwrap() == "Copied")
    );

    let cell = app.bounds_of("81.00");
    touch(&mut app, cell.center());
    for x in [20.0, 80.0] {
        app.input(Input::PointerMoved(cell.center() - Point::new(x, 0.0)));
    }
    assert_eq!(app.bounds_of("81.00").x, cell.x - 60.0);
}

#[test]
fn copying_everything_says_so_when_older_history_has_not_loaded() {
    let mut team = Team::wide();
    team.receive(RoomEvent::Latest(Page { older: Some(500), ..Page::default() }));
    add_to_room(&mut team.app, say(600, "- [x] פריט"));
    assert!(team.app.bounds_of("done").x >= team.app.bounds_of("פריט").right());
    team.app.shortcut('a');
    assert_eq!(copy(&mut team.app), "- [x] פריט");
    assert!(
        team.app
            .ui
            .scene()
            .texts()
            .any(|text| text.paragraph.content().starts_with("Copied what has loaded."))
    );
}

#[test]
fn a_flick_glides_on_and_comes_to_rest() {
    let mut app = Team::new(PHONE).app;
    for slot in 0..300 {
        add_to_room(&mut app, say(slot, &format!("Line {slot}.")));
    }
    let mut at = Point::new(180.0, 200.0);
    app.input(Input::PointerPressed(at, PointerKind::Touch, Modifiers::default()));
    for _ in 0..5 {
        app.wait(SECOND / 60);
        at.y += 40.0;
        app.input(Input::PointerMoved(at));
    }
    app.input(Input::PointerReleased(at));
    assert!(app.shows("Line 285."));
    app.wait(4 * SECOND);
    assert!(!app.shows("Line 285."));
    assert!(app.shows("Line 260."));
    assert_eq!(app.measure(|app| app.wait(SECOND)).frames, 0);
}
