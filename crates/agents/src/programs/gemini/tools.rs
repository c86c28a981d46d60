//! What Gemini CLI's tools take and give, which its hooks and its chat files have in common.

use autopilot_protocol::action::{ToolAction, ToolKind, Topic};
use autopilot_protocol::items;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use serde_json::Value;

use crate::json::{str_field, text_of};
use crate::schema::PlanEntry;
use crate::{reports, unified_diff};

pub(super) const SUBAGENT: &str = "invoke_agent";
const SHELL: &str = "run_shell_command";
/// What starts the lines that follow a command's output, from the last to the first.
const TRAILERS: [&str; 4] = ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "];
/// What an error says when the user, a hook or a policy refused the call.
const REFUSALS: [&str; 4] =
    ["User denied", "User did not allow", "Tool execution blocked", "Tool execution denied by policy"];

/// The first report of a call.
pub(super) fn introduce(tool: &str, arguments: &Value) -> CallReport {
    let (kind, topic) = match tool {
        SHELL => (ToolKind::Run, None),
        "read_file" | "read_many_files" => (ToolKind::Read, None),
        "replace" | "write_file" => (ToolKind::Edit, None),
        "glob" | "grep_search" | "search_file_content" => (ToolKind::Search, None),
        "list_directory" => (ToolKind::Search, Some(Topic::FileTree)),
        "google_web_search" => (ToolKind::Search, Some(Topic::Web)),
        "web_fetch" => (ToolKind::Fetch, None),
        SUBAGENT => (ToolKind::Delegate, None),
        "ask_user" => (ToolKind::Ask, None),
        "write_todos" | "enter_plan_mode" | "exit_plan_mode" => (ToolKind::Plan, None),
        _ => (ToolKind::Other, None),
    };
    let input = match kind {
        ToolKind::Run => reports::rename(arguments, &[("dir_path", "cwd"), ("directory", "cwd")]),
        ToolKind::Read => reports::rename(arguments, &[("absolute_path", "file_path"), ("include", "paths")]),
        ToolKind::Search => reports::rename(arguments, &[("dir_path", "path")]),
        _ => arguments.clone(),
    };
    reports::introduce(tool, ToolAction { topic, ..ToolAction::conventional(kind, &input) }, input)
}

/// The steps of the to-do list, if the call sets that. A cancelled step is no longer one.
pub(super) fn plan(tool: &str, arguments: &Value) -> Option<Vec<PlanEntry>> {
    let steps = items(&arguments["todos"]).filter(|step| step["status"] != "cancelled");
    let entry = |step: &Value| PlanEntry {
        content: text_of(&step["description"]),
        status: Some(
            step["status"].as_str().filter(|status| *status != "blocked").unwrap_or("pending").to_owned(),
        ),
    };
    (tool == "write_todos").then(|| steps.map(entry).collect())
}

/// The text of a message or a result: a string, a part, or parts. Thoughts are not part of it.
pub(super) fn parts_text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(parts_text).collect(),
        part if part["thought"] == true => String::new(),
        part => match part["inlineData"]["mimeType"].as_str() {
            Some(kind) => format!("[{kind}]"),
            None => str_field(part, "text").to_owned(),
        },
    }
}

/// The end of the call that AfterTool's `payload` is about.
#[cfg(not(target_arch = "wasm32"))]
pub(super) fn end_of(payload: &Value) -> (CallState, CallReport) {
    let (tool, response) = (str_field(payload, "tool_name"), &payload["tool_response"]);
    match response["error"]["message"].as_str() {
        Some(error) => failure(error),
        None => outcome(tool, &parts_text(&response["llmContent"]), &response["returnDisplay"]),
    }
}

/// The end of a call that gave `error`.
pub(super) fn failure(error: &str) -> (CallState, CallReport) {
    let first_line = error.lines().next().unwrap_or_default();
    let state = if REFUSALS.iter().any(|refusal| first_line.contains(refusal)) {
        CallState::Denied
    } else if error.starts_with("[Operation Cancelled]") {
        CallState::Cancelled
    } else {
        CallState::Failed
    };
    (state, reports::error(error))
}

/// The end of a call that ran, from the `output` that the model was given and what the terminal was to `display`.
pub(super) fn outcome(tool: &str, output: &str, display: &Value) -> (CallState, CallReport) {
    let wrapped = output
        .strip_prefix("<untrusted_context>\n")
        .and_then(|rest| rest.rsplit_once("\n</untrusted_context>"));
    let output = wrapped.map_or(output, |(inside, _)| inside);
    match diffs(display) {
        _ if tool == SHELL => command_outcome(output),
        // The output is a copy of the edited file.
        Some(diffs) => (CallState::Completed, CallReport { diffs: Some(diffs), ..CallReport::default() }),
        None => (CallState::Completed, reports::result(output)),
    }
}

/// The changes that a dialog or a result shows.
pub(super) fn diffs(display: &Value) -> Option<Vec<Diff>> {
    let hunks = unified_diff::hunks(display["filePath"].as_str()?, display["fileDiff"].as_str()?);
    (!hunks.is_empty()).then_some(hunks)
}

/// A status of 0 goes unsaid.
fn command_outcome(text: &str) -> (CallState, CallReport) {
    if text.starts_with("Command was cancelled") {
        return (CallState::Cancelled, reports::error(text));
    }
    if text.starts_with("Command was automatically cancelled") {
        return (CallState::Failed, reports::error(text));
    }
    // Early versions repeat the command first. One that went to the background has no output yet.
    let Some(mut output) = text
        .strip_prefix("Output: ")
        .or_else(|| Some(text.strip_prefix("Command: ")?.split_once("\nOutput: ")?.1))
    else {
        return reports::command_outcome(text, None);
    };
    let [_, _, signal, code] = TRAILERS.map(|start| {
        let (rest, last_line) = output.rsplit_once('\n')?;
        let value = last_line.strip_prefix(start)?;
        output = rest;
        Some(value).filter(|value| *value != "(none)")
    });
    let output = output.strip_suffix("\nError: (none)").unwrap_or(output);
    let output = if output == "(empty)" { "" } else { output };
    match (code, signal.filter(|signal| *signal != "0")) {
        (Some(code), _) => reports::command_outcome(output, code.parse().ok()),
        (None, Some(signal)) => (CallState::Failed, reports::error(&format!("Signal {signal}\n{output}"))),
        (None, None) => reports::command_outcome(output, Some(0)),
    }
}
