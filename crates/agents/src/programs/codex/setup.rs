//! How Codex's hooks are installed.

use std::path::{Path, PathBuf};

use super::history;
use crate::install::json_hooks::{Hook, JsonHooks};
use crate::install::{Condition, Editor, Installer, Switch};
use crate::program::Environment;

const OBSERVER_SECONDS: u32 = 10;
/// Codex complains of a longer time-out for a hook that holds up its exit.
const EXIT_SECONDS: u32 = 3;
const REQUEST_SECONDS: u32 = 90;
const MANAGED_FOLDER: &str = if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" };

const EDITOR: JsonHooks = JsonHooks {
    hooks: &[
        Hook::new("SessionStart", OBSERVER_SECONDS),
        Hook::new("UserPromptSubmit", OBSERVER_SECONDS),
        Hook::new("PreToolUse", OBSERVER_SECONDS),
        Hook {
            event: "PermissionRequest",
            timeout: REQUEST_SECONDS,
            status: Some("Waiting up to a minute for an answer in Autopilot"),
        },
        Hook::new("PostToolUse", OBSERVER_SECONDS),
        Hook::new("Stop", OBSERVER_SECONDS),
        Hook::new("Interrupt", EXIT_SECONDS),
        Hook::new("SessionEnd", EXIT_SECONDS),
    ],
    allows_comments: false,
    // The hook takes the shell's place, so that its parent is Codex. PowerShell runs a quoted path only after `&`.
    wrapping: (if cfg!(windows) { "& " } else { "exec " }, ""),
};

pub(super) struct CodexSetup;

impl Installer for CodexSetup {
    fn executable(&self) -> &'static str {
        "codex"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        history::home(environment)
    }

    fn file(&self) -> &'static str {
        "hooks.json"
    }

    fn editor(&self) -> &'static dyn Editor {
        &EDITOR
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Restart Codex, and trust the new hooks when it asks.")
    }

    fn switches(&self, _environment: &Environment, file: PathBuf) -> Vec<Switch> {
        let config = file.with_file_name("config.toml");
        let managed = |name: &str| Path::new(MANAGED_FOLDER).join(name);
        let requirements = managed("requirements.toml");
        let mut switches = vec![
            Switch::Setting {
                file: config.clone(),
                name: "hooks.state",
                when: Condition::LacksTrustIn(file),
            },
            Switch::flag(&requirements, "allow_managed_hooks_only", true),
        ];
        let project = ".codex/config.toml".into();
        for file in [config, project, managed("config.toml"), managed("managed_config.toml"), requirements] {
            switches.extend(
                ["features.hooks", "features.codex_hooks"].map(|name| Switch::flag(&file, name, false)),
            );
        }
        switches
    }
}
