//! A repository's `.autopilot.toml`, which runs only once the user has accepted its text.

use std::fs;

use autopilot_protocol::room_state::Status;
use autopilot_protocol::task::Task;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::agents::is_running;
use crate::support::eventually;
use crate::support::hub::answer;
use crate::support::workshop::{Workshop, folder};

const FILE: &str = "copy = [\".env\"]\nsetup = \"echo ready; mkdir build; echo $AUTOPILOT_PORT >build/port\"\ncheck = \"true\"\n";

fn with_file(text: impl AsRef<[u8]>) -> Workshop {
    let shop = Workshop::start();
    fs::write(shop.shop.join(".autopilot.toml"), text).unwrap();
    fs::write(shop.shop.join(".env"), "COLOR=green\n").unwrap();
    shop
}

fn info(shop: &Workshop) -> Value {
    answer(shop.hub.api.request(Method::GET, "/api/local/repository").query(&[("path", &shop.shop)])).1
}

/// Starts a task as a user does who has seen the file.
fn accept(shop: &Workshop) -> Task {
    shop.ordered(&json!({"accepted_set_up": info(shop)["set_up"]["text"]})).remove(0)
}

#[track_caller]
fn assert_set_up(task: &Task) {
    let port = task.worktree.as_ref().unwrap().port.unwrap();
    assert_eq!(fs::read_to_string(folder(task).join("build/port")).unwrap(), format!("{port}\n"));
    assert_eq!(fs::read_to_string(folder(task).join(".env")).unwrap(), "COLOR=green\n");
}

#[test]
fn a_new_text_asks_whatever_the_rules_say_and_an_accepted_one_runs_again_on_restore() {
    let shop = with_file(FILE);
    let rule = |tool| json!({"repository": shop.shop, "effect": "allow", "tool": tool, "pattern": "*"});
    fs::write(
        shop.user.path("data/rules.json"),
        json!({"rules": [rule("Bash"), rule("Set up")]}).to_string(),
    )
    .unwrap();
    let unaccepted = json!({"branches": ["main"], "current_branch": "main", "set_up": {"text": FILE, "is_accepted": false}, "places": ["local", "sandbox"]});
    let mut offered = info(&shop);
    assert_eq!(offered.as_object_mut().unwrap().remove("name").unwrap()["name"], "my shop");
    assert_eq!(offered, unaccepted);

    let [task, sibling] = ["Fix it", "Test it"].map(|prompt| shop.new_task(prompt, &[]));
    assert_eq!(task.status, Status::Waiting);
    assert!(shop.ok(&["wait", "fix-it"]).stderr.contains("needs you"));
    assert!(!folder(&task).join(".env").exists());
    let records = shop.hub.api.get(&format!("/api/tasks/{}/records", task.id));
    let request =
        records["items"].as_array().unwrap().iter().find_map(|record| record["call"].get("approval"));
    assert_eq!(request.unwrap()["input"][".autopilot.toml"], FILE);

    shop.answer(&task, "allow");
    for task in [&task, &sibling] {
        eventually("it has had its turn", || shop.texts(task, "assistant").pop());
        assert_set_up(task);
    }
    let card = shop.entries(&task, "tool").remove(0);
    assert_eq!(card["state"], "completed");
    assert!(card["logs"].to_string().contains("ready"), "{card}");

    assert!(shop.ok(&["archive", "fix-it"]).stderr.contains(".env, build/"));
    shop.ok(&["restore", "fix-it"]);
    shop.ok(&["wait", "fix-it"]);
    assert_set_up(&shop.reread(&task));

    fs::write(shop.shop.join(".autopilot.toml"), format!("{FILE}\n")).unwrap();
    let changed = shop.ordered(&json!({"accepted_set_up": FILE})).remove(0);
    shop.answer(&changed, "deny");
    let skipped = shop.new_task("Skip it", &["--skip-setup"]);
    for task in [&changed, &skipped] {
        eventually("it has had its turn", || shop.texts(task, "assistant").pop());
        assert!(!folder(task).join(".env").exists());
    }
    assert_eq!(info(&shop)["set_up"]["is_accepted"], false);
}

#[test]
fn a_set_up_that_fails_keeps_the_prompt_for_the_user_to_send() {
    let shop = with_file("setup = [\"echo no network\", \"exit 3\", \"touch later\"]");
    let task = accept(&shop);

    shop.run(&["wait", "fix-it"])
        .assert_fails(1, &["set-up failed", "exit status: 3", "Correct `setup`", "no network"]);

    assert!(!folder(&task).join("later").exists());
    let agent = format!("/api/rooms/{}/agents/quick", task.room_id);
    let held = eventually("the prompt is held", || {
        let queue = shop.hub.api.get("/api/rooms")[0]["agents"]["quick"]["session"]["value"]["queue"].clone();
        (queue[0]["state"] == "held").then(|| queue[0]["seq"].clone())
    });
    assert_eq!(answer(shop.hub.api.request(Method::POST, &format!("{agent}/queue/{held}"))).0, 200);
    shop.ok(&["wait", "fix-it"]);
    assert_eq!(shop.texts(&task, "assistant").len(), 1);
    assert_eq!(shop.entries(&task, "tool").len(), 1);
}

#[test]
fn stopping_or_archiving_ends_a_set_up_and_all_that_it_started() {
    let shop = with_file("setup = \"sleep 600 & echo $!; wait\"");
    for command in ["stop", "archive"] {
        let task = accept(&shop);
        let card = || shop.entries(&task, "tool").pop();
        let pid = eventually("its output shows while it runs", || Some(card()?["logs"].get(0)?.to_string()));
        let pid: String = pid.chars().filter(char::is_ascii_digit).collect();
        assert!(is_running(&pid));
        assert_eq!(shop.reread(&task).status, Status::Working);

        shop.ok(&[command, task.id.as_str()]);

        eventually("it has ended", || (!is_running(&pid)).then_some(()));
        shop.ok(&["wait", task.id.as_str()]);
        assert_ne!(card().unwrap()["state"], "running");
        assert_eq!(shop.reread(&task).turn_count, 0);
    }
}

#[test]
fn a_file_that_was_saved_on_windows_gives_the_same_result() {
    let text = "copy = '.env'\r\nsetup = '''\r\nmkdir build\r\necho $AUTOPILOT_PORT >build/port\r\n'''\r\n";
    let utf16: Vec<_> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        let shop = with_file(bytes);
        let task = accept(&shop);
        shop.ok(&["wait", "fix-it"]);
        assert_set_up(&task);
    }
}

#[test]
fn a_file_with_a_mistake_is_refused_before_anything_is_made() {
    let shop = with_file("");
    let cases = [
        ("copy = []\nsetup = npm ci", "line 2"),
        ("set_up = 'npm ci'", "unknown field `set_up`"),
        ("setup = 3", "a string in quotes"),
        ("copy = ['../data/keys.json']", "not a path inside the checkout"),
        ("copy = ['/etc/hostname']", "not a path inside the checkout"),
        ("version = 2", "newer Autopilot"),
        (&"#".repeat(70_000), "at most 64 KiB"),
    ];
    for (text, words) in cases {
        fs::write(shop.shop.join(".autopilot.toml"), text).unwrap();
        assert!(info(&shop)["set_up"]["error"].as_str().unwrap().contains(words));
        let before = shop.footprint();
        shop.run(&["new", "Fix it"]).assert_fails(1, &[".autopilot.toml", words, "without its set-up"]);
        assert_eq!(shop.footprint(), before);
    }
    assert_eq!(shop.new_task("Fix it", &["--skip-setup"]).turn_count, 1);
}

#[test]
fn a_link_in_the_repository_does_not_lead_a_copy_out_of_the_worktree() {
    let shop = with_file("copy = ['config/.env']");
    let outside = shop.user.path("outside");
    fs::create_dir(&outside).unwrap();
    let config = shop.shop.join("config");
    std::os::unix::fs::symlink(&outside, &config).unwrap();
    shop.git(&shop.shop, &["add", "config"]);
    shop.git(&shop.shop, &["commit", "-m", "Link"]);
    fs::remove_file(&config).unwrap();
    fs::create_dir(&config).unwrap();
    fs::write(config.join(".env"), "COLOR=green\n").unwrap();

    accept(&shop);

    shop.run(&["wait", "fix-it"]).assert_fails(1, &["its folder is a link"]);
    assert!(!outside.join(".env").exists());
}
