//! Getting about with no pointer, with a screen reader, and with a finger.

use autopilot_app::samples::{self, DRAWN};
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::storage::Appearance;
use autopilot_protocol::op::ThreadOp;
use kittest::{NodeT, Queryable};
use wgpui::harness::Harness;
use wgpui::{Application, Event, Input, Key, Request, Role, Size};

use crate::room::Team;
use crate::text::{PHONE, sample};
use crate::{App, add_to_room, say};

const DESKTOP: Size = Size::new(1000.0, 900.0);

fn draft(app: &App) -> String {
    app.ui.field_state().unwrap().value
}

#[test]
fn the_palette_runs_commands_and_gives_the_composer_back() {
    let mut app = sample(DESKTOP);
    app.type_text("half a");
    app.shortcut('k');
    app.type_text("THEME use");
    for _ in 0..3 {
        app.press(Key::Up);
    }
    app.press(Key::Enter);
    app.type_text(" thought");
    assert_eq!(app.ui.app().model.appearance(), Some(Appearance::Light));
    assert_eq!(draft(&app), "half a thought".to_owned());
    app.shortcut('k');
    app.type_text("nothing like it");
    assert!(app.shows("Search everything for “nothing like it”"));
    app.press(Key::Escape);
    assert_eq!(draft(&app), "half a thought");
}

#[test]
fn a_question_mark_asks_for_help_only_before_any_text() {
    let mut app = sample(DESKTOP);
    app.type_text("?");
    assert!(app.shows("Select the whole thread"));
    app.press(Key::Escape);
    app.type_text("why?");
    assert_eq!(draft(&app), "why?");
}

#[test]
fn up_and_down_go_through_what_was_sent_and_never_replace_a_draft() {
    let mut app = Team::wide().app;
    for message in ["first", "second", "first"] {
        app.type_text(message);
        app.press(Key::Enter);
    }
    let drafts = [Key::Up, Key::Up, Key::Up, Key::Down, Key::Down].map(|key| {
        app.press(key);
        draft(&app)
    });
    assert_eq!(drafts, ["first", "second", "second", "first", ""]);
    app.type_text("new");
    app.press(Key::Up);
    app.press(Key::Down);
    assert_eq!(draft(&app), "new");
}

#[test]
fn tab_reaches_a_link_and_enter_opens_it() {
    let mut app = sample(DESKTOP);
    let is_on_link = |app: &App| app.root().get_by_role(Role::Link).accesskit_node().is_focused();
    let presses = (0..30).take_while(|_| {
        app.press(Key::Tab);
        !is_on_link(&app)
    });
    assert!(presses.count() < 30);
    app.press(Key::Enter);
    assert_eq!(app.ui.take_requests(), [Request::OpenLink("https://example.com/issues/7".to_owned())]);
}

#[test]
fn a_reply_is_announced_and_history_is_not() {
    let mut app = Team::wide().app;
    let said = |app: &App| app.root().get_by_role(Role::Log).children().next()?.accesskit_node().value();
    assert_eq!(said(&app), None);
    add_to_room(&mut app, say(50, "All done."));
    add_to_room(&mut app, say(10, "An older one."));
    assert_eq!(said(&app).as_deref(), Some("All done."));
}

#[test]
fn each_address_leads_back_to_its_screen() {
    let mut app = sample(DESKTOP);
    for (address, screen) in
        [("/inbox", ScreenKind::Inbox), ("/room/r", ScreenKind::Room), ("/", ScreenKind::Start)]
    {
        app.input(Input::Event(Event::Navigated(address.to_owned())));
        assert_eq!(app.ui.app().model.screens.current().kind(), screen);
        assert_eq!(app.ui.app().address().as_str(), address);
    }
}

#[test]
fn on_a_phone_every_control_is_as_large_as_a_finger() {
    let mut screens = Vec::from(samples::screens());
    let board = serde_json::json!({"agents": {"claude": {"said": {"seq": 1, "value": "working"}}}});
    screens.push((
        "agents",
        vec![samples::in_room(ThreadOp::RoomState(serde_json::from_value(board).unwrap()))],
    ));
    screens.push(("start", vec![Command::Show(ScreenKind::Start).into()]));
    screens.push(("drawer", vec![SidebarMessage::SetOpen(true).into()]));
    for (name, messages) in screens {
        // Tall, so that no control is cut off by the edge of its list.
        let app =
            Harness::new(samples::room(Appearance::Dark, Size { height: 4_000.0, ..PHONE }, messages), DRAWN);
        for button in app.root().get_all_by_role(Role::Button) {
            let bounds = button.bounds();
            assert!(bounds.width.min(bounds.height) >= 44.0, "{name}: {button:?} {bounds:?}");
            assert!(bounds.right() <= PHONE.width, "{name}: {button:?} {bounds:?}");
        }
    }
}
