//! Several conversations are open at once, each with its own thread, draft and place.

use autopilot_model::stores::rooms::MAX_OPEN_CONVERSATIONS;
use autopilot_model::thread::{Bookmark, Delivery};
use autopilot_model::{Action, ConversationId, Message, Opening, ThreadMessage};
use autopilot_protocol::client::{LobbyEvent, Reply, Request, RoomEvent};
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::op::Place;
use autopilot_protocol::room::{Page, Room};
use serde_json::json;

use crate::support::{Client, message, record, room_id};

fn agent(name: &str) -> ConversationId {
    ConversationId::with_agent(room_id(), name)
}

fn reply_from(sender: &str, seq: u64, content: &str) -> RoomEvent {
    RoomEvent::Record(record(json!({
        "type": "message", "id": seq.to_string(), "room_id": "r", "sender": sender,
        "sender_type": "agent", "content": content, "seq": seq,
    })))
}

#[test]
fn each_agents_conversation_stays_live_while_another_shows() {
    let mut client = Client::in_room();
    client.send(Action::ChooseConversation(agent("ada")));
    client.send(Action::ChooseConversation(agent("bob")));

    client.receive(reply_from("ada", 1, "one"));
    client.receive(reply_from("bob", 2, "two"));

    let one = ("one", Delivery::Stored);
    let two = ("two", Delivery::Stored);
    assert_eq!(client.texts_in(&agent("ada")), [one]);
    assert_eq!(client.texts_in(&agent("bob")), [two]);
    assert_eq!(client.texts_in(&ConversationId::channel(room_id())), [one, two]);
    assert_eq!(client.requests().filter(|request| matches!(request, Request::FollowRoom(_))).count(), 1);
}

#[test]
fn each_conversation_keeps_its_draft_and_its_place_over_a_restart() {
    let bookmark = Bookmark::at(Place(1, 0).into());
    let mut client = Client::in_room();
    client.receive(RoomEvent::Latest(Page::default()));
    client.send(Action::ChooseConversation(agent("ada")));
    client.type_draft("for ada");
    client.send(Message::Thread(agent("ada").into(), ThreadMessage::Scrolled(Some(bookmark))));
    client.send(Action::ChooseConversation(agent("bob")));
    client.type_draft("for bob");

    let mut client = Client::start(Opening::Resume, client.stored);
    assert_eq!(client.conversation().draft(), "for bob");
    assert_eq!(client.conversation().bookmark(), None);
    client.send(Action::ChooseConversation(agent("ada")));
    assert_eq!(client.conversation().draft(), "for ada");
    assert_eq!(client.conversation().bookmark(), Some(bookmark));
}

#[test]
fn a_room_in_the_background_is_kept_up_to_date_but_not_marked_as_read() {
    let mut client = Client::in_room();
    client.send(Action::OpenRoom(RoomId::local("other")));

    client.receive(RoomEvent::Record(message(1, "meanwhile", None)));
    let listed = Room { id: "r".to_owned(), message_count: 1, ..Room::default() };
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(listed)));
    assert_eq!(client.model.stores.rooms.unread(&room_id()), 1);

    client.effects.clear();
    client.send(Action::OpenRoom(room_id()));
    assert_eq!(client.texts(), [("meanwhile", Delivery::Stored)]);
    assert_eq!(client.model.stores.rooms.unread(&room_id()), 0);
    assert_eq!(client.requests().count(), 0, "nothing is loaded again");
}

#[test]
fn past_the_limit_the_oldest_conversation_closes_and_keeps_its_draft() {
    let unfollow = Request::UnfollowRoom(room_id());
    let mut client = Client::in_room();
    client.type_draft("half a thought");
    for number in 1..MAX_OPEN_CONVERSATIONS {
        client.send(Action::OpenRoom(RoomId::local(&number.to_string())));
    }
    assert!(!client.requests().any(|request| *request == unfollow));

    client.send(Action::OpenRoom(RoomId::local("one too many")));
    assert!(client.requests().any(|request| *request == unfollow));
    assert!(client.model.stores.rooms.open_room(&room_id()).is_none());

    client.send(Action::OpenRoom(room_id()));
    assert_eq!(client.conversation().draft(), "half a thought");
}

#[test]
fn rooms_of_one_name_on_two_backends_are_kept_apart() {
    let remote = BackendId::remote("worker").room("r");
    let mut client = Client::in_room();
    client.send(Action::OpenRoom(remote.clone()));

    client.send(Reply::Room(remote, RoomEvent::Record(message(1, "far away", None))));

    assert_eq!(client.texts(), [("far away", Delivery::Stored)]);
    assert_eq!(client.texts_in(&ConversationId::channel(room_id())), []);
}
