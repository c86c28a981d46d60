//! What one key must not change of another's agents, or learn of other rooms.

use reqwest::Method;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::User;
use crate::support::hub::{Hub, Socket, answer};

#[test]
fn an_agents_key_cannot_report_for_a_hooked_agent() {
    let user = User::new();
    user.repository("shop", &[]);
    let hub = Hub::start(&user);
    hook(&user, "UserPromptSubmit", json!({"prompt": "Fix it"}));
    let room = format!("/api/rooms/{}", hub.api.get("/api/rooms")[0]["id"].as_str().unwrap());
    let script = hub.api.with_key(&hub.api.post("/api/keys", &json!({}))["key"]);
    let idle = |agent: &str| -> Value {
        json!({"agent": agent, "event_type": "status_change", "data": {"status": "idle"}})
    };

    let (status, reply) =
        answer(script.request(Method::POST, &format!("{room}/events")).json(&idle("claude")));

    assert_eq!(status, 403);
    assert!(reply["error"].as_str().unwrap().contains("Use another name"), "{reply}");
    assert_eq!(hub.api.get(&format!("{room}/agents"))["agents"][0]["status"], "working");
    script.post(&format!("{room}/events"), &idle("script"));
}

#[test]
fn a_viewer_of_one_room_learns_nothing_of_another() {
    let user = User::new();
    let hub = Hub::start(&user);
    let (shared, private) = (hub.api.room(), hub.api.room());
    let id = |room: &str| room.rsplit('/').next().unwrap().to_owned();
    let link = hub.api.post("/api/auth/share", &json!({"room_id": id(&shared), "role": "viewer"}));
    let claim = hub.api.get(&format!("/api/auth/claim/{}", link["token"].as_str().unwrap()));
    let viewer = hub.api.with_key(&claim["api_key"]);
    let mut live = viewer.socket(&shared, "&since_seq=0");
    for (room, agent) in [(&private, "stranger"), (&shared, "ada"), (&shared, "bob")] {
        let input = json!({"file_path": "/shop/cart.rs"});
        let edit = json!({"agent": agent, "id": "1", "name": "Edit", "state": "completed", "input": input});
        hub.api.post(&format!("{room}/tool-calls"), &edit);
    }
    let last = hub.api.post(&format!("{shared}/messages"), &json!({"sender": "ada", "content": "Done"}));
    let read_all = |socket: &mut Socket| {
        let frames = std::iter::repeat_with(|| socket.next()).take_while(|frame| frame["id"] != last["id"]);
        frames.collect::<Value>()
    };
    let task = format!("/api/tasks/{}", viewer.get("/api/tasks")[0]["id"].as_str().unwrap());

    let with_frames = [
        format!("{shared}/timeline"),
        format!("{shared}/records"),
        format!("{shared}/moment?at=2999-01-01T00:00:00Z"),
        format!("{task}/records"),
    ];
    let mut seen = vec![read_all(&mut live), read_all(&mut viewer.socket(&shared, "&since_seq=0"))];
    for path in &with_frames {
        assert!(hub.api.get(path).to_string().contains("stranger"), "an operator still sees it in {path}");
        seen.push(viewer.get(path));
    }
    assert!(seen.iter().all(|reply| reply.to_string().contains("\"collisions\"")), "its own room's stay");
    let in_room = ["agents", "events", "messages", "report"].map(|part| format!("{shared}/{part}"));
    let in_task = ["", "/calls", "/turns"].map(|part| format!("{task}{part}"));
    let in_hub = ["rooms", "tasks", "fleet/calls", "fleet/spending"].map(|part| format!("/api/{part}"));
    seen.extend(in_room.iter().chain(&in_task).chain(&in_hub).map(|path| viewer.get(path)));
    for reply in seen.iter().map(Value::to_string) {
        assert!(!reply.contains("stranger") && !reply.contains(&id(&private)), "{reply}");
    }
}
