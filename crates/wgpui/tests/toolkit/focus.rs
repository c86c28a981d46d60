use std::time::Duration;

use wgpui::{Command, Id, Key, LazyRow, List, column, list};

use crate::support::{Driver, button, buttons, draft, line, pressed, start, text_field};

#[test]
fn tab_goes_round_the_controls_and_skips_a_disabled_one() {
    let mut app = start(|_| column().children([button("One"), button("Off").disabled(true), button("Two")]));

    for expected in ["One", "Two", "One"] {
        app.press(Key::Tab);
        assert_eq!(app.focused().as_deref(), Some(expected));
    }
    app.press_shifted(Key::Tab);
    assert_eq!(app.focused().as_deref(), Some("Two"));
}

#[test]
fn enter_and_space_activate_and_other_keys_reach_the_application() {
    let mut app = start(|_| button("Save"));

    for key in [Key::Tab, Key::Enter, Key::Character(' '), Key::F2] {
        app.press(key);
    }

    assert_eq!(app.take_messages(), ["Save", "Save", "F2"].map(pressed));
}

#[test]
fn a_disabled_control_ignores_a_click() {
    let mut app = start(|_| button("Off").disabled(true));

    app.click("Off");

    assert_eq!(app.take_messages(), []);
}

#[test]
fn a_modal_layer_keeps_input_to_itself_and_gives_the_focus_back() {
    let mut app = start(|state| {
        let dialog = column().cover().modal().justify_end().child(button("Confirm"));
        column().grow().child(buttons(0..2)).children(state.flag.then_some(dialog))
    });
    let beneath = app.bounds_of("Line 0.").center();
    app.press_shifted(Key::Tab);

    app.change(|state| state.flag = true);
    app.click_at(beneath);
    app.press(Key::Tab);
    app.press(Key::Tab);
    assert_eq!(app.focused().as_deref(), Some("Confirm"));
    assert_eq!(app.take_messages(), []);

    app.change(|state| state.flag = false);
    assert_eq!(app.focused().as_deref(), Some("Line 1."));
}

#[test]
fn a_focus_command_waits_for_its_element() {
    let mut app = start(|state| column().children(state.flag.then(|| button("Late").id(Id::new("late")))));

    app.run(Command::Focus(Id::new("late")));
    app.change(|state| state.flag = true);

    assert_eq!(app.focused().as_deref(), Some("Late"));
}

#[test]
fn a_field_that_asks_for_the_focus_has_it_again_after_a_click() {
    let mut app = start(|state| column().child(button("Save")).child(draft(text_field(&state.value))));

    app.click("Save");

    assert_eq!(app.focused().as_deref(), Some("Draft"));
}

#[test]
fn tab_walks_through_rows_that_were_not_laid_out() {
    let mut app = start(|_| {
        let rows = List::from_fn(100, |index| LazyRow::new(index, |index| button(&line(index as u128))));
        list(Id::new("list"), rows)
    });

    for _ in 0..=30 {
        app.press(Key::Tab);
    }

    assert_eq!(app.focused().as_deref(), Some("Line 30."));
}

#[test]
fn a_deliberate_control_ignores_a_click_until_it_has_stood_still() {
    let mut app = start(|_| button("Allow").deliberate());

    app.click("Allow");
    assert_eq!(app.take_messages(), []);
    app.wait(Duration::from_millis(500));
    app.click("Allow");
    assert_eq!(app.take_messages(), [pressed("Allow")]);
}
