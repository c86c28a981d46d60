//! The daemon that a user's first `codex` starts, and that outlives its terminal.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{homes, installation, is_running};
use crate::support::{User, eventually, finish};

const CONFIG: &str = ".codex/config.toml";
const RECORD: &str = ".codex/app-server-daemon/daemon.pid";
const SOCKET_LINK: &str = ".codex/app-server-control/app-server-control.sock";

/// Codex would otherwise copy its whole package into the home, and start an updater for the copy.
pub(super) fn install(user: &User) {
    let settings = json!({"updater": {"autoUpdateEnabled": false}});
    homes::save(user, ".codex/app-server-daemon/settings.json", &settings.to_string());
    let packages = user.path(".codex/packages/app-server-daemon");
    fs::create_dir_all(&packages).unwrap();
    std::os::unix::fs::symlink(package(), packages.join("current")).unwrap();
}

/// Codex's package for this platform.
fn package() -> PathBuf {
    let packages = fs::read_dir(installation().join("node_modules/@openai")).unwrap().flatten();
    let targets = packages.filter_map(|package| fs::read_dir(package.path().join("vendor")).ok());
    targets.flatten().flatten().map(|target| target.path()).min().unwrap()
}

/// Has each terminal run its own sessions.
pub(crate) fn turn_off(user: &User) {
    let config = fs::read_to_string(user.path(CONFIG)).unwrap();
    homes::save(user, CONFIG, &config.replace("[features]", "[features]\ndaemon_auto_start = false"));
}

/// Has it end an idle session that no terminal shows after a second, instead of a minute.
pub(crate) fn shorten_its_wait(user: &User) {
    let config = fs::read_to_string(user.path(CONFIG)).unwrap();
    homes::save(user, CONFIG, &format!("thread_unload_delay_secs = 1\n{config}"));
}

/// Kills this user's daemon, if one was started.
pub(crate) fn kill(user: &User) {
    let Ok(record) = fs::read(user.path(RECORD)) else { return };
    let pid = serde_json::from_slice::<Value>(&record).unwrap()["pid"].as_u64().unwrap().to_string();
    // It leads a group of its own.
    finish(user.program("kill").args(["-KILL", "--", &format!("-{pid}")]));
    eventually("the daemon ends", || (!is_running(&pid)).then_some(()));
    fs::remove_file(user.path(RECORD)).unwrap();
    // Its socket and the lock on that are outside the home.
    if let Ok(socket) = fs::read_link(user.path(SOCKET_LINK)) {
        for file in [socket.with_extension("lock"), socket] {
            let _ = fs::remove_file(file);
        }
    }
}
