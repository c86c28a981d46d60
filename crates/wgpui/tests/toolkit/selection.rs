use std::time::Duration;

use wgpui::{Id, Input, Key, Mark, Point, list, row};

use crate::support::{App, Driver, Message, SEEDS, SETTLE, State, WINDOW, lines, start_with, whole};

fn left() -> Id {
    Id::new("left")
}

fn right() -> Id {
    Id::new("right")
}

/// Two lists side by side that show the same lines.
fn two_threads() -> App {
    start_with(State::with_lines(100), |state| {
        let thread = |id| list(id, lines(state).take_keys().on_copy(Message::Copied));
        row().grow().align_stretch().child(thread(left())).child(thread(right()))
    })
}

fn copied_list(app: &mut App) -> Option<Id> {
    app.shortcut('c');
    match app.take_messages().pop()? {
        Message::Copied(selection) => Some(selection.list),
        _ => None,
    }
}

fn mark(item: u128, byte: usize) -> Mark {
    Mark { item, row: 0, part: 0, byte }
}

#[test]
fn a_copy_names_the_list_that_was_dragged_in() {
    let mut app = two_threads();

    app.drag_and_release(Point::new(0.0, 10.0), Point::new(200.0, 50.0));
    assert_eq!(app.ui.selection().unwrap().marks, mark(1000, 0)..mark(1002, 7));
    assert_eq!(copied_list(&mut app), Some(left()));

    app.drag_and_release(Point::new(300.0, 10.0), Point::new(500.0, 50.0));
    assert_eq!(copied_list(&mut app), Some(right()));
}

#[test]
fn select_all_and_the_scrolling_keys_go_to_the_list_that_was_last_clicked() {
    let mut app = two_threads();

    app.click_at(Point::new(100.0, 10.0));
    app.shortcut('a');
    assert_eq!(copied_list(&mut app), Some(left()));

    app.press(Key::End);
    assert_eq!(app.bounds_of("Line 99.").x, 0.0);
}

#[test]
fn a_double_click_selects_a_word_and_escape_clears_it() {
    let mut app = two_threads();

    app.click_at(Point::new(10.0, 30.0));
    app.click_at(Point::new(10.0, 30.0));
    assert_eq!(app.ui.selection().unwrap().marks, mark(1001, 0)..mark(1001, 4));

    app.press(Key::Escape);
    assert_eq!(copied_list(&mut app), None);
}

#[test]
fn a_drag_below_the_list_scrolls_it_and_stops_on_release() {
    let mut app = two_threads();
    let below = Point::new(100.0, WINDOW.height + 50.0);

    app.drag(Point::new(0.0, 10.0), below);
    app.wait(SETTLE);
    app.input(Input::PointerReleased(below));
    app.wait(SETTLE);

    assert_eq!(app.ui.selection().unwrap().marks, mark(1000, 0)..mark(1099, 8));
    assert!(app.is_idle());
}

#[test]
fn a_long_press_copies_its_item_when_the_finger_lifts() {
    let mut app = two_threads();
    let point = Point::new(320.0, 50.0);

    app.touch(point);
    app.wait(Duration::from_millis(600));
    app.input(Input::PointerReleased(point));

    let [Message::Copied(selection)] = &app.state().received[..] else {
        panic!("{:?}", app.state().received)
    };
    assert_eq!(selection.list, right());
    assert_eq!(selection.marks.start.item, 1002);
    assert_eq!(selection.marks.end.item, 1002);
}

#[test]
fn a_drag_selects_the_same_in_both_directions() {
    let mut app = two_threads();
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut point = || Point::new(whole(&mut rng, 0..60), whole(&mut rng, 10..390));
        let one = point();
        let other = point();

        app.drag_and_release(one, other);
        let forwards = app.ui.selection();
        app.drag_and_release(other, one);

        assert_eq!(app.ui.selection(), forwards, "seed {seed}");
    }
}
