//! Codex: over ACP through an adapter, and in a terminal through its hooks and rollouts.

mod acp;
#[cfg(not(target_arch = "wasm32"))]
mod daemon;
mod history;
#[cfg(not(target_arch = "wasm32"))]
mod hooks;
#[cfg(not(target_arch = "wasm32"))]
mod remote;
mod rollout;
#[cfg(not(target_arch = "wasm32"))]
mod session;
#[cfg(not(target_arch = "wasm32"))]
mod setup;
mod tools;

use crate::program::{Dialect, Environment, FileRole, History, OwnFile, Program};

pub(super) const PROGRAM: &dyn Program = &Codex;

struct Codex;

impl Program for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn command(&self) -> &'static [&'static str] {
        &["codex-acp"]
    }

    fn install_hint(&self) -> Option<&'static str> {
        Some("\"npm install -g @agentclientprotocol/codex-acp\"")
    }

    fn sign_in_hint(&self) -> Option<&'static str> {
        Some("codex login")
    }

    fn protected_folders(&self) -> &'static [&'static str] {
        &[".codex"]
    }

    fn sandbox_files(&self, environment: &Environment) -> Vec<OwnFile> {
        let names = [
            ("config.toml", FileRole::Settings),
            ("hooks.json", FileRole::Settings),
            ("AGENTS.md", FileRole::Settings),
            ("prompts", FileRole::Settings),
            ("rules", FileRole::Settings),
            ("sessions", FileRole::Sessions),
            ("auth.json", FileRole::SignIn),
        ];
        OwnFile::all_in(history::home(environment), &names)
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::CodexDialect
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn hooks(&self) -> Option<&'static dyn crate::program::Hooks> {
        Some(&hooks::CodexHooks)
    }

    fn history(&self) -> Option<&'static dyn History> {
        Some(&history::CodexHistory)
    }
}
