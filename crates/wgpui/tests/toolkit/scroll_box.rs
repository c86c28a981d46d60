use accesskit::Action;
use kittest::{NodeT, Queryable};
use wgpui::{
    Command, Edges, Element, Id, Input, Key, LazyRow, List, Point, Scroll, Wheel, column, list, scroll_box,
};

use crate::support::{
    App, BUTTON_HEIGHT, Driver, Message, SEEDS, SETTLE, State, WINDOW, button, buttons, line, lines, pressed,
    region, start, start_with, whole,
};

const INSIDE: Point = Point::new(100.0, 100.0);
const HEIGHT: f32 = 200.0;
const RANGE: f32 = 20.0 * BUTTON_HEIGHT - HEIGHT;

fn boxed<'a>(label: &str, content: Element<'a, Message>) -> Element<'a, Message> {
    scroll_box(Id::new(label), content).label(label)
}

/// Twenty buttons in a box that shows five.
fn simple() -> App {
    start(|_| boxed("Box", buttons(0..20)).height(HEIGHT))
}

/// That box at the top of another, which fills the window and can scroll as far.
fn nested() -> App {
    start(|_| {
        boxed("Outer", column().child(boxed("Box", buttons(0..20)).height(HEIGHT)).child(buttons(20..40)))
    })
}

/// How far a screen reader is told that the box is scrolled, to the nearest pixel.
fn offset(app: &App, label: &str) -> Option<f32> {
    app.root().get_by_label(label).accesskit_node().scroll_y().map(|offset| offset.round() as f32)
}

#[test]
fn a_box_is_as_tall_as_its_content_until_something_limits_it() {
    let short = start(|_| boxed("Box", buttons(0..2)));
    let capped = start(|_| boxed("Box", buttons(0..20)).max_height(100.0));
    let tall = start(|_| boxed("Box", buttons(0..20)));

    assert_eq!(short.bounds_of("Box").height, 2.0 * BUTTON_HEIGHT);
    assert_eq!(offset(&short, "Box"), None);
    assert_eq!(capped.bounds_of("Box").height, 100.0);
    assert_eq!(tall.bounds_of("Box").height, WINDOW.height);
}

#[test]
fn the_padding_under_the_content_can_be_reached() {
    let mut app = start(|_| boxed("Box", buttons(0..20)).height(HEIGHT).padding(Edges::all(16.0)));

    app.scroll_at(INSIDE, 10_000.0);

    assert_eq!(app.bounds_of("Line 19.").bottom(), HEIGHT - 16.0);
}

#[test]
fn scrolling_paints_one_frame_and_lays_nothing_out() {
    let mut app = simple();

    let work = app.measure(|app| {
        app.scroll_at(INSIDE, 100.0);
        app.wait(SETTLE);
    });

    assert_eq!(app.bounds_of("Line 3.").y, 3.0 * BUTTON_HEIGHT - 100.0);
    assert_eq!(work, wgpui::Work { frames: 1, ..wgpui::Work::default() });
}

#[test]
fn a_wheel_at_the_end_draws_nothing() {
    let mut app = simple();

    assert_eq!(app.measure(|app| app.scroll_at(INSIDE, -100.0)).frames, 0);
}

#[test]
fn only_what_shows_is_in_the_scene() {
    let app = start(|_| {
        boxed("Box", column().children((0..500).map(|index| wgpui::text(line(index), crate::support::STYLE))))
    });

    assert_eq!(app.ui.scene().texts().count(), 20);
}

#[test]
fn clicks_follow_the_content_and_miss_what_is_clipped() {
    let mut app = simple();
    app.scroll_at(INSIDE, 2.0 * BUTTON_HEIGHT);

    app.click_at(Point::new(100.0, 10.0));
    app.click_at(Point::new(100.0, HEIGHT + 10.0));

    assert_eq!(app.take_messages(), [pressed("Line 2.")]);
    assert!(!app.shows("Line 7."));
}

#[test]
fn a_notch_is_spread_over_frames_and_comes_to_rest() {
    let mut app = simple();

    app.input(Input::Wheel(INSIDE, Wheel::Notch(66.0)));
    assert!(offset(&app, "Box") < Some(66.0));
    app.wait(SETTLE);

    assert_eq!(offset(&app, "Box"), Some(66.0));
    assert!(app.is_idle());
}

#[test]
fn a_finger_pans_and_flings_without_pressing_anything() {
    let mut app = simple();
    let path = [170.0, 160.0, 150.0].map(|y| Point::new(100.0, y));

    app.swipe(Point::new(100.0, 190.0), &path);
    assert_eq!(offset(&app, "Box"), Some(20.0));
    app.input(Input::PointerReleased(path[2]));
    app.wait(SETTLE);

    assert!(offset(&app, "Box") > Some(100.0));
    assert_eq!(app.take_messages(), []);
}

#[test]
fn the_thumb_reaches_the_middle_and_the_end() {
    let mut app = simple();
    let on_thumb = Point::new(WINDOW.width - 6.0, 10.0);
    let travel = 0.75 * (HEIGHT - 6.0);

    app.drag(on_thumb, on_thumb + Point::new(0.0, travel / 2.0));
    assert_eq!(offset(&app, "Box"), Some(RANGE / 2.0));
    app.input(Input::PointerMoved(on_thumb + Point::new(0.0, 1000.0)));
    assert_eq!(offset(&app, "Box"), Some(RANGE));
}

#[test]
fn a_box_that_overflows_takes_the_focus_and_the_keys() {
    let mut app = simple();
    app.press(Key::Tab);
    assert_eq!(app.focused().as_deref(), Some("Box"));

    for (key, expected) in [
        (Key::Down, 44.0),
        (Key::Character(' '), 219.0),
        (Key::End, RANGE),
        (Key::PageUp, 425.0),
        (Key::Home, 0.0),
    ] {
        app.press(key);
        app.wait(SETTLE);
        assert_eq!(offset(&app, "Box"), Some(expected), "{key:?}");
    }
}

#[test]
fn a_box_that_fits_is_no_stop_for_tab() {
    let mut app = start(|_| boxed("Box", buttons(0..2)));

    app.press(Key::Tab);

    assert_eq!(app.focused().as_deref(), Some("Line 0."));
}

#[test]
fn the_focus_is_always_wholly_in_view_through_both_boxes() {
    let mut app = nested();
    app.press(Key::Tab);
    app.press(Key::Tab);

    for index in 0..40 {
        app.press(Key::Tab);
        assert_eq!(app.bounds_of(&line(index)).height, BUTTON_HEIGHT, "going down to {index}");
    }
    for index in (0..39).rev() {
        app.press_shifted(Key::Tab);
        assert_eq!(app.bounds_of(&line(index)).height, BUTTON_HEIGHT, "going up to {index}");
    }
}

#[test]
fn a_focus_command_scrolls_its_element_into_view() {
    let mut app = start(|_| boxed("Box", buttons(0..20).child(button("Last").id(Id::new("last")))));

    app.run(Command::Focus(Id::new("last")));

    assert_eq!(app.focused().as_deref(), Some("Last"));
    assert_eq!(app.bounds_of("Last").bottom(), WINDOW.height);
}

#[test]
fn a_scroll_command_waits_for_the_box_and_counts_new_content() {
    let mut app = start(|state| match (state.flag, state.lines.len()) {
        (false, _) => column(),
        (true, extra) => boxed("Box", buttons(0..20 + extra as u128)),
    });

    app.run(Command::Scroll(Id::new("Box"), Scroll::End));
    app.change(|state| state.flag = true);
    assert!(app.shows("Line 19."));

    app.ui.send(Message::Run(Command::Scroll(Id::new("Box"), Scroll::End)), app.now);
    app.change(|state| state.lines.push((0, String::new())));
    assert!(app.shows("Line 20."));
}

#[test]
fn content_that_shrinks_leaves_no_gap() {
    let mut app = start(|state| boxed("Box", buttons(0..if state.flag { 6 } else { 20 })).height(HEIGHT));
    app.scroll_at(INSIDE, RANGE);

    app.change(|state| state.flag = true);

    assert_eq!(app.bounds_of("Line 5.").bottom(), HEIGHT);
}

#[test]
fn a_screen_reader_can_turn_the_page() {
    let mut app = simple();

    app.perform("Box", Action::ScrollDown);
    app.wait(SETTLE);

    assert_eq!(offset(&app, "Box"), Some(175.0));
}

#[test]
fn an_inner_box_hands_on_exactly_what_it_cannot_use() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut app = nested();
        let mut inner: f32 = 0.0;
        let mut outer: f32 = 0.0;
        // Until the inner box has moved from under the pointer.
        for _ in 0..12 {
            let distance = whole(&mut rng, -250..400);
            app.scroll_at(Point::new(100.0, 1.0), distance);
            app.wait(SETTLE);

            let used = (inner + distance).clamp(0.0, RANGE) - inner;
            inner += used;
            outer = (outer + distance - used).clamp(0.0, RANGE);
            assert_eq!(offset(&app, "Outer"), Some(outer), "seed {seed}");
            if outer >= HEIGHT - 1.0 {
                break;
            }
            assert_eq!(offset(&app, "Box"), Some(inner), "seed {seed}");
        }
    }
}

#[test]
fn a_box_in_a_row_hands_on_to_its_list() {
    let mut app = start(|_| {
        let rows = List::from_fn(20, |index| {
            LazyRow::new(index, |index| match index {
                0 => boxed("Box", buttons(0..20)).height(HEIGHT),
                _ => region(&format!("Row {index}.")).height(BUTTON_HEIGHT),
            })
        });
        list(Id::new("list"), rows)
    });

    app.scroll_at(INSIDE, RANGE + 30.0);

    assert_eq!(offset(&app, "Box"), Some(RANGE));
    assert_eq!(app.bounds_of("Row 1.").y, HEIGHT - 30.0);
}

#[test]
fn a_list_in_a_box_hands_on_once_it_is_at_its_end() {
    let mut app = start_with(State::with_lines(30), |state| {
        let inner = column().height(HEIGHT).child(list(Id::new("list"), lines(state)));
        boxed("Outer", column().child(inner).child(buttons(100..120)))
    });

    app.scroll_at(INSIDE, 1000.0);
    assert_eq!(offset(&app, "Outer"), Some(0.0));
    app.scroll_at(INSIDE, 30.0);
    assert_eq!(offset(&app, "Outer"), Some(30.0));
    app.scroll_at(INSIDE, -10.0);
    assert_eq!(offset(&app, "Outer"), Some(30.0));
}
