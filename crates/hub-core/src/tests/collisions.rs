use autopilot_domain::post::parse_event;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::{Post, Record};
use serde_json::json;

use super::fixture::Hub;
use crate::fleet::collisions;
use crate::sql::Database;
use crate::{Change, RoomNumber, Transaction, posts};

/// The agents that the room's cards say they collide with.
fn named(hub: &Hub, room: RoomNumber) -> Vec<String> {
    let collisions = hub.records(room).into_iter().flat_map(|record| match record {
        Record::ToolCall { call } => call.report.collisions,
        _ => Vec::new(),
    });
    collisions.map(|collision| collision.agent).collect()
}

#[test]
fn only_the_projection_reaches_another_room() {
    let hub = Hub::new();
    let first = hub.create_room();
    let second = hub.create_room();
    let data = json!({"tool": "Edit", "file": "/shop/cart.rs"});
    hub.post_event(first, "ada", "tool_use", &data);
    let body = json!({"agent": "bob", "event_type": "tool_use", "data": data}).to_string();
    let event = Post::Event(parse_event(body.as_bytes()).unwrap());

    // With the index of edits out of reach, the room's own transaction still succeeds.
    hub.db.execute_script("ALTER TABLE touches RENAME TO elsewhere").unwrap();
    let append =
        |tx: &mut Transaction| posts::append(tx, second, event, posts::Extras::default(), Timestamp(10));
    let (_, effects) = Transaction::run(&hub.db, &hub.host, append).unwrap();
    assert_eq!(hub.records(first).len(), 1);

    hub.db.execute_script("ALTER TABLE elsewhere RENAME TO touches").unwrap();
    let mut changes = Vec::new();
    collisions::project(&hub.db, &hub.host, &effects.edits[0], &mut changes).unwrap();
    assert_eq!(named(&hub, first), ["bob"]);
    assert_eq!(named(&hub, second), ["ada"]);
    assert!(matches!(changes[..], [Change::Record { .. }, Change::Record { .. }]));

    // An edit that is delivered twice adds nothing.
    collisions::project(&hub.db, &hub.host, &effects.edits[0], &mut changes).unwrap();
    assert_eq!(changes.len(), 2);
}

#[test]
fn a_relative_path_means_nothing_outside_its_room() {
    let hub = Hub::new();
    let first = hub.create_room();
    let second = hub.create_room();
    for (room, agent) in [(first, "ada"), (second, "bob"), (second, "eve")] {
        hub.post_event(room, agent, "tool_use", &json!({"tool": "Edit", "file": "cart.rs"}));
    }
    assert_eq!(named(&hub, first), [""; 0]);
    assert_eq!(named(&hub, second), ["eve", "bob"]);
}
