//! What an agent's key can and cannot do by posting.

use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::{Post, Record};
use serde_json::{Value, json};

use super::fixture::{BEGAN, Hub, checkout, prompt};
use crate::tunnels::Launch;
use crate::{Error, Result, RoomNumber, SecretHash, keys, posts};

fn event(agent: &str, event_type: &str, data: &Value) -> Post {
    let body = json!({"agent": agent, "event_type": event_type, "data": data});
    Post::Event(parse_event(body.to_string().as_bytes()).unwrap())
}

fn submit(hub: &Hub, key: &str, room: RoomNumber, post: Post) -> Result<Record> {
    let caller = keys::authenticate(&hub.db, SecretHash::of(key)).unwrap();
    hub.try_write(|tx, now| posts::submit(tx, &caller, room, post, posts::Extras::default(), now))
}

fn asking(id: &str) -> [AgentUpdate; 2] {
    let approval = Approval { id: id.to_owned(), choices: vec![Choice::allow()], ..Approval::default() };
    let report = CallReport { approval: Some(Box::new(approval)), ..CallReport::default() };
    [BEGAN, AgentUpdate::call("run", "call", CallState::AwaitingApproval, report)]
}

#[test]
fn an_agents_key_changes_nothing_of_an_agent_that_is_run_tunnelled_or_hooked() {
    let hub = Hub::new();
    let local =
        hub.connect("/shop", Launch::Hub { program: "bot".to_owned(), folder: "/shop".to_owned() }, None);
    let remote = hub.connect("/shop", Launch::User, None);
    hub.send(&local, asking("one"));
    hub.send(&remote, asking("two"));
    hub.hook("session", &checkout("/shop", "/shop", "main"), asking("three"));
    let room = local.agent.room;
    let snapshot = || (hub.summary(room), hub.records(room), hub.tasks());
    let before = snapshot();
    assert_eq!(before.0.waiting.len(), 3);

    for name in ["bot", "bot-2", "bot-3", " bot", "bot "] {
        let call = json!({"agent": name, "run_id": "run", "id": "call", "state": "completed"});
        for post in [
            event(name, "status_change", &json!({"status": "idle"})),
            event(name, "heartbeat", &json!({"status": "offline"})),
            event(name, "error", &json!({})),
            event(name, "metric", &json!({"cost_usd": 99})),
            event("other", "task_update", &json!({"task_id": format!("{name}/1"), "status": "completed"})),
            Post::Call(Box::new(parse_call(call.to_string().as_bytes()).unwrap())),
        ] {
            assert_eq!(submit(&hub, "agent", room, post), Err(Error::ReservedName(name.trim().to_owned())));
        }
    }
    assert_eq!(snapshot(), before);
}

#[test]
fn a_message_under_such_a_name_is_only_a_message() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    hub.send(&tunnel, [prompt("Fix it")]);
    let body = json!({"sender": "bot", "sender_type": "agent", "content": "Hello"});
    let message = Post::Message(parse_message(body.to_string().as_bytes()).unwrap());
    submit(&hub, "agent", tunnel.agent.room, message).unwrap();
    hub.send(&tunnel, [BEGAN]);
    assert_eq!(hub.outline(&hub.only_task()), ["Fix it: Open"]);
}

#[test]
fn a_name_that_was_posted_under_is_never_given_to_a_session() {
    let hub = Hub::new();
    let room = hub.connect("/shop", Launch::User, None).agent.room;
    let idle = || event("bot-2", "status_change", &json!({"status": "idle"}));
    submit(&hub, "agent", room, idle()).unwrap();
    assert_eq!(hub.connect("/shop", Launch::User, None).agent.name, "bot-3");
    submit(&hub, "agent", room, idle()).unwrap();
}

#[test]
fn an_operator_may_report_for_any_agent() {
    let hub = Hub::new();
    let room = hub.connect("/shop", Launch::User, None).agent.room;
    submit(&hub, "operator", room, event("bot", "status_change", &json!({"status": "stuck"}))).unwrap();
}
