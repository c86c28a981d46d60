use std::time::Duration;

use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::room::Record;
use serde_json::json;

use super::fixture::Hub;
use crate::sql::Database;
use crate::{Error, RoomNumber, SecretHash, keys, retention};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// Each record's kind, or its state if it is a call's.
fn kinds_at(hub: &Hub, room: RoomNumber, age: Duration) -> Vec<&'static str> {
    let now = Timestamp(0) + age;
    hub.write(|tx, _| retention::clean_up(tx, now));
    hub.write(|tx, _| retention::expire_events(tx, 7 * DAY, now));
    let kind = |record: &Record| match record {
        Record::ToolCall { call } => call.report.state.unwrap().describe(),
        Record::AgentEvent { .. } => "event",
        _ => "message",
    };
    hub.records(room).iter().map(kind).collect()
}

#[test]
fn abandoned_calls_lose_their_outcome_and_only_events_expire() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_message(room, &json!({"sender": "a", "content": "hello"}));
    hub.post_event(room, "a", "metric", &json!({}));
    hub.post_call(room, &json!({"agent": "a", "id": "c", "state": "running"}));

    assert_eq!(kinds_at(&hub, room, Duration::from_secs(29 * 60)), ["message", "event", "running"]);
    assert_eq!(kinds_at(&hub, room, 7 * DAY), ["message", "event", "running", "outcome lost"]);
    assert_eq!(kinds_at(&hub, room, 8 * DAY), ["message", "running", "outcome lost"]);
}

#[test]
fn turns_outlive_their_events() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_status(room, "a", "working");
    hub.post_status(room, "a", "idle");
    let turns = hub.turns(&hub.only_task());

    assert_eq!(kinds_at(&hub, room, 8 * DAY), [""; 0]);
    assert_eq!((&hub.db as &dyn Database).one("SELECT count(*) FROM task_records", &[]), Ok(0_u64));
    assert_eq!(turns.len(), 1);
    assert_eq!(hub.turns(&hub.only_task()), turns);
}

#[test]
fn the_turn_of_an_agent_that_vanished_is_not_joined_to_its_next() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_status(room, "a", "working");

    hub.write(|tx, now| retention::clean_up(tx, now + Duration::from_secs(29 * 60)));
    assert_eq!(hub.outline(&hub.only_task()), ["?: Open"]);
    hub.write(|tx, now| retention::clean_up(tx, now + DAY));
    hub.post_status(room, "a", "working");
    assert_eq!(hub.outline(&hub.only_task()), ["?: Unknown", "?: Open"]);
}

#[test]
fn the_longest_retention_expires_nothing() {
    let hub = Hub::new();
    hub.post_status(hub.create_room(), "a", "working");
    assert!(!hub.write(|tx, now| retention::expire_events(tx, u32::MAX * DAY, now)));
}

#[test]
fn a_link_cannot_be_claimed_once_its_time_is_up() {
    let hub = Hub::new();
    let claim_by = Timestamp(0) + DAY;
    let link = hub.write(|tx, now| keys::create_link(tx, &hub.operator, Role::Viewer, None, claim_by, now));

    assert_eq!(hub.try_write(|tx, _| keys::claim(tx, &link.secret, "", claim_by)), Err(Error::DeadLink));
    assert_eq!(keys::links(&hub.db, &hub.operator, claim_by), Ok(Vec::new()));
    let claim = hub.write(|tx, _| keys::claim(tx, &link.secret, "", claim_by.shifted(-1)));
    let key = SecretHash::of(&claim.api_key);
    assert_eq!(keys::authenticate(&hub.db, key).unwrap().role, Role::Viewer);
    hub.write(|tx, now| keys::revoke(tx, &hub.operator, &link.id, now));
    assert_eq!(keys::authenticate(&hub.db, key).err(), Some(Error::InvalidKey));
}
