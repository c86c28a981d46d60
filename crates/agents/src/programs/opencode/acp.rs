//! How opencode uses ACP.

use crate::program::{CallExtensions, Dialect};
use crate::schema::ToolCall;

pub(super) struct OpencodeDialect;

impl Dialect for OpencodeDialect {
    fn recognizes(&self, call: &ToolCall) -> bool {
        exit_code(call).is_some()
    }

    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        CallExtensions { exit_code: exit_code(call), ..CallExtensions::default() }
    }
}

fn exit_code(call: &ToolCall) -> Option<i32> {
    call.raw_output["metadata"]["exit"].as_i64()?.try_into().ok()
}
