//! How opencode's plugin is installed. The file is wholly Autopilot's, or else it is left alone.

use std::path::PathBuf;

use serde_json::json;

use crate::install::{Edit, Editor, HookOwner, Installation, Installer, OwnerOf, Switch};
use crate::program::Environment;

const SOURCE: &str = include_str!("plugin/autopilot.js");
/// What starts the plugin of every release.
const SIGNATURE: &str = "// Written by `autopilot hooks install`";
/// What starts the line that names the hook's command.
const COMMAND: &str = "const COMMAND = ";

pub(super) struct OpencodeSetup;

impl Installer for OpencodeSetup {
    fn executable(&self) -> &'static str {
        "opencode"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        let usual = || Some(environment.path_or("XDG_CONFIG_HOME", ".config")?.join("opencode"));
        environment.path("OPENCODE_CONFIG_DIR").or_else(usual)
    }

    fn file(&self) -> &'static str {
        "plugins/autopilot.js"
    }

    fn editor(&self) -> &'static dyn Editor {
        &PluginFile
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("Restart opencode.")
    }

    fn switches(&self, _environment: &Environment, _file: PathBuf) -> Vec<Switch> {
        vec![Switch::Variable("OPENCODE_PURE")]
    }
}

struct PluginFile;

impl Editor for PluginFile {
    fn inspect(&self, text: &str, owner: OwnerOf) -> Result<Installation, String> {
        if !is_ours(text) {
            return Ok(Installation::Absent);
        }
        let line = text.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'));
        let command: Vec<String> =
            line.and_then(|words| serde_json::from_str(words).ok()).unwrap_or_default();
        let is_complete = owner(&command) == HookOwner::Autopilot && is_same(text, &plugin(&command));
        Ok(if is_complete { Installation::Complete } else { Installation::Broken })
    }

    fn install(&self, text: &str, command: &[String], _owner: OwnerOf) -> Result<Edit, String> {
        if !text.is_empty() && !is_ours(text) {
            return Err("it is a plugin that Autopilot did not write, and needs another name".to_owned());
        }
        let plugin = plugin(command);
        Ok(if is_same(text, &plugin) { Edit::Keep } else { Edit::Write(plugin) })
    }

    fn uninstall(&self, text: &str, _owner: OwnerOf) -> Result<Edit, String> {
        Ok(if is_ours(text) { Edit::Remove } else { Edit::Keep })
    }
}

fn plugin(command: &[String]) -> String {
    SOURCE.replacen(&format!("{COMMAND}[];"), &format!("{COMMAND}{};", json!(command)), 1)
}

fn is_ours(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').starts_with(SIGNATURE)
}

/// A checkout of the user's dotfiles may have changed the line ends.
fn is_same(text: &str, plugin: &str) -> bool {
    text.trim_start_matches('\u{feff}').lines().eq(plugin.lines())
}
