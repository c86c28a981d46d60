//! `autopilot hook` and `autopilot hooks`, with recorded and made-up payloads.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use autopilot_domain::attention::Need;
use autopilot_domain::status::assess;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::{Status, known};
use reqwest::Method;
use serde_json::{Value, json};

use crate::replay::outline;
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{Running, User, eventually};

const HOOKS: &str = include_str!("../data/claude-hooks.jsonl");
const TRANSCRIPT: &str = include_str!("../data/claude-transcript.jsonl");

pub(crate) fn start_hook(user: &User, input: &[u8]) -> Child {
    let mut hook = user
        .autopilot(&["hook"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    hook.stdin.take().unwrap().write_all(input).unwrap();
    hook
}

/// What a hook printed. It must have exited 0 and complained of nothing.
pub(crate) fn printed(hook: Child) -> String {
    let output = hook.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

pub(crate) fn payload(user: &User, event: &str, mut fields: Value) -> Vec<u8> {
    let common = json!({
        "hook_event_name": event,
        "session_id": "s",
        "cwd": user.path("shop"),
        "transcript_path": user.path("s.jsonl"),
    });
    for (name, value) in common.as_object().unwrap() {
        fields.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    fields.to_string().into_bytes()
}

pub(crate) fn hook(user: &User, event: &str, fields: Value) {
    assert_eq!(printed(start_hook(user, &payload(user, event, fields))), "");
}

fn exported(user: &User, hub: &Hub) -> Value {
    let room = hub.api.get("/api/rooms")[0]["id"].as_str().unwrap().to_owned();
    std::fs::write(user.path("room.jsonl"), user.ok(&["export", &room])).unwrap();
    user.run(&["replay", "room.jsonl", "--json"]).json()
}

fn replayed(user: &User, text: &str) -> Value {
    user.run(&["replay", &crate::replay::save(user, text.as_bytes()), "--json"]).json()
}

#[test]
fn a_reply_that_is_displayed_late_reads_before_the_calls_that_it_introduced() {
    let user = User::new();
    let hub = Hub::start(&user);
    let call = |id| json!({"tool_name": "Read", "tool_use_id": id, "tool_input": {"file_path": id}});
    let reply = |text| json!({"message_id": text, "delta": text, "final": true});
    let events = [
        ("UserPromptSubmit", json!({"prompt": "Go"})),
        ("PreToolUse", call("toolu_1")),
        ("PreToolUse", call("toolu_2")),
        ("PostToolUse", call("toolu_1")),
        ("MessageDisplay", reply("First")),
        ("PostToolUse", call("toolu_2")),
        ("PostToolBatch", json!({})),
        ("PreToolUse", call("toolu_3")),
        ("PostToolUse", call("toolu_3")),
        ("PostToolBatch", json!({})),
        ("MessageDisplay", reply("Last")),
    ];
    let mut recording = String::new();
    for (event, fields) in events {
        recording += &(String::from_utf8(payload(&user, event, fields.clone())).unwrap() + "\n");
        hook(&user, event, fields);
    }
    let read = "Read completed";
    let story = ["user Go", "assistant First", read, read, read, "assistant Last"];
    assert_eq!(outline(&replayed(&user, &recording)["threads"][0]), story);
    assert_eq!(outline(&exported(&user, &hub)["threads"][0]), story);
}

#[test]
fn hooks_and_the_transcript_tell_the_same_story() {
    let user = User::new();
    let hooked = replayed(&user, HOOKS);
    let written = replayed(&user, TRANSCRIPT);
    let story = outline(&hooked["threads"][0]);
    let ending = [
        "user Have a s",
        "Agent completed",
        "Read completed",
        "Bash completed",
        "assistant A subage",
        "assistant The revi",
    ];
    assert_eq!(story[story.len() - 6..], ending);
    assert_eq!(
        story
            .iter()
            .filter(|line| !line.ends_with("completed") && line.starts_with("Bash"))
            .collect::<Vec<_>>(),
        ["Bash failed", "Bash denied"]
    );
    let entries = hooked["threads"][0]["entries"].as_array().unwrap();
    assert_eq!(entries[story.len() - 4]["parent"], entries[story.len() - 5]["id"]);
    assert_eq!(hooked["agents"], json!([{"name": "claude", "status": "offline"}]));

    // A transcript has the thinking, and keeps its subagents in other files.
    let own: Vec<_> = story
        .iter()
        .zip(entries)
        .filter(|(_, entry)| entry["parent"].is_null())
        .map(|(line, _)| line.clone())
        .collect();
    assert_eq!(
        outline(&written["threads"][0])
            .into_iter()
            .filter(|line| line != "system I should")
            .collect::<Vec<_>>(),
        own
    );
    assert_eq!(
        (&written["threads"][0]["title"], &written["agents"][0]["status"]),
        (&json!("Fix cart discount"), &json!("idle"))
    );
}

#[test]
fn late_text_an_interruption_and_a_second_session_replay_as_they_happened() {
    let user = User::new();
    let call = |id: &str| json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": id});
    let events = [
        ("UserPromptSubmit", json!({"prompt": "One"})),
        ("MessageDisplay", json!({"message_id": "m", "delta": "Half\n"})),
        ("Stop", json!({"last_assistant_message": "Half\nand the rest"})),
        ("MessageDisplay", json!({"message_id": "m", "delta": "and the rest", "final": true})),
        ("UserPromptSubmit", json!({"prompt": "Two"})),
        ("UserPromptSubmit", json!({"prompt": "Other", "session_id": "t"})),
        ("PreToolUse", call("toolu_1")),
        ("UserPromptSubmit", json!({"prompt": "Three"})),
        (
            "PostToolBatch",
            json!({
                "tool_calls": [
                    {
                        "tool_name": "Edit",
                        "tool_use_id": "toolu_2",
                        "tool_response": "<tool_use_error>No such text</tool_use_error>",
                    },
                ],
            }),
        ),
        ("SubagentStop", json!({"agent_id": "compactor", "agent_type": ""})),
        ("StopFailure", json!({"error": "rate_limit"})),
    ];
    let lines: Vec<_> = events
        .into_iter()
        .map(|(event, fields)| String::from_utf8(payload(&user, event, fields)).unwrap())
        .collect();
    let state = replayed(&user, &lines.join("\n"));
    assert_eq!(
        outline(&state["threads"][0]),
        [
            "user One",
            "assistant Half\nand",
            "user Two",
            "Bash cancelled",
            "user Three",
            "Edit failed",
            "error The turn"
        ]
    );
    assert_eq!(state["threads"][0]["entries"][1]["text"], "Half\nand the rest");
    assert_eq!(
        state["agents"],
        json!([{"name": "claude", "status": "stuck"}, {"name": "claude-2", "status": "working"}])
    );
}

#[test]
fn a_session_is_the_same_whether_it_came_live_or_partly_through_the_spool() {
    let user = User::new();
    let lines: Vec<_> = HOOKS.lines().collect();
    let feed = |lines: &[&str]| {
        for line in lines {
            assert_eq!(printed(start_hook(&user, line.as_bytes())), "");
        }
    };
    feed(&lines[..20]);
    let spooled = std::fs::read(user.path("data/spool.jsonl")).unwrap();
    let mut hub = Hub::start(&user);
    feed(&lines[20..45]);
    hub.process.kill();
    // As if the hub had died before it could remove the spool.
    std::fs::write(user.path("data/spool.taken.jsonl"), spooled).unwrap();
    feed(&lines[45..60]);
    hub.restart(&user);
    feed(&lines[60..]);

    let state = eventually("all has arrived", || {
        Some(exported(&user, &hub)).filter(|state| state["agents"][0]["status"] == "offline")
    });
    assert_eq!(outline(&state["threads"][0]), outline(&replayed(&user, HOOKS)["threads"][0]));
    assert_eq!(state["threads"][0]["title"], "project");
    assert_eq!(user.path("data/hooks.sock").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn no_input_and_no_hub_makes_a_hook_fail_speak_or_keep_a_secret() {
    let user = User::new();
    let huge = vec![b'['; 40 << 20];
    for input in [&b""[..], b"not json", b"\xff\xfe\0", b"[]", b"{\"session_id\": 7}", &huge] {
        assert_eq!(printed(start_hook(&user, input)), "");
    }
    assert_eq!(user.run(&["hook", "--no-such-flag"]).code, 0);

    // It accepts, and then says nothing.
    let _mute = std::os::unix::net::UnixListener::bind(user.path("data/hooks.sock")).unwrap();
    hook(
        &user,
        "PermissionRequest",
        json!({"tool_name": "Bash", "tool_input": {"command": "deploy --password hunter2hunter2"}}),
    );
    let spool = std::fs::read_to_string(user.path("data/spool.jsonl")).unwrap();
    assert!(spool.contains("--password [REDACTED]"), "{spool}");
    assert_eq!(spool.trim().lines().count(), 1, "{spool}");

    std::fs::OpenOptions::new()
        .append(true)
        .open(user.path("data/spool.jsonl"))
        .unwrap()
        .set_len(64 << 20)
        .unwrap();
    hook(&user, "Stop", json!({}));
    assert_eq!(user.path("data/spool.jsonl").metadata().unwrap().len(), 64 << 20);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("Some events of this session were lost");
}

#[test]
fn two_requests_of_a_subagents_subagent_are_answered_apart_and_only_while_somebody_watches() {
    let user = User::new();
    let user = {
        // Too long for a socket's address.
        let home = user.path(&"long ".repeat(30)).display().to_string();
        user.with("AUTOPILOT_HOME", home)
    };
    let hub = Hub::start(&user);
    let ask = json!({
        "agent_id": "leaf",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
        "permission_suggestions": [
            {
                "type": "addRules",
                "behavior": "allow",
                "destination": "session",
                "rules": [{"toolName": "Bash", "ruleContent": "make"}],
            },
        ],
    });
    hook(&user, "PermissionRequest", json!({"tool_name": "Unwatched", "tool_input": {}}));

    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let mut hooks = vec![
        start_hook(&user, &payload(&user, "PermissionRequest", ask.clone())),
        start_hook(&user, &payload(&user, "PermissionRequest", ask.clone())),
    ];
    client.until("all three are in the inbox", |client| {
        client.model.stores.inbox.items().iter().filter(|item| item.need == Need::Approval).count() == 3
    });
    assert_eq!(client.answer([], ChoiceKind::AllowAlways).choices[2].label, "Bash(make), for this session");
    let first =
        eventually("one hook ends", || hooks.iter_mut().position(|hook| hook.try_wait().unwrap().is_some()));
    let mut output: Value = serde_json::from_str(&printed(hooks.remove(first))).unwrap();
    let decision = output["hookSpecificOutput"]["decision"].take();
    assert_eq!(decision, json!({"behavior": "allow", "updatedPermissions": ask["permission_suggestions"]}));
    client.request();

    drop(client);
    assert_eq!(printed(hooks.remove(0)), "", "with nobody watching, the terminal decides");
}

#[test]
fn a_worktree_joins_its_repository_tokens_count_once_and_a_killed_terminal_goes_offline() {
    let user = User::new();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    user.git(&folder, &["worktree", "add", "-b", "fix", "../side"]);
    let mut agent = Running::start(user.program("sh").args(["-c", "echo $$; exec sleep 600"]));
    let user = user.with("CLAUDE_PID", agent.line());
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    std::fs::write(user.path("s.jsonl"), TRANSCRIPT).unwrap();
    hook(
        &user,
        "PreToolUse",
        json!({
            "cwd": user.path("side"),
            "tool_name": "Bash",
            "tool_use_id": "toolu_1",
            "tool_input": {"command": "sleep 9999"},
        }),
    );
    client.open("shop");
    let claude = |client: &Headless| client.room().state.agents["claude"].clone();
    client.until("the cost is known", |client| claude(client).cost_usd.is_some());

    let lines = TRANSCRIPT
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|line| line["type"] == "assistant");
    let replies: std::collections::BTreeMap<_, _> = lines
        .map(|line| {
            (line["message"]["id"].to_string(), line["message"]["usage"]["output_tokens"].as_u64().unwrap())
        })
        .collect();
    assert_eq!(known(&claude(&client).tokens_out), Some(&replies.values().sum()));
    assert_eq!(known(&claude(&client).session).unwrap().branch.as_deref(), Some("fix in side"));
    let later = autopilot_protocol::Timestamp::now() + std::time::Duration::from_secs(15 * 60);
    assert_eq!(assess(&claude(&client), later).status, Status::Working, "a long, quiet call is not offline");

    agent.kill();
    client.until_status("claude", Status::Offline);
    client.until_shown("Bash outcome lost");
}

#[test]
fn installing_keeps_every_other_byte_and_uninstalling_gives_the_file_back() {
    let user = User::new();
    let path = user.path("my settings é.json");
    let flags = ["--settings", "my settings é.json"];
    let change = |verb: &str| user.run(&[&["hooks", verb][..], &flags].concat());
    let own = r#"{
  "hooks": {
    "Stop": [
      {
        "hooks": [
          {
            "command": "say autopilot hook"
          }
        ]
      }
    ]
  },
  "z": 1
}"#;
    for before in
        ["\u{feff}{\r\n\t\"model\": \"x\",\t\"big\": 12345678901234567890123.50\r\n}\r\n", "{}", own]
    {
        std::fs::write(&path, before).unwrap();
        assert_eq!(change("install").code, 0);
        let installed = std::fs::read_to_string(&path).unwrap();
        let settings: Value = serde_json::from_str(installed.trim_start_matches('\u{feff}')).unwrap();
        assert_eq!(settings["hooks"]["PermissionRequest"][0]["hooks"][0]["timeout"], 600);
        assert!(change("install").stdout.contains("already"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), installed);
        assert_eq!(change("uninstall").code, 0);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), before);
    }
    for (broken, cause) in [
        ("{\"a\": 1,}", "line 1"),
        ("[]", "no JSON object"),
        ("{\"hooks\": {\"Stop\": 1}}", "Stop are not a list"),
    ] {
        std::fs::write(&path, broken).unwrap();
        change("install").assert_fails(1, &[cause, "unchanged"]);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), broken);
    }

    std::fs::write(&path, "").unwrap();
    std::fs::create_dir(user.path(".claude")).unwrap();
    std::os::unix::fs::symlink(&path, user.path(".claude/settings.json")).unwrap();
    user.ok(&["hooks", "install"]);
    assert!(user.path(".claude/settings.json").is_symlink());
    assert!(std::fs::read_to_string(&path).unwrap().contains("PreToolUse"));
}

#[test]
fn installed_hooks_run_the_small_program_and_replace_those_that_ran_the_main_one() {
    let user = User::new();
    let main = crate::support::binary();
    let hook = json!({"type": "command", "command": format!("{} hook", main.display())});
    std::fs::write(user.path("s.json"), json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string()).unwrap();

    user.ok(&["hooks", "install", "--settings", "s.json"]);

    let settings: Value = serde_json::from_slice(&std::fs::read(user.path("s.json")).unwrap()).unwrap();
    let [group] = &settings["hooks"]["Stop"].as_array().unwrap()[..] else { panic!("{settings}") };
    let words = shell_words::split(group["hooks"][0]["command"].as_str().unwrap()).unwrap();
    assert_eq!(std::path::Path::new(&words[0]), main.with_file_name("autopilot-hook"));

    let payload = json!({"session_id": "small", "hook_event_name": "Stop", "cwd": "/"});
    std::fs::write(user.path("payload"), payload.to_string()).unwrap();
    let input = std::fs::File::open(user.path("payload")).unwrap();
    assert!(user.program(&words[0]).args(&words[1..]).stdin(input).status().unwrap().success());
    assert!(std::fs::read_to_string(user.path("data/spool.jsonl")).unwrap().contains("small"));
}

#[test]
fn a_hook_may_name_its_agent_and_one_that_names_an_agent_without_hooks_says_nothing() {
    let user = User::new();
    let hub = Hub::start(&user);
    for agent in ["unheard-of", "goose", "claude"] {
        hook_of(&user, agent, &payload(&user, "SessionStart", json!({"session_id": agent})));
    }
    eventually("the session has a room", || (hub.api.get("/api/rooms") != json!([])).then_some(()));
    let agents = exported(&user, &hub)["agents"].take();
    let names: Vec<_> = agents.as_array().unwrap().iter().map(|agent| &agent["name"]).collect();
    assert_eq!(names, ["claude"]);
}

#[test]
fn the_routes_of_a_terminal_agent_answer_for_the_program_that_they_name() {
    let user = User::new();
    let hub = Hub::start(&user);
    let status = |method, path| hub.api.request(method, path).send().unwrap().status();
    assert_eq!(status(Method::POST, "/api/local/terminals/claude/hooks"), 200);
    assert_eq!(hub.api.get("/api/local/claude")["has_hooks"], true);
    assert_eq!(hub.api.get("/api/local/terminals/goose"), json!({"has_hooks": false, "transcripts": []}));
    assert_eq!(status(Method::POST, "/api/local/terminals/goose/hooks"), 424);
    assert_eq!(status(Method::GET, "/api/local/terminals/goose/transcripts/s"), 404);
    assert_eq!(status(Method::GET, "/api/local/terminals/unheard-of"), 404);
}

fn hook_of(user: &User, agent: &str, input: &[u8]) {
    let mut command = user.autopilot(&["hook", "--agent", agent]);
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(input).unwrap();
    assert_eq!(printed(hook), "");
}

#[test]
fn a_patch_of_codex_and_an_edit_of_gemini_collide_on_one_file() {
    let user = User::new();
    let folder = user.repository("shop", &[("src/a.txt", b"a\n")]);
    let hub = Hub::start(&user);
    let patch = "*** Begin Patch\n*** Add File: new\n+n\n*** Update File: src/a.txt\n-a\n+b\n*** End Patch";
    let applied = json!({
        "session_id": "c", "tool_name": "apply_patch", "tool_use_id": "1", "tool_input": {"command": patch},
        "tool_response": "Exit code: 0\nOutput:\nSuccess.",
    });
    hook_of(&user, "codex", &payload(&user, "PostToolUse", applied));
    let edit = json!({"file_path": folder.join("src/a.txt"), "old_string": "b", "new_string": "c"});
    let edited = json!({"session_id": "g", "tool_name": "replace", "tool_input": edit});
    hook_of(&user, "gemini", &payload(&user, "AfterTool", edited));

    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let room = client.room().id.name.clone();
    let has_collision_with = |agent: &str| {
        let records = user.ok(&["export", &room]);
        let mut lines = records.lines().filter_map(|line| line.split_once("\"collisions\""));
        lines.any(|(_, collisions)| collisions.contains(&format!(r#""agent":"{agent}""#)))
    };
    for agent in ["codex", "gemini"] {
        eventually("each card names the other agent", || has_collision_with(agent).then_some(()));
    }
}

#[test]
fn half_of_a_character_spoils_no_payload() {
    let user = User::new();
    let hub = Hub::start(&user);
    let prompt = String::from_utf8(payload(&user, "BeforeAgent", json!({"prompt": "Cut HALF"}))).unwrap();
    let prompt = prompt.replace("HALF", r"\ud83d");
    hook_of(&user, "gemini", prompt.as_bytes());
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("Cut ");
    assert_eq!(client.outline(), ["Cut \u{fffd}"]);
}
