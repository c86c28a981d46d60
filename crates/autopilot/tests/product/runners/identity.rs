//! Codes, keys and signatures. The signatures here are Node's, so the format is checked against another library.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use super::support::{Desk, Machine, code, order};
use crate::support::agents::example_agent;
use crate::support::hub::{Api, Kind, answer, on_both_hubs};
use crate::support::{User, eventually, finish};

const ROOM: &str = "0b0e8a52-6f1c-4d0a-9a53-0c1d2e3f4a5b";
const SIGN: &str = "
    const crypto = require('crypto');
    const [seed, statement] = process.argv.slice(1);
    const der = Buffer.from('302e020100300506032b657004220420' + seed.repeat(64), 'hex');
    const key = crypto.createPrivateKey({key: der, format: 'der', type: 'pkcs8'});
    const publicKey = crypto.createPublicKey(key).export({format: 'der', type: 'spki'}).subarray(-32);
    console.log(JSON.stringify([publicKey, crypto.sign(null, Buffer.from(statement), key)].map((bytes) => bytes.toString('hex'))));
";

/// A runner that this test plays.
struct Played<'a> {
    user: &'a User,
    anyone: Api,
    seed: &'static str,
    id: String,
}

impl<'a> Played<'a> {
    fn new(desk: &'a Desk, seed: &'static str) -> Self {
        Self { user: &desk.user, anyone: desk.hub.api.with_key(&json!("")), seed, id: String::new() }
    }

    /// Gives the public key and the signature.
    fn sign(&self, statement: &[&str]) -> Value {
        finish(self.user.program(&example_agent()[0]).args([
            "-e",
            SIGN,
            self.seed,
            &json!(statement).to_string(),
        ]))
        .json()
    }

    fn pair(&mut self, code: &str, name: &str) -> (u16, Value) {
        let signed = self.sign(&["autopilot pairing 1", code, name]);
        let request = json!({"code": code, "name": name, "public_key": signed[0], "signature": signed[1]});
        let (status, body) = answer(self.anyone.request(Method::POST, "/api/pairings").json(&request));
        if let Some(id) = body["runner"]["id"].as_str() {
            self.id = id.to_owned();
        }
        (status, body)
    }

    fn proof(&self, room: &str) -> Value {
        let challenge =
            self.anyone.post(&format!("/api/pairings/{}/challenges", self.id), &json!({}))["challenge"]
                .take();
        let signed = self.sign(&["autopilot offering 1", &self.id, room, challenge.as_str().unwrap()]);
        let offer =
            json!({"repository": {"name": "shop"}, "agents": ["quick"], "place": "local", "ceiling": "ask"});
        json!({"challenge": challenge, "signature": signed[1], "nonce": "n", "offer": offer})
    }

    fn present(&self, room: &str, proof: &Value) -> (u16, Value) {
        answer(
            self.anyone.request(Method::PUT, &format!("/api/pairings/{}/rooms/{room}", self.id)).json(proof),
        )
    }

    fn ticket(&self, room: &str) -> String {
        let (status, admission) = self.present(room, &self.proof(room));
        assert_eq!(status, 200, "{admission}");
        admission["ticket"].as_str().unwrap().to_owned()
    }

    fn opens(&self, path: &str, ticket: &str) -> bool {
        tungstenite::connect(format!(
            "{}{path}/ws?ticket={ticket}",
            self.anyone.url.replacen("http", "ws", 1)
        ))
        .is_ok()
    }
}

fn a_code_pairs_once_and_a_signature_counts_once(kind: Kind) {
    let desk = Desk::start(kind);
    let api = &desk.hub.api;
    let (mut attic, mut other) = (Played::new(&desk, "a"), Played::new(&desk, "b"));
    let first = code(api);
    assert_eq!(attic.pair("AAAA-AAAA-AAAA", "attic").0, 409);
    for name in ["", "any", "Local", "a b", "-x", "\u{430}ttic", &"a".repeat(41)] {
        assert_eq!(attic.pair(&first, name).0, 400, "{name:?}");
    }
    let unsigned =
        json!({"code": first, "name": "attic", "public_key": "00".repeat(32), "signature": "00".repeat(64)});
    assert_eq!(answer(attic.anyone.request(Method::POST, "/api/pairings").json(&unsigned)).0, 400);
    assert_eq!(
        attic.pair(&first.to_lowercase().replace('-', ""), "attic").0,
        201,
        "a refusal does not use the code up"
    );
    assert!(other.pair(&first, "cellar").1["error"].as_str().unwrap().contains("used before"));
    assert!(other.pair(&code(api), "ATTIC").1["error"].as_str().unwrap().contains("paired already"));
    let maker = api.post("/api/keys", &json!({"role": "operator"}));
    let orphaned = code(&api.with_key(&maker["key"]));
    answer(api.request(Method::DELETE, &format!("/api/keys/{}", maker["id"].as_str().unwrap())));
    assert_eq!(other.pair(&orphaned, "cellar").0, 409, "a code ends with the key that made it");
    assert_eq!(other.pair(&code(api), "cellar").0, 201);

    let proof = attic.proof(ROOM);
    assert_eq!([attic.present(ROOM, &proof).0, attic.present(ROOM, &proof).0], [200, 403]);
    let mut replayed = attic.proof(ROOM);
    replayed["signature"] = proof["signature"].clone();
    assert_eq!(attic.present(ROOM, &replayed).0, 403);
    assert_eq!(attic.present(&ROOM.replace('0', "1"), &attic.proof(ROOM)).0, 403, "it is for one room");
    let forger = Played { id: attic.id.clone(), ..Played::new(&desk, "b") };
    assert_eq!(forger.present(ROOM, &forger.proof(ROOM)).0, 403);

    let own_room = api.room();
    let taken =
        [ROOM, own_room.rsplit('/').next().unwrap()].map(|room| other.present(room, &other.proof(room)).0);
    assert_eq!(taken, [409, 409]);
    let (copy, elsewhere) = (format!("/api/rooms/{ROOM}"), ROOM.replace('0', "2"));
    assert!(!other.opens(&format!("{copy}/publisher"), &other.ticket(&elsewhere)));
    assert!(!attic.opens(&own_room, &attic.ticket(ROOM)) && !attic.opens(&copy, &attic.ticket(ROOM)));
    let ticket = attic.ticket(ROOM);
    assert_eq!([(); 2].map(|()| attic.opens(&format!("{copy}/publisher"), &ticket)), [true, false]);

    let (ticket, proof) = (attic.ticket(ROOM), attic.proof(ROOM));
    desk.ok(&["runner", "revoke", "attic"]);
    assert!(!attic.opens(&format!("{copy}/publisher"), &ticket));
    assert_eq!(attic.present(ROOM, &proof), (404, json!({"error": "runner not found"})));
}

fn a_runner_cannot_name_another_or_change_another_rooms_task(kind: Kind) {
    let desk = Desk::start(kind);
    let api = &desk.hub.api;
    api.post(&format!("{}/events", api.room()), &json!({"agent": "ada", "event_type": "heartbeat"}));
    let own = api.get("/api/tasks")[0].take();
    let mut runner = Played::new(&desk, "a");
    runner.pair(&code(api), "attic");
    let mut socket =
        runner.anyone.socket_at(&format!("/api/rooms/{ROOM}/publisher/ws?ticket={}", runner.ticket(ROOM)));
    socket.send(&json!({"hello": {"version": 1, "permissions": {}}}));
    socket.next();

    let mut task = own.clone();
    task["id"] = json!(ROOM);
    task["runner"] = json!({"id": "x", "name": "cellar", "public_key": "00"});
    socket.send(&json!({"batch": {"tasks": [task]}}));
    assert_eq!(socket.next(), "stored");
    let copied = eventually("it is listed", || {
        Some(answer(api.request(Method::GET, &format!("/api/tasks/{ROOM}"))))
            .filter(|(status, _)| *status == 200)
    });
    assert_eq!([&copied.1["runner"]["name"], &copied.1["room_id"]], ["attic", ROOM]);

    let mut stolen = own.clone();
    stolen["title"] = json!("Mine");
    socket.send(&json!({"batch": {"tasks": [stolen]}}));
    socket.next();
    assert_eq!(api.get(&format!("/api/tasks/{}", own["id"].as_str().unwrap())), own);

    let mut socket =
        runner.anyone.socket_at(&format!("/api/rooms/{ROOM}/publisher/ws?ticket={}", runner.ticket(ROOM)));
    socket.send(&json!({"hello": {"version": 1, "permissions": {}}}));
    socket.next();
    task["id"] = json!("fix-login");
    socket.send(&json!({"batch": {"tasks": [task]}}));
    assert!(socket.next()["refused"].is_object(), "an id cannot pass for a branch");
}

fn a_revoked_runner_ends_and_its_tasks_go_on_under_a_new_key(kind: Kind) {
    let desk = Desk::start(kind);
    let api = &desk.hub.api;
    let mut machine = Machine::with_quick_agents(api, &desk.shop);
    finish(&mut machine.command(&[])).assert_fails(1, &["not paired yet"]);
    let (url, first) = (machine.link.url.clone(), code(api));
    let pairing = ["--url", &url, "--code", &first, "--name", "attic"];
    finish(machine.command(&pairing).args(["--repo", "/nowhere"])).assert_fails(1, &["/nowhere"]);
    machine.start(&pairing);
    machine.kill();
    machine.start(&pairing);
    let task = desk.new_task("Go", &["--on", "attic", "--wait"]);

    desk.ok(&["runner", "revoke", "attic"]);
    machine.wait_for("has revoked this runner");
    machine.kill();
    finish(&mut machine.command(&[])).assert_fails(1, &["has revoked this runner"]);
    finish(&mut machine.command(&pairing)).assert_fails(1, &["--bring-tasks"]);
    finish(machine.command(&pairing).arg("--bring-tasks")).assert_fails(1, &["used before"]);
    assert!(desk.shown(&task).contains("you: Go"));
    desk.run(&["task", "send", task.id.as_str(), "More"]).assert_fails(1, &["The runner attic was revoked"]);
    assert_eq!(order(api, &json!({}), "").0, 409);

    machine.pair(api, "attic", &["--bring-tasks"]);
    desk.ok(&["task", "send", task.id.as_str(), "More", "--wait"]);
    let now = desk.reread(&task);
    assert_eq!(now.turn_count, 2);
    assert_eq!(now.runner, task.runner, "the new key does not vouch for what the old one sent");
}

fn a_posted_name_is_marked_as_claimed(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let messages = format!("{}/messages", hub.api.room());
    let agent = hub.api.with_key(&hub.api.post("/api/keys", &json!({}))["key"]);
    let is_claimed = |api: &Api, sender_type| {
        api.post(
            &messages,
            &json!({"sender": "claude", "content": "Done", "sender_type": sender_type, "claimed": false}),
        )["claimed"]
            == true
    };
    let posts = [(&hub.api, "human"), (&hub.api, "agent"), (&agent, "human"), (&agent, "agent")];
    assert_eq!(posts.map(|(api, sender_type)| is_claimed(api, sender_type)), [false, true, true, true]);
}

on_both_hubs!(
    a_code_pairs_once_and_a_signature_counts_once,
    a_runner_cannot_name_another_or_change_another_rooms_task,
    a_revoked_runner_ends_and_its_tasks_go_on_under_a_new_key,
    a_posted_name_is_marked_as_claimed,
);

#[test]
fn a_runner_takes_nothing_from_a_hub_that_cannot_prove_itself() {
    let desk = Desk::start(Kind::Native);
    let mut machine = Machine::with_quick_agents(&desk.hub.api, &desk.shop);
    machine.pair(&desk.hub.api, "attic", &[]);
    machine.kill();
    let file = machine.user.path("data/runner/runner.json");
    let mut saved: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    saved["credentials"]["pairing"]["hub_key"] = Played::new(&desk, "c").sign(&[])[0].take();
    fs::write(file, saved.to_string()).unwrap();
    machine.spawn(&[]);
    machine.wait_for("cannot prove that it is the hub");
    assert_eq!(desk.ok(&["runner", "list", "--json"]).json()[0]["is_connected"], false);
}

#[test]
fn a_runner_that_the_hub_does_not_know_lets_its_agents_finish() {
    let desk = Desk::start(Kind::Native);
    let mut machine = Machine::with_quick_agents(&desk.hub.api, &desk.shop);
    machine.pair(&desk.hub.api, "attic", &[]);
    let task = desk.new_task("Hang", &["--on", "attic"]);
    eventually("it works", || (desk.reread(&task).turn_count == 1).then_some(()));
    desk.ok(&["runner", "revoke", "attic"]);
    machine.wait_for("or another hub has its address. Its agents go on");
    assert!(!machine.user.run(&["doctor"]).stdout.contains("ok      Runner"));
}

#[test]
fn a_runner_cannot_take_a_wrappers_name() {
    let desk = Desk::start(Kind::Native);
    let wrappers = json!({"wrappers": [{"name": "box", "command": "env"}]});
    fs::write(desk.user.path("data/settings.json"), wrappers.to_string()).unwrap();
    let (mut runner, code) = (Played::new(&desk, "a"), code(&desk.hub.api));
    assert_eq!([runner.pair(&code, "Box").0, runner.pair(&code, "attic").0], [409, 201]);
}
