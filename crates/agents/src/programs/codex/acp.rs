//! How Codex's adapter uses ACP.

use serde_json::{Value, json};

use crate::json::text_of;
use crate::program::{CallExtensions, Dialect};
use crate::schema::{ToolCall, ToolCallKind};

/// Where a command's whole output may be, in the raw output of its last update.
const WHOLE_OUTPUT: [&str; 2] = ["aggregated_output", "formatted_output"];

pub(super) struct CodexDialect;

impl Dialect for CodexDialect {
    fn recognizes(&self, call: &ToolCall) -> bool {
        exit_code(call).is_some() || more_output(call).is_some()
    }

    fn is_spoken_by(&self, reported: &str) -> bool {
        reported.ends_with("codex-acp")
    }

    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        CallExtensions {
            exit_code: exit_code(call),
            more_output: more_output(call),
            ..CallExtensions::default()
        }
    }

    fn normalize(&self, call: &mut ToolCall) {
        // Reads and searches are commands too, so the name says less than the kind.
        call.name.take_if(|name| name == "exec_command");
        if call.raw_input["command"].is_string() {
            call.kind = Some(ToolCallKind::Execute);
        }
        call.fill_in_paths();
        if call.raw_output.get("exit_code").is_some() {
            let whole = WHOLE_OUTPUT.iter().find_map(|name| text_of(&call.raw_output[name]));
            call.raw_output = json!(whole.filter(|text| !text.is_empty()));
        }
    }

    fn has_partial_diffs(&self, _call: &ToolCall) -> bool {
        true
    }

    fn leaves_commands_running(&self) -> bool {
        true
    }

    fn misreports_edits(&self) -> bool {
        true
    }
}

fn exit_code(call: &ToolCall) -> Option<i32> {
    let fields = [&call.meta["terminal_exit"], &call.raw_output];
    fields.into_iter().find_map(|fields: &Value| fields["exit_code"].as_i64()?.try_into().ok())
}

fn more_output(call: &ToolCall) -> Option<String> {
    ["terminal_output_delta", "terminal_output"].iter().find_map(|name| text_of(&call.meta[name]["data"]))
}
