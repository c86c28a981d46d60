//! How Gemini CLI's hooks are installed.

use std::path::PathBuf;

use super::history;
use crate::install::json_hooks::{Hook, JsonHooks};
use crate::install::{Condition, Editor, Installer, Switch};
use crate::program::Environment;

const TIMEOUT_MS: u32 = 10_000;
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

const EDITOR: JsonHooks = JsonHooks {
    hooks: &[
        Hook::new("SessionStart", TIMEOUT_MS),
        Hook::new("BeforeAgent", TIMEOUT_MS),
        Hook::new("BeforeTool", TIMEOUT_MS),
        Hook::new("Notification", TIMEOUT_MS),
        Hook::new("AfterTool", TIMEOUT_MS),
        Hook::new("AfterAgent", TIMEOUT_MS),
        Hook::new("SessionEnd", TIMEOUT_MS),
    ],
    allows_comments: true,
    // The hook takes the shell's place, so that its parent is Gemini. If the executable is gone, Gemini would take
    // the shell's complaint for a denial, and refuse every prompt.
    wrapping: if cfg!(windows) { ("& ", "") } else { ("exec ", " 2>/dev/null") },
};

pub(super) struct GeminiSetup;

impl Installer for GeminiSetup {
    fn executable(&self) -> &'static str {
        "gemini"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        history::folder(environment)
    }

    fn file(&self) -> &'static str {
        "settings.json"
    }

    fn editor(&self) -> &'static dyn Editor {
        &EDITOR
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Restart Gemini CLI. It runs hooks only in folders that you have told it to trust.")
    }

    fn switches(&self, environment: &Environment, file: PathBuf) -> Vec<Switch> {
        let system = environment.path("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_SETTINGS.into());
        let defaults = environment.path("GEMINI_CLI_SYSTEM_DEFAULTS_PATH");
        let defaults = defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let switches = [file, ".gemini/settings.json".into(), system, defaults].map(|file| {
            [
                Switch::flag(&file, "hooksConfig.enabled", false),
                Switch::Setting { file, name: "hooksConfig.disabled", when: Condition::ListsHook },
            ]
        });
        switches.concat()
    }
}
