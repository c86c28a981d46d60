//! Masking guards the disk and other people's eyes, and never stands between an operator and an agent.

use autopilot_model::call::{BodyRow, FormMessage};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::thread::Body;
use autopilot_model::{Message, Timer};
use autopilot_protocol::approval::ChoiceKind;
use reqwest::Method;
use serde_json::{Value, json};

use crate::hooks::{hook, payload, printed, start_hook};
use crate::support::agents::{Model, bash, say};
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, Kind, Socket, answer, on_both_hubs};
use crate::support::{Running, User, eventually, finish};

/// Made up, and in two parts so that no scanner takes it for a real one.
const TOKEN: &str = concat!("ghp_", "a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8");

/// The far end of a tunnel, which masks nothing itself.
struct Agent {
    room: String,
    name: Value,
    path: String,
    socket: Socket,
    sent: usize,
    orders: Vec<Value>,
}

impl Agent {
    fn connect(api: &Api) -> Self {
        let tunnel = api.post("/api/tunnel/register", &json!({"repo": "octo/shop"}));
        let url = tunnel["tunnel_url"].as_str().unwrap();
        let path = url[url.find("/api/").unwrap()..].to_owned();
        let room = format!("/api/rooms/{}", tunnel["room_id"].as_str().unwrap());
        let socket = Self::open(api, &path);
        let mut agent =
            Self { room, name: tunnel["agent"].clone(), path, socket, sent: 0, orders: Vec::new() };
        agent.report(&json!([{"turn": "ready"}, {"turn": "began"}]));
        agent
    }

    fn open(api: &Api, path: &str) -> Socket {
        let mut socket = api.socket_at(path);
        socket.send(&json!({"type": "hello", "instance": "process"}));
        assert_eq!(socket.next()["type"], "welcome");
        socket
    }

    fn room_id(&self) -> &str {
        self.room.rsplit('/').next().unwrap()
    }

    /// Returns once the hub has stored them.
    fn report(&mut self, reports: &Value) {
        self.socket.send(&json!({"type": "reports", "first": self.sent + 1, "reports": reports}));
        self.sent += reports.as_array().unwrap().len();
        loop {
            let frame = self.socket.next();
            if frame["type"] == "stored" {
                return assert_eq!(frame["up_to"], self.sent);
            }
            assert_eq!(frame["type"], "order", "{frame}");
            self.orders.push(frame);
        }
    }

    fn take_order(&mut self) -> Value {
        let mut frame = if self.orders.is_empty() { self.socket.next() } else { self.orders.remove(0) };
        self.report(&json!([{"took": frame["number"]}]));
        frame["order"].take()
    }

    /// Asks with the token in every text of a request, and returns that.
    fn ask(&mut self, id: &str) -> Value {
        let option = json!({"value": TOKEN, "label": TOKEN, "description": TOKEN});
        // Long enough to spill from one of the database's pages into others.
        let file = format!("{TOKEN}\n{}", "a line\n".repeat(2_000)).repeat(2);
        let approval = json!({
            "id": id,
            "input": {"command": format!("deploy {TOKEN}"), TOKEN: true},
            "diffs": [{"path": TOKEN, "old": "DB_PASSWORD=test1234", "new": file}],
            "folder": TOKEN,
            "choices": [{"id": TOKEN, "kind": "allow_once", "label": TOKEN}, {"id": "no", "kind": "deny", "label": "No"}],
            "questions": [{"id": TOKEN, "text": TOKEN, "options": [option], "allows_several": false, "allows_text": true}],
            "remark": TOKEN,
        });
        let call = json!({"id": id, "name": TOKEN, "state": "awaiting_approval", "approval": approval});
        self.report(&json!([{"call": call}]));
        approval
    }
}

fn viewer(api: &Api) -> Api {
    let link = api.post("/api/auth/share", &json!({"role": "viewer"}));
    api.with_key(&api.get(&format!("/api/auth/claim/{}", link["token"].as_str().unwrap()))["api_key"])
}

/// The names of the data folder's files that hold the token.
fn files_with_token(user: &User) -> Vec<String> {
    let files = std::fs::read_dir(user.path("data")).unwrap().map(|file| file.unwrap().path());
    let holds_token = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(TOKEN);
    files
        .filter(|path| std::fs::read(path).is_ok_and(holds_token))
        .map(|path| path.display().to_string())
        .collect()
}

/// The platform has no way to overwrite what an object has deleted.
fn assert_erased(kind: Kind, user: &User) {
    if kind == Kind::Native {
        assert_eq!(files_with_token(user), [""; 0]);
    }
}

/// Each route that gives whole records, ready for one more parameter.
fn record_routes(api: &Api, room: &str) -> [String; 4] {
    let tasks = api.get("/api/tasks");
    let task = tasks.as_array().unwrap().last().unwrap()["id"].as_str().unwrap();
    [
        format!("{room}/timeline?"),
        format!("{room}/records?"),
        format!("{room}/moment?at=2200-01-01T00:00:00Z&"),
        format!("/api/tasks/{task}/records?"),
    ]
}

/// The first request in a frame or a reply.
fn approval_in(value: &Value) -> Option<Value> {
    match value {
        Value::Object(fields) if value["approval"].is_object() => fields.get("approval").cloned(),
        Value::Object(fields) => fields.values().find_map(approval_in),
        Value::Array(items) => items.iter().find_map(approval_in),
        _ => None,
    }
}

fn next_approval(socket: &mut Socket) -> Value {
    std::iter::repeat_with(|| socket.next()).find_map(|frame| approval_in(&frame)).unwrap()
}

#[track_caller]
fn assert_masked(what: &str, text: &str) {
    assert!(text.contains("[REDACTED]") && !text.contains(TOKEN), "{what}: {text}");
}

#[test]
fn a_token_in_any_text_reaches_neither_the_disk_nor_a_viewer_nor_an_export() {
    let user = User::new();
    let hub = Hub::start(&user);
    let api = &hub.api;
    let mut agent = Agent::connect(api);
    let room = agent.room.clone();
    let mut live = viewer(api).socket(&room, "");

    agent.ask("asked");
    let call = json!({
        "id": TOKEN, "run_id": TOKEN, "parent": TOKEN, "name": TOKEN, "state": "failed", "input": {TOKEN: TOKEN},
        "result": [TOKEN], "error": TOKEN, "error_details": TOKEN, "log": {"message": TOKEN},
        "diffs": [{"path": TOKEN, "old": TOKEN, "new": TOKEN}],
    });
    agent.report(&json!([
        {"prompt": TOKEN},
        {"text": {"id": TOKEN, "kind": "reply", "text": TOKEN}},
        "text_end",
        {"notice": TOKEN},
        {"failed": TOKEN},
        {"call": call},
        {"task": {"id": TOKEN, "subject": TOKEN, "status": TOKEN}},
        {"session": {"title": TOKEN}},
        {"session": {"folder": TOKEN}},
        {"session": {"branch": TOKEN}},
        {"session": {"modes": [{"id": TOKEN, "name": TOKEN, "description": TOKEN}]}},
        {"session": {"mode": TOKEN}},
        {"withdraw": {"approval": "asked", "reason": TOKEN}},
    ]));
    let mut posted = call;
    posted["agent"] = json!(TOKEN);
    posted["color"] = json!(TOKEN);
    api.post(&format!("{room}/tool-calls"), &posted);
    let event = json!({"agent": TOKEN, "event_type": TOKEN, "data": {TOKEN: [TOKEN]}, "color": TOKEN});
    api.post(&format!("{room}/events"), &event);
    let message = json!({"sender": TOKEN, "content": TOKEN, "color": TOKEN, "context": TOKEN});
    let last = api.post(&format!("{room}/messages"), &message);

    let frames = std::iter::repeat_with(|| live.next()).take_while(|frame| *frame != last);
    assert_masked("the socket", &Value::from_iter(frames).to_string());
    let summaries = ["/api/rooms", "/api/tasks", "/api/fleet/calls"].map(str::to_owned);
    for route in record_routes(api, &room).into_iter().chain(summaries).chain([format!("{room}/report")]) {
        assert_masked(&route, &api.get(&route).to_string());
    }
    assert_masked("the export", &user.ok(&["export", agent.room_id()]));
    assert_eq!(files_with_token(&user), [""; 0]);
}

fn only_an_operator_sees_a_request_exactly_and_only_while_it_waits(kind: Kind) {
    let user = User::new();
    let mut hub = kind.start(&user);
    let api = &hub.api.clone();
    let mut agent = Agent::connect(api);
    let room = agent.room.clone();
    let others = [viewer(api), api.with_key(&api.post("/api/keys", &json!({}))["key"])];
    let as_operator =
        |command| user.autopilot(&[command, agent.room_id(), "--url", &api.url, "--key", &api.key]);
    let (mut export, listen) = (
        as_operator("export"),
        Running::start(as_operator("listen").args(["--heartbeat", "--agent", "ear"])),
    );
    let (mut operators, mut viewers) = (api.socket(&room, ""), others[0].socket(&room, ""));
    // Its own first heartbeat shows that it is listening.
    listen.line();

    let mut exact = agent.ask("asked");
    exact["unmasked"] = json!(true);
    assert_eq!(next_approval(&mut operators), exact);
    assert_masked("a viewer's socket", &next_approval(&mut viewers).to_string());
    let heard = std::iter::repeat_with(|| listen.line()).find(|line| line.contains("awaiting_approval"));
    assert_masked("listen", &heard.unwrap());

    hub.process.kill();
    hub.restart(&user);
    agent.socket = Agent::open(api, &agent.path);
    assert_eq!(next_approval(&mut api.socket(&room, "&since_seq=0")), exact);
    for route in record_routes(api, &room) {
        assert_eq!(approval_in(&api.get(&route)).as_ref(), Some(&exact), "{route}");
        assert_masked(&route, &api.get(&format!("{route}masked=true")).to_string());
        for other in &others {
            assert_masked(&route, &other.get(&route).to_string());
        }
    }
    assert_masked("the summary that notifications show", &api.get("/api/rooms")[0]["waiting"].to_string());
    assert_masked("the export", &finish(&mut export).stdout);

    let answers = json!({TOKEN: {"picked": [TOKEN], "text": format!(" {TOKEN}\n")}});
    let verdict = json!({"choice": TOKEN, "reason": TOKEN, "answers": answers, "by": TOKEN});
    assert_masked("the decision", &api.post(&format!("{room}/approvals/asked"), &verdict).to_string());
    assert_eq!(agent.take_order(), json!({"settle": {"approval": "asked", "verdict": verdict}}));
    for route in record_routes(api, &room) {
        assert_masked(&route, &api.get(&route).to_string());
    }
    assert_erased(kind, &user);
}

fn a_prompt_reaches_its_agent_as_it_was_typed_even_after_a_restart(kind: Kind) {
    let user = User::new();
    let mut hub = kind.start(&user);
    let mut agent = Agent::connect(&hub.api);
    let text = format!("  set max_token=4096 and DB_PASSWORD=test1234 for {TOKEN} \n\n");
    let prompt = json!({"sender": "me", "content": text, "context": TOKEN, "to": agent.name});
    let stored = hub.api.post(&format!("{}/messages", agent.room), &prompt);
    assert_eq!(stored["content"], "  set max_token=4096 and DB_PASSWORD=[REDACTED] for [REDACTED] \n\n");

    hub.process.kill();
    hub.restart(&user);
    agent.socket = Agent::open(&hub.api, &agent.path);
    assert_eq!(agent.take_order(), json!({"prompt": {"text": text, "context": TOKEN}}));
    assert_erased(kind, &user);
}

#[test]
fn the_originals_that_wait_in_a_room_go_with_it() {
    let user = User::new();
    let hub = Hub::start(&user);
    let mut agent = Agent::connect(&hub.api);
    for id in 0..20 {
        agent.ask(&id.to_string());
        let prompt = json!({"sender": "me", "content": format!("{TOKEN}{}", " word".repeat(10 * id)), "to": agent.name});
        hub.api.post(&format!("{}/messages", agent.room), &prompt);
    }
    assert!(answer(hub.api.request(Method::DELETE, &agent.room)).0 < 300);
    assert_eq!(files_with_token(&user), [""; 0]);
}

/// The lines of the diff on the card of the thread's last call.
fn diff_lines(client: &Headless) -> Vec<String> {
    let entries = client.conversation().thread.entries();
    let call = entries
        .iter()
        .rev()
        .find_map(|entry| if let Body::Call(call) = &entry.body { Some(call) } else { None });
    let lines = call
        .unwrap()
        .body()
        .iter()
        .filter_map(|row| if let BodyRow::Diff(line) = row { Some(line) } else { None });
    lines.map(|line| line.text.text.clone()).collect()
}

#[test]
fn a_card_shows_the_change_of_a_secret_and_the_client_stores_none_of_it() {
    let user = User::new();
    let folder = user.repository("shop", &[(".env", b"DB_PASSWORD=test1234")]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    hook(&user, "UserPromptSubmit", json!({"prompt": "Rotate it"}));
    client.open("shop");
    let input = json!({
        "file_path": folder.join(".env"), "old_string": "DB_PASSWORD=test1234", "new_string": "DB_PASSWORD=test5678",
    });
    let request = payload(&user, "PermissionRequest", json!({"tool_name": "Edit", "tool_input": input}));
    let waiting = start_hook(&user, &request);
    client.request();
    assert_eq!(diff_lines(&client), ["DB_PASSWORD=test1234", "DB_PASSWORD=test5678"]);

    client.send(Message::Timer(Timer::SaveRooms));
    let stored = format!("{:?}", client.stored);
    assert!(stored.contains("Rotate it") && !stored.contains("test5678"), "{stored}");

    client.answer([], ChoiceKind::AllowOnce);
    assert!(printed(waiting).contains("allow"));
    client.send(Message::Timer(Timer::SaveRooms));
    let stored = format!("{:?}", client.stored);
    assert!(stored.contains("DB_PASSWORD=[REDACTED] (changed)") && !stored.contains("test5678"), "{stored}");
    let thread = format!("{:?}", client.conversation().thread);
    assert!(!thread.contains("test5678"), "{thread}");
}

#[test]
fn the_change_of_a_secret_still_shows_after_the_spool() {
    let user = User::new();
    let lines = [" PORT=80", "-DB_PASSWORD=test1234", "+DB_PASSWORD=test5678"];
    let response = json!({"filePath": ".env", "structuredPatch": [{"newStart": 1, "lines": lines}]});
    hook(
        &user,
        "PostToolUse",
        json!({"tool_name": "Edit", "tool_use_id": "1", "tool_input": {}, "tool_response": response}),
    );
    let hub = Hub::start(&user);
    let diff = eventually("the spool is taken in", || {
        let room = hub.api.get("/api/rooms")[0]["id"].as_str()?.to_owned();
        let records = hub.api.get(&format!("/api/rooms/{room}/records"));
        records.as_array()?.iter().find_map(|record| record["call"]["diffs"].get(0).cloned())
    });
    assert_eq!(diff["old"], "PORT=80\nDB_PASSWORD=[REDACTED]\n");
    assert_eq!(diff["new"], "PORT=80\nDB_PASSWORD=[REDACTED] (changed)\n");
}

#[test]
fn a_real_agent_behind_a_tunnel_and_its_operator_get_each_others_words_unchanged() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let command = format!("GITHUB_TOKEN={TOKEN} make deploy");
    model.script("Deploy it", [vec![bash(&command)], vec![say("Left as it is.")]]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Tunnel);
    let _connector = Running::start(
        user.autopilot(&["connect", "--tunnel-url", &client.tunnel_url()]).current_dir(&folder),
    );

    client.write("Deploy it with DB_PASSWORD=test1234");
    assert_eq!(client.request().input["command"], command);
    assert!(model.last_conversation().contains("Deploy it with DB_PASSWORD=test1234"));
    client.answer([FormMessage::Reason("Use DB_PASSWORD=test5678".to_owned())], ChoiceKind::Deny);
    eventually("the reason reaches the model", || {
        model.last_conversation().contains("Use DB_PASSWORD=test5678").then_some(())
    });
    assert_eq!(files_with_token(&user), [""; 0]);
}

on_both_hubs!(
    only_an_operator_sees_a_request_exactly_and_only_while_it_waits,
    a_prompt_reaches_its_agent_as_it_was_typed_even_after_a_restart,
);
