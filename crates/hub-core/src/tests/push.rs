use std::collections::BTreeSet;
use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::inbox::{Mark, Need, Standing};
use autopilot_protocol::push::{PushMessage, Subscription, SubscriptionKeys};
use serde_json::json;

use super::fixture::{Hub, prompt};
use crate::keys::KeyScope;
use crate::push::{self, Outcome};
use crate::tunnels::Launch;
use crate::{Caller, RoomNumber, SecretHash, inbox, keys, rooms, tasks};

const NOTHING: [&str; 0] = [];

pub(super) fn subscribe(hub: &Hub, scope: KeyScope) -> Caller {
    let key = hub.write(|tx, now| keys::create(tx, &hub.operator, Role::Operator, scope, now));
    let caller = keys::authenticate(&hub.db, SecretHash::of(&key.secret)).unwrap();
    let keys = SubscriptionKeys { p256dh: String::new(), auth: String::new() };
    let subscription = Subscription { endpoint: key.id, keys };
    hub.write(|tx, now| push::subscribe(tx, &caller, &subscription, Outcome::Accepted, now));
    caller
}

fn with_device() -> (Hub, RoomNumber) {
    let hub = Hub::new();
    subscribe(&hub, KeyScope::SameOwner);
    let room = hub.create_room();
    (hub, room)
}

fn pass(hub: &Hub, seconds: u64) {
    hub.clock.set(hub.clock.get() + Duration::from_secs(seconds));
}

fn be_present(hub: &Hub) {
    hub.write(|tx, now| push::note_presence(tx.db, hub.operator.owner, now));
}

fn report(hub: &Hub, room: RoomNumber, id: &str, state: &str) -> u64 {
    report_as(hub, room, "a", id, state)
}

fn report_as(hub: &Hub, room: RoomNumber, agent: &str, id: &str, state: &str) -> u64 {
    let input = json!({"command": "deploy hunter2"});
    hub.post_call(room, &json!({"agent": agent, "id": id, "name": "Bash", "state": state, "input": input}))
}

fn deliver(hub: &Hub, room: RoomNumber, outcome: &Outcome) -> Vec<PushMessage> {
    let deliveries = push::plan(&hub.db, room, hub.clock.get()).unwrap().deliveries;
    for delivery in &deliveries {
        hub.write(|tx, _| push::note_attempt(tx, delivery));
        hub.write(|tx, now| push::note_outcome(tx, delivery, outcome, now));
    }
    deliveries.into_iter().map(|delivery| delivery.message).collect()
}

fn sent(hub: &Hub, room: RoomNumber) -> Vec<String> {
    let describe = |message| match message {
        PushMessage::Show { body, .. } => body,
        PushMessage::Withdraw { .. } => "withdrawn".to_owned(),
    };
    deliver(hub, room, &Outcome::Accepted).into_iter().map(describe).collect()
}

fn next_at(hub: &Hub, room: RoomNumber) -> Timestamp {
    push::plan(&hub.db, room, hub.clock.get()).unwrap().next_at.unwrap()
}

#[test]
fn a_request_is_sent_once_when_the_user_has_left_and_is_withdrawn_when_it_ends() {
    let (hub, room) = with_device();
    report(&hub, room, "c", "awaiting_approval");
    pass(&hub, 70);
    be_present(&hub);
    pass(&hub, 70);
    assert_eq!(sent(&hub, room), NOTHING);

    hub.clock.set(next_at(&hub, room));
    let messages = deliver(&hub, room, &Outcome::Accepted);
    assert!(matches!(&messages[..], [PushMessage::Show { body, .. }] if body == "a needs approval"));
    assert!(!json!(messages).to_string().contains("hunter2"));
    assert_eq!(sent(&hub, room), NOTHING);

    be_present(&hub);
    report(&hub, room, "c", "running");
    assert_eq!(sent(&hub, room), ["withdrawn"]);
    assert_eq!(sent(&hub, room), NOTHING);
}

#[test]
fn finished_work_is_sent_only_if_the_user_was_at_no_screen_since() {
    for (comes_back, expected) in [(false, &["a finished"][..]), (true, &[])] {
        let (hub, room) = with_device();
        hub.post_status(room, "a", "working");
        hub.post_status(room, "a", "idle");
        if comes_back {
            be_present(&hub);
        }
        pass(&hub, 80);
        assert_eq!(sent(&hub, room), expected);
    }
}

#[test]
fn only_a_title_that_the_user_gave_is_shown() {
    let (hub, _) = with_device();
    let tunnel = hub.connect("/work/shop", Launch::User, None);
    hub.send(&tunnel, [prompt("log in with hunter2")]);
    let room = tunnel.agent.room;
    report_as(&hub, room, &tunnel.agent.name, "c", "awaiting_approval");
    pass(&hub, 80);
    let title = || match push::plan(&hub.db, room, hub.clock.get()).unwrap().deliveries.remove(0).message {
        PushMessage::Show { title, .. } => title,
        PushMessage::Withdraw { .. } => panic!("nothing was shown yet"),
    };
    assert_eq!(hub.only_task().title.as_deref(), Some("log in with hunter2"));
    assert_eq!(title(), hub.summary(room).name);

    hub.write(|tx, _| tasks::rename(tx, hub.number(&hub.only_task()), "Staging"));
    assert_eq!(title(), "Staging");
}

#[test]
fn a_snooze_withdraws_it_until_its_time_is_up() {
    let (hub, room) = with_device();
    let seq = report(&hub, room, "c", "awaiting_approval");
    pass(&hub, 80);
    sent(&hub, room);
    let until = hub.clock.get() + Duration::from_secs(900);
    let mark = Mark { seq, need: Need::Approval, standing: Standing::Snoozed { until } };
    hub.write(|tx, now| inbox::mark(tx, room, mark, now));
    assert_eq!(sent(&hub, room), ["withdrawn"]);

    assert_eq!(next_at(&hub, room), until);
    hub.clock.set(until);
    assert_eq!(sent(&hub, room), ["a needs approval"]);
}

#[test]
fn a_deleted_room_has_its_notifications_withdrawn() {
    let (hub, room) = with_device();
    report(&hub, room, "c", "awaiting_approval");
    pass(&hub, 80);
    sent(&hub, room);
    let id = hub.summary(room).id;
    hub.write(|tx, _| rooms::delete(tx, &hub.operator, id));
    assert_eq!(push::rooms(&hub.db).unwrap(), [room]);
    assert_eq!(sent(&hub, room), ["withdrawn"]);
}

#[test]
fn nothing_goes_to_another_owner_a_revoked_key_or_a_device_that_came_later() {
    let hub = Hub::new();
    let room = hub.create_room();
    let stranger = subscribe(&hub, KeyScope::NewOwner);
    let revoked = subscribe(&hub, KeyScope::SameOwner);
    report(&hub, room, "c", "awaiting_approval");
    subscribe(&hub, KeyScope::SameOwner);
    hub.write(|tx, now| keys::revoke(tx, &hub.operator, &revoked.key_id, now));
    pass(&hub, 80);
    assert_eq!(sent(&hub, room), NOTHING);

    let [own] = push::devices(&hub.db, &hub.operator).unwrap().try_into().unwrap();
    assert!(hub.try_write(|tx, _| push::remove_device(tx, &stranger, own.id)).is_err());
}

#[test]
fn only_a_postponed_message_is_sent_again_and_each_trouble_shows() {
    for (status, is_repeated, has_ended) in
        [(429, true, false), (503, true, false), (403, true, false), (400, false, false), (410, false, true)]
    {
        let (hub, room) = with_device();
        report(&hub, room, "c", "awaiting_approval");
        pass(&hub, 80);
        deliver(&hub, room, &Outcome::of_reply(status, None));
        let [device] = push::devices(&hub.db, &hub.operator).unwrap().try_into().unwrap();
        assert_eq!((device.has_ended, device.trouble.is_some()), (has_ended, !has_ended), "{status}");
        assert_eq!(!sent(&hub, room).is_empty(), is_repeated, "{status}");
    }
}

#[test]
fn in_any_order_of_events_each_request_is_accepted_at_most_once_and_none_stays_after_its_end() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (hub, room) = with_device();
        let mut waiting = Vec::new();
        let (mut on_screen, mut accepted) = (BTreeSet::new(), BTreeSet::new());
        let mut take = |hub: &Hub, outcome: &Outcome, arrives: bool| {
            for message in deliver(hub, room, outcome).into_iter().filter(|_| arrives) {
                let tag = message.tag().to_owned();
                if matches!(message, PushMessage::Show { .. }) {
                    assert!(!accepted.contains(&tag), "seed {seed}");
                    accepted.extend((*outcome == Outcome::Accepted).then(|| tag.clone()));
                    on_screen.insert(tag);
                } else {
                    on_screen.remove(&tag);
                }
            }
        };
        for step in 0..40 {
            match random.u8(..6) {
                0 => waiting.push((step, report(&hub, room, &step.to_string(), "awaiting_approval"))),
                1 if !waiting.is_empty() => {
                    let (id, _) = waiting.remove(random.usize(..waiting.len()));
                    report(&hub, room, &id.to_string(), "denied");
                }
                2 => be_present(&hub),
                3 => pass(&hub, random.u64(..20)),
                4 => take(&hub, &Outcome::unreachable("timed out"), random.bool()),
                _ => {
                    pass(&hub, random.u64(..2) * 76);
                    take(&hub, &Outcome::Accepted, true);
                }
            }
        }
        pass(&hub, 80);
        take(&hub, &Outcome::Accepted, true);
        let id = hub.summary(room).id;
        let expected: BTreeSet<_> = waiting.iter().map(|(_, seq)| format!("{id}#{seq}")).collect();
        assert_eq!(on_screen, expected, "seed {seed}");
    }
}
