use std::time::Duration;

use wgpui::{Field, Input, Key, KeyPress, Modifiers, Request, Selection, column};

use crate::support::{App, Driver, LINE_HEIGHT, SEEDS, button, draft, pressed, start, text_field};

fn editing(max_lines: u8) -> App {
    start(move |state| draft(Field { max_lines, ..text_field(&state.value) }))
}

fn selection(app: &App) -> Option<Selection> {
    app.ui.field_state().map(|field| field.selection)
}

#[test]
fn typing_replaces_a_word_that_the_keys_selected() {
    let mut app = editing(1);
    app.type_text("round the total");

    app.press(KeyPress { key: Key::Left, modifiers: Modifiers { shift: true, word: true, command: false } });
    assert_eq!(selection(&app), Some(Selection { anchor: 15, focus: 10 }));
    app.type_text("sum");

    assert_eq!(app.state().value, "round the sum");
}

#[test]
fn a_field_grows_with_its_lines_up_to_its_limit() {
    let mut app = editing(3);

    for lines in [2.0, 3.0, 3.0] {
        app.type_text("a");
        app.press_shifted(Key::Enter);
        assert_eq!(app.bounds_of("Draft").height, lines * LINE_HEIGHT);
    }
}

#[test]
fn up_recalls_only_from_the_first_line() {
    let mut app = editing(3);
    app.input(Input::Text("one\ntwo".to_owned()));
    app.take_messages();

    app.press(Key::Up);
    assert_eq!(app.take_messages(), []);
    app.press(Key::Up);
    assert_eq!(app.take_messages(), [pressed("previous")]);
}

#[test]
fn cutting_asks_the_shell_for_the_clipboard() {
    let mut app = editing(1);
    app.type_text("gone");

    app.shortcut('a');
    app.shortcut('x');

    assert_eq!(app.state().value, "");
    assert_eq!(app.ui.take_requests(), [Request::Copy("gone".to_owned())]);
}

#[test]
fn unconfirmed_text_is_drawn_but_is_not_the_value() {
    let mut app = editing(1);

    app.input(Input::Composition("ni".to_owned()));
    app.press(Key::Enter);

    assert!(app.ui.scene().texts().any(|text| text.paragraph.content() == "ni"));
    assert_eq!(app.take_messages(), []);
}

#[test]
fn a_secret_is_neither_drawn_nor_read_out() {
    let app = start(|_| draft(Field { is_secret: true, ..text_field("hunter2") }));

    assert!(!app.ui.scene().describe().contains("hunter2"));
    assert!(!format!("{:?}", app.ui.accessibility_tree()).contains("hunter2"));
}

#[test]
fn the_caret_stops_blinking_so_that_the_window_can_sleep() {
    let mut app = editing(1);
    app.type_text("a");
    assert!(!app.is_idle());

    app.wait(Duration::from_secs(11));

    assert!(app.is_idle());
}

#[test]
fn any_edits_keep_the_caret_on_a_boundary_and_can_all_be_undone() {
    const TEXTS: [&str; 6] = ["a", " ", "é", "👩🏽‍💻", "two words", "\n"];
    const KEYS: [Key; 8] =
        [Key::Left, Key::Right, Key::Up, Key::Down, Key::Home, Key::End, Key::Backspace, Key::Delete];
    const STEPS: usize = 30;
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut app = editing(4);
        for _ in 0..STEPS {
            if rng.bool() {
                app.input(Input::Text(TEXTS[rng.usize(..TEXTS.len())].to_owned()));
            } else {
                let modifiers = Modifiers { shift: rng.bool(), word: rng.bool(), command: false };
                app.press(KeyPress { key: KEYS[rng.usize(..KEYS.len())], modifiers });
            }
            let selected = selection(&app).unwrap().range();
            assert!(app.state().value.get(selected).is_some(), "seed {seed}");
        }

        for _ in 0..STEPS {
            app.shortcut('z');
        }
        assert_eq!(app.state().value, "", "seed {seed}");
    }
}

#[test]
fn a_letter_lays_the_screen_out_once_and_an_arrow_not_at_all() {
    let mut app = editing(1);
    assert_eq!(app.measure(|app| app.type_text("a")).screens_laid_out, 1);
    assert_eq!(app.measure(|app| app.press(Key::Left)).screens_laid_out, 0);
}

#[test]
fn unconfirmed_text_goes_with_the_focus() {
    let mut app = start(|state| column().child(draft(text_field(&state.value))).child(button("Other")));
    app.input(Input::Composition("ni".to_owned()));

    app.input(Input::Focus(app.id_of("Other")));
    assert!(!app.ui.scene().texts().any(|text| text.paragraph.content() == "ni"));
    app.click("Draft");
    app.press(Key::Enter);

    assert_eq!(app.take_messages(), [pressed("submit")]);
}

#[test]
fn a_key_that_was_a_shortcut_types_nothing_in_any_script() {
    for typed in ["c", "\u{441}"] {
        let mut app =
            start(|state| draft(text_field(&state.value)).on_key(Key::Character('c'), pressed("c")));
        app.press(Key::Character('c'));
        app.input(Input::Text(typed.to_owned()));
        assert_eq!(app.take_messages(), [pressed("c")]);
    }
}

#[test]
fn only_the_fields_that_were_used_last_keep_their_undo_steps() {
    let mut app = start(|state| {
        wgpui::field(wgpui::Id::new("draft").child(state.lines.len()), text_field(&state.value))
    });
    let open = |app: &mut App, number| {
        app.wait(Duration::from_millis(10));
        app.change(|state| state.lines.resize(number, (0, String::new())));
    };
    for number in 0..200 {
        open(&mut app, number);
        app.change(|state| state.value.clear());
        app.type_text("a");
    }

    for (number, after_undo) in [(0, "a"), (190, "")] {
        open(&mut app, number);
        app.shortcut('z');
        assert_eq!(app.state().value, after_undo);
    }
}
