use serde_json::{Value, json};

use crate::support::picture::{from_png, has_color};
use crate::support::recorded::{NEW_ROOMS, OLD_ROOMS, SUPERVISOR as RECORDING};
use crate::support::{Ran, User, graphics_turn};

/// Saves a file under a name with a space and an accent, and gives that name.
pub(crate) fn save(user: &User, bytes: &[u8]) -> String {
    let name = "un enregistré.jsonl";
    std::fs::write(user.path(name), bytes).unwrap();
    name.to_owned()
}

pub(crate) fn replay(bytes: &[u8]) -> Ran {
    let user = User::new();
    user.run(&["replay", &save(&user, bytes), "--json"])
}

#[test]
fn the_supervisor_recording_ends_as_its_seven_runs_did() {
    let state = replay(RECORDING.as_bytes()).json();
    let entries = state["threads"][0]["entries"].as_array().unwrap();
    let brief = |entry: &Value| match entry["kind"].as_str().unwrap() {
        "tool" => format!("{} {}", entry["id"].as_str().unwrap(), entry["state"].as_str().unwrap()),
        kind => format!("{kind} {}", entry["text"].as_str().unwrap().chars().take(8).collect::<String>()),
    };
    let runs: [&[&str]; 7] = [
        &["user Hello! W", "assistant Hi Maya "],
        &[
            "user What's t",
            "call_weather_01 completed",
            "call_loc_02 failed",
            "call_time_03 completed",
            "call_status_04 completed",
            "assistant ## Right",
        ],
        &["user Export e", "call_export_05 completed", "call_time_06 completed", "system Run canc"],
        &["user Are the ", "call_builds_07 completed", "call_deploys_08 completed", "assistant All **40"],
        &[
            "user Have a w",
            "call_spawn_09 completed",
            "call_disk_10 completed",
            "call_bad_11 failed",
            "assistant A worker",
        ],
        &["user Think ha", "assistant Forty-tw"],
        &["user Summaris", "error Error co"],
    ];
    assert_eq!(entries.iter().map(brief).collect::<Vec<_>>(), runs.concat());
    assert_eq!(
        (&entries[3]["duration_ms"], &entries[3]["input"]["headers"], &entries[3]["result"]["status_code"]),
        (&json!(1454), &json!({"Authorization": "[REDACTED]"}), &json!(200))
    );
    assert_eq!(
        state["agents"],
        json!([{"name": "supervisor", "status": "stuck"}, {"name": "worker 1", "status": "offline"}])
    );
}

#[test]
fn both_rooms_recordings_give_every_room_with_each_message_once() {
    for (recording, messages, tools) in [(OLD_ROOMS, 10, 0), (NEW_ROOMS, 11, 11)] {
        let ran = replay(recording.as_bytes());
        let state = ran.json();
        assert_eq!(
            [&state["threads"][0]["title"], &state["threads"][1]["title"]],
            ["dogfooding-session", "リリース準備 🚀"]
        );
        let count = |kinds: &[&str]| {
            state["threads"][0]["entries"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|entry| kinds.contains(&entry["kind"].as_str().unwrap()))
                .count()
        };
        assert_eq!((count(&["user", "assistant"]), count(&["tool"]), &*ran.stderr), (messages, tools, ""));
    }
    let state = replay(NEW_ROOMS.as_bytes()).json();
    let denied = state["threads"][0]["entries"]
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["state"] == "denied")
        .unwrap();
    assert_eq!(
        (&denied["name"], &denied["input"]["description"]),
        (&json!("Bash"), &json!("git push --force origin main"))
    );
    let agents = state["agents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| format!("{} {}", agent["name"], agent["status"]).replace('"', ""));
    assert_eq!(
        agents.collect::<Vec<_>>(),
        ["frontend-dev idle", "researcher offline", "team-lead idle", "tester idle"]
    );
}

#[test]
fn a_call_that_the_recording_leaves_open_has_lost_its_outcome() {
    let until_first_call = &RECORDING[..RECORDING.find("call_loc_02").unwrap()];
    let ran = replay(until_first_call.as_bytes());
    assert_eq!(ran.json()["threads"][0]["entries"][3]["state"], "cancelled");
    assert_eq!(ran.json()["threads"][0]["entries"][3]["outcome_lost"], true);
    ran.assert_fails(0, &["is not whole JSON and was left out"]);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let utf16 = format!("\u{feff}{RECORDING}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = replay(RECORDING.as_bytes()).json();
    for variant in [
        format!("\u{feff}{RECORDING}").into_bytes(),
        RECORDING.replace('\n', "\r\n\r\n").into_bytes(),
        RECORDING.replace('\n', "\r").into_bytes(),
        utf16,
    ] {
        let ran = replay(&variant);
        assert_eq!((ran.json(), ran.stderr), (clean.clone(), String::new()));
    }
}

#[test]
fn a_file_that_is_no_recording_says_so() {
    for content in [&b""[..], b"hello", b"{\"a\": 1}\n[]", &[0xff, 0, 0x80]] {
        replay(content).assert_fails(1, &["is not a recording"]);
    }
    replay(br#"{"format": "autopilot-room", "version": 9, "id": "r", "name": "n"}"#)
        .assert_fails(1, &["format 9", "Update"]);
    User::new()
        .run(&["replay", "missing.jsonl", "--json"])
        .assert_fails(1, &["cannot read \"missing.jsonl\""]);
}

#[test]
fn an_export_of_the_first_format_opens_whole() {
    let state = replay(include_bytes!("../data/export-v1.jsonl")).json();
    let entries = state["threads"][0]["entries"].as_array().unwrap();
    assert_eq!(
        entries.iter().map(|entry| &entry["kind"]).collect::<Vec<_>>(),
        ["assistant", "system", "tool"]
    );
    assert_eq!(
        (&entries[2]["state"], &entries[2]["logs"]),
        (&json!("completed"), &json!([{"message": "compiling", "level": "info"}]))
    );
}

#[test]
fn a_screenshot_needs_no_display_and_has_the_size_asked_for() {
    let _turn = graphics_turn();
    let user = User::new();
    std::fs::write(user.path("recording"), RECORDING).unwrap();
    user.ok(&["replay", "recording", "--screenshot", "out.png", "--size", "800x600", "--scale", "1.5"]);
    let image = from_png(&std::fs::read(user.path("out.png")).unwrap());
    assert_eq!((image.width, image.height), (1200, 900));
    assert!(
        has_color(&image, wgpui::Rect::new(360.0, 780.0, 800.0, 120.0), autopilot_app::theme::DARK.danger),
        "the last run's error is at the end"
    );
}

const ACP: &str = include_str!("../data/acp-claude.jsonl");

/// Each entry's tool and state, or its kind and first words.
pub(crate) fn outline(thread: &Value) -> Vec<String> {
    let brief = |entry: &Value| match entry["kind"].as_str().unwrap() {
        "tool" => format!("{} {}", entry["name"].as_str().unwrap(), entry["state"].as_str().unwrap()),
        kind => format!("{kind} {}", entry["text"].as_str().unwrap().chars().take(8).collect::<String>()),
    };
    thread["entries"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn the_acp_recording_shows_its_conversation_once_though_it_was_loaded_again() {
    let state = replay(ACP.as_bytes()).json();
    let turns: [&[&str]; 5] = [
        &[
            "user The ten ",
            "system I should",
            "assistant I will s",
            "Read completed",
            "Read completed",
            "ToolSearch completed",
        ],
        &[
            "assistant Let me s",
            "Bash failed",
            "assistant `discoun",
            "Edit completed",
            "Bash completed",
            "Write completed",
        ],
        &["Bash denied", "assistant I will l", "assistant ## Fixed"],
        &["user Explain ", "assistant The modu", "system Stopped."],
        &["user Where we", "assistant The disc"],
    ];
    assert_eq!(outline(&state["threads"][0]), turns.concat());
    assert_eq!(
        (&state["threads"][0]["title"], &state["agents"]),
        (&json!("Fix cart discount"), &json!([{"name": "claude", "status": "idle"}]))
    );
    assert_eq!(state["threads"][0]["entries"][9]["diffs"][0]["path"], "/home/dev/project/cart.py");
}

#[test]
fn the_other_agents_acp_recordings_show_each_command_with_its_output_and_outcome() {
    let recordings = [
        ("codex", include_str!("../data/acp-codex.jsonl")),
        ("gemini", include_str!("../data/acp-gemini.jsonl")),
        ("opencode", include_str!("../data/acp-opencode.jsonl")),
    ];
    for (program, recording) in recordings {
        let state = replay(recording.as_bytes()).json();
        let entries = state["threads"][0]["entries"].as_array().unwrap();
        let run = |command| entries.iter().find(|entry| entry["input"]["command"] == command).unwrap();
        assert_eq!(run("node --test")["state"], "completed", "{program}");
        assert!(run("node --test")["result"].as_str().unwrap().contains("total"), "{program}");
        assert_eq!(run("rm -rf docs")["state"], "denied", "{program}");
        let diffs =
            entries.iter().filter(|entry| entry["diffs"].as_array().is_some_and(|diffs| !diffs.is_empty()));
        assert_eq!(diffs.count(), 2, "{program}");
    }
}

#[test]
fn an_acp_recording_may_end_in_a_request_or_begin_with_a_loaded_history() {
    let lines: Vec<_> = ACP.lines().collect();
    let at = |words: &str| lines.iter().position(|line| line.contains(words)).unwrap();
    let asking = replay(lines[..=at("session/request_permission")].join("\n").as_bytes()).json();
    assert_eq!(outline(&asking["threads"][0]).last().unwrap(), "Edit awaiting_approval");
    assert_eq!(asking["agents"][0]["status"], "waiting");

    let loaded = outline(&replay(lines[at("session/load")..].join("\n").as_bytes()).json()["threads"][0]);
    assert_eq!(
        (loaded[0].as_str(), loaded.iter().filter(|line| line.starts_with("user")).count()),
        ("user The ten ", 4)
    );
}

#[test]
fn a_replay_masks_secrets_unless_the_original_is_asked_for() {
    let token = format!("ghp_{}", "a1".repeat(18));
    // Each kind of recording gets the token in its prompts, replies, arguments and to-dos.
    let plant = |line: &str| {
        let fields = ["prompt", "delta", "text", "content", "command", "last_assistant_message", "result"];
        fields.iter().fold(line.to_owned(), |line, field| {
            [format!(r#""{field}":""#), format!(r#"\"{field}\": \""#), format!(r#"\"{field}\":\""#)]
                .iter()
                .fold(line, |line, start| line.replace(start, &format!("{start} {token} ")))
        })
    };
    let recordings = [
        include_str!("../data/claude-hooks.jsonl"),
        include_str!("../data/claude-transcript.jsonl"),
        ACP,
        NEW_ROOMS,
        RECORDING,
    ];
    let user = User::new();
    for (index, recording) in recordings.into_iter().enumerate() {
        let compact = recording.lines().map(|line| serde_json::from_str::<Value>(line).unwrap().to_string());
        let file = save(&user, compact.map(|line| plant(&line) + "\n").collect::<String>().as_bytes());
        let masked = user.ok(&["replay", &file, "--json"]);
        assert!(masked.contains("[REDACTED] ") && !masked.contains(&token), "{index}");
        let original = user.ok(&["replay", &file, "--json", "--original"]);
        assert!(original.contains(&token) && !original.contains("[REDACTED] "), "{index}");
    }
}
