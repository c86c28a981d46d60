//! Several conversations are open at once, each with its own thread, draft and place.

use autopilot_model::catch_up::CatchUpMessage;
use autopilot_model::stores::rooms::MAX_OPEN_CONVERSATIONS;
use autopilot_model::thread::{Bookmark, Delivery};
use autopilot_model::{Action, ConversationId, Message, Opening, ThreadMessage, Timer};
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{Connection, FleetRequest, LobbyEvent, Reply, Request, RoomEvent};
use autopilot_protocol::decoded::Decoded;
use autopilot_protocol::digest::Since;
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

fn latest(contents: &[&str]) -> RoomEvent {
    let records = contents.iter().zip(1..).map(|(content, seq)| message(seq, content, None)).collect();
    RoomEvent::Latest(Page { records, last_seq: contents.len() as u64, ..Page::default() })
}

fn in_live_room() -> Client {
    let mut client = Client::in_room();
    client.receive(latest(&["seen"]));
    client.receive(RoomEvent::Connection(Connection::Live));
    client.send(Message::Thread(client.focused().into(), ThreadMessage::CatchUp(CatchUpMessage::Dismiss)));
    client
}

fn leave(client: &mut Client) {
    client.send(Action::OpenRoom(RoomId::local("other")));
}

/// Goes back to the room, and says whether that loads it afresh.
fn reloads_on_return(client: &mut Client) -> bool {
    client.effects.clear();
    client.send(Action::OpenRoom(room_id()));
    client.requests().any(|request| *request == Request::FollowRoom(room_id()))
}

fn refusal() -> ApiError {
    ApiError::new(ErrorKind::Refused, "It is too long.")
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
fn a_long_scroll_is_stored_at_its_start_and_soon_after_its_end() {
    let place = |row| Bookmark { row, ..Bookmark::at(Place(1, 0).into()) };
    let mut client = Client::in_room();
    client.receive(RoomEvent::Latest(Page::default()));
    let mut versions = Vec::new();
    for row in 0..30 {
        client.send(Message::Thread(client.focused().into(), ThreadMessage::Scrolled(Some(place(row)))));
        versions.push(client.stored.clone());
    }
    versions.dedup();
    assert_eq!(versions.len(), 1);

    client.send(Timer::SaveBookmarks);
    client.send(Message::Thread(client.focused().into(), ThreadMessage::Scrolled(Some(place(30)))));
    let client = Client::start(Opening::Resume, client.stored);
    assert_eq!(client.conversation().bookmark(), Some(place(29)));
}

#[test]
fn a_room_in_the_background_is_kept_up_to_date_but_not_marked_as_read() {
    let mut client = in_live_room();
    leave(&mut client);

    client.receive(RoomEvent::Record(message(2, "meanwhile", None)));
    let listed = Room { id: "r".to_owned(), message_count: 1, ..Room::default() };
    client.send(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(listed)));
    assert_eq!(client.model.stores.rooms.unread(&room_id()), 1);

    client.effects.clear();
    client.send(Action::OpenRoom(room_id()));
    assert_eq!(client.texts(), [("seen", Delivery::Stored), ("meanwhile", Delivery::Stored)]);
    assert_eq!(client.model.stores.rooms.unread(&room_id()), 0);
    let digest = Request::Fleet(FleetRequest::Digest(room_id(), Since::Seq(1)));
    assert_eq!(client.requests().collect::<Vec<_>>(), [&digest], "only the catch-up is loaded");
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

#[test]
fn what_a_room_missed_while_its_socket_was_down_is_caught_up_on() {
    let mut client = in_live_room();
    leave(&mut client);
    let lost = ApiError::new(ErrorKind::Unreachable, "Cannot reach the hub.");
    client.receive(RoomEvent::Connection(Connection::Reconnecting(lost)));

    assert!(reloads_on_return(&mut client));
    client.receive(latest(&["seen", "missed"]));
    let digest = Request::Fleet(FleetRequest::Digest(room_id(), Since::Seq(1)));
    assert!(client.requests().any(|request| *request == digest));
}

#[test]
fn an_unread_catch_up_outlasts_a_restart() {
    let mut client = in_live_room();
    for _ in 0..2 {
        client = Client::start(Opening::Resume, client.stored);
        client.receive(latest(&["seen", "missed"]));
        client.type_draft("I am here");
        let digest = Request::Fleet(FleetRequest::Digest(room_id(), Since::Seq(1)));
        assert!(client.requests().any(|request| *request == digest));
    }
}

#[test]
fn a_room_is_loaded_afresh_after_a_minute_of_silence_but_not_after_a_busy_one() {
    for is_busy in [false, true] {
        let mut client = in_live_room();
        leave(&mut client);
        client.now = client.now.shifted(61_000);
        if is_busy {
            client.receive(RoomEvent::Record(message(2, "still here", None)));
        }
        assert_eq!(reloads_on_return(&mut client), !is_busy);
    }
}

#[test]
fn a_refused_page_of_history_is_asked_for_again_on_the_next_visit() {
    let mut client = in_live_room();
    client.receive(RoomEvent::Older(Err(refusal())));
    leave(&mut client);
    assert!(reloads_on_return(&mut client));
}

#[test]
fn a_workers_room_closes_when_it_is_left() {
    let mut client = Client::in_room();
    client.receive(RoomEvent::Decoded(Decoded::default()));
    leave(&mut client);
    assert!(client.model.stores.rooms.open_room(&room_id()).is_none());
}

#[test]
fn the_user_is_told_of_a_refusal_in_a_conversation_that_they_cannot_see() {
    let mut client = in_live_room();
    client.send(Action::ChooseConversation(agent("ada")));
    client.write("too long");
    client.send(Action::ChooseConversation(agent("bob")));
    client.send(Reply::Sent(client.sends()[0].0.clone(), Err(refusal())));

    let toast = client.model.stores.toast.as_ref().unwrap();
    assert_eq!(toast.text, "Your message to ada was refused. It is back in that composer.");
    assert_eq!(client.model.stores.rooms.conversation(&agent("ada")).unwrap().draft(), "too long");
}
