use std::time::Duration;

use accesskit::Action;
use kittest::{NodeT, Queryable};
use wgpui::{
    Color, Element, Event, Id, Input, Key, MenuItem, MenuStyle, Point, Rect, Role, Size, column, list,
};

use crate::support::{
    App, Driver, Message, SEEDS, SETTLE, State, button, draft, line, lines, pressed, start, start_with,
    text_field, whole,
};

const ON_TASK: Point = Point::new(100.0, 20.0);
const EMPTY_SPOT: Point = Point::new(500.0, 350.0);
const LONG_PRESS: Duration = Duration::from_millis(500);

fn item(label: &str) -> MenuItem<Message> {
    MenuItem::new(label, pressed(label))
}

fn task() -> Element<'static, Message> {
    button("Task").context_menu([
        item("Rename").shortcut("F2"),
        item("Merge").enabled(false),
        item("Delete").starts_group(),
    ])
}

fn tasks() -> App {
    start(|_| column().child(task()).child(button("Plain")))
}

fn opened() -> App {
    let mut app = tasks();
    app.right_click_at(ON_TASK);
    app
}

fn menu(app: &App) -> Option<Rect> {
    app.root().query_by_role(Role::Menu).map(|menu| menu.bounds())
}

#[test]
fn a_right_click_opens_the_menu_at_the_pointer_and_a_click_chooses() {
    let mut app = opened();
    assert_eq!(menu(&app).map(Rect::origin), Some(ON_TASK));
    assert_eq!(app.root().query_all_by_role(Role::MenuItem).count(), 3);
    assert!(!app.shows("Plain"), "a screen reader is kept to the menu");

    app.click("Delete");

    assert_eq!(menu(&app), None);
    assert_eq!(app.take_messages(), [pressed("Delete")]);
}

#[test]
fn an_element_keeps_its_hover_fill_while_its_menu_is_open() {
    const HOVER: Color = Color::hex(0x123456);
    let is_filled = |app: &App| {
        app.ui.scene().layers.iter().flat_map(|layer| &layer.quads).any(|quad| quad.fill == HOVER)
    };
    let mut app = start(|_| column().child(task().hover(HOVER)));

    app.right_click_at(ON_TASK);
    app.input(Input::PointerMoved(EMPTY_SPOT));
    assert!(is_filled(&app));

    app.press(Key::Escape);
    assert!(!is_filled(&app));
}

#[test]
fn a_right_click_where_there_is_no_menu_is_left_to_the_platform() {
    let mut app = tasks();

    assert!(!app.ui.context_menu_at(EMPTY_SPOT, app.now));
    assert!(!app.ui.context_menu_at_focus(app.now));
    assert!(app.is_idle());
}

#[test]
fn an_open_menu_draws_nothing_while_it_waits() {
    let mut app = opened();

    assert_eq!(app.measure(|app| app.wait(SETTLE)).frames, 0);
}

#[test]
fn a_disabled_item_says_so_and_cannot_be_chosen() {
    let mut app = opened();

    app.click("Merge");
    app.press(Key::Enter);
    app.input(Input::Activate(app.id_of("Merge")));

    assert!(app.root().get_by_label("Merge").accesskit_node().is_disabled());
    assert_eq!(app.take_messages(), []);
}

#[test]
fn a_click_outside_only_closes_the_menu() {
    let mut app = opened();

    app.click_at(Point::new(10.0, 60.0));

    assert_eq!(menu(&app), None);
    assert_eq!(app.take_messages(), []);
}

#[test]
fn a_right_click_outside_moves_the_menu() {
    let mut app = opened();

    app.right_click_at(Point::new(400.0, 20.0));

    assert_eq!(menu(&app).map(Rect::origin), Some(Point::new(400.0, 20.0)));
}

#[test]
fn an_item_is_sent_once_however_fast_the_clicks_come() {
    let mut app = opened();
    let delete = app.id_of("Delete");

    app.ui.input(Input::Activate(delete), app.now);
    app.input(Input::Activate(delete));

    assert_eq!(app.take_messages(), [pressed("Delete")]);
}

#[test]
fn keys_skip_disabled_items_and_wrap_around() {
    let mut app = opened();

    for (key, expected) in [
        (Key::Up, "Delete"),
        (Key::Down, "Rename"),
        (Key::Down, "Delete"),
        (Key::Home, "Rename"),
        (Key::Character('m'), "Rename"),
        (Key::Character('d'), "Delete"),
        (Key::F2, "Delete"),
    ] {
        app.press(key);
        assert_eq!(app.focused().as_deref(), Some(expected), "{key:?}");
    }
    app.press(Key::Enter);

    assert_eq!(app.take_messages(), [pressed("Delete")]);
}

#[test]
fn the_keys_go_on_from_the_item_under_the_mouse() {
    let mut app = opened();

    app.input(Input::PointerMoved(app.bounds_of("Rename").center()));
    app.press(Key::Down);

    assert_eq!(app.focused().as_deref(), Some("Delete"));
}

#[test]
fn the_menu_key_opens_under_the_focus_and_escape_gives_the_focus_back() {
    let mut app = tasks();
    let task = app.bounds_of("Task");
    app.press(Key::Tab);

    app.press_menu_key();
    assert_eq!(menu(&app).map(|menu| menu.y), Some(task.bottom()));
    assert_eq!(app.focused().as_deref(), Some("Rename"));

    app.press(Key::Escape);
    assert_eq!(app.focused().as_deref(), Some("Task"));
}

#[test]
fn keys_meant_for_the_menu_are_not_typed_into_the_field_beneath() {
    let mut app = start(|state| column().child(task()).child(draft(text_field(&state.value))));
    app.right_click_at(ON_TASK);
    assert_eq!(app.ui.field_state(), None);

    app.type_text("r ok");

    assert_eq!(app.state().received[0], pressed("Rename"));
    assert_eq!(app.state().value, "ok");
}

#[test]
fn a_long_press_opens_a_menu_with_room_for_a_finger_and_lifting_chooses_nothing() {
    let mut app = tasks();

    app.touch(ON_TASK);
    app.wait(LONG_PRESS);
    app.input(Input::PointerReleased(ON_TASK));
    assert_eq!(app.bounds_of("Rename").height, 44.0);
    assert_eq!(app.take_messages(), []);

    let rename = app.bounds_of("Rename").center();
    app.touch(rename);
    app.input(Input::PointerReleased(rename));
    assert_eq!(app.take_messages(), [pressed("Rename")]);
}

#[test]
fn a_finger_that_moves_or_a_mouse_that_is_held_opens_nothing() {
    let mut app = tasks();

    app.swipe(ON_TASK, &[ON_TASK + Point::new(30.0, 0.0)]);
    app.wait(LONG_PRESS);
    assert_eq!(menu(&app), None);

    app.drag(ON_TASK, ON_TASK);
    app.wait(LONG_PRESS);
    assert_eq!(menu(&app), None);
}

#[test]
fn the_innermost_menu_wins_and_what_covers_an_element_hides_its_menu() {
    let mut app = start(|state| {
        let cover = column().cover().block_pointer();
        let screen = column().grow().context_menu([item("New task")]).child(task());
        column().grow().child(screen).children(state.flag.then_some(cover))
    });

    app.right_click_at(ON_TASK);
    assert!(app.shows("Rename"));
    app.right_click_at(EMPTY_SPOT);
    assert!(app.shows("New task"));

    app.change(|state| state.flag = true);
    app.right_click_at(ON_TASK);
    assert_eq!(menu(&app), None);
}

#[test]
fn a_menu_leaves_a_selection_alone_so_that_it_can_offer_to_copy() {
    let mut app = start_with(State::with_lines(10), |state| {
        list(Id::new("list"), lines(state)).context_menu([item("Copy")])
    });
    app.drag_and_release(Point::new(0.0, 10.0), Point::new(100.0, 50.0));

    app.right_click_at(ON_TASK);
    app.click("Copy");

    assert!(app.ui.selection().is_some());
}

#[test]
fn a_menu_over_a_dialog_returns_to_the_dialog_and_then_to_the_screen() {
    let mut app = start(|state| {
        let dialog = column().cover().modal().child(task());
        column().grow().child(button("Opener")).children(state.flag.then_some(dialog))
    });
    app.press(Key::Tab);
    app.change(|state| state.flag = true);
    app.press(Key::Tab);

    app.press_menu_key();
    app.press(Key::Escape);
    assert_eq!(app.focused().as_deref(), Some("Task"));

    app.change(|state| state.flag = false);
    assert_eq!(app.focused().as_deref(), Some("Opener"));
}

#[test]
fn a_screen_reader_opens_the_menu_and_leaving_the_window_closes_it() {
    let mut app = tasks();

    app.perform("Task", Action::ShowContextMenu);
    assert_eq!(app.focused().as_deref(), Some("Rename"));

    app.input(Input::Event(Event::Focused(false)));
    assert_eq!(menu(&app), None);
}

#[test]
fn any_menu_stays_inside_any_window_and_its_last_item_can_be_reached() {
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.u128(1..30);
        let padding = "wide ".repeat(rng.usize(..20));
        let items = move || (0..count).map(|index| item(&(line(index) + &padding))).collect::<Vec<_>>();
        let mut app = start(move |_| column().grow().context_menu(items()));
        let window = Size::new(whole(&mut rng, 100..900), whole(&mut rng, 100..700));
        app.resize_window(window);

        app.right_click_at(Point::new(
            whole(&mut rng, 0..window.width as i16),
            whole(&mut rng, 0..window.height as i16),
        ));
        app.press(Key::End);

        let menu = menu(&app).unwrap();
        assert_eq!(menu.intersection(Rect::of_size(window).expand(-8.0)), menu, "seed {seed}");
        assert_eq!(app.bounds_of(&line(count - 1)).height, 28.0, "seed {seed}");
    }
}

#[test]
fn the_default_style_can_be_read_on_a_dark_and_on_a_light_background() {
    for background in [0x000000, 0x101114, 0xF5F5F7, 0xFFFFFF] {
        let style = MenuStyle::new(Color::hex(background));

        assert!(style.text.color.contrast(style.highlight) >= 4.5, "{background:06x}");
        assert!(style.muted.contrast(style.highlight) >= 4.5, "{background:06x}");
    }
}
