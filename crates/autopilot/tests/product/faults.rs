//! What real life does to a hub and its clients. Nothing acknowledged is lost or doubled,
//! and the user is told.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use autopilot_protocol::client::Connection;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::room_state::Status;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, answer};
use crate::support::link::{Fault, Link};
use crate::support::{Running, User, binary, eventually, finish, libfaketime};

const SERVE: [&str; 4] = ["serve", "--json", "--port", "0"];

fn id(room: &str) -> &str {
    room.rsplit('/').next().unwrap()
}

fn contents(api: &Api, room: &str) -> Vec<String> {
    let messages = api.get(&format!("{room}/messages"));
    messages
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].as_str().unwrap().to_owned())
        .collect()
}

fn say(api: &Api, room: &str, content: &str) {
    api.post(&format!("{room}/messages"), &json!({"sender": "ada", "content": content}));
}

#[test]
fn a_hub_killed_a_hundred_times_under_load_has_each_post_once() {
    let user = User::new();
    let mut hub = Hub::start(&user);
    let room = hub.api.room();
    let mut random = fastrand::Rng::with_seed(1);
    // Each poster repeats its last post, under the same key, until that is acknowledged.
    let acknowledged: [AtomicUsize; 4] = Default::default();
    for _ in 0..100 {
        let api = &hub.api.clone();
        let room = &room;
        std::thread::scope(|scope| {
            let before = acknowledged[0].load(SeqCst);
            for (poster, count) in acknowledged.iter().enumerate() {
                let post = move |text: String| {
                    let request = api
                        .request(Method::POST, &format!("{room}/messages"))
                        .header("Idempotency-Key", &text);
                    request.json(&json!({"sender": "ada", "content": text})).send()?.error_for_status()
                };
                scope.spawn(move || {
                    while post(format!("{poster}.{}", count.load(SeqCst))).is_ok() {
                        count.fetch_add(1, SeqCst);
                    }
                });
            }
            eventually("the load builds up", || (acknowledged[0].load(SeqCst) > before).then_some(()));
            std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
            hub.process.kill();
        });
        hub = Hub::start(&user);
    }
    let stored = contents(&hub.api, &room);
    let distinct: BTreeSet<_> = stored.iter().collect();
    let mut promised = acknowledged
        .iter()
        .enumerate()
        .flat_map(|(poster, count)| (0..count.load(SeqCst)).map(move |number| format!("{poster}.{number}")));
    assert_eq!(distinct.len(), stored.len());
    assert!(promised.all(|text| distinct.contains(&text)));
    assert_eq!(hub.api.get("/api/rooms")[0]["last_seq"], stored.len(), "and the sequence has no gap");
}

#[test]
fn a_full_disk_refuses_with_its_cause_and_keeps_what_was_acknowledged() {
    let user = User::new();
    // No file of this process may pass 1 MiB, so its writes fail as on a full disk.
    let mut hub = Hub::run(
        user.program("sh")
            .args(["-c", "trap '' XFSZ; ulimit -f 2048; exec \"$0\" \"$@\""])
            .arg(binary())
            .args(SERVE),
    );
    let room = hub.api.room();
    let mut acknowledged = Vec::new();
    let (status, reply) = loop {
        assert!(acknowledged.len() < 1_000, "the limit on the size of a file never took effect");
        let content = format!("{} {}", acknowledged.len(), "x".repeat(50_000));
        let message = json!({"sender": "ada", "content": content});
        match answer(hub.api.request(Method::POST, &format!("{room}/messages")).json(&message)) {
            (201, _) => acknowledged.push(content),
            refusal => break refusal,
        }
    };
    assert_eq!(status, 500, "{reply}");
    assert!(reply["error"].as_str().unwrap().contains("free space"), "{reply}");
    user.run(&["send-message", id(&room), "ada", &"y".repeat(100_000)]).assert_fails(1, &["free space"]);
    assert!(acknowledged.len() > 3);
    assert_eq!(contents(&hub.api, &room), acknowledged);
    hub.process.kill();
    let hub = Hub::start(&user);
    assert!(contents(&hub.api, &room) == acknowledged);
    say(&hub.api, &room, "There is room again");
}

#[test]
fn a_damaged_or_newer_file_is_named_and_never_overwritten() {
    let user = User::new();
    let mut hub = Hub::start(&user);
    let room = hub.api.room();
    say(&hub.api, &room, "Kept");
    hub.process.interrupt();
    let database = user.path("data/hub.db");
    let log = user.path("data/hub.db-wal");
    let whole = fs::read(&database).unwrap();
    let pages = [7; 5000];
    fs::remove_file(&database).and_then(|()| fs::write(&log, pages)).unwrap();
    user.run(&SERVE).assert_fails(1, &["hub.db-wal"]);
    assert!(fs::read(&log).unwrap() == pages, "the log was changed");
    // After a clean stop, the database is whole without its log.
    fs::remove_file(&log).and_then(|()| fs::write(&database, &whole)).unwrap();
    let newer = [&whole[..60], &99_u32.to_be_bytes(), &whole[64..]].concat();
    let cases: [(&str, &[u8], &str); 8] = [
        ("hub.db", b"x", "left as it is"),
        ("hub.db", &newer, "a newer Autopilot"),
        ("hub.db", &[7; 9000], "left as it is"),
        ("hub.db", &whole[..whole.len() / 3], "hub.db"),
        ("keys.json", b"{\"operator\": \"apk_", "keys.json"),
        ("keys.json", br#"{"version": 9, "operator": {}}"#, "a newer Autopilot"),
        ("settings.json", b"\0\0\0", "settings.json"),
        ("connections.json", b"[", "connections.json"),
    ];
    for (name, content, words) in cases {
        let path = user.path("data").join(name);
        let before = fs::read(user.path("data").join(name));
        fs::write(&path, content).unwrap();
        user.run(&SERVE).assert_fails(1, &[words]);
        assert!(
            user.run(&["doctor"])
                .stdout
                .lines()
                .any(|line| line.starts_with("FAILED") && line.contains(name))
        );
        assert!(fs::read(&path).unwrap() == content, "{name} was changed");
        before.map_or_else(|_| fs::remove_file(&path), |before| fs::write(&path, before)).unwrap();
    }
    assert_eq!(contents(&Hub::start(&user).api, &room), ["Kept"]);
}

#[test]
fn a_read_only_folder_and_a_port_in_use_each_name_a_remedy() {
    let user = User::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    user.run(&["serve", "--port", &taken.local_addr().unwrap().port().to_string()])
        .assert_fails(1, &["cannot listen", "--port 0"]);

    let files = || fs::read_dir(user.path("data")).unwrap().map(|file| file.unwrap().path());
    let before: Vec<_> = files().map(|file| fs::read(file).ok()).collect();
    for file in files() {
        fs::set_permissions(file, fs::Permissions::from_mode(0o400)).unwrap();
    }
    fs::set_permissions(user.path("data"), fs::Permissions::from_mode(0o500)).unwrap();
    // Root may write anywhere, unless it gives that up.
    let is_root = user.path("").metadata().unwrap().uid() == 0;
    let mut serve = user.program("setpriv");
    finish(serve.args(is_root.then_some("--bounding-set=-dac_override")).arg(binary()).args(SERVE))
        .assert_fails(1, &["Permission denied", "AUTOPILOT_HOME"]);
    assert!(files().map(|file| fs::read(file).ok()).eq(before));
    fs::set_permissions(user.path("data"), fs::Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_connection_that_is_cut_stalled_or_half_open_loses_and_doubles_nothing() {
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.room();
    let link = Link::to(&hub.api.url);
    let remote = ["--url", &link.url, "--key", &hub.api.key];
    *link.next.lock().unwrap() = Fault::LosesAcknowledgement;
    user.ok(&[&["send-message", id(&room), "ada", "Once"][..], &remote].concat());
    assert_eq!(contents(&hub.api, &room), ["Once"]);

    let notes = fs::File::create(user.path("notes")).unwrap();
    let listener = Running::start(
        user.autopilot(&["listen", id(&room), "--heartbeat", "--agent", "ear"]).args(remote).stderr(notes),
    );
    assert!(listener.line().contains("heartbeat"));
    let next = || {
        std::iter::repeat_with(|| listener.line()).find_map(|line| {
            serde_json::from_str::<Value>(&line).unwrap()["content"].as_str().map(str::to_owned)
        })
    };
    link.inflict(Fault::Stalled);
    say(&hub.api, &room, "Late");
    link.inflict(Fault::None);
    assert_eq!(next().unwrap(), "Late");
    link.inflict(Fault::Stalled);
    say(&hub.api, &room, "Cut off");
    link.cut();
    assert_eq!(next().unwrap(), "Cut off");
    link.inflict(Fault::Mute);
    say(&hub.api, &room, "Swallowed");
    assert_eq!(next().unwrap(), "Swallowed");
    say(&hub.api, &room, "Last");
    assert_eq!(next().unwrap(), "Last");
    assert_eq!(fs::read_to_string(user.path("notes")).unwrap().matches("Reconnecting.").count(), 2);
}

#[test]
fn after_an_hours_sleep_an_outcome_still_counts_and_the_client_catches_up() {
    let user = User::new();
    fs::write(user.path("clock"), "-1h").unwrap();
    // As in a suspended Linux, the wall clock jumps and the monotonic one does not.
    let mut serve = user.autopilot(&SERVE);
    serve.env("LD_PRELOAD", libfaketime());
    let hub = Hub::run(
        serve
            .env("FAKETIME_TIMESTAMP_FILE", user.path("clock"))
            .env("FAKETIME_NO_CACHE", "1")
            .env("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    );
    let room = hub.api.room();
    let link = Link::to(&hub.api.url);
    let report = |state| {
        hub.api.post(
            &format!("{room}/tool-calls"),
            &json!({"agent": "ada", "id": "1", "name": "Bash", "state": state}),
        )
    };
    let mut client = Headless::with_api(&Api::new(&link.url, &hub.api.key), None, Vec::new());
    report("running");
    client.open("release");
    assert!(client.model.stores.backends.clock_offset(&BackendId::Local) < -3_500_000);

    hub.process.signal("STOP");
    link.cut();
    client.until("it says so", |client| matches!(client.room().connection, Connection::Reconnecting(_)));
    client.write("Written in the dark");
    fs::write(user.path("clock"), "+0").unwrap();
    hub.process.signal("CONT");
    client.until_shown("Written in the dark");
    client.until("the clocks agree again", |client| {
        client.model.stores.backends.clock_offset(&BackendId::Local).abs() < 60_000
    });
    client.until_status("ada", Status::Offline);
    report("completed");
    client.until_status("ada", Status::Idle);
    assert_eq!(client.outline(), ["Bash completed", "Written in the dark"]);
}
