//! Dialogs over dialogs.

use wgpui::Key;

use crate::room::Team;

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
