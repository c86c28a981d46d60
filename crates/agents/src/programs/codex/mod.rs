//! Codex, which adds a command's exit status to ACP.

use crate::program::{CallExtensions, Dialect, Program};
use crate::schema::ToolCall;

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

    fn dialect(&self) -> &'static dyn Dialect {
        &Codex
    }
}

impl Dialect for Codex {
    fn recognizes(&self, call: &ToolCall) -> bool {
        exit_code(call).is_some()
    }

    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        CallExtensions { exit_code: exit_code(call), ..CallExtensions::default() }
    }
}

fn exit_code(call: &ToolCall) -> Option<i32> {
    let fields = [&call.meta["terminal_exit"], &call.raw_output];
    fields.into_iter().find_map(|fields| fields["exit_code"].as_i64()?.try_into().ok())
}
