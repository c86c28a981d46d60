use std::rc::Rc;

use wgpui::{
    Element, Gesture, Id, Key, LazyRow, List, MenuItem, PaneSize, Plot, Point, Side, Split, column, list,
    plot, split,
};

use crate::support::{
    App, Driver, Message, State, button, draft, line, lines, pressed, start, start_with, text_field,
};

fn wrap(tag: u8, message: Message) -> Message {
    Message::Wrapped(tag, Box::new(message))
}

/// Starts `view` with each of its messages wrapped in the tag 1, or 2 once the flag is set.
fn mapped(view: fn(&State) -> Element<'_, Message>) -> App {
    start_with(State::with_lines(100), move |state| view(state).map_with(1 + u8::from(state.flag), wrap))
}

fn button_list(_: &State) -> Element<'_, Message> {
    let rows = List::from_fn(1000, |index| LazyRow::new(index, |index| button(&line(index as u128))));
    list(Id::new("list"), rows)
}

#[test]
fn maps_apply_from_the_inside_out_and_may_change_the_type() {
    let mut app = start(|_| {
        let inner: Element<u8> =
            column().height(20.0).role(wgpui::Role::Button).label("Seven").on_activate(7);
        column().child(inner).map(|number| pressed(&number.to_string())).map_with(1, wrap)
    });

    app.click("Seven");

    assert_eq!(app.take_messages(), [wrap(1, pressed("7"))]);
}

#[test]
fn every_message_of_a_field_is_mapped() {
    let mut app = mapped(|_| draft(text_field("")));

    app.type_text("a");
    for key in [Key::Enter, Key::Up, Key::Down] {
        app.press(key);
    }

    let expected = [Message::Edited("a".to_owned()), pressed("submit"), pressed("previous"), pressed("next")];
    assert_eq!(app.take_messages(), expected.map(|message| wrap(1, message)));
}

#[test]
fn a_mapped_list_builds_only_what_shows_and_keeps_its_rows() {
    let mut app = mapped(button_list);
    assert_eq!(app.ui.take_work().rows_laid_out, 10);

    let work = app.measure(|app| app.click("Line 3."));

    assert_eq!(work.rows_laid_out, 0);
    assert_eq!(app.take_messages(), [wrap(1, pressed("Line 3."))]);
}

#[test]
fn kept_rows_never_send_the_value_of_an_earlier_map() {
    let mut app = mapped(button_list);

    app.change(|state| state.flag = true);
    app.click("Line 3.");

    assert_eq!(app.take_messages(), [wrap(2, pressed("Line 3."))]);
}

#[test]
fn every_message_of_a_list_is_mapped() {
    let mut app = mapped(|state| {
        let rows = lines(state).follow_end(column().child(button("Jump")));
        list(Id::new("list"), rows.on_scroll(|_| pressed("scrolled")).on_copy(|_| pressed("copied")))
    });

    app.scroll_at(Point::new(300.0, 200.0), -100.0);
    app.click("Jump");
    app.shortcut('a');
    app.shortcut('c');

    assert_eq!(app.take_messages(), ["scrolled", "Jump", "copied"].map(|label| wrap(1, pressed(label))));
}

#[test]
fn a_request_for_earlier_items_is_mapped() {
    let app = mapped(|state| list(Id::new("list"), lines(state).on_near_start(Some(pressed("earlier")))));

    assert_eq!(app.state().received.first(), Some(&wrap(1, pressed("earlier"))));
}

#[test]
fn a_plots_gestures_are_mapped() {
    let mut app = mapped(|_| {
        let on_gesture = Rc::new(|gesture| matches!(gesture, Gesture::Tap(_)).then(|| pressed("tap")));
        plot(Plot { shapes: Vec::new(), labels: Vec::new(), on_gesture }).grow()
    });

    app.click_at(Point::new(10.0, 10.0));

    assert_eq!(app.take_messages(), [wrap(1, pressed("tap"))]);
}

#[test]
fn dividers_and_menus_are_mapped() {
    let mut app = mapped(|_| {
        let sidebar = Split::new("Sidebar", Side::Left, PaneSize::new(100.0), |_| pressed("resized"));
        let pane = column().context_menu([MenuItem::new("Rename", pressed("rename"))]);
        split(Id::new("split"), sidebar, pane, column())
    });

    app.drag_and_release(Point::new(100.0, 10.0), Point::new(150.0, 10.0));
    app.right_click_at(Point::new(10.0, 10.0));
    app.click("Rename");

    assert_eq!(app.take_messages(), ["resized", "rename"].map(|label| wrap(1, pressed(label))));
}
