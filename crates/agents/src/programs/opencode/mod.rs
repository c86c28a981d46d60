//! opencode, which adds a command's exit status to ACP.

use crate::program::{CallExtensions, Dialect, Program};
use crate::schema::ToolCall;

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

    fn dialect(&self) -> &'static dyn Dialect {
        &Opencode
    }
}

impl Dialect for Opencode {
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
