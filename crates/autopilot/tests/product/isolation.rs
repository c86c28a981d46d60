//! What one key must not change of another's agents, or learn of other rooms.

use reqwest::Method;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::User;
use crate::support::hub::{Hub, answer};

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
