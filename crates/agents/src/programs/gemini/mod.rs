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

use crate::program::{Dialect, History, Program};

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
