//! Claude Code: over ACP through its adapter, and in a terminal through its hooks and transcripts.

mod acp;
mod calls;
mod config;
mod history;
mod hooks;
mod markup;
mod permission;
#[cfg(not(target_arch = "wasm32"))]
mod remote;
mod session;
#[cfg(not(target_arch = "wasm32"))]
mod setup;
mod tools;
mod transcript;

use crate::program::{Dialect, Environment, FileRole, History, Hooks, OwnFile, Program};

pub(super) const PROGRAM: &dyn Program = &Claude;

struct Claude;

impl Program for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn command(&self) -> &'static [&'static str] {
        &["claude-agent-acp"]
    }

    fn install_hint(&self) -> Option<&'static str> {
        Some("\"npm install -g @agentclientprotocol/claude-agent-acp\" (Node 22 or later)")
    }

    fn sign_in_hint(&self) -> Option<&'static str> {
        Some("claude, then /login")
    }

    fn protected_folders(&self) -> &'static [&'static str] {
        &[".claude"]
    }

    fn sandbox_files(&self, environment: &Environment) -> Vec<OwnFile> {
        let names = [
            ("settings.json", FileRole::Settings),
            ("CLAUDE.md", FileRole::Settings),
            ("agents", FileRole::Settings),
            ("commands", FileRole::Settings),
            ("hooks", FileRole::Settings),
            ("plugins", FileRole::Settings),
            ("rules", FileRole::Settings),
            ("skills", FileRole::Settings),
            ("projects", FileRole::Sessions),
            (".credentials.json", FileRole::SignIn),
        ];
        let mut files = OwnFile::all_in(config::folder(environment), &names);
        files.extend(OwnFile::all_in(
            environment.path_or("CLAUDE_CONFIG_DIR", ""),
            &[(".claude.json", FileRole::Settings)],
        ));
        files
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::ClaudeDialect
    }

    fn hooks(&self) -> Option<&'static dyn Hooks> {
        Some(&hooks::ClaudeHooks)
    }

    fn history(&self) -> Option<&'static dyn History> {
        Some(&history::ClaudeHistory)
    }
}
