use accesskit::{Action, Orientation};
use kittest::{NodeT, Queryable};
use wgpui::{
    Cursor, CursorIcon, Element, Id, Input, Key, PaneSize, Point, Role, Side, Size, Split, column, split,
};

use crate::support::{App, Driver, Message, SEEDS, SETTLE, State, WINDOW, button, region, start_with, whole};

const MIN: f32 = 100.0;
const REST_MIN: f32 = 150.0;
const ON_DIVIDER: Point = Point::new(200.0, 100.0);
const COLLAPSED: PaneSize = PaneSize { length: 200.0, is_collapsed: true };

fn divider(state: &State, index: usize, side: Side) -> Split<Message> {
    let on_resize = move |size| Message::Resized(index, size);
    Split::new(format!("Divider {index}"), side, state.sizes[index], on_resize).min(MIN).rest_min(REST_MIN)
}

fn with_sizes(lengths: &[f32], view: impl Fn(&State) -> Element<'_, Message> + 'static) -> App {
    start_with(
        State { sizes: lengths.iter().copied().map(PaneSize::new).collect(), ..State::default() },
        view,
    )
}

fn two_panes(side: Side) -> App {
    with_sizes(&[200.0], move |state| {
        let pane = region("Pane").child(button("In pane"));
        let rest = region("Rest").child(button("In rest"));
        split(Id::new("split"), divider(state, 0, side).collapsible(), pane, rest)
    })
}

fn three_panes() -> App {
    with_sizes(&[150.0, 150.0], |state| {
        let rest = split(Id::new("inner"), divider(state, 1, Side::Right), region("Right"), region("Middle"));
        split(Id::new("outer"), divider(state, 0, Side::Left), region("Left"), rest)
    })
}

fn size(app: &App) -> PaneSize {
    app.state().sizes[0]
}

fn drag_divider(app: &mut App, label: &str, by: Point) {
    let from = app.bounds_of(label).center();
    app.drag_and_release(from, from + by);
}

fn focus_divider(app: &mut App) {
    app.press(Key::Tab);
    app.press(Key::Tab);
}

#[test]
fn a_drag_away_from_the_side_grows_the_pane() {
    for (side, by) in [
        (Side::Left, Point::new(30.0, 5.0)),
        (Side::Right, Point::new(-30.0, 5.0)),
        (Side::Top, Point::new(5.0, 30.0)),
        (Side::Bottom, Point::new(5.0, -30.0)),
    ] {
        let mut app = two_panes(side);

        drag_divider(&mut app, "Divider 0", by);

        let pane = app.bounds_of("Pane");
        let length = if matches!(side, Side::Left | Side::Right) { pane.width } else { pane.height };
        assert_eq!(size(&app), PaneSize::new(230.0), "{side:?}");
        assert_eq!(length, 230.0, "{side:?}");
    }
}

#[test]
fn a_drag_stops_at_each_panes_minimum() {
    let mut app = two_panes(Side::Left);

    app.drag(ON_DIVIDER, Point::new(5000.0, 100.0));
    assert_eq!(app.bounds_of("Rest").width, REST_MIN);
    app.input(Input::PointerMoved(Point::new(60.0, 100.0)));
    assert_eq!(size(&app), PaneSize::new(MIN));
}

#[test]
fn a_drag_stops_at_the_maximum_and_collapses_only_what_may_collapse() {
    let mut app = with_sizes(&[200.0], |state| {
        split(Id::new("split"), divider(state, 0, Side::Left).max(250.0), column(), column())
    });

    app.drag(ON_DIVIDER, Point::new(400.0, 100.0));
    assert_eq!(size(&app), PaneSize::new(250.0));
    app.input(Input::PointerMoved(Point::new(0.0, 100.0)));
    assert_eq!(size(&app), PaneSize::new(MIN));
}

#[test]
fn a_drag_past_half_the_minimum_collapses_the_pane_and_another_opens_it() {
    let mut app = two_panes(Side::Left);

    app.drag(ON_DIVIDER, Point::new(120.0, 100.0));
    app.input(Input::PointerMoved(Point::new(40.0, 100.0)));
    app.input(Input::PointerReleased(Point::new(40.0, 100.0)));
    assert_eq!(size(&app), COLLAPSED);
    assert!(!app.shows("In pane"));

    app.drag_and_release(Point::new(5.0, 100.0), Point::new(165.0, 100.0));
    assert_eq!(size(&app), PaneSize::new(160.0));
}

#[test]
fn a_click_changes_nothing_and_a_double_click_collapses() {
    let mut app = two_panes(Side::Left);

    app.click_at(ON_DIVIDER);
    assert_eq!(app.take_messages(), []);
    app.click_at(ON_DIVIDER);
    assert_eq!(size(&app), COLLAPSED);
}

#[test]
fn escape_puts_a_dragged_divider_back() {
    let mut app = two_panes(Side::Left);

    app.drag(ON_DIVIDER, Point::new(300.0, 100.0));
    app.press(Key::Escape);
    app.input(Input::PointerMoved(Point::new(320.0, 100.0)));

    assert_eq!(size(&app), PaneSize::new(200.0));
}

#[test]
fn a_drag_that_returns_between_two_frames_ends_where_it_began() {
    let mut app = two_panes(Side::Left);
    app.drag(ON_DIVIDER, ON_DIVIDER);

    app.ui.input(Input::PointerMoved(Point::new(300.0, 100.0)), app.now);
    app.input(Input::PointerMoved(ON_DIVIDER));

    assert_eq!(size(&app), PaneSize::new(200.0));
}

#[test]
fn the_handle_is_wider_than_the_line_and_shows_a_resize_cursor() {
    let mut app = two_panes(Side::Left);

    app.input(Input::PointerMoved(Point::new(203.0, 10.0)));
    assert_eq!(app.ui.cursor_icon(), CursorIcon::ColResize);
    assert_eq!(app.ui.cursor(), Cursor::Default);
    app.drag(Point::new(203.0, 10.0), Point::new(590.0, 10.0));
    assert_eq!(app.ui.cursor_icon(), CursorIcon::ColResize);
    app.input(Input::PointerReleased(Point::new(590.0, 10.0)));
    assert_eq!(app.ui.cursor_icon(), CursorIcon::Pointer);
}

#[test]
fn a_finger_near_the_divider_drags_it_but_still_taps_what_is_there() {
    let mut app = two_panes(Side::Left);
    let near = Point::new(215.0, 10.0);

    app.touch(near);
    app.input(Input::PointerReleased(near));
    assert_eq!(app.take_messages(), [crate::support::pressed("In rest")]);

    app.swipe(near, &[Point::new(230.0, 10.0), Point::new(255.0, 10.0)]);
    assert_eq!(size(&app), PaneSize::new(240.0));
    app.input(Input::PointerLeft);
    assert_eq!(size(&app), PaneSize::new(200.0));
}

#[test]
fn the_divider_lies_between_its_panes_for_tab_and_takes_the_keys() {
    let mut app = two_panes(Side::Left);
    focus_divider(&mut app);
    assert_eq!(app.focused().as_deref(), Some("Divider 0"));

    for (key, expected) in [
        (Key::Enter, COLLAPSED),
        (Key::Right, PaneSize::new(200.0)),
        (Key::Right, PaneSize::new(216.0)),
        (Key::End, PaneSize::new(WINDOW.width - REST_MIN - 1.0)),
        (Key::Home, PaneSize::new(MIN)),
        (Key::Left, PaneSize::new(MIN).toggled()),
        (Key::Enter, PaneSize::new(MIN)),
    ] {
        app.press(key);
        assert_eq!(size(&app), expected, "{key:?}");
    }
    app.press_shifted(Key::Right);
    assert_eq!(size(&app), PaneSize::new(MIN + 64.0));
}

#[test]
fn a_screen_reader_finds_a_splitter_with_a_value_and_can_move_it() {
    let mut app = two_panes(Side::Left);

    app.perform("Divider 0", Action::Increment);

    let node = app.root().get_by_role(Role::Splitter).accesskit_node();
    assert_eq!(node.orientation(), Some(Orientation::Vertical));
    assert_eq!(node.numeric_value(), Some(216.0));
    assert_eq!(node.max_numeric_value(), Some(449.0));
}

#[test]
fn a_narrow_window_squeezes_the_pane_without_forgetting_its_size() {
    let mut app = two_panes(Side::Left);

    app.resize_window(Size::new(301.0, 400.0));
    assert_eq!(app.bounds_of("Pane").width.round(), 150.0);
    app.resize_window(Size::new(201.0, 400.0));
    assert_eq!(app.bounds_of("Pane").width, MIN);
    app.resize_window(WINDOW);

    assert_eq!(app.bounds_of("Pane").width, 200.0);
    assert_eq!(app.take_messages(), []);
    assert_eq!(app.measure(|app| app.wait(SETTLE)).frames, 0);
}

#[test]
fn a_stored_length_that_makes_no_sense_still_lays_out() {
    for (stored, shown) in [(f32::NAN, MIN), (-5.0, MIN), (1e30, 449.0), (f32::INFINITY, 449.0)] {
        let mut app = two_panes(Side::Left);

        app.change(|state| state.sizes[0] = PaneSize::new(stored));

        assert_eq!(app.bounds_of("Pane").width.round(), shown, "{stored}");
    }
}

#[test]
fn three_panes_always_tile_the_window_and_keep_their_minimums() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut app = three_panes();
        for _ in 0..8 {
            match rng.u8(..3) {
                2 => app.resize_window(Size::new(whole(&mut rng, 352..900), 400.0)),
                index => drag_divider(
                    &mut app,
                    &format!("Divider {index}"),
                    Point::new(whole(&mut rng, -600..600), 0.0),
                ),
            }

            let [left, middle, right] =
                ["Left", "Middle", "Right"].map(|label| app.bounds_of(label).width.round());
            assert_eq!(left + middle + right + 2.0, app.ui.environment().viewport.width, "seed {seed}");
            assert!(left >= MIN, "seed {seed}: {left}");
            assert!(middle >= REST_MIN, "seed {seed}: {middle}");
            assert!(right >= MIN, "seed {seed}: {right}");
        }
    }
}
