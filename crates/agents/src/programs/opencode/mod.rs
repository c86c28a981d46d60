//! opencode.

mod acp;

use crate::program::{Dialect, Program};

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

    fn dialect(&self) -> &'static dyn Dialect {
        &acp::OpencodeDialect
    }
}
