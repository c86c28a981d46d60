//! Two conversations on one screen.

use autopilot_app::Task;
use autopilot_app::samples::{START, SideBySide, room_id};
use autopilot_model::{Action, ConversationId};
use autopilot_protocol::client::{Reply, Request, RoomEvent};
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::room::Page;
use kittest::Queryable;
use wgpui::harness::Harness;
use wgpui::{Environment, Key, Point, Role, Size};

use crate::say;

const VIEWPORT: Size = Size::new(1400.0, 700.0);

fn right_room() -> RoomId {
    RoomId::local("other")
}

fn add(app: &mut Harness<SideBySide>, room: RoomId, ops: Vec<ThreadOp>) {
    app.send(Reply::Room(room, RoomEvent::Decoded(ops.into())).into());
}

fn side_by_side() -> Harness<SideBySide> {
    let panes = [room_id(), right_room()].map(ConversationId::channel);
    let mut app = Harness::new(SideBySide::start(panes.into(), Environment::new(VIEWPORT)), START);
    for (room, side) in [(room_id(), "Left"), (right_room(), "Right")] {
        app.send(Action::OpenRoom(room.clone()).into());
        app.send(Reply::Room(room.clone(), RoomEvent::Latest(Page::default())).into());
        add(&mut app, room, (1..=100).map(|slot| say(slot, &format!("{side} {slot}."))).collect());
    }
    app
}

#[test]
fn each_pane_scrolls_and_follows_by_itself() {
    let mut app = side_by_side();
    app.scroll_at(Point::new(300.0, 300.0), -100_000.0);
    add(&mut app, room_id(), vec![say(101, "Left 101.")]);
    add(&mut app, right_room(), vec![say(101, "Right 101.")]);

    assert!(app.shows("Left 1."));
    assert!(!app.shows("Left 101."));
    assert!(app.bounds_of("Right 101.").x >= VIEWPORT.width / 2.0);
}

#[test]
fn each_composer_keeps_its_draft_and_sends_to_its_own_room() {
    let mut app = side_by_side();
    let composers: Vec<_> =
        app.root().get_all_by_role(Role::TextInput).map(|field| field.bounds().center()).collect();
    app.click_at(composers[1]);
    app.type_text("still thinking");
    app.click_at(composers[0]);
    app.type_text("to the left");
    app.press(Key::Enter);

    let sent = app.ui.take_effects().into_iter().filter_map(|task| match task {
        Task::Request(Request::Send { room, message, .. }) => Some((room, message.content)),
        _ => None,
    });
    assert_eq!(sent.collect::<Vec<_>>(), [(room_id(), "to the left".to_owned())]);
    app.click_at(composers[1]);
    assert_eq!(app.ui.field_state().unwrap().value, "still thinking");
}
