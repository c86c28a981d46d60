//! What is on the disk: compression, deletion, retention and backups.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use reqwest::Method;
use serde_json::json;

use super::{Lines, all_tasks, hits, json_of, outline};
use crate::support::hub::{Api, Hub, answer};
use crate::support::{User, binary, eventually};

const MEGABYTE: u64 = 1 << 20;

/// Whether the database in this data folder holds `text` anywhere in its bytes.
fn holds(folder: &Path, text: &str) -> bool {
    let files = ["hub.db", "hub.db-wal"].map(|name| fs::read(folder.join(name)).unwrap());
    files.iter().any(|content| String::from_utf8_lossy(content).contains(text))
}

fn stored(api: &Api) -> u64 {
    api.get("/api/storage")["bytes"].as_u64().unwrap()
}

/// Posts a tenth of a megabyte, and gives the status.
fn post_large(api: &Api, room: &str) -> u16 {
    let message = json!({"sender": "you", "content": format!("Xylophones {}", ". ".repeat(45_000))});
    answer(api.request(Method::POST, &format!("{room}/messages")).json(&message)).0
}

#[test]
fn a_large_result_is_stored_compressed_and_comes_back_whole() {
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.room();
    let mut random = Rng::with_seed(1);
    let output: String =
        (0..60_000).map(|_| format!("---- .... ---- .... ---- .... {}\n", random.u8(..9))).collect();
    let before = stored(&hub.api);
    hub.api.post(
        &format!("{room}/tool-calls"),
        &json!({"agent": "a", "id": "1", "state": "completed", "result": output}),
    );

    assert!(stored(&hub.api) - before < output.len() as u64 / 2);
    assert_eq!(hub.api.get(&format!("{room}/records"))[0]["call"]["result"], output);
    assert_eq!(hub.api.get(&format!("{room}/timeline"))["records"][0]["call"]["result"], output);
    assert_eq!(hub.api.get(&format!("{room}/moment?call=1"))["records"][0]["call"]["result"], output);
}

#[test]
fn a_deleted_task_leaves_no_word_on_the_disk_and_is_not_imported_again() {
    let user = User::new();
    let hub = Hub::start(&user);
    Lines::new("kept").prompt("Bake").say("Baked.").save(&user);
    Lines::new("gone").prompt("Xylophones").say("Zeppelins.").save(&user);
    user.ok(&["import"]);
    let data = user.path("data");
    assert!(holds(&data, "ylophones") && holds(&data, "eppelins"));

    let task = format!("/api/tasks/{}", hits(&user, "xylophones")[0]["task"].as_str().unwrap());
    assert_eq!(answer(hub.api.request(Method::DELETE, &task)).0, 204);
    eventually("the words are gone", || {
        (!holds(&data, "ylophones") && !holds(&data, "eppelins")).then_some(())
    });

    Lines::new("gone").prompt("Xylophones").say("Zeppelins.").say("More.").save(&user);
    user.ok(&["import"]);
    assert_eq!(all_tasks(&user).len(), 1);
    assert_eq!(hits(&user, "baked").len(), 1);
}

#[test]
fn a_room_is_deleted_on_a_full_disk_and_its_space_comes_back() {
    let user = User::new();
    fs::create_dir(user.path("data")).unwrap();
    let on_small_disk = r#"mount -t tmpfs -o size=48m,mode=700 none data && exec "$0" serve --json --port 0"#;
    let hub = Hub::run(user.program("unshare").args(["-rm", "sh", "-c", on_small_disk]).arg(binary()));
    let data = PathBuf::from(format!("/proc/{}/root{}", hub.process.id(), user.path("data").display()));
    let has_reserve =
        || data.join("hub.reserve").metadata().is_ok_and(|file| file.len() == 8 * MEGABYTE).then_some(());
    eventually("there is a reserve", has_reserve);
    let (room, kept) = (hub.api.room(), hub.api.room());
    hub.api.post(&format!("{kept}/messages"), &json!({"sender": "you", "content": "Keep this"}));
    let posted = (0..1_000).take_while(|_| post_large(&hub.api, &room) == 201).count();
    assert!((300..1_000).contains(&posted), "{posted}");
    // Another program takes the rest.
    fs::write(data.join("other"), vec![1; 8 * MEGABYTE as usize]).unwrap_err();

    assert_eq!(answer(hub.api.request(Method::DELETE, &room)).0, 204);
    eventually("the space is back", || (stored(&hub.api) < MEGABYTE).then_some(()));
    eventually("there is a reserve again", has_reserve);
    fs::remove_file(data.join("other")).unwrap();
    assert!(!holds(&data, "ylophones"));
    assert_eq!(hub.api.get("/api/search?q=keep")["hits"][0]["snippet"], "Keep this");
    assert_eq!(post_large(&hub.api, &kept), 201);
}

#[test]
fn retention_deletes_old_tasks_and_keeps_what_they_spent() {
    let user = User::new();
    let hub = Hub::start(&user);
    Lines::new("old").prompt("Bake").say("Baked.").save(&user);
    user.ok(&["import"]);
    hub.api.post(&format!("{}/events", hub.api.room()), &json!({"agent": "a", "event_type": "heartbeat"}));
    let storage = hub.api.get("/api/storage");
    assert_eq!((&storage["tasks"], &storage["expiring"][0]), (&json!(2), &json!({"days": 30, "tasks": 1})));

    let set = |body| answer(hub.api.request(Method::PUT, "/api/storage/retention").json(&body));
    assert_eq!(set(json!({"task_days": 0})).0, 400);
    assert_eq!(set(json!({"task_days": 30})).1["retention"], json!({"task_days": 30}));
    eventually("the old task is gone", || (all_tasks(&user).len() == 1).then_some(()));
    assert_eq!(json_of(&user, &["usage"])["total"]["output_tokens"], 10);
}

#[test]
fn a_backup_of_a_busy_hub_is_one_private_file_from_which_another_hub_starts() {
    let user = User::new();
    let hub = Hub::start(&user);
    Lines::new("s").prompt("Bake").say("Baked.").save(&user);
    user.ok(&["import"]);
    fs::write(user.path("data/settings.json"), r#"{"event_retention_days": 3}"#).unwrap();
    let room = hub.api.room();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..30).for_each(|_| assert_eq!(post_large(&hub.api, &room), 201)));
        for _ in ["new", "replaced"] {
            user.ok(&["backup", "copy.db"]);
        }
    });
    assert_eq!(user.path("copy.db").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    user.run(&["backup", "data/hub.db"]).assert_fails(1, &["not an earlier backup"]);
    user.run(&["backup", "missing/copy.db"]).assert_fails(1, &["cannot write", "missing/copy.db"]);

    let heir = User::new();
    fs::create_dir(heir.path("data")).unwrap();
    fs::copy(user.path("copy.db"), heir.path("data/hub.db")).unwrap();
    let restored = Hub::start(&heir);
    assert_eq!(outline(&heir, &all_tasks(&heir)[0]), ["Bake", "Baked."]);
    assert_eq!(hits(&heir, "baked").len(), 1);
    assert_eq!(
        fs::read(heir.path("data/settings.json")).unwrap(),
        fs::read(user.path("data/settings.json")).unwrap()
    );
    let messages = restored.api.get(&format!("{room}/messages")).as_array().unwrap().len();
    assert_eq!(restored.api.get("/api/rooms")[0]["message_count"], messages);
    assert_eq!(answer(restored.api.with_key(&json!(hub.api.key)).request(Method::GET, "/api/rooms")).0, 401);
}

#[test]
fn the_lobby_lists_only_live_agents_and_the_room_still_lists_all() {
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.room();
    let say = |agent: &str, status: &str| {
        hub.api.post(
            &format!("{room}/events"),
            &json!({"agent": agent, "event_type": "status_change", "data": {"status": status}}),
        );
    };
    say("ended", "offline");
    let mut lobby = hub.api.socket("/api/lobby", "");
    assert_eq!(lobby.next()["type"], "clock");
    say("live", "working");

    assert_eq!(lobby.next()["agents"].as_object().unwrap().keys().collect::<Vec<_>>(), ["live"]);
    assert_eq!(hub.api.get(&format!("{room}/agents"))["agents"].as_array().unwrap().len(), 2);
}
