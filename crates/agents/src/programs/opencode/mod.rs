//! opencode: over ACP, and in a terminal through a plugin.

mod acp;
mod export;
#[cfg(not(target_arch = "wasm32"))]
mod hooks;
#[cfg(not(target_arch = "wasm32"))]
mod permission;
#[cfg(not(target_arch = "wasm32"))]
mod remote;
#[cfg(not(target_arch = "wasm32"))]
mod session;
#[cfg(not(target_arch = "wasm32"))]
mod setup;
mod tools;

use crate::program::{Dialect, Environment, FileRole, History, OwnFile, Program};

pub(super) const PROGRAM: &dyn Program = &Opencode;

struct Opencode;

impl Program for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "opencode"
    }

    fn command(&self) -> &'static [&'static str] {
        &["opencode", "acp"]
    }

    fn install_hint(&self) -> Option<&'static str> {
        Some("\"npm install -g opencode-ai\"")
    }

    fn sign_in_hint(&self) -> Option<&'static str> {
        Some("opencode auth login")
    }

    fn protected_folders(&self) -> &'static [&'static str] {
        &[".opencode"]
    }

    fn sandbox_files(&self, environment: &Environment) -> Vec<OwnFile> {
        let data = [
            ("opencode", FileRole::Sessions),
            ("opencode/bin", FileRole::Programs),
            ("opencode/snapshot", FileRole::Programs),
            ("opencode/worktree", FileRole::Programs),
        ];
        let mut files = OwnFile::all_in(environment.path_or("XDG_DATA_HOME", ".local/share"), &data);
        // It writes into the folder of its settings as it starts, so that cannot be shown as a whole.
        let settings =
            "opencode.json opencode.jsonc config.json AGENTS.md agent agents command commands skill skills";
        let settings: Vec<_> = settings.split(' ').map(|name| (name, FileRole::Settings)).collect();
        let folder = environment.path_or("XDG_CONFIG_HOME", ".config").map(|folder| folder.join("opencode"));
        files.extend(OwnFile::all_in(folder, &settings));
        files
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::OpencodeDialect
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn hooks(&self) -> Option<&'static dyn crate::program::Hooks> {
        Some(&hooks::OpencodeHooks)
    }

    fn history(&self) -> Option<&'static dyn History> {
        Some(&export::OpencodeHistory)
    }
}
