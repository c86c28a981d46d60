//! Dialogs over dialogs.

use autopilot_model::command::Command;
use wgpui::Key;

use crate::room::Team;
use crate::{SECOND, add_to_overlay, open_overlay, say};

const SHARE: &str = "Whoever opens the link";
const CONNECTIONS: &str = "Enter an address again";

#[test]
fn the_dialog_that_opened_last_is_on_top_and_escape_closes_one_at_a_time() {
    let mut app = Team::wide().app;
    app.click("Share");
    app.shortcut('k');
    app.type_text("connections");
    app.press(Key::Enter);
    assert!(app.shows(CONNECTIONS));

    app.press(Key::Escape);
    assert!(!app.shows(CONNECTIONS));
    assert!(app.shows(SHARE));

    app.press(Key::Escape);
    assert!(!app.shows(SHARE));
}

#[test]
fn a_dialog_about_a_room_closes_when_the_user_leaves_it() {
    let mut app = Team::wide().app;
    app.click("Share");
    assert!(app.shows(SHARE));

    app.shortcut('i');
    assert!(app.shows("finished work from every room"));
    assert!(!app.shows(SHARE));
}

#[test]
fn escape_closes_a_dialog_over_the_overlay_and_leaves_the_overlay() {
    let mut app = open_overlay();
    add_to_overlay(&mut app, say(0, "In the overlay"));
    app.send(Command::ShowConnections.into());
    assert!(app.shows(CONNECTIONS));

    app.press(Key::Escape);
    app.wait(SECOND);
    assert!(!app.shows(CONNECTIONS));
    assert!(app.shows("In the overlay"));
}
