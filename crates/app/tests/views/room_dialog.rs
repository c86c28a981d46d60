//! Renaming and deleting a room, from its menu.

use autopilot_protocol::client::Request;
use kittest::Queryable;
use wgpui::{Key, Role};

use crate::room::Team;
use crate::{App, SECOND, requests};

fn choose(verb: &str) -> App {
    let mut app = Team::wide().app;
    let row = app.root().query_all_by_label_contains("release").map(|node| node.bounds());
    let leftmost = row.filter(|bounds| bounds.width < 400.0).min_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    app.right_click_at(leftmost.center());
    app.click(verb);
    requests(&mut app);
    app
}

#[test]
fn a_room_is_renamed_by_keyboard() {
    let mut app = choose("Rename");
    app.shortcut('a');
    app.type_text("launch");
    app.press(Key::Enter);
    let asked = requests(&mut app);
    assert!(matches!(&asked[..], [Request::RenameRoom(_, name)] if name == "launch"), "{asked:?}");
}

#[test]
fn deleting_says_what_goes_and_takes_a_deliberate_click() {
    let mut app = choose("Delete");
    assert!(app.shows("removed for good"));
    let button = app.root().get_by_role_and_label(Role::Button, "Delete").bounds().center();
    app.press(Key::Enter);
    app.click_at(button);
    assert_eq!(requests(&mut app), []);

    app.wait(SECOND);
    app.click_at(button);
    assert!(matches!(&requests(&mut app)[..], [Request::DeleteRoom(_)]));
}
