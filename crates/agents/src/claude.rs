//! What Claude Code's tools take and give, which its hooks and its transcripts have in common.

use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::items;
use autopilot_protocol::op::Diff;
use serde_json::Value;

use crate::json::text_of;
use crate::plan::Plan;

/// Tool ids are unique across a session, so all its calls are of one run.
pub(super) const RUN: &str = "";
/// What starts a prompt that nobody typed.
pub(super) const TASK_NOTIFICATION: &str = "<task-notification>";

pub(super) fn starts_subagent(tool: &str) -> bool {
    matches!(tool, "Agent" | "Task")
}

/// The changes that a call proposes.
pub(super) fn proposed_diffs(tool: &str, input: &Value) -> Option<Vec<Diff>> {
    let path = text_of(&input["file_path"])?;
    let edit = |edit: &Value| {
        Some(Diff {
            path: path.clone(),
            old: Some(text_of(&edit["old_string"])?),
            new: text_of(&edit["new_string"])?,
            line: None,
        })
    };
    match tool {
        "Edit" => Some(vec![edit(input)?]),
        "MultiEdit" => items(&input["edits"]).map(edit).collect(),
        "Write" => Some(vec![Diff { new: text_of(&input["content"])?, path, old: None, line: Some(1) }]),
        _ => None,
    }
}

/// The changes that a call made, with their place in the file.
pub(super) fn made_diffs(response: &Value) -> Option<Vec<Diff>> {
    let path = text_of(&response["filePath"])?;
    let hunk = |hunk: &Value| {
        let side = |sign: char| -> String {
            let lines = items(&hunk["lines"]).filter_map(|line| line.as_str()?.strip_prefix([' ', sign]));
            lines.flat_map(|line| [line, "\n"]).collect()
        };
        Diff {
            path: path.clone(),
            old: Some(side('-')),
            new: side('+'),
            line: hunk["newStart"].as_u64().map(|line| line as usize),
        }
    };
    Some(items(&response["structuredPatch"]).map(hunk).collect::<Vec<_>>()).filter(|diffs| !diffs.is_empty())
}

/// A result as the model sees it: a string, or blocks of which the text is kept.
pub(super) fn content_text(content: &Value) -> String {
    let block = |block: &Value| {
        text_of(&block["text"])
            .or_else(|| text_of(&block["tool_name"]))
            .or_else(|| Some(format!("[{}]", block["type"].as_str()?)))
    };
    text_of(content).unwrap_or_else(|| items(content).filter_map(block).collect::<Vec<_>>().join("\n"))
}

/// What a finished call changed in the task list.
pub(super) fn task_news(input: &Value, response: &Value, plan: &mut Plan, reports: &mut Vec<AgentUpdate>) {
    let id = |value: &Value| text_of(value).or_else(|| value.as_u64().map(|id| id.to_string()));
    if input["todos"].is_array() {
        plan.replace(&input["todos"], reports);
    } else if let Some(id) = id(&response["task"]["id"]).filter(|_| input["subject"].is_string()) {
        reports.push(task(&id, text_of(&input["subject"]), "pending"));
    } else if let Some((id, status)) = id(&input["taskId"]).zip(input["status"].as_str()) {
        reports.push(task(&id, text_of(&input["subject"]), status));
    }
}

/// Padded, so that tasks sort by their number.
pub(super) fn task(id: &str, subject: Option<String>, status: &str) -> AgentUpdate {
    AgentUpdate::Task { id: format!("{id:0>3}"), subject, status: status.to_owned() }
}

/// The text between `<tag>` and `</tag>`.
pub(super) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}
