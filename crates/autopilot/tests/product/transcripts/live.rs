//! The hub follows the files of a hooked session.

use std::fs;

use autopilot_protocol::room_state::known;
use serde_json::json;

use crate::hooks::hook;
use crate::support::User;
use crate::support::headless::Headless;
use crate::support::hub::Hub;

#[test]
fn subagents_count_at_any_depth_and_a_torn_line_is_told_of() {
    let user = User::new();
    for (path, tokens) in [
        ("s.jsonl", 1),
        ("s/subagents/agent-a.jsonl", 10),
        ("s/subagents/workflows/one/agent-a.jsonl", 100),
        ("s/subagents/workflows/two/agent-a.jsonl", 1000),
    ] {
        let message = json!({"id": path, "content": "Cut HALF", "usage": {"output_tokens": tokens}});
        let line = json!({"type": "assistant", "isSidechain": tokens > 1, "message": message}).to_string();
        let torn = if tokens == 1 { "{\"type\": \"us\n" } else { "" };
        fs::create_dir_all(user.path(path).parent().unwrap()).unwrap();
        fs::write(user.path(path), format!("{torn}{}\n", line.replace("HALF", r"\ud83e"))).unwrap();
    }
    let hub = Hub::start(&user);
    hook(&user, "UserPromptSubmit", json!({"prompt": "Audit"}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("A line of");
    client.until("all are counted", |client| {
        known(&client.room().state.agents["claude"].tokens_out) == Some(&1111)
    });
    assert_eq!(client.outline(), ["Audit", "A line of its transcript is not whole JSON and was left out."]);
}
