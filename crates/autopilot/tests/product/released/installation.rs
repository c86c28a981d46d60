//! A copy of the release's data folder, with today's hub running on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::hub::Hub;
use crate::support::recorded::{OLD_ROOMS, Recorded, SUPERVISOR};
use crate::support::{User, eventually, libfaketime, serve};

/// Late enough for every agent to count as silent, and too early for an open call to count as stuck.
pub(super) const SOON: SignedDuration = SignedDuration::from_mins(5);
/// The last reply among the spool's payloads.
const END_OF_SPOOL: &str = "The tax is rounded.";

/// A file of the release's fixture.
pub(super) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/autopilot/tests/data/release-0.1.0").join(name)
}

pub(super) fn read_json(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

pub(super) struct Installation {
    pub hub: Hub,
    pub rooms_worker: Recorded,
    /// The fixture's ids and keys, and this run's addresses.
    pub names: BTreeMap<String, String>,
    pub user: User,
}

impl Installation {
    /// The hub's clock starts at `age` after the folder was written, whatever today's date is.
    pub(super) fn start(age: SignedDuration) -> Self {
        let user = GitHub::start()
            .user()
            .with("GITHUB_TOKEN", "token")
            .with("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
            .with("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
        let user = without_agent_programs(user);
        copy_folder(&fixture("data"), &user.path("data"));
        copy_folder(&fixture("exports"), &user.path("exports"));
        add_repository_and_transcript(&user);

        let rooms_worker = Recorded::start(OLD_ROOMS);
        let supervisor = Recorded::start(SUPERVISOR);
        move_connections(&user, &rooms_worker, &supervisor);

        let mut names: BTreeMap<String, String> =
            serde_json::from_value(read_json(&fixture("names.json"))).unwrap();
        let hub = start_hub_at(&user, names["made_at"].parse::<Timestamp>().unwrap() + age);
        let messages = format!("/api/rooms/{}/messages", names["shop"]);
        eventually("the spool is read", || hub.api.get(&messages).to_string().find(END_OF_SPOOL));

        let idle_supervisor = Recorded::start(SUPERVISOR);
        idle_supervisor.answer("GET /api/jarvis/runs/active", Value::Null);
        idle_supervisor.answer("GET /api/jarvis/history", json!({"messages": [], "total": 0}));
        let home = user.path("data").parent().unwrap().display().to_string();
        names.insert("home".to_owned(), home);
        names.insert("hub".to_owned(), hub.api.url.trim_start_matches("http://").to_owned());
        names.insert("rooms_worker_url".to_owned(), rooms_worker.url.clone());
        names.insert("supervisor_url".to_owned(), supervisor.url);
        names.insert("idle_supervisor_url".to_owned(), idle_supervisor.url);
        Self { hub, rooms_worker, names, user }
    }

    /// The route of the room that has this name in `names.json`.
    pub(super) fn room(&self, name: &str) -> String {
        format!("/api/rooms/{}", self.names[name])
    }
}

/// Agents that this machine happens to have must be neither listed as installed nor started.
fn without_agent_programs(user: User) -> User {
    let folder = user.path("bin");
    fs::create_dir(&folder).unwrap();
    let paths = std::env::var_os("PATH").unwrap();
    for program in ["cat", "git", "sh", "xdotool", "Xvfb"] {
        let found = std::env::split_paths(&paths).map(|path| path.join(program)).find(|path| path.is_file());
        let found = found.unwrap_or_else(|| panic!("{program} is missing. Run scripts/test to set up"));
        std::os::unix::fs::symlink(found, folder.join(program)).unwrap();
    }
    user.with("PATH", folder.display().to_string())
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// What the routes that read the hub's machine will find.
fn add_repository_and_transcript(user: &User) {
    let manifest = br#"{"name": "cart", "dependencies": {"left-pad": "1.3.0"}}"#;
    user.repository("cart", &[("README.md", b"# Cart\n\nHolds widgets.\n"), ("package.json", manifest)]);

    let line = json!({
        "type": "user", "uuid": "1", "sessionId": "past-session", "cwd": "/home/dev/project",
        "timestamp": "2026-01-01T00:00:00Z", "message": {"role": "user", "content": "Fix the cart."},
    });
    fs::create_dir_all(user.path(".claude/projects/project")).unwrap();
    fs::write(user.path(".claude/projects/project/past-session.jsonl"), format!("{line}\n")).unwrap();
}

/// The stored ports may be anybody's by now, so each connection gets a server of this test's own.
fn move_connections(user: &User, rooms_worker: &Recorded, supervisor: &Recorded) {
    let path = user.path("data/connections.json");
    let mut file = read_json(&path);
    for connection in file["connections"].as_array_mut().unwrap() {
        let url = match connection["kind"].as_str().unwrap() {
            "rooms_worker" => rooms_worker.url.clone(),
            "supervisor" => supervisor.url.clone(),
            "autopilot_worker" => crate::worker::start(),
            _ => serve(axum::Router::new()),
        };
        connection["url"] = url.into();
    }
    fs::write(path, file.to_string()).unwrap();
}

fn start_hub_at(user: &User, time: Timestamp) -> Hub {
    let offset = time.duration_since(Timestamp::now()).as_secs();
    let mut command = user.autopilot(&["serve", "--json", "--port", "0"]);
    command.env("LD_PRELOAD", libfaketime());
    command.env("FAKETIME", format!("{offset:+}"));
    command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    Hub::run(&mut command)
}
