//! Codex, which speaks ACP through an adapter.

mod acp;

use crate::program::{Dialect, Program};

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

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::CodexDialect
    }
}
