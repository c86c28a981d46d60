use std::time::Duration;

use wgpui::{Edges, Point, Rect, Time, column, row, text};

use crate::support::{Driver, LINE_HEIGHT, SEEDS, SETTLE, STYLE, WINDOW, button, region, start, whole};

#[test]
fn shares_divide_what_fixed_sizes_padding_and_gaps_leave() {
    let app = start(|_| {
        let children = [region("fixed").width(100.0), region("one").share(1.0), region("three").share(3.0)];
        row().height(60.0).align_stretch().padding(Edges::all(10.0)).gap(40.0).children(children)
    });

    assert_eq!(app.bounds_of("fixed"), Rect::new(10.0, 10.0, 100.0, 40.0));
    assert_eq!(app.bounds_of("one"), Rect::new(150.0, 10.0, 100.0, 40.0));
    assert_eq!(app.bounds_of("three"), Rect::new(290.0, 10.0, 300.0, 40.0));
}

#[test]
fn text_wraps_unless_it_ends_in_an_ellipsis() {
    let app = start(|_| {
        let wrapped = text("wrapped words that need room", STYLE);
        column().width(120.0).child(wrapped).child(text("shortened words that need room", STYLE).ellipsis())
    });

    assert_eq!(app.bounds_of("wrapped").height, 2.0 * LINE_HEIGHT);
    assert_eq!(app.bounds_of("shortened").height, LINE_HEIGHT);
}

#[test]
fn a_placed_element_leaves_the_flow_and_is_cut_by_a_clip() {
    let app = start(|_| {
        let placed = region("placed").at(Point::new(80.0, 10.0)).square(50.0);
        column().square(100.0).clip().child(placed).child(region("flowing").height(10.0))
    });

    assert_eq!(app.bounds_of("placed"), Rect::new(80.0, 10.0, 20.0, 50.0));
    assert_eq!(app.bounds_of("flowing").y, 0.0);
}

#[test]
fn growing_children_tile_their_row() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let weights: Vec<_> = (0..rng.usize(1..8)).map(|_| whole(&mut rng, 1..9)).collect();
        let count = weights.len();
        let app = start(move |_| {
            let cell = |(index, weight): (usize, &f32)| region(&format!("cell {index}")).share(*weight);
            row().height(10.0).align_stretch().children(weights.iter().enumerate().map(cell))
        });

        let mut edge = 0.0;
        for index in 0..count {
            let cell = app.bounds_of(&format!("cell {index}"));
            assert!((cell.x - edge).abs() < 0.01, "seed {seed}: {cell:?} does not start at {edge}");
            edge = cell.right();
        }
        assert!((edge - WINDOW.width).abs() < 0.01, "seed {seed}: the cells end at {edge}");
    }
}

#[test]
fn an_unchanged_screen_is_neither_solved_nor_shaped_again() {
    let mut app = start(|_| text("Steady", STYLE));

    let work = app.measure(|app| app.change(|state| state.flag = true));

    assert_eq!(work.screens_laid_out, 1);
    assert_eq!(work.elements_laid_out, 0);
    assert_eq!(work.bytes_shaped, 0);
}

#[test]
fn hovering_paints_once_and_lays_nothing_out() {
    let mut app = start(|_| button("Save"));

    let work = app.measure(|app| {
        app.input(wgpui::Input::PointerMoved(Point::new(10.0, 10.0)));
        app.input(wgpui::Input::PointerMoved(Point::new(20.0, 10.0)));
        app.wait(SETTLE);
    });

    assert_eq!(work.frames, 1);
    assert_eq!(work.screens_laid_out, 0);
}

#[test]
fn an_idle_window_draws_nothing_until_an_element_expires() {
    let mut app = start(|_| text("Soon", STYLE).expires(Time(60_000)));

    assert_eq!(app.measure(|app| app.wait(Duration::from_secs(59))).frames, 0);
    assert_eq!(app.ui.next_frame(app.now), Some(Time(60_000)));
}
