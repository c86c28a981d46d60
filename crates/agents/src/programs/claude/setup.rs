//! How Claude Code's hooks are installed.

use std::path::{Path, PathBuf};

use super::config;
use crate::install::json_hooks::{Hook, JsonHooks};
use crate::install::{Editor, Installer, Switch};
use crate::program::Environment;

const OBSERVER_SECONDS: u32 = 10;
const REQUEST_SECONDS: u32 = 600;
const DISABLED: &str = "disableAllHooks";
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

const EDITOR: JsonHooks = JsonHooks {
    hooks: &[
        Hook::new("SessionStart", OBSERVER_SECONDS),
        Hook::new("UserPromptSubmit", OBSERVER_SECONDS),
        Hook::new("MessageDisplay", OBSERVER_SECONDS),
        Hook::new("PreToolUse", OBSERVER_SECONDS),
        Hook::new("PermissionRequest", REQUEST_SECONDS),
        Hook::new("PostToolUse", OBSERVER_SECONDS),
        Hook::new("PostToolUseFailure", OBSERVER_SECONDS),
        Hook::new("PostToolBatch", OBSERVER_SECONDS),
        Hook::new("Notification", OBSERVER_SECONDS),
        Hook::new("TaskCreated", OBSERVER_SECONDS),
        Hook::new("TaskCompleted", OBSERVER_SECONDS),
        Hook::new("SubagentStart", OBSERVER_SECONDS),
        Hook::new("SubagentStop", OBSERVER_SECONDS),
        Hook::new("Stop", OBSERVER_SECONDS),
        Hook::new("StopFailure", OBSERVER_SECONDS),
        Hook::new("SessionEnd", OBSERVER_SECONDS),
    ],
    allows_comments: false,
    wrapping: ("", ""),
};

pub(super) struct ClaudeSetup;

impl Installer for ClaudeSetup {
    fn executable(&self) -> &'static str {
        "claude"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        config::folder(environment)
    }

    fn file(&self) -> &'static str {
        "settings.json"
    }

    fn editor(&self) -> &'static dyn Editor {
        &EDITOR
    }

    fn switches(&self, _environment: &Environment, file: PathBuf) -> Vec<Switch> {
        let own = [file, ".claude/settings.json".into(), ".claude/settings.local.json".into()];
        let mut switches = Vec::from(own.map(|file| Switch::flag(file, DISABLED, true)));
        for name in ["managed-settings.json", "managed-settings.d"] {
            let file = Path::new(MANAGED_FOLDER).join(name);
            switches.extend([DISABLED, "allowManagedHooksOnly"].map(|name| Switch::flag(&file, name, true)));
        }
        switches
    }
}
