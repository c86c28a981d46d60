//! `autopilot replay` on the session files of Codex, Gemini CLI and opencode.

use serde_json::{Value, json};

use crate::replay::{outline, save};
use crate::support::{Ran, User};

const ROLLOUT: &str = include_str!("../../../agents/tests/data/codex-rollout.jsonl");
const CODEX_HOOKS: &str = include_str!("../../../agents/tests/data/codex-hooks.jsonl");
const CHAT: &str = include_str!("../../../agents/tests/data/gemini-session.jsonl");
const GEMINI_HOOKS: &str = include_str!("../../../agents/tests/data/gemini-hooks.jsonl");
const EXPORT: &str = include_str!("../../../agents/tests/data/opencode-export.json");

fn replay(text: &str) -> Ran {
    let user = User::new();
    user.run(&["replay", &save(&user, text.as_bytes()), "--json"])
}

#[test]
fn each_file_is_read_as_its_own_programs_with_nothing_left_out() {
    for (file, name, status) in [
        (ROLLOUT, "codex", "idle"),
        (CODEX_HOOKS, "codex", "offline"),
        (CHAT, "gemini", "idle"),
        (GEMINI_HOOKS, "gemini", "offline"),
        (EXPORT, "opencode", "idle"),
    ] {
        let ran = replay(file);
        assert_eq!(ran.stderr, "");
        assert_eq!(ran.json()["agents"], json!([{"name": name, "status": status}]));
        assert_eq!(outline(&ran.json()["threads"][0]).last().unwrap(), "assistant I only r");
    }
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let compact = serde_json::from_str::<Value>(EXPORT).unwrap().to_string();
    let windows = format!("\u{feff}{}", EXPORT.replace('\n', "\r\n"));
    for saved in [compact, windows, format!("Exporting session: ses_1\n{EXPORT}")] {
        assert_eq!(replay(&saved).json()["threads"], replay(EXPORT).json()["threads"]);
    }
}

#[test]
fn an_export_that_was_cut_short_says_so() {
    replay(&EXPORT[..EXPORT.len() / 2]).assert_fails(1, &["cut short"]);
}

#[test]
fn an_early_chat_file_of_one_document_reads_as_well() {
    let messages = json!([
        {"id": "1", "type": "user", "content": "Hello"},
        {"id": "2", "type": "gemini", "content": "Hi"},
    ]);
    let document = json!({"sessionId": "s", "projectHash": "p", "messages": messages});
    assert_eq!(
        outline(&replay(&format!("{document:#}")).json()["threads"][0]),
        ["user Hello", "assistant Hi"]
    );
}

#[test]
fn half_of_a_character_spoils_no_line_and_no_document() {
    for file in [CHAT, EXPORT] {
        let ran = replay(&file.replace("I only received", r"\ud83d I only received"));
        assert!(outline(&ran.json()["threads"][0]).last().unwrap().contains("I only"));
    }
}
