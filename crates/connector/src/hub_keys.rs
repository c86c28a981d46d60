//! Keeps a hub's keys from the processes that are started here.

use tokio::process::Command;

const VARIABLES: [&str; 2] = ["AUTOPILOT_KEY", "AUTOPILOT_TUNNEL_URL"];

pub(crate) fn withhold(command: &mut Command) {
    for (name, value) in std::env::vars_os() {
        if VARIABLES.iter().any(|secret| name == *secret) || value.to_string_lossy().contains("apk_") {
            command.env_remove(name);
        }
    }
}
