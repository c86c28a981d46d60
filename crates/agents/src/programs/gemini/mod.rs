//! Gemini CLI: over ACP, and in a terminal through its hooks and chat files.

mod acp;
mod chat;
mod history;
#[cfg(not(target_arch = "wasm32"))]
mod hooks;
#[cfg(not(target_arch = "wasm32"))]
mod remote;
#[cfg(not(target_arch = "wasm32"))]
mod session;
#[cfg(not(target_arch = "wasm32"))]
mod setup;
mod tools;

use crate::program::{Dialect, Environment, FileRole, History, OwnFile, Program};

pub(super) const PROGRAM: &dyn Program = &Gemini;

struct Gemini;

impl Program for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn command(&self) -> &'static [&'static str] {
        &["gemini", "--acp"]
    }

    fn install_hint(&self) -> Option<&'static str> {
        Some("\"npm install -g @google/gemini-cli\"")
    }

    fn sign_in_hint(&self) -> Option<&'static str> {
        Some("gemini, then /auth")
    }

    fn protected_folders(&self) -> &'static [&'static str] {
        &[".gemini"]
    }

    fn sandbox_files(&self, environment: &Environment) -> Vec<OwnFile> {
        let names = [
            ("settings.json", FileRole::Settings),
            ("trustedFolders.json", FileRole::Settings),
            ("google_accounts.json", FileRole::Settings),
            (".env", FileRole::Settings),
            ("GEMINI.md", FileRole::Settings),
            ("commands", FileRole::Settings),
            ("extensions", FileRole::Settings),
            ("policies", FileRole::Settings),
            ("tmp", FileRole::Sessions),
            ("tmp/bin", FileRole::Programs),
            ("oauth_creds.json", FileRole::SignIn),
        ];
        OwnFile::all_in(history::folder(environment), &names)
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::GeminiDialect
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn hooks(&self) -> Option<&'static dyn crate::program::Hooks> {
        Some(&hooks::GeminiHooks)
    }

    fn history(&self) -> Option<&'static dyn History> {
        Some(&history::GeminiHistory)
    }
}
