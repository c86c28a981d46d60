//! No session goes missing from the start view's list, whatever its size or version.

use std::fs;

use serde_json::json;

use super::{file, reply, text, user, with};
use crate::support::User;
use crate::support::hub::Hub;

#[test]
fn every_session_that_was_asked_something_is_listed_and_nothing_else() {
    let owner = User::new();
    let write = |path: &str, content: &str| {
        let path = owner.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    };
    let claude = |name: &str, content: &str| write(&format!(".claude/projects/shop/{name}.jsonl"), content);
    let command = |name| user(format!("<command-name>{name}</command-name>"));
    let image = json!({"type": "image", "source": {"data": "A".repeat(700_000)}});
    claude("large", &file(&[user(json!([text("Look"), image]))]));
    claude("cut", &file(&[user("Cut HALF")]).replace("HALF", r"\ud83e"));
    claude("command", &file(&[command("/review"), reply("Fine.")]));
    let title = json!({"type": "custom-title", "customTitle": "Named"});
    claude("long", &file(&[vec![user("Go")], vec![reply(&"word ".repeat(20_000)); 9], vec![title]].concat()));
    let chat = json!({"sessionId": "g", "projectHash": "p", "messages": [{"id": "1", "type": "user", "content": "Early"}]});
    write(".gemini/tmp/shop/chats/session-1.json", &format!("{chat:#}"));

    claude("agent-1", &file(&[with(user("Warmup"), &json!({"isSidechain": true, "agentId": "1"}))]));
    claude("summaries", &file(&[json!({"type": "summary", "summary": "Other", "leafUuid": "elsewhere"})]));
    for number in 0..50 {
        claude(&format!("empty-{number}"), &file(&[command("/exit")]));
    }

    let listed = Hub::start(&owner).api.get("/api/local/terminals")["transcripts"].take();
    let mut titles: Vec<_> =
        listed.as_array().unwrap().iter().map(|one| one["title"].as_str().unwrap()).collect();
    titles.sort_unstable();
    assert_eq!(titles, ["/review", "Cut \u{fffd}", "Early", "Look, [image]", "Named"]);
}
