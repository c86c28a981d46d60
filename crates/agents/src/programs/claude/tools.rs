//! What Claude Code's tools take and give, which its hooks, its transcripts and its adapter have in common.

use std::collections::HashSet;

use autopilot_domain::mask::CHANGED;
use autopilot_protocol::action::{ToolAction, ToolKind, Topic};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::items;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_text::redact::holds_mask;
use serde_json::Value;

use crate::json::{text_of, whole};
use crate::plan::Plan;
use crate::schema::{self, List, PlanEntry};

/// Call ids are unique across a session, so all its calls are of one run, which needs no name.
pub(super) const RUN_ID: &str = "";
/// What starts a prompt that nobody typed.
pub(super) const TASK_NOTIFICATION: &str = "<task-notification>";

pub(super) fn action(tool: &str, input: &Value) -> ToolAction {
    let (kind, topic) = match tool {
        "Bash" => (ToolKind::Run, None),
        "Read" => (ToolKind::Read, None),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => (ToolKind::Edit, None),
        "Grep" | "Glob" => (ToolKind::Search, None),
        "LS" => (ToolKind::Search, Some(Topic::FileTree)),
        "WebSearch" => (ToolKind::Search, Some(Topic::Web)),
        "WebFetch" => (ToolKind::Fetch, None),
        "Agent" | "Task" => (ToolKind::Delegate, None),
        "AskUserQuestion" => (ToolKind::Ask, None),
        "ExitPlanMode" | "TodoWrite" | "TaskCreate" | "TaskUpdate" => (ToolKind::Plan, None),
        // It is not one of Claude Code's own, so only its name can tell.
        _ => return ToolAction::infer(tool, input),
    };
    ToolAction { topic, ..ToolAction::conventional(kind, input) }
}

/// The first report of a call.
pub(super) fn introduce(tool: Option<&str>, input: &Value) -> CallReport {
    CallReport {
        name: tool.map(str::to_owned),
        input: Some(input.clone()),
        action: tool.map(|tool| action(tool, input)),
        diffs: tool.and_then(|tool| proposed_diffs(tool, input)),
        ..CallReport::default()
    }
}

pub(super) fn call_update(id: &str, state: CallState, report: CallReport) -> AgentUpdate {
    AgentUpdate::call(RUN_ID, id, state, report)
}

pub(super) fn text_end_before(id: String) -> AgentUpdate {
    AgentUpdate::TextEndBefore { run_id: RUN_ID.to_owned(), id }
}

/// The status of a failed command, which is the first line of its error.
pub(super) fn exit_code(error: &str) -> Option<i32> {
    error.strip_prefix("Exit code ")?.lines().next()?.parse().ok()
}

/// The status of a command that did not fail. Claude Code gives no number, but it reports any other than 0 as
/// a failure, unless it excuses that or the command has yet to end.
pub(super) fn success_code(response: &Value) -> Option<i32> {
    let has_ended = response["interrupted"] != true && response["backgroundTaskId"].is_null();
    let is_excused = !response["returnCodeInterpretation"].is_null();
    (response["stdout"].is_string() && has_ended && !is_excused).then_some(0)
}

pub(super) fn proposed_diffs(tool: &str, input: &Value) -> Option<Vec<Diff>> {
    let path = text_of(&input["file_path"])?;
    let edit = |edit: &Value| {
        let old = Some(text_of(&edit["old_string"])?);
        Some(Diff { path: path.clone(), old, new: text_of(&edit["new_string"])?, line: None })
    };
    match tool {
        "Edit" => Some(vec![edit(input)?]),
        "MultiEdit" => items(&input["edits"]).map(edit).collect(),
        "Write" => Some(vec![Diff { new: text_of(&input["content"])?, path, old: None, line: Some(1) }]),
        _ => None,
    }
}

/// The changes that a call made, with their place in the file.
pub(super) fn applied_diffs(response: &Value) -> Option<Vec<Diff>> {
    let path = text_of(&response["filePath"])?;
    let hunks = items(&response["structuredPatch"]).map(|hunk| {
        let lines = || items(&hunk["lines"]).filter_map(Value::as_str);
        // The spool masks each line by itself, so a changed secret is removed and added as the same text.
        let masked: HashSet<_> =
            lines().filter_map(|line| line.strip_prefix('-')).filter(|text| holds_mask(text)).collect();
        let mark = |line: &str| {
            if line.strip_prefix('+').is_some_and(|text| masked.contains(text)) { CHANGED } else { "" }
        };
        let side = |sign: char| -> String {
            lines()
                .filter_map(|line| Some([line.strip_prefix([' ', sign])?, mark(line), "\n"]))
                .flatten()
                .collect()
        };
        let line = whole(&hunk["newStart"]);
        Diff { path: path.clone(), old: Some(side('-')), new: side('+'), line }
    });
    Some(hunks.collect::<Vec<_>>()).filter(|diffs| !diffs.is_empty())
}

/// A result as the model sees it: a string, or blocks of which the text is kept.
pub(super) fn content_text(content: &Value) -> String {
    text_of(content).unwrap_or_else(|| items(content).filter_map(block_text).collect::<Vec<_>>().join("\n"))
}

pub(super) fn block_text(block: &Value) -> Option<String> {
    let text = text_of(&block["text"]).or_else(|| text_of(&block["tool_name"]));
    text.or_else(|| Some(format!("[{}]", block["type"].as_str()?)))
}

pub(super) fn changes_todos(tool: &str) -> bool {
    matches!(tool, "TodoWrite" | "TaskCreate" | "TaskUpdate")
}

/// What a finished call changed in the to-do list.
pub(super) fn update_todos(input: &Value, response: &Value, plan: &mut Plan, updates: &mut Vec<AgentUpdate>) {
    let id = |value: &Value| text_of(value).or_else(|| value.as_u64().map(|id| id.to_string()));
    let subject = text_of(&input["subject"]);
    if input["todos"].is_array() {
        plan.replace(&schema::read::<List<PlanEntry>>(&input["todos"]), updates);
    } else if let Some(id) = id(&response["task"]["id"]).filter(|_| subject.is_some()) {
        updates.push(todo(&id, subject, "pending"));
    } else if let Some((id, status)) = id(&input["taskId"]).zip(input["status"].as_str()) {
        updates.push(todo(&id, subject, status));
    }
}

/// The id is padded, so that items sort by their number.
pub(super) fn todo(id: &str, subject: Option<String>, status: &str) -> AgentUpdate {
    AgentUpdate::Todo { id: format!("{id:0>3}"), subject, status: status.to_owned() }
}

/// The text between `<tag>` and `</tag>`.
pub(super) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

#[cfg(test)]
mod tests {
    use autopilot_protocol::action::ToolAction;
    use serde_json::json;

    use super::{action, exit_code, success_code};

    #[test]
    fn a_call_means_the_same_whether_or_not_its_action_was_stored() {
        let tools = "Bash Read Edit MultiEdit Write NotebookEdit Grep Glob LS WebSearch WebFetch Agent Task \
                     AskUserQuestion ExitPlanMode TodoWrite TaskCreate TaskUpdate";
        let input = json!({"command": "ls", "file_path": "a", "url": "https://docs.rs", "timeout": 1});
        for tool in tools.split_whitespace() {
            assert_eq!(action(tool, &input), ToolAction::infer(tool, &input), "{tool}");
        }
    }

    #[test]
    fn only_a_command_that_ran_to_its_end_unexcused_has_exited_with_0() {
        assert_eq!(success_code(&json!({"stdout": "", "interrupted": false})), Some(0));
        for response in [
            json!({"stdout": "", "interrupted": true}),
            json!({"stdout": "", "backgroundTaskId": "b1"}),
            json!({"stdout": "", "returnCodeInterpretation": "No matches found"}),
            json!({"type": "text"}),
        ] {
            assert_eq!(success_code(&response), None, "{response}");
        }
    }

    #[test]
    fn only_a_first_line_gives_an_exit_code() {
        assert_eq!(exit_code("Exit code 101\ntest failed"), Some(101));
        assert_eq!(exit_code("The log says: Exit code 1"), None);
    }
}
