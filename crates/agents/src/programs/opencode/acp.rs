//! How opencode uses ACP.

use serde_json::Value;

use crate::json::text_of;
use crate::program::{CallExtensions, Dialect};
use crate::schema::{self, List, PlanEntry, ToolCall, ToolCallKind, ToolContent, ToolContentKind};

/// Its names for arguments, each with the usual one.
const RENAMED: [(&str, &str); 5] = [
    ("filePath", "file_path"),
    ("filepath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("replaceAll", "replace_all"),
];

pub(super) struct OpencodeDialect;

impl Dialect for OpencodeDialect {
    fn recognizes(&self, call: &ToolCall) -> bool {
        exit_code(call).is_some()
    }

    fn is_spoken_by(&self, reported: &str) -> bool {
        reported.eq_ignore_ascii_case("opencode")
    }

    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        CallExtensions { exit_code: exit_code(call), ..CallExtensions::default() }
    }

    fn normalize(&self, call: &mut ToolCall) {
        // The rest of the raw output repeats the content.
        if call.raw_output.is_object() {
            call.raw_output = Value::Null;
        }
        let has_diff = call.content.iter().any(|item| item.kind == ToolContentKind::Diff);
        let Some(input) = call.raw_input.as_object_mut() else { return };
        for (own, usual) in RENAMED {
            if let Some(value) = input.shift_remove(own) {
                input.insert(usual.to_owned(), value);
            }
        }
        match call.kind {
            // `cwd` is the same folder, as a whole path.
            Some(ToolCallKind::Execute) if input.contains_key("cwd") => {
                input.shift_remove("workdir");
                if input.len() == 1 {
                    input.clear();
                }
            }
            Some(ToolCallKind::Edit) if has_diff => _ = input.shift_remove("diff"),
            Some(ToolCallKind::Edit) => call.content.0.extend(written_file(&call.raw_input)),
            _ => {}
        }
    }

    /// A request has the whole file, and the end of an edit only what it replaced.
    fn has_partial_diffs(&self, call: &ToolCall) -> bool {
        call.has_ended()
    }

    fn asks_in_part(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Option<Vec<PlanEntry>> {
        let mut steps =
            input["todos"].is_array().then(|| schema::read::<List<PlanEntry>>(&input["todos"]).0)?;
        steps.retain(|step| step.status.as_deref() != Some("cancelled"));
        Some(steps)
    }

    fn remote_caveat(&self) -> Option<&'static str> {
        Some(
            "opencode reports the tokens of each turn's last request only, so its count is low. Its cost is whole.",
        )
    }
}

fn exit_code(call: &ToolCall) -> Option<i32> {
    call.raw_output["metadata"]["exit"].as_i64()?.try_into().ok()
}

/// A write that is not asked about never gets a diff.
fn written_file(input: &Value) -> Option<ToolContent> {
    Some(ToolContent {
        kind: ToolContentKind::Diff,
        path: Some(text_of(&input["file_path"])?),
        new_text: Some(text_of(&input["content"])?),
        ..ToolContent::default()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Dialect, OpencodeDialect};

    #[test]
    fn a_cancelled_to_do_is_left_out() {
        let todos = json!([{"content": "a", "status": "cancelled"}, {"content": "b", "status": "pending"}]);
        let steps = OpencodeDialect.plan(&json!({"todos": todos})).unwrap();
        assert_eq!(Vec::from_iter(steps.iter().map(|step| step.content.as_deref())), [Some("b")]);
    }
}
