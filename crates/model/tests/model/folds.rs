//! Folds follow every change to a thread, and a stored place inside one can be gone back to.

use autopilot_model::call::Disclosure;
use autopilot_model::thread::{Body, Bookmark, Delivery, EntryKey, Thread};
use autopilot_model::{Message, Opening, ThreadMessage};
use autopilot_protocol::client::RoomEvent;
use autopilot_protocol::op::{CallReport, CallState, CallUpdate, ChatMessage, Place, Voice};
use autopilot_protocol::room::Page;
use serde_json::json;

use crate::support::{Client, record};

#[test]
fn after_any_changes_exactly_the_first_of_each_closed_run_shows() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut thread = Thread::default();
        for order in 0..60 {
            let place = Place(random.u64(..16), 0);
            match random.u8(..12) {
                0 => thread.say(place.into(), ChatMessage::new(Voice::Assistant, "Hm."), Delivery::Stored),
                1 => _ = thread.remove(place.into()),
                2 => {
                    _ = thread.disclose(
                        place.into(),
                        random.choice([Disclosure::Collapsed, Disclosure::Raw]).unwrap(),
                    )
                }
                3 => thread.unfold(place.into(), random.bool()),
                4 => {
                    thread.move_entry(place, random.bool().then(|| Place(random.u64(..16), order + 1).into()))
                }
                _ => {
                    let states =
                        [CallState::Running, CallState::Failed, CallState::Completed, CallState::Completed];
                    let name = Some("Read".to_owned());
                    let report = CallReport { name, state: random.choice(states), ..CallReport::default() };
                    thread.report(place, CallUpdate { order, report, ..CallUpdate::default() });
                }
            }
            let is_shown = |index: &usize| !thread.is_folded(*index) || thread.fold_at(*index).is_some();
            let expected: Vec<_> = (0..thread.entries().len()).filter(is_shown).collect();
            let shown: Vec<_> = (0..thread.shown_keys().len()).map(|at| thread.index_of_shown(at)).collect();
            assert_eq!(shown, expected);
            for (_, entry) in
                thread.entries().iter().enumerate().filter(|(index, _)| thread.is_folded(*index))
            {
                assert!(matches!(&entry.body, Body::Call(call) if call.state() == CallState::Completed));
            }
        }
    }
}

#[test]
fn a_bookmark_in_a_run_opens_it_after_a_restart() {
    let read = |seq: u64| {
        record(json!({"type": "tool_call", "call": {
            "room_id": "r", "seq": seq, "call_seq": seq, "agent": "ada", "created_at": "2026-01-01T00:00:00Z",
            "open_calls": {"total": 0, "awaiting_approval": 0}, "id": seq.to_string(), "name": "Read",
            "state": "completed",
        }}))
    };
    let latest =
        || RoomEvent::Latest(Page { records: (1..=3).map(read).collect(), last_seq: 3, ..Page::default() });
    let second = EntryKey::from(Place(2, 0));
    let mut client = Client::in_room();
    client.receive(latest());
    assert_eq!(client.conversation().thread.shown_keys().len(), 1);
    client
        .send(Message::Thread(client.focused().into(), ThreadMessage::Scrolled(Some(Bookmark::at(second)))));

    let mut client = Client::start(Opening::Resume, client.stored);
    client.receive(latest());
    assert!(client.conversation().thread.shown_keys().contains(&second));
}
