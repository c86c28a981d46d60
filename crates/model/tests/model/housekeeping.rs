//! Renaming and deleting rooms, and what becomes of the words that were meant for them.

use autopilot_model::bulletin::Bulletin;
use autopilot_model::command::Command;
use autopilot_model::modals::{ModalMessage, room_dialog};
use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::{Message, Opening, RoomAction};
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{LobbyEvent, Reply, Request};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room::Room;

use crate::support::{Client, room_id};

/// In the room `r`, which it has opened by its name.
fn in_plans() -> Client {
    let mut client = Client::start(Opening::Room("plans".to_owned()), Default::default());
    let room = Room { id: "r".to_owned(), name: "plans".to_owned(), ..Room::default() };
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Rooms(vec![room])));
    assert_eq!(client.focused().room, room_id());
    client
}

#[test]
fn deleting_asks_first_and_counts_what_is_unsent() {
    let mut client = in_plans();
    client.write("on its way");
    client.type_draft("half");
    client.send(Command::ManageRoom(RoomAction::Delete));
    assert_eq!(client.model.stores.count_unsent(|room| *room == room_id()), 2);
    assert!(!client.requests().any(|request| matches!(request, Request::DeleteRoom(_))));

    client.send(ModalMessage::Room(room_dialog::Message::Confirm));
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Deleted("r".to_owned())));
    client.send(Reply::RoomDeleted(room_id(), Ok(())));
    assert_eq!((client.screen(), client.model.stores.bulletins.shown()), (ScreenKind::Start, None));
    assert!(!client.stored.values().any(|value| value.contains("half") || value.contains("on its way")));
}

#[test]
fn a_draft_for_a_room_that_was_deleted_elsewhere_is_handed_back() {
    let mut client = in_plans();
    client.type_draft("half");
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Deleted("r".to_owned())));
    let handed_back = Some(&Bulletin::Undelivered("half".to_owned()));
    assert_eq!(client.model.stores.bulletins.shown(), handed_back);

    let mut reloaded = Client::start(Opening::Resume, client.stored);
    assert_eq!(reloaded.model.stores.bulletins.shown(), handed_back);
    reloaded.send(Message::DismissBulletin);
    assert_eq!(Client::start(Opening::Resume, reloaded.stored.clone()).model.stores.bulletins.shown(), None);

    reloaded.send(Message::PostBulletin(Bulletin::Undelivered("half".to_owned())));
    assert_eq!(reloaded.model.stores.bulletins.shown(), handed_back, "the same words can be lost twice");
}

#[test]
fn a_name_that_was_refused_stays_in_its_field() {
    let mut client = in_plans();
    client.send(SidebarMessage::RoomNameChanged("launch".to_owned()));
    client.send(SidebarMessage::CreateRoom);
    client.send(Reply::RoomCreated(Err(ApiError::new(ErrorKind::Unreachable, "Cannot reach the hub."))));
    assert_eq!(client.model.sidebar.new_room_name.as_deref(), Some("launch"));
}
