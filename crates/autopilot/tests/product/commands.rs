//! The room commands and `serve`.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::support::hub::Hub;
use crate::support::{Running, User, serve};

#[test]
fn a_room_is_made_written_to_read_exported_and_replayed() {
    let user = User::new();
    let _hub = Hub::start(&user);
    let room = user.ok(&["create-room", "リリース"]);
    user.ok(&["send-message", &room, "lead", "- a list\x1b[2J\u{9b}", "--color", "#4CAF50"]);
    let event = user
        .run(&[
            "push-event",
            &room,
            "lead",
            "tool_use",
            "--data",
            r#"{"tool": "Edit", "file": "a.rs"}"#,
            "--color",
            "cyan",
        ])
        .json();
    assert_eq!(
        (&event["data"]["file"], &event["color"], &event["room_id"]),
        (&json!("a.rs"), &json!("cyan"), &json!(room))
    );

    let polled = user.run(&["poll", &room]);
    assert_eq!(
        (&polled.json()[0]["content"], &polled.json()[0]["color"]),
        (&json!("- a list\x1b[2J\u{9b}"), &json!("#4CAF50"))
    );
    assert!(!polled.stdout.trim_end().contains(char::is_control));

    std::fs::write(user.path("export"), user.ok(&["export", &room])).unwrap();
    let state = user.run(&["replay", "export", "--json"]).json();
    assert_eq!(
        (&state["threads"][0]["title"], &state["threads"][0]["entries"][1]["name"]),
        (&json!("リリース"), &json!("Edit"))
    );
    assert_eq!(state["agents"], json!([{"name": "lead", "status": "idle"}]));
}

#[test]
fn listen_beats_at_once_and_misses_nothing_across_a_restart() {
    let user = User::new();
    let mut hub = Hub::start(&user);
    let room = user.ok(&["create-room", "release"]);
    let listener = Running::start(&mut user.autopilot(&["listen", &room, "--heartbeat", "--agent", "lead"]));
    let frame = || serde_json::from_str::<Value>(&listener.line()).unwrap();
    let beat = frame()["event"].take();
    assert_eq!(
        (&beat["agent"], &beat["event_type"], &beat["data"]),
        (&json!("lead"), &json!("heartbeat"), &json!({"uptime_s": 0}))
    );

    hub.process.kill();
    hub.restart(&user);
    user.ok(&["send-message", &room, "lead", "while away"]);
    assert_eq!(frame()["content"], "while away");
}

#[test]
fn a_post_is_retried_under_one_key_and_waits_as_told() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let events = async move |headers: HeaderMap| {
        let mut log = log.lock().unwrap();
        log.push((headers["idempotency-key"].clone(), web_time::Instant::now()));
        let status =
            [StatusCode::BAD_GATEWAY, StatusCode::TOO_MANY_REQUESTS, StatusCode::CREATED][log.len() - 1];
        (status, [("retry-after", "2")], r#"{"id": "stored"}"#)
    };
    let url = serve(axum::Router::new().route("/api/rooms/r/events", axum::routing::post(events)));
    assert_eq!(
        User::new().run(&["push-event", "r", "a", "t", "--url", &url, "--key", "k"]).json()["id"],
        "stored"
    );
    let seen = seen.lock().unwrap();
    assert_eq!(seen.len(), 3);
    assert!(seen.iter().all(|(key, _)| *key == seen[0].0));
    assert!((seen[2].1 - seen[1].1).as_secs() >= 2);
}

#[test]
fn a_wrong_call_or_a_failure_says_what_to_do() {
    let user = User::new();
    user.run(&["create-room", "x"]).assert_fails(1, &["no hub is running", "autopilot serve", "--url"]);
    user.run(&["push-event", "r", "a", "t", "--data", "[1]"]).assert_fails(2, &["JSON object"]);
    user.run(&["listen", "r", "--heartbeat"]).assert_fails(2, &["--agent"]);
    user.run(&["poll", "r", "--url", "hub.example.com"]).assert_fails(1, &["not an http or https address"]);

    let mut hub = Hub::start(&user);
    for command in ["poll", "listen", "export"] {
        user.run(&[command, "../keys"]).assert_fails(1, &["room not found", "create-room"]);
    }
    user.run(&["poll", "r", "--url", &hub.api.url, "--key", "wrong"]).assert_fails(1, &["key was refused"]);
    User::new()
        .run(&["serve", "--port", hub.api.url.rsplit(':').next().unwrap()])
        .assert_fails(1, &["cannot listen", "--port 0"]);

    hub.process.kill();
    user.run(&["create-room", "x"]).assert_fails(1, &["no hub is running"]);
}

#[test]
fn a_second_serve_gives_a_new_link_to_the_first_hub() {
    let user = User::new();
    let hub = Hub::start(&user);
    let second = user.run(&["serve", "--json"]).json();
    assert_eq!(second["url"], hub.api.url);
    assert_ne!(second["open"], hub.open);
    user.run(&["serve", "--event-rate", "1"]).assert_fails(1, &["already runs"]);
}

#[test]
fn serve_outlasts_a_hangup_under_nohup_and_ends_cleanly_on_kill() {
    let user = User::new();
    let mut hub = Hub::run(
        user.program("nohup").arg(crate::support::binary()).args(["serve", "--json", "--port", "0"]),
    );
    hub.api.room();
    hub.process.signal("HUP");
    hub.api.room();
    hub.process.signal("TERM");
    assert_eq!(hub.process.wait(), Some(0));
}

#[test]
fn serve_takes_over_from_a_killed_hub_whose_child_still_holds_its_lock_and_port() {
    let user = User::new();
    Hub::start(&user).process.kill();
    let lock = std::fs::File::open(user.path("data/hub.lock")).unwrap();
    lock.lock().unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = json!({"version": 1, "url": format!("http://{}", listener.local_addr().unwrap())});
    std::fs::write(user.path("data/hub.json"), address.to_string()).unwrap();
    let child = std::thread::spawn(move || {
        let _visitor = listener.accept().unwrap();
        lock.unlock().unwrap();
    });

    let hub = Hub::start(&user);

    assert_eq!(hub.api.get("/api/rooms"), json!([]));
    child.join().unwrap();
}

#[test]
fn a_build_with_no_browser_client_says_so_on_its_page() {
    let user = User::new().with("AUTOPILOT_WEB_DIR", "nowhere");
    let hub = Hub::start(&user);
    let page = hub.api.request(reqwest::Method::GET, "/").send().unwrap().text().unwrap();
    assert!(page.contains("no browser client"));
    assert!(page.contains("scripts/build-web"));
}

#[test]
fn the_version_and_each_shells_completions_need_no_data_folder() {
    let user = User::new();
    assert_eq!(user.ok(&["--version"]), concat!("autopilot ", env!("CARGO_PKG_VERSION")));
    for shell in ["zsh", "fish", "powershell", "bash"] {
        std::fs::write(user.path("completions"), user.ok(&["completions", shell])).unwrap();
    }
    let complete = "source ./completions; COMP_WORDS=(autopilot rep); COMP_CWORD=1; \
        _autopilot autopilot rep autopilot; echo ${COMPREPLY[@]}";
    assert_eq!(crate::support::finish(user.program("bash").args(["-c", complete])).stdout, "replay report\n");
    assert!(!user.path("data").exists());
}

#[test]
fn an_agents_text_cannot_drive_the_terminal_that_prints_it() {
    let user = User::new();
    let hub = Hub::start(&user);
    let text = "a\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\u{8}\r\u{7f}z";
    let room = user.ok(&["create-room", text]);
    let call = json!({
        "agent": text,
        "id": "1",
        "name": "Bash",
        "state": "failed",
        "input": {"command": text},
        "error": text,
    });
    hub.api.post(&format!("/api/rooms/{room}/tool-calls"), &call);
    std::fs::write(user.path("room.jsonl"), user.ok(&["export", &room])).unwrap();
    let commands = [
        &["send-message", &room, text, text][..],
        &["push-event", &room, text, text],
        &["poll", &room],
        &["export", &room],
        &["report", &room],
        &["report", &room, "--json"],
        &["replay", "room.jsonl", "--json"],
        &["replay", text, "--json"],
    ];
    for arguments in commands {
        let ran = user.run(arguments);
        let printed = ran.stdout + &ran.stderr;
        assert!(printed.contains('z'), "{printed:?}");
        assert!(!printed.contains(|letter: char| letter.is_control() && letter != '\n'), "{printed:?}");
    }
}
