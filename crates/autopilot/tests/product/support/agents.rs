//! Real agents, from the tests' own installation, with a scripted model on loopback.

mod apis;
pub(crate) mod codex_daemon;
mod homes;
mod model;
mod program;
mod script;
mod tui;

use std::path::PathBuf;

pub(crate) use self::model::Model;
pub(crate) use self::program::{Program, for_each_program};
pub(crate) use self::script::{bash, call, edit, hang, read, say, think, todos, write};
pub(crate) use self::tui::Tui;

pub(crate) const DUMMY_KEY: &str = "dummy-key-for-a-server-on-loopback";

pub(crate) fn installation() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = || {
        variable("XDG_CACHE_HOME")
            .unwrap_or_else(|| variable("HOME").unwrap().join(".cache"))
            .join("autopilot-tools")
    };
    let folder = variable("AUTOPILOT_TOOLS").unwrap_or_else(cache).join("agents");
    assert!(folder.join("installed.json").is_file(), "run scripts/test, which installs the agents");
    folder
}

/// The command of the ACP SDK's example agent, which needs no model.
pub(crate) fn example_agent() -> [String; 2] {
    ["node/bin/node", "node_modules/acp-example/dist/examples/agent.js"]
        .map(|path| installation().join(path).display().to_string())
}

/// Claude Code itself, from the package for this platform.
pub(crate) fn claude() -> PathBuf {
    let packages = std::fs::read_dir(installation().join("node_modules/@anthropic-ai")).unwrap().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("claude-code-"))
        .map(|package| package.path().join("claude"))
        .min()
        .unwrap()
}

/// Whether the process with this id still runs.
pub(crate) fn is_running(pid: &str) -> bool {
    let listing = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
    listing.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
