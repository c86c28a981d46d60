//! Gemini CLI.

mod acp;

use crate::program::{Dialect, Program};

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
}
