//! Clearing and snoozing, against a hub that is slow, away or unwilling.

use std::collections::BTreeMap;

use autopilot_domain::attention::{Cause, Need};
use autopilot_model::screens::inbox::{Handling, Message, SNOOZE};
use autopilot_model::stores::inbox::ItemId;
use autopilot_model::{Effect, Opening, Timer};
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{Connection, LobbyEvent, Reply, Request};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::inbox::{Mark, RoomMarks, Standing};
use autopilot_protocol::room::Room;
use serde_json::json;

use crate::support::{Client, room_id};

const REQUEST: u64 = 1;
const ERROR: u64 = 2;

fn id(seq: u64) -> ItemId {
    ItemId { room: room_id(), cause: Cause::Record(seq) }
}

fn room(inbox: RoomMarks) -> Room {
    let at = "1970-01-01T00:00:00Z";
    let room = json!({
        "id": "r", "name": "shop", "last_seq": 2,
        "waiting": [{"seq": REQUEST, "agent": "coder", "since": at}],
        "agents": {
            "tester": {"error": {"seq": ERROR, "value": "No server"}, "changed_at": {"seq": ERROR, "value": at}},
        },
    });
    Room { inbox, ..serde_json::from_value(room).expect("a room") }
}

impl Client {
    fn in_inbox(stored: BTreeMap<String, String>) -> Self {
        let mut client = Self::start(Opening::Address("/inbox".to_owned()), stored);
        client.hear(LobbyEvent::Rooms(vec![room(RoomMarks::default())]));
        client.hear(LobbyEvent::Connection(Connection::Live));
        client
    }

    fn hear(&mut self, event: LobbyEvent) {
        self.send(Reply::Lobby(BackendId::Local, event));
    }

    fn open_items(&self) -> Vec<u64> {
        self.model.stores.inbox.items().iter().map(|item| item.id.cause.seq()).collect()
    }

    /// The marks that were handed to the network since the last call.
    fn take_marks(&mut self) -> Vec<Mark> {
        let marks = self.effects.extract_if(.., |effect| matches!(effect, Effect::Request(_)));
        let mark = |effect| match effect {
            Effect::Request(Request::MarkInboxItem(_, mark)) => Some(mark),
            _ => None,
        };
        marks.filter_map(mark).collect()
    }
}

#[test]
fn a_request_that_the_first_release_cleared_is_back_and_other_items_stay_cleared() {
    let stored = [("v1.desk.r".to_owned(), json!({"cleared": [REQUEST, ERROR]}).to_string())];
    assert_eq!(Client::in_inbox(stored.into()).open_items(), [REQUEST]);
}

#[test]
fn a_snoozed_request_comes_back_on_a_timer_with_an_alert() {
    let mut client = Client::in_inbox(BTreeMap::new());
    client.send(Message::Handle(id(REQUEST), Handling::Snooze));
    assert_eq!(client.open_items(), [ERROR]);
    assert!(client.effects.contains(&Effect::After(SNOOZE, Timer::CheckInbox)));

    client.send(autopilot_model::Message::Focused(false));
    client.now = client.now + SNOOZE;
    client.send(Timer::CheckInbox);
    assert_eq!(client.open_items(), [REQUEST, ERROR]);
    assert_eq!(client.effects.iter().filter(|effect| matches!(effect, Effect::Notify(_))).count(), 1);
}

#[test]
fn a_mark_that_the_hub_missed_holds_here_and_goes_to_it_after_a_restart() {
    let mut client = Client::in_inbox(BTreeMap::new());
    client.send(Message::Handle(id(ERROR), Handling::Clear));
    let mark = Mark { seq: ERROR, need: Need::Error, standing: Standing::Cleared };
    assert_eq!(client.take_marks(), [mark]);
    client.send(Reply::Marked(room_id(), mark, Err(ApiError::new(ErrorKind::Unreachable, "No hub."))));
    assert!(client.model.stores.inbox.cleared()[0].is_marked_here_only);

    let mut client = Client::in_inbox(client.stored);
    assert_eq!((client.open_items(), client.take_marks()), (vec![REQUEST], vec![mark]));
    client.send(Reply::Marked(room_id(), mark, Ok(Some(room(RoomMarks { revision: 1, marks: vec![mark] })))));
    assert!(!client.model.stores.inbox.cleared()[0].is_marked_here_only);

    // Another device restores it.
    client.hear(LobbyEvent::Changed(room(RoomMarks { revision: 2, marks: Vec::new() })));
    assert_eq!(client.open_items(), [REQUEST, ERROR]);
}

#[test]
fn in_any_order_of_delivery_a_request_stays_listed_and_the_hub_ends_with_what_the_user_did_last() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut client = Client::in_inbox(BTreeMap::new());
        let (mut hub, mut sent, mut replies) = (RoomMarks::default(), Vec::new(), Vec::new());
        let standings = |client: &Client| {
            let inbox = &client.model.stores.inbox;
            [inbox.items(), inbox.snoozed(), inbox.cleared()]
                .map(|items| items.iter().map(|item| item.id.cause.seq()).collect::<Vec<_>>())
        };
        let mut actions_left = 8;
        while actions_left > 0 || !sent.is_empty() || !replies.is_empty() {
            match random.u8(..3) {
                0 if actions_left > 0 => {
                    actions_left -= 1;
                    let handling =
                        random.choice([Handling::Clear, Handling::Snooze, Handling::Restore]).unwrap();
                    let item = id(random.u64(REQUEST..=ERROR));
                    client.send(if random.bool() { Message::Handle(item, handling) } else { Message::Undo });
                }
                1 if !sent.is_empty() => {
                    let mark: Mark = sent.swap_remove(random.usize(..sent.len()));
                    hub.marks.retain(|old| !old.is_for_same_item(&mark));
                    hub.marks.push(mark);
                    hub.revision += 1;
                    replies.push(Reply::Marked(room_id(), mark, Ok(Some(room(hub.clone())))));
                    replies.push(Reply::Lobby(BackendId::Local, LobbyEvent::Changed(room(hub.clone()))));
                }
                2 if !replies.is_empty() => {
                    let before = standings(&client);
                    client.send(replies.swap_remove(random.usize(..replies.len())));
                    assert_eq!(standings(&client), before, "no reply takes back what the user did");
                }
                _ => {}
            }
            sent.extend(client.take_marks());
            assert!(standings(&client)[..2].concat().contains(&REQUEST));
        }
        let mut other_device = Client::in_inbox(BTreeMap::new());
        other_device.hear(LobbyEvent::Changed(room(hub)));
        assert_eq!(standings(&other_device), standings(&client));
    }
}
