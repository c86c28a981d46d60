//! How Codex uses ACP.

use crate::program::{CallExtensions, Dialect};
use crate::schema::ToolCall;

pub(super) struct CodexDialect;

impl Dialect for CodexDialect {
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
