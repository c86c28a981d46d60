//! Lists with headings, with placeholders, and with the keyboard's focus.

use wgpui::{Command, Id, ItemKey, Key, LazyRow, List, ListSource, Point, Scroll, column, list, text};

use crate::support::{
    App, Driver, LINE_HEIGHT, Message, STYLE, State, button, draft, lines, start_with, text_field,
};

const MIDDLE: Point = Point::new(300.0, 200.0);
const SECTION: usize = 50;
const PLACEHOLDER: &str = "…";

fn id() -> Id {
    Id::new("list")
}

struct Sections<'a> {
    lines: &'a [(ItemKey, String)],
    has_headings: bool,
}

impl ListSource<Message> for Sections<'_> {
    fn item_count(&self) -> usize {
        self.lines.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.lines[index].0
    }

    fn row(&self, index: usize, _: usize) -> LazyRow<'_, Message> {
        LazyRow::new(&self.lines[index].1, |line| text(line, STYLE))
    }

    fn is_placeholder(&self, index: usize) -> bool {
        self.lines[index].1 == PLACEHOLDER
    }

    fn heading(&self, index: usize) -> Option<usize> {
        self.has_headings.then_some(index / SECTION * SECTION)
    }
}

fn sections(has_headings: bool) -> App {
    start_with(State::with_lines(200), move |state| {
        let rows = List::from_source(Sections { lines: &state.lines, has_headings });
        list(id(), rows.on_visible(|visible| Message::Shown(visible.top.item, visible.last)))
    })
}

#[test]
fn a_heading_stays_at_the_top_until_the_next_pushes_it_out() {
    let mut app = sections(true);
    app.scroll_at(MIDDLE, 30.0 * LINE_HEIGHT);
    assert_eq!(app.bounds_of("Line 0.").y, 0.0);

    app.scroll_at(MIDDLE, 19.5 * LINE_HEIGHT);
    assert_eq!(app.bounds_of("Line 0.").bottom(), app.bounds_of("Line 50.").y);

    app.scroll_at(MIDDLE, LINE_HEIGHT);
    assert!(!app.shows("Line 0."));
    assert_eq!(app.bounds_of("Line 50.").y, 0.0);
}

#[test]
fn a_row_is_revealed_below_its_heading() {
    let mut app = sections(true);
    app.scroll_at(MIDDLE, 30.0 * LINE_HEIGHT);
    app.run(Command::Scroll(id(), Scroll::Reveal(1030)));
    assert_eq!(app.bounds_of("Line 30.").y, LINE_HEIGHT);
}

#[test]
fn what_is_below_placeholders_stands_still_when_they_give_way() {
    let mut app = sections(false);
    app.change(|state| state.lines[10..20].iter_mut().for_each(|line| line.1 = PLACEHOLDER.to_owned()));
    app.scroll_at(MIDDLE, 15.0 * LINE_HEIGHT);
    let before = app.bounds_of("Line 20.");

    app.change(|state| _ = state.lines.splice(10..20, [(1010, "Only one".to_owned())]));

    assert_eq!(app.bounds_of("Line 20."), before);
}

#[test]
fn a_list_says_what_it_shows_at_no_cost_in_frames() {
    let mut app = sections(false);

    let work = app.measure(|app| app.scroll_at(MIDDLE, 5.0 * LINE_HEIGHT));

    assert_eq!(app.state().received.last(), Some(&Message::Shown(1005, 1024)));
    assert_eq!(work.frames, 1);
}

#[test]
fn a_click_gives_the_keyboard_only_to_a_list_that_takes_the_focus() {
    for (takes_focus, typed) in [(false, "a"), (true, "")] {
        let mut app = start_with(State::with_lines(100), move |state| {
            let rows = if takes_focus { lines(state).take_focus() } else { lines(state) };
            let field = wgpui::Field { autofocus: true, ..text_field(&state.value) };
            column().grow().child(list(id(), rows)).child(draft(field))
        });

        app.click_at(MIDDLE);
        app.type_text("a");
        app.press(Key::End);

        assert_eq!(app.state().value, typed);
        assert_eq!(app.shows("Line 99."), takes_focus);
    }
}

#[test]
fn the_focus_goes_home_after_a_click_beside_the_list_and_when_its_control_goes() {
    let mut app = start_with(State::with_lines(100), |state| {
        let pane = column().grow().focus_home(id()).children((!state.flag).then(|| button("Once")));
        let field = wgpui::Field { autofocus: true, ..text_field(&state.value) };
        column().grow().child(pane.child(list(id(), lines(state).take_focus()))).child(draft(field))
    });
    app.click("Once");
    app.type_text("a");

    app.press_shifted(Key::Tab);
    assert_eq!(app.focused().as_deref(), Some("Once"));
    app.change(|state| state.flag = true);
    app.type_text("b");

    assert_eq!(app.state().value, "");
}
