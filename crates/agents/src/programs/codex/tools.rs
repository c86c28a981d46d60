//! What Codex's tools take and give, which its hooks and its rollouts have in common.

use autopilot_protocol::action::{ToolAction, ToolKind, Topic};
use autopilot_protocol::items;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use serde_json::{Value, json};

use crate::json::{str_field, text_of, whole};
use crate::schema::PlanEntry;
use crate::{patch, reports, unified_diff};

/// The name that its hooks give to each of its tools that run a command.
pub(super) const SHELL: &str = "Bash";
pub(super) const PATCH: &str = "apply_patch";
/// The error of a call that was ended by a No in its dialog, or by Esc.
pub(super) const ABORTED: &str = "aborted by user";
/// What an output says when the user, a hook or a setting refused the call.
const REFUSALS: [&str; 4] = ["rejected by user", "blocked by PreToolUse hook", "patch rejected", "Rejected("];

/// The first report of a call. A tool that takes free text has that as its `arguments`.
pub(super) fn introduce(tool: &str, arguments: &Value) -> CallReport {
    let (kind, topic) = match tool {
        SHELL | "exec_command" | "shell" | "shell_command" | "local_shell" => return command(arguments),
        PATCH => {
            let texts = [arguments, &arguments["command"], &arguments["input"]];
            return patch::introduce(PATCH, texts.into_iter().find_map(Value::as_str).unwrap_or_default());
        }
        "view_image" => (ToolKind::Read, None),
        "web_search" => (ToolKind::Search, Some(Topic::Web)),
        "spawn_agent" => (ToolKind::Delegate, None),
        "request_user_input" => (ToolKind::Ask, None),
        "update_plan" => (ToolKind::Plan, None),
        _ => (ToolKind::Other, None),
    };
    let input = match arguments {
        Value::String(code) => json!({"code": code}),
        // It is a to-do list, and no plan to approve.
        _ if kind == ToolKind::Plan => reports::rename(arguments, &[("plan", "steps")]),
        _ if kind == ToolKind::Read => reports::rename(arguments, &[("path", "file_path")]),
        _ => arguments.clone(),
    };
    reports::introduce(tool, ToolAction { topic, ..ToolAction::conventional(kind, &input) }, input)
}

fn command(arguments: &Value) -> CallReport {
    let line = command_line(arguments.get("cmd").unwrap_or(&arguments["command"]));
    let mut input = json!({"command": line});
    for (name, own_name) in [("cwd", "workdir"), ("description", "justification")] {
        if let Some(text) = [own_name, name].into_iter().find_map(|name| arguments[name].as_str()) {
            input[name] = text.into();
        }
    }
    reports::introduce(SHELL, ToolAction::conventional(ToolKind::Run, &input), input)
}

/// A command is a line, or the words that start a program, which is usually a shell that is given the line.
fn command_line(command: &Value) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.chars().all(|letter| letter.is_alphanumeric() || "-_./=:,@+".contains(letter))
    };
    let quote = |word: &&str| {
        if is_plain(word) { (*word).to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    text_of(command).unwrap_or_else(|| match items(command).filter_map(Value::as_str).collect::<Vec<_>>()[..]
    {
        [shell, "-lc" | "-c", line] if shell.ends_with("sh") => line.to_owned(),
        ref words => words.iter().map(quote).collect::<Vec<_>>().join(" "),
    })
}

/// The steps of the to-do list, if the call sets that.
pub(super) fn plan(tool: &str, arguments: &Value) -> Option<Vec<PlanEntry>> {
    let entry =
        |step: &Value| PlanEntry { content: text_of(&step["step"]), status: text_of(&step["status"]) };
    (tool == "update_plan").then(|| items(&arguments["plan"]).map(entry).collect())
}

/// The text of a message or an output: a string, or parts.
pub(super) fn content_text(content: &Value) -> String {
    let part = |part: &Value| {
        let is_image = str_field(part, "type").to_lowercase().contains("image");
        text_of(part).or_else(|| text_of(&part["text"])).or_else(|| is_image.then(|| "[image]".to_owned()))
    };
    text_of(content).unwrap_or_else(|| items(content).filter_map(part).collect::<Vec<_>>().join("\n"))
}

/// How a call ended, by the `output` that the model was given. A command that goes on gives nothing.
pub(super) fn outcome(output: &str, is_command_or_patch: bool) -> Option<(CallState, CallReport)> {
    // Early versions wrap it in JSON.
    if let Ok(wrapped) = serde_json::from_str::<Value>(output)
        && let Some(code) = whole(&wrapped["metadata"]["exit_code"])
    {
        return Some(reports::command_outcome(str_field(&wrapped, "output"), Some(code)));
    }
    if is_command_or_patch && let Some((header, printed)) = output.split_once("\nOutput:") {
        let code = header.lines().find_map(|line| {
            line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.parse().ok()
        });
        let goes_on = header.lines().any(|line| line.starts_with("Process running"));
        return (!goes_on)
            .then(|| reports::command_outcome(printed.strip_prefix('\n').unwrap_or(printed), code));
    }
    let first_line = output.lines().next().unwrap_or_default();
    Some(if output.lines().take(2).any(|line| line.starts_with(ABORTED)) {
        (CallState::Cancelled, reports::error(ABORTED))
    } else if REFUSALS.iter().any(|refusal| first_line.contains(refusal)) {
        (CallState::Denied, reports::error(output))
    } else if is_command_or_patch {
        // One that ran has a header.
        (CallState::Failed, reports::error(output))
    } else {
        (CallState::Completed, reports::result(output))
    })
}

/// The diffs of a patch that was applied, from its changes by path.
pub(super) fn applied_diffs(changes: &Value) -> Vec<Diff> {
    let diffs = changes.as_object().into_iter().flatten().flat_map(|(path, change)| {
        let content = str_field(change, "content").to_owned();
        let whole = |old, new| vec![Diff { path: path.clone(), old, new, line: Some(1) }];
        match str_field(change, "type") {
            "add" => whole(None, content),
            "delete" => whole(Some(content), String::new()),
            _ => unified_diff::hunks(
                change["move_path"].as_str().unwrap_or(path),
                str_field(change, "unified_diff"),
            ),
        }
    });
    diffs.collect()
}
