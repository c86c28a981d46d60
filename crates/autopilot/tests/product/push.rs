//! Web Push, from the hub through a push service to the page's service worker.

mod page;
pub(crate) mod service;

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::hub::{Hub, Kind, answer, on_both_hubs};
use crate::support::{User, eventually, libfaketime};
use service::PushService;

/// A hub that may call `service`, and whose clock [`set_clock`] moves. workerd hangs under libfaketime, so a test of
/// the team hub waits out the real minute.
fn start_hub(kind: Kind, user: &User, service: &PushService) -> Hub {
    if kind == Kind::Team {
        return kind.start(user);
    }
    fs::create_dir_all(user.path("data")).unwrap();
    let settings = json!({"version": 1, "push_services": [service.url]});
    fs::write(user.path("data/settings.json"), settings.to_string()).unwrap();
    let mut serve = user.autopilot(&["serve", "--json", "--port", "0"]);
    serve.env("LD_PRELOAD", libfaketime()).env("FAKETIME_TIMESTAMP_FILE", user.path("clock"));
    Hub::run(serve.env("FAKETIME_NO_CACHE", "1").env("FAKETIME_DONT_FAKE_MONOTONIC", "1"))
}

fn set_clock(user: &User, minutes_ahead: u32) {
    fs::write(user.path("clock.new"), format!("+{minutes_ahead}m")).unwrap();
    fs::rename(user.path("clock.new"), user.path("clock")).unwrap();
}

fn start(kind: Kind) -> (User, PushService, Hub) {
    let user = User::new();
    let service = PushService::start(&user);
    let user = user.with("AUTOPILOT_WORKER_PUSH_SERVICES", &service.url);
    set_clock(&user, 0);
    let hub = start_hub(kind, &user, &service);
    (user, service, hub)
}

fn subscribe(hub: &Hub, subscription: &Value) -> (u16, Value) {
    answer(hub.api.request(Method::POST, "/api/push/devices").json(subscription))
}

fn report(hub: &Hub, room: &str, agent: &str, state: &str) {
    let call = json!({"agent": agent, "id": "c", "name": "Bash", "state": state, "input": {"command": "make secret"}});
    hub.api.post(&format!("{room}/tool-calls"), &call);
}

fn a_request_reaches_the_device_once_across_a_refusal_and_a_restart_and_is_withdrawn(kind: Kind) {
    let (user, service, hub) = start(kind);
    let room = hub.api.room();
    let (status, setup) = subscribe(&hub, &service.subscription());
    assert_eq!((status, &setup["devices"][0]["is_current"]), (200, &json!(true)), "{setup}");
    let greeting = service.next(&user);
    assert_eq!(greeting["message"]["title"], "Notifications are on");
    assert_eq!(
        (&greeting["hub_key"], &greeting["claims"]["aud"]),
        (&setup["public_key"], &json!(service.url))
    );

    set_clock(&user, 2);
    service.state().statuses.push_back(429);
    report(&hub, &room, "tester", "awaiting_approval");
    let (refused, shown) = (service.next(&user), service.next(&user));
    assert_eq!(refused["message"], shown["message"]);
    assert_eq!(shown["message"]["body"], "tester needs approval");
    assert!(!shown["message"].to_string().contains("secret"));
    eventually("its delivery is stored", || {
        hub.api.get("/api/push")["devices"][0]["trouble"].is_null().then_some(())
    });

    drop(hub);
    let hub = start_hub(kind, &user, &service);
    report(&hub, &room, "second", "awaiting_approval");
    assert_eq!(service.next(&user)["message"]["body"], "second needs approval");
    report(&hub, &room, "tester", "denied");
    let withdrawn = service.next(&user);
    assert_eq!(withdrawn["message"], json!({"type": "withdraw", "tag": shown["message"]["tag"]}));
    assert_eq!((&withdrawn["topic"], &withdrawn["hub_key"]), (&shown["topic"], &setup["public_key"]));
}

#[test]
fn what_came_up_before_a_restart_is_sent_after_it_unless_the_user_has_seen_it() {
    let (user, service, hub) = start(Kind::Native);
    let room = hub.api.room();
    subscribe(&hub, &service.subscription());
    service.next(&user);
    for status in ["working", "idle"] {
        let event = json!({"agent": "quick", "event_type": "status_change", "data": {"status": status}});
        hub.api.post(&format!("{room}/events"), &event);
    }
    report(&hub, &room, "tester", "awaiting_approval");
    assert_eq!(hub.api.request(Method::POST, "/api/push/presence").send().unwrap().status(), 204);

    drop(hub);
    set_clock(&user, 2);
    let hub = start_hub(Kind::Native, &user, &service);
    assert_eq!(service.next(&user)["message"]["body"], "tester needs approval");
    report(&hub, &room, "tester", "denied");
    assert_eq!(service.next(&user)["message"]["type"], "withdraw", "the finished work is not sent");
}

#[test]
fn screens_hear_of_a_device_and_of_its_end() {
    let (user, service, hub) = start(Kind::Native);
    let room = hub.api.room();
    subscribe(&hub, &service.subscription());
    let mut lobby = hub.api.socket("/api/lobby", "");
    let mut next_count =
        || std::iter::repeat_with(|| lobby.next()).find(|frame| frame["type"] == "push_devices");
    assert_eq!(next_count().unwrap()["count"], 1);

    set_clock(&user, 2);
    service.state().statuses.push_back(410);
    report(&hub, &room, "tester", "awaiting_approval");
    assert_eq!(next_count().unwrap()["count"], 0);
    assert_eq!(hub.api.get("/api/push")["devices"][0]["has_ended"], true);
}

fn a_subscription_makes_the_hub_call_only_a_push_service(kind: Kind) {
    let (user, service, hub) = start(kind);
    let other = PushService::start(&user);
    let (status, refusal) = subscribe(&hub, &other.subscription());
    assert!(
        status == 400 && refusal["error"].as_str().unwrap().to_lowercase().contains("push_services"),
        "{refusal}"
    );
    assert!(other.state().received.is_empty());

    for field in ["p256dh", "auth"] {
        let mut damaged = service.subscription();
        damaged["keys"][field] = json!("AAAA");
        let (status, refusal) = subscribe(&hub, &damaged);
        assert!(status == 400 && refusal.to_string().contains(field), "{refusal}");
    }

    service.state().statuses.push_back(307);
    assert_eq!(subscribe(&hub, &service.subscription()).0, 502);
    assert_eq!(service.state().received.len(), 1, "a redirect is not followed");
    assert_eq!(hub.api.get("/api/push")["devices"], json!([]));
}

on_both_hubs!(
    a_request_reaches_the_device_once_across_a_refusal_and_a_restart_and_is_withdrawn,
    a_subscription_makes_the_hub_call_only_a_push_service,
);
