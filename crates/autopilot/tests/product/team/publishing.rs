//! A laptop's hub that publishes a repository, and its team.

use autopilot_model::thread::{Body, Delivery, Entry};
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use super::support::{MODULE_MEMORY, Team};
use crate::push::service::PushService;
use crate::support::eventually;
use crate::support::headless::Headless;
use crate::support::hub::{Api, answer};
use crate::support::workshop::{Workshop, folder};

#[track_caller]
pub(super) fn publish(laptop: &Workshop, flags: &[&str]) -> String {
    laptop.user.ok(&[&["publish", laptop.shop.to_str().unwrap()], flags].concat())
}

/// Waits until the copy has the same records as the original, and gives them.
#[track_caller]
pub(super) fn until_copied(laptop: &Workshop, team: &Api, task: &Task) -> Value {
    let route = format!("/api/rooms/{}/records?masked=true", task.room_id);
    eventually("the copy is the same", || {
        Some(team.get(&route)).filter(|copy| *copy == laptop.hub.api.get(&route))
    })
}

fn until_connected(api: &Api, is_connected: bool) {
    eventually("the room says so", || {
        (api.get("/api/rooms")[0]["publisher"]["is_connected"] == is_connected).then_some(())
    });
}

fn send(api: &Api, task: &Task, text: &str) -> (u16, Value) {
    let request = api.request(Method::POST, &format!("/api/tasks/{}/messages", task.id));
    answer(request.header("Idempotency-Key", text.replace(' ', "-")).json(&json!({"text": text})))
}

fn published() -> (Team, Workshop, Task) {
    let (team, laptop) = (Team::start(), Workshop::start());
    let task = laptop.new_task("Fix the cart", &[]);
    let said = publish(&laptop, &["--to", &team.link_for_command("octocat")]);
    assert!(said.contains("steering: only you") && said.contains("up to date"), "{said}");
    (team, laptop, task)
}

#[test]
fn only_the_picked_repository_shows_and_only_its_publisher_steers_until_they_say_otherwise() {
    let (team, laptop, task) = published();
    let private = laptop.user.repository("diary", &[("a.txt", b"a")]);
    laptop.ordered(&json!({"repository": private}));
    let (own, teammate) = (team.sign_in("octocat"), team.sign_in("hubot"));
    until_copied(&laptop, &teammate, &task);
    let tasks = teammate.get("/api/tasks");
    assert_eq!((tasks.as_array().unwrap().len(), &tasks[0]["id"]), (1, &json!(task.id)));

    std::fs::write(folder(&task).join("cart.txt"), "eleven\n").unwrap();
    let diff = || {
        team.owner.run(&["task", "diff", task.id.as_str(), "--url", &teammate.url, "--key", &teammate.key])
    };
    assert!(diff().stdout.contains("+eleven"), "{}", diff().stderr);
    for other in [&teammate, &team.hub.api] {
        let (status, said) = send(other, &task, "Not theirs");
        assert!(status == 403 && said.to_string().contains("Only octocat"), "{status} {said}");
    }
    let mark = teammate.request(Method::POST, &format!("/api/rooms/{}/inbox", task.room_id));
    assert_eq!(answer(mark.json(&json!({}))).0, 403);
    assert_eq!(send(&own, &task, "From my phone").0, 201);

    publish(&laptop, &["--steer", "team", "--diffs", "me"]);
    eventually("the team may steer", || (send(&teammate, &task, "From a teammate").0 == 201).then_some(()));
    diff().assert_fails(1, &["Only octocat"]);
    assert_eq!(laptop.texts(&task, "user"), ["Fix the cart", "From my phone", "From a teammate"]);
    let records = until_copied(&laptop, &own, &task);
    let sent = records.as_array().unwrap().iter().find(|record| record["content"] == "From a teammate");
    assert_eq!(sent.unwrap()["sender"], "hubot");

    let link = teammate.post("/api/auth/share", &json!({"room_id": task.room_id, "role": "viewer"}));
    let guest =
        own.with_key(&own.get(&format!("/api/auth/claim/{}", link["token"].as_str().unwrap()))["api_key"]);
    publish(&laptop, &["--stop"]);
    assert_eq!([own.get("/api/rooms"), own.get("/api/tasks")], [json!([]), json!([])]);
    assert_eq!(answer(guest.request(Method::GET, "/api/rooms")).0, 401);
}

#[test]
fn either_side_may_be_away_and_nothing_is_lost_or_doubled() {
    let (mut team, mut laptop, task) = published();
    let own = team.sign_in("octocat");

    team.hub.process.kill();
    laptop.ok(&["send", task.id.as_str(), "While the team hub was away", "--wait"]);
    team.hub.restart(&team.owner);
    until_copied(&laptop, &own, &task);

    laptop.hub.process.kill();
    until_connected(&own, false);
    assert_eq!(own.get("/api/tasks")[0]["link"], "lost");
    assert_eq!([(); 2].map(|()| send(&own, &task, "While the laptop was away").0), [202, 202]);
    team.restart();
    laptop.hub.restart(&laptop.user);
    eventually("the laptop has it", || (laptop.texts(&task, "user").len() > 2).then_some(()));
    assert_eq!(send(&own, &task, "While the laptop was away").0, 201);

    laptop.ok(&["wait", task.id.as_str()]);
    until_copied(&laptop, &own, &task);
    assert_eq!(
        laptop.texts(&task, "user"),
        ["Fix the cart", "While the team hub was away", "While the laptop was away"]
    );
}

#[test]
fn a_page_hands_over_every_message_and_the_room_says_when_a_kept_one_is_refused() {
    let (mut team, mut laptop, task) = published();
    let own = team.sign_in("octocat");
    laptop.hub.process.kill();
    until_connected(&own, false);
    let mut phone = Headless::with_api(&own, None, Vec::new());
    phone.open("my shop (octocat)");
    phone.choose(&task.agent_name);
    phone.write("One");
    phone.write("Two");
    phone.until("both are kept", |phone| {
        let is_held =
            |entry: &&Entry| matches!(&entry.body, Body::Said(said) if said.delivery == Delivery::Held);
        phone.conversation().thread.entries().iter().filter(is_held).count() == 2
    });
    drop(phone);
    let room = task.room_id.as_str();
    let sent = team.owner.run(&["send-message", room, "ci", "Three", "--url", &own.url, "--key", &own.key]);
    assert!(sent.json()["held"].is_string(), "{}", sent.stdout);

    team.hub.process.kill();
    laptop.hub.restart(&laptop.user);
    assert!(publish(&laptop, &["--steer", "nobody"]).contains("steering: nobody"));
    team.hub.restart(&team.owner);

    let cause = eventually("the room says so", || {
        own.get("/api/rooms")[0]["publisher"]["undelivered"].as_str().map(str::to_owned)
    });
    assert!(cause.contains("lets nobody"), "{cause}");
    assert_eq!(laptop.texts(&task, "user"), ["Fix the cart"]);
}

#[test]
fn a_result_of_eleven_mebibytes_is_published_whole() {
    let (mut team, laptop, task) = published();
    team.owner.variables.push(("AUTOPILOT_WORKER_METER", "1".to_owned()));
    team.restart();
    let call = json!({"agent": "a", "id": "c", "state": "completed", "result": "hay ".repeat(11 << 18)});

    let seq = laptop.hub.api.post(&format!("/api/rooms/{}/tool-calls", task.room_id), &call)["seq"]
        .as_u64()
        .unwrap();

    let route = format!("/api/rooms/{}/records?since_seq={}", task.room_id, seq - 1);
    let copied = eventually("it is there", || team.hub.api.get(&route).get(0).cloned());
    assert!(copied["call"]["result"] == call["result"]);
    let memory = team.hub.api.get("/api/meter")["memory_bytes"].as_u64().unwrap();
    assert!(memory < MODULE_MEMORY, "{memory}");
}

#[test]
fn a_published_request_is_pushed_to_its_publishers_phone_alone() {
    let (mut team, laptop, task) = published();
    let services = [(); 2].map(|()| PushService::start(&team.owner));
    let allowed = format!("{} {}", services[0].url, services[1].url);
    team.owner.variables.push(("AUTOPILOT_WORKER_PUSH_SERVICES", allowed));
    team.restart();
    // The teammate is first, and so counts as away first.
    for (login, service) in ["hubot", "octocat"].into_iter().zip(&services) {
        let subscribe =
            team.sign_in(login).request(Method::POST, "/api/push/devices").json(&service.subscription());
        assert_eq!(answer(subscribe).1["devices"].as_array().unwrap().len(), 1);
        assert_eq!(service.next(&team.owner)["message"]["tag"], "greeting");
    }
    let [teammates, own] = &services;
    let report = |state: &str| {
        let call = json!({"agent": "tester", "id": "c", "name": "Bash", "state": state});
        laptop.hub.api.post(&format!("/api/rooms/{}/tool-calls", task.room_id), &call);
    };

    report("awaiting_approval");
    assert_eq!(own.next(&team.owner)["message"]["body"], "tester needs approval");
    report("denied");
    assert_eq!(own.next(&team.owner)["message"]["type"], "withdraw");
    assert!(teammates.state().received.is_empty());
}

#[test]
fn the_publishers_own_window_lists_its_room_once_beside_a_teammates() {
    let (team, laptop, task) = published();
    let other = Workshop::start();
    let theirs = other.new_task("Price the shelf", &[]);
    publish(&other, &["--to", &team.link_for_command("hubot")]);

    let mut window = Headless::start(&laptop.hub, None, Vec::new());
    window.until("both hubs have answered", |window| window.model.is_settled());

    let stores = &window.model.stores;
    let mut listed: Vec<_> =
        stores.tasks.iter().map(|(key, task)| (stores.steers_task(key), &task.id)).collect();
    listed.sort();
    assert_eq!(listed, [(false, &theirs.id), (true, &task.id)]);
    assert_eq!(stores.rooms.iter().count(), 2);
    assert!(stores.inbox.items().iter().all(|item| item.id.room.backend.is_local()));
}
