use wgpui::{
    Element, Id, LazyRow, List, Request, Rows, Size, Span, SpanStyle, Time, column, list, row, text,
};

use crate::support::{App, Driver, Message, SEEDS, STYLE, State, WINDOW, start};

const PIECES: [&str; 12] = [
    "a ",
    "the ",
    "rounding ",
    "x-ray ",
    "and/or",
    "  ",
    "\t",
    "\n",
    "שלום ",
    "漢字",
    "1,204.50 ",
    "averyveryverylongwordindeed ",
];

fn showing(content: &str, width: f32) -> App {
    let [wrapped, shortened] = [content; 2].map(str::to_owned);
    let mut app = start(move |state| {
        let texts = [text(shortened.clone(), STYLE).ellipsis(), text(wrapped.clone(), STYLE)];
        column().children(texts.into_iter().filter(|_| state.flag))
    });
    resize(&mut app, width);
    // Only now, so that it has had no other width.
    app.change(|state| state.flag = true);
    app
}

fn resize(app: &mut App, width: f32) {
    app.resize_window(Size::new(width, WINDOW.height));
}

/// Each glyph with its place, to a hundredth of a pixel.
fn glyphs(app: &App) -> Vec<(u16, i32, f32)> {
    let runs = app.ui.scene().texts().flat_map(|text| text.paragraph.buffer().layout_runs());
    runs.flat_map(|run| {
        run.glyphs.iter().map(move |glyph| (glyph.glyph_id, (glyph.x * 100.0).round() as i32, run.line_top))
    })
    .collect()
}

#[test]
fn a_text_wraps_the_same_whatever_width_it_had_before() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        // The first few pieces make plain prose.
        let pieces = &PIECES[..rng.usize(3..=PIECES.len())];
        let content: String = (0..rng.usize(1..40)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let mut width = rng.f32() * 400.0 + 60.0;
        let mut resized = showing(&content, width);
        for _ in 0..40 {
            width = (width + (rng.f32() - 0.5) * 16.0).max(30.0);
            resize(&mut resized, width);
            let fresh = showing(&content, width);
            let [resized, fresh] = [&resized, &fresh].map(glyphs);
            let is_same = |(one, other): (&(u16, i32, f32), &(u16, i32, f32))| {
                (one.0, one.2) == (other.0, other.2) && (one.1 - other.1).abs() <= 1
            };
            let all_same = resized.len() == fresh.len() && resized.iter().zip(&fresh).all(is_same);
            assert!(all_same, "seed {seed}: {content:?} at {width}");
        }
    }
}

#[test]
fn a_resize_that_moves_no_word_leaves_the_renderer_nothing_to_prepare() {
    let keys = |app: &App| app.ui.scene().texts().last().map(|text| text.paragraph.key());
    let mut app = showing(&"rounding ".repeat(20), 300.0);
    let before = keys(&app);

    resize(&mut app, 301.0);
    assert_eq!(keys(&app), before);
    resize(&mut app, 380.0);
    assert_ne!(keys(&app), before);
}

fn numbered_rows(_: &State) -> Element<'_, Message> {
    let row_of = |index: usize| {
        let words = text("rounding ".repeat(3 + 4 * index), STYLE).grow();
        row().background(STYLE.color).child(text(index.to_string(), STYLE).width(30.0)).child(words)
    };
    list(Id::new("rows"), List::from_fn(4, move |index| LazyRow::new(index, row_of)))
}

#[test]
fn a_list_fits_its_rows_to_a_new_width_without_building_them_again() {
    let mut resized = start(numbered_rows);
    for width in [500.0, 310.0, 313.0, 600.0] {
        assert_eq!(resized.measure(|app| resize(app, width)).rows_laid_out, 0);

        let mut fresh = start(|state| if state.flag { numbered_rows(state) } else { column() });
        resize(&mut fresh, width);
        fresh.change(|state| state.flag = true);
        assert_eq!(resized.ui.scene().describe(), fresh.ui.scene().describe());
    }
}

#[test]
fn a_link_stays_within_a_text_that_is_cut_to_one_line() {
    for content in ["é".repeat(300), "\u{85}éé".to_owned()] {
        let style = SpanStyle { link: Some("https://example.com".into()), ..SpanStyle::default() };
        let spans = vec![Span { range: 2..content.len(), style }];
        let app = start(move |_| {
            column()
                .child(text(&content, STYLE).spans(spans.clone()).ellipsis())
                .child(text(&content, STYLE).ellipsis().spans(spans.clone()))
        });
        assert_eq!(format!("{:?}", app.ui.accessibility_tree()).matches("Link: éé").count(), 2);
    }
}

#[test]
fn a_character_that_comes_out_from_behind_an_ellipsis_asks_for_its_font() {
    let mut app =
        start(|state| if state.flag { text("rounding every total 晴", STYLE).ellipsis() } else { column() });
    resize(&mut app, 60.0);
    app.change(|state| state.flag = true);
    resize(&mut app, 600.0);
    assert_eq!(app.ui.take_requests(), [Request::Font('晴')]);
}

#[test]
fn rows_that_state_their_own_revisions_are_built_again_at_a_new_width() {
    struct OneRow;
    impl Rows<Message> for OneRow {
        fn item_count(&self) -> usize {
            1
        }

        fn revision(&self, _: usize, _: usize) -> u64 {
            0
        }

        fn build(&self, _: usize, _: usize, _: Time) -> Element<'static, Message> {
            text("rounding", STYLE)
        }
    }
    let mut app = start(|_| list(Id::new("rows"), List::new(OneRow)));
    assert_eq!(app.measure(|app| resize(app, 500.0)).rows_laid_out, 1);
}
