use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use wgpui::{
    Anchor, Command, Element, Id, Input, Key, LazyRow, List, Point, Scroll, Wheel, column, list, text,
};

use crate::support::{
    App, Driver, LINE_HEIGHT, Message, SEEDS, SETTLE, STYLE, State, WINDOW, button, line, lines, start,
    start_with, whole,
};

const MIDDLE: Point = Point::new(300.0, 200.0);
const ROWS_ON_SCREEN: usize = (WINDOW.height / LINE_HEIGHT) as usize;

fn id() -> Id {
    Id::new("list")
}

fn plain(count: u128) -> App {
    start_with(State::with_lines(count), |state| list(id(), lines(state).take_keys()))
}

fn following(count: u128) -> App {
    start_with(State::with_lines(count), |state| {
        list(id(), lines(state).follow_end(column().child(button("Jump"))))
    })
}

#[test]
fn a_million_rows_cost_one_screenful() {
    let asked = Rc::new(Cell::new(0));
    let counter = Rc::clone(&asked);
    let mut app = start(move |_| {
        let counter = Rc::clone(&counter);
        let rows = List::from_fn(1_000_000, move |index| {
            counter.set(counter.get() + 1);
            LazyRow::new(index, |index| text(line(index as u128), STYLE))
        });
        list(id(), rows)
    });
    assert_eq!(app.ui.take_work().rows_laid_out, ROWS_ON_SCREEN);
    assert_eq!(asked.take(), ROWS_ON_SCREEN);

    app.run(Command::Scroll(id(), Scroll::End));

    assert!(app.shows("Line 999999."));
    assert_eq!(asked.take(), ROWS_ON_SCREEN);
}

#[test]
fn scrolling_lays_out_only_the_rows_that_come_into_view() {
    let mut app = plain(1000);

    let down = app.measure(|app| app.scroll_at(MIDDLE, 3.0 * LINE_HEIGHT));
    let back = app.measure(|app| app.scroll_at(MIDDLE, -3.0 * LINE_HEIGHT));

    assert_eq!(down.rows_laid_out, 3);
    assert_eq!(down.screens_laid_out, 0);
    assert_eq!(back.rows_laid_out, 0);
}

#[test]
fn only_the_row_whose_data_changed_is_built_again() {
    let mut app = plain(1000);

    let work = app.measure(|app| app.change(|state| state.lines[4].1 = "Renamed".to_owned()));

    assert!(app.shows("Renamed"));
    assert_eq!(work.rows_laid_out, 1);
}

#[test]
fn equal_data_drawn_by_another_function_is_another_row() {
    fn loud(word: &str) -> Element<'static, Message> {
        text(word.to_uppercase(), STYLE)
    }
    fn quiet(word: &str) -> Element<'static, Message> {
        text(word, STYLE)
    }
    let mut app = start(|state| {
        list(id(), List::from_fn(1, |_| LazyRow::new("hello", if state.flag { loud } else { quiet })))
    });

    app.change(|state| state.flag = true);

    assert!(app.shows("HELLO"));
}

#[test]
fn a_timed_row_is_built_again_only_when_it_expires() {
    let mut app = start(|_| {
        let clock = |_| {
            LazyRow::timed((), |(), now| {
                text(format!("At {}", now.0), STYLE).expires(now + Duration::from_secs(1))
            })
        };
        list(id(), List::from_fn(1, clock))
    });

    let work = app.measure(|app| app.wait(Duration::from_millis(2500)));

    assert!(app.shows("At 2000"));
    assert_eq!(work.frames, 2);
}

#[test]
fn a_list_follows_its_end_until_the_reader_scrolls_up() {
    let mut app = following(100);
    app.change(|state| state.lines.push((2000, "First new".to_owned())));
    assert_eq!(app.bounds_of("First new").bottom(), WINDOW.height);
    assert!(!app.shows("Jump"));

    app.scroll_at(MIDDLE, -100.0);
    let before = app.bounds_of("Line 90.");
    let work = app.measure(|app| app.change(|state| state.lines.push((2001, "Second new".to_owned()))));

    assert_eq!(app.bounds_of("Line 90."), before);
    assert_eq!(work.rows_laid_out, 0);
    assert!(app.shows("Jump"));
}

#[test]
fn what_is_on_screen_stands_still_whatever_changes_off_it() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut app = plain(200);
        app.scroll_at(MIDDLE, 100.0 * LINE_HEIGHT + whole(&mut rng, 0..20));
        let before = app.bounds_of("Line 105.");

        for step in 0..10 {
            app.change(|state| match rng.u8(..4) {
                0 => state.lines.insert(0, (999 - step, "Older\nand taller".to_owned())),
                1 => drop(state.lines.remove(rng.usize(..50))),
                2 => state.lines[rng.usize(..50)].1.push_str("\nmore"),
                _ => drop(state.lines.pop()),
            });
            assert_eq!(app.bounds_of("Line 105."), before, "seed {seed}");
        }
    }
}

#[test]
fn any_scrolling_lands_where_a_plain_sum_says() {
    let range = 60.0 * LINE_HEIGHT - WINDOW.height;
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut app = plain(60);
        let mut offset: f32 = 0.0;
        for _ in 0..10 {
            let distance = whole(&mut rng, -500..500);
            app.scroll_at(MIDDLE, distance);
            offset = (offset + distance).clamp(0.0, range);

            let whole_row = (offset / LINE_HEIGHT).ceil();
            assert_eq!(
                app.bounds_of(&line(whole_row as u128)).y,
                whole_row * LINE_HEIGHT - offset,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_notch_is_spread_over_frames_and_then_reported_once() {
    let mut app =
        start_with(State::with_lines(100), |state| list(id(), lines(state).on_scroll(Message::Scrolled)));

    app.input(Input::Wheel(MIDDLE, Wheel::Notch(70.0)));
    assert!(app.shows("Line 1."));
    app.wait(SETTLE);

    assert!(app.is_idle());
    let [Message::Scrolled(Scroll::At(Anchor { item: 1003, offset, .. }))] = app.state().received[..] else {
        panic!("{:?}", app.state().received);
    };
    assert!((offset - 10.0).abs() < 0.01, "{offset}");
}

#[test]
fn keys_and_commands_move_a_list() {
    let mut app = plain(100);

    app.press(Key::End);
    assert!(app.shows("Line 99."));
    app.press(Key::Home);
    assert!(app.shows("Line 0."));
    app.run(Command::Scroll(id(), Scroll::Reveal(1050)));
    assert_eq!(app.bounds_of("Line 50.").bottom(), WINDOW.height);
}

#[test]
fn dragging_the_thumb_to_the_bottom_reaches_the_last_row() {
    let mut app = plain(1000);

    app.drag(Point::new(WINDOW.width - 6.0, 10.0), Point::new(WINDOW.width - 6.0, WINDOW.height));

    assert!(app.shows("Line 999."));
}

#[test]
fn a_list_that_goes_under_a_moving_finger_is_not_flung_for_ever() {
    let mut app =
        start_with(
            State::with_lines(100),
            |state| {
                if state.flag { column() } else { list(id(), lines(state)) }
            },
        );
    let at = |y| Point::new(100.0, y);
    app.swipe(at(300.0), &[at(250.0), at(200.0)]);

    app.change(|state| state.flag = true);
    app.input(Input::PointerMoved(at(150.0)));
    app.input(Input::PointerReleased(at(150.0)));
    app.draw();

    assert!(app.is_idle());
}

#[test]
fn a_list_in_a_row_scrolls_and_comes_to_rest() {
    let mut app = start(|_| {
        let inner = |()| {
            let rows =
                List::from_fn(100, |index| LazyRow::new(index, |index| text(line(index as u128), STYLE)));
            column().height(200.0).child(list(Id::new("inner"), rows))
        };
        list(Id::new("outer"), List::from_fn(1, move |_| LazyRow::new((), inner)))
    });

    app.input(Input::Wheel(Point::new(50.0, 50.0), Wheel::Notch(20.0 * LINE_HEIGHT)));
    app.wait(SETTLE);

    assert!(app.shows(&line(20)));
    assert!(app.is_idle());
}
