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

use crate::program::{Dialect, History, Program};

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

    #[cfg(not(target_arch = "wasm32"))]
    fn hooks(&self) -> Option<&'static dyn crate::program::Hooks> {
        Some(&hooks::OpencodeHooks)
    }

    fn history(&self) -> Option<&'static dyn History> {
        Some(&export::OpencodeHistory)
    }
}
