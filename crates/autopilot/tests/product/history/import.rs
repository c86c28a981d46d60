use std::fs;

use autopilot_protocol::usage::UsageReport;
use autopilot_rig::history::{self, Shape};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::json;

use super::{Lines, all_tasks, entries, hits, json_of, outline, save};
use crate::support::hub::{Hub, answer};
use crate::support::workshop::files;
use crate::support::{User, eventually};

fn usage(user: &User) -> UsageReport {
    serde_json::from_value(json_of(user, &["usage"])).unwrap()
}

#[test]
fn a_history_is_offered_imported_once_priced_exactly_and_outlives_its_files() {
    let user = User::new();
    let history = history::write(&user.path(""), 14, &Shape { turns: 1..=3, calls_per_turn: 1..=3 });
    let before = files(&user.path(".claude"));
    let hub = Hub::start(&user);
    let offered = json!([{"name": "claude", "title": "Claude Code", "sessions": 14, "bytes": history.bytes}]);
    assert_eq!(hub.api.get("/api/import"), json!({"programs": offered, "is_following": false, "run": null}));

    assert_eq!(user.ok(&["import"]), "Found 14 sessions: 14 new, 0 updated, 0 unchanged, 0 left out.");
    assert_eq!(json_of(&user, &["import"])["unchanged"], 14);
    assert_eq!(hub.api.get("/api/import")["programs"], json!([]));
    assert_eq!(files(&user.path(".claude")), before);
    let replayed =
        json_of(&user, &["replay", history.files[3].to_str().unwrap()])["threads"][0]["entries"].clone();
    fs::remove_dir_all(user.path(".claude")).unwrap();
    user.ok(&["import"]);

    let tasks = all_tasks(&user);
    assert_eq!(tasks.len(), 14);
    assert!(tasks.is_sorted_by(|newer, older| newer.created_at >= older.created_at));
    assert_eq!(json_of(&user, &["task", "list"]), json!([]));
    let usage = usage(&user);
    assert_eq!(usage.total.tokens, history.tokens);
    assert!((usage.total.cost_usd - history.list_price_usd).abs() < 1e-9);
    assert_eq!(usage.repositories.len(), 12);

    let [hit] = hits(&user, "marker3z").try_into().unwrap();
    let task = tasks.iter().find(|task| hit["task"] == task.id.as_str()).unwrap();
    assert_eq!((&hit["kind"], &hit["title"]), (&json!("reply"), &json!(task.title)));
    assert_eq!(json!(entries(&user, task)), replayed);
}

#[test]
fn a_hub_that_is_killed_in_an_import_finishes_it_by_itself() {
    let user = User::new();
    let history = history::write(&user.path(""), 40, &Shape { turns: 1..=2, calls_per_turn: 1..=3 });
    let mut hub = Hub::start(&user);
    answer(hub.api.request(Method::POST, "/api/import"));
    eventually("some are in", || hub.api.get("/api/tasks?all=true").get(2).map(drop));
    hub.process.kill();
    hub.restart(&user);

    eventually("all are in", || (usage(&user).total.tokens == history.tokens).then_some(()));
    assert_eq!(all_tasks(&user).len(), 40);
    assert_eq!(hits(&user, "marker").len(), 40);
}

#[test]
fn files_that_appear_and_grow_are_followed_until_that_is_stopped() {
    let user = User::new();
    let hub = Hub::start(&user);
    let first = Lines::new("first").prompt("Bake rye").say("Baking.");
    let whole = first.prompt("And spelt").say("Baked.").text();
    // Its writer is halfway through a line.
    save(&user, "first.jsonl", &whole[..whole.find("And spelt").unwrap()]);
    assert_eq!(json_of(&user, &["import"])["skipped_lines"], 1);
    let [task] = all_tasks(&user).try_into().unwrap();
    assert_eq!(outline(&user, &task), ["Bake rye", "Baking."]);

    save(&user, "first.jsonl", whole);
    Lines::new("second").prompt("Sweep").say("Swept.").save(&user);
    eventually("both are read", || {
        (hits(&user, "swept").len() + hits(&user, "spelt").len() == 2).then_some(())
    });
    assert_eq!(outline(&user, &task), ["Bake rye", "Baking.", "And spelt", "Baked."]);
    assert_eq!(hits(&user, "rye").len(), 1);
    assert_eq!(usage(&user).total.tokens.output, 30);

    user.ok(&["import", "--stop"]);
    assert_eq!(hub.api.get("/api/import")["is_following"], false);
}

#[test]
fn a_bad_line_costs_only_itself_and_a_bad_file_is_named() {
    let user = User::new();
    let _hub = Hub::start(&user);
    let text = Lines::new("torn").prompt("Bake rye").say("Baking.").prompt("More").text();
    let (first, rest) = text.split_once('\n').unwrap();
    save(
        &user,
        "torn.jsonl",
        [first.as_bytes(), b"\n{\"type\":\"us\n\xff\xfe\n{\"type\":\"new-kind\"}\n7\n", rest.as_bytes()]
            .concat(),
    );
    save(&user, "empty.jsonl", "");
    save(&user, "binary.jsonl", [0x89, b'P', b'N', b'G', 0, 1, 2]);
    let folder = save(&user, "folder.jsonl/x", "").parent().unwrap().to_owned();
    std::os::unix::fs::symlink("nowhere", folder.with_file_name("link.jsonl")).unwrap();
    fs::create_dir_all(user.path(".local/share/opencode")).unwrap();
    fs::write(user.path(".local/share/opencode/opencode.db"), "not a database, by any means").unwrap();

    // The second time, only what could not be read is tried again.
    for skipped_lines in [5, 1] {
        let ran = user.run(&["import", "--json"]);
        assert_eq!(ran.json()["skipped_lines"], skipped_lines);
        assert_eq!(ran.stderr.lines().count(), 4, "{}", ran.stderr);
        ran.assert_fails(0, &["binary.jsonl", "folder.jsonl", "link.jsonl", "opencode.db"]);
    }
    let [task] = all_tasks(&user).try_into().unwrap();
    assert_eq!(outline(&user, &task), ["Bake rye", "Baking.", "More"]);
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let user = User::new();
    let _hub = Hub::start(&user);
    let lines = Lines::new("s").prompt("Backe Brötchen").say("焼きます。");
    let text = lines.text();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', "\n\n").trim_end().into(),
        serde_json::to_vec_pretty(&lines.lines).unwrap(),
        utf16,
    ];
    for (number, form) in forms.iter().enumerate() {
        save(&user, &format!("{number}.jsonl"), form);
    }
    assert_eq!(json_of(&user, &["import"])["skipped_lines"], 0);
    let outlines: Vec<_> = all_tasks(&user).iter().map(|task| outline(&user, task)).collect();
    assert_eq!(outlines, [["Backe Brötchen", "焼きます。"]; 5]);
    assert_eq!(usage(&user).total.tokens.output, 10);
}

#[test]
fn subagents_at_any_depth_are_counted_and_shown_under_their_calls() {
    let user = User::new();
    let _hub = Hub::start(&user);
    Lines::new("main")
        .prompt("Audit")
        .call("delegate", "Agent", &json!({"prompt": "Count the loaves"}), &json!("Started."))
        .say("Waiting.")
        .save(&user);
    let subagent = |name, prompt, call| {
        let lines = Lines { second: 2, ..Lines::new(name) }.prompt(prompt);
        let mut lines =
            lines.call(call, "Bash", &json!({"command": "ls"}), &json!("rye")).say(&format!("Done: {name}."));
        for line in &mut lines.lines {
            line["isSidechain"] = true.into();
            line["agentId"] = name.into();
            line["sessionId"] = "main".into();
        }
        lines.text()
    };
    save(&user, "main/subagents/agent-a.jsonl", subagent("a", "Count the loaves", "count"));
    save(&user, "main/subagents/workflows/7/agent-b.jsonl", subagent("b", "Weigh the flour", "weigh"));
    save(&user, "agent-c.jsonl", subagent("c", "Warmup", "warm"));
    user.ok(&["import"]);

    let [task] = all_tasks(&user).try_into().unwrap();
    let calls = entries(&user, &task);
    let parent_of = |id: &str| {
        let parent = &calls.iter().find(|call| call["id"] == id).unwrap()["parent"];
        let parent = calls.iter().find(|call| call["id"] == *parent).unwrap();
        json!([parent["name"], parent["input"]["prompt"], parent["state"], parent["logs"][0]["message"]])
    };
    assert_eq!(parent_of("count"), json!(["Agent", "Count the loaves", "completed", "Done: a."]));
    assert_eq!(parent_of("weigh"), json!(["Subagent", "Weigh the flour", "completed", "Done: b."]));
    assert_eq!(usage(&user).total.tokens.output, 80);
}

#[test]
fn an_image_is_kept_and_only_keys_of_its_room_read_it_or_find_anything() {
    let user = User::new();
    let hub = Hub::start(&user);
    let mut pixel = Vec::new();
    png::Encoder::new(&mut pixel, 1, 1).write_header().unwrap().write_image_data(&[0]).unwrap();
    let source = json!({"type": "base64", "media_type": "image/png", "data": BASE64_STANDARD.encode(&pixel)});
    let image = json!([{"type": "image", "source": source}]);
    Lines::new("s")
        .prompt("Look")
        .call("look", "Read", &json!({"file_path": "logo.png"}), &image)
        .save(&user);
    user.ok(&["import"]);

    let [task] = all_tasks(&user).try_into().unwrap();
    let records = hub.api.get(&format!("/api/tasks/{}/records", task.id));
    let id = records["items"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|record| record["call"]["images"][0]["id"].as_str());
    let fetch =
        |room: &str| hub.api.request(Method::GET, &format!("{room}/images/{}", id.unwrap())).send().unwrap();
    assert_eq!(fetch(&format!("/api/rooms/{}", task.room_id)).bytes().unwrap(), pixel);
    assert_eq!(fetch(&hub.api.room()).status(), 404);

    let stranger = hub.api.with_key(&hub.api.post("/api/keys", &json!({"new_owner": true}))["key"]);
    assert_eq!(hub.api.get("/api/search?q=logo")["hits"][0]["kind"], "path");
    assert_eq!(stranger.get("/api/search?q=logo")["hits"], json!([]));
    assert_eq!(stranger.get("/api/usage")["days"], json!([]));
}

#[test]
fn a_session_whose_folder_is_gone_is_not_resumed_and_stays_as_it_is() {
    let user = User::new();
    let _hub = Hub::start(&user);
    Lines::new("s").prompt("Bake").say("Baked.").save(&user);
    user.ok(&["import"]);
    let before = all_tasks(&user);
    user.run(&["task", "send", before[0].id.as_str(), "More"])
        .assert_fails(1, &["/home/dev/bakery", "is gone"]);
    assert_eq!(all_tasks(&user), before);
}

#[test]
fn a_git_folder_with_a_new_commands_name_still_opens() {
    let user = User::new();
    for name in ["backup", "import", "search", "usage"] {
        user.repository(name, &[]);
        user.run(&[name]).assert_fails(1, &["display"]);
    }
    user.run(&["usage", "--json"]).assert_fails(1, &["no hub is running"]);
}
