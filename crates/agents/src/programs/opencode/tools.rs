//! What opencode's tools take and give, which its events and its exports have in common.

use autopilot_protocol::action::{ToolAction, ToolKind, Topic};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::op::{CallReport, CallState, Diff};
use autopilot_protocol::usage::{Charge, ModelRequest, Tokens};
use autopilot_protocol::{Timestamp, items};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{str_field, sum, text_of, whole};
use crate::schema::PlanEntry;
use crate::{patch, reports, unified_diff};

const SHELL: &str = "bash";
const NAMES: [(&str, &str); 5] = [
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("replaceAll", "replace_all"),
    ("workdir", "cwd"),
];
/// What starts an error when the user, one of opencode's rules or one of Autopilot's refused the call.
const REFUSALS: [&str; 4] =
    ["The user rejected", "The user has specified a rule", "The user dismissed", "The user's rule"];

/// The first report of a call.
pub(super) fn introduce(tool: &str, arguments: &Value) -> CallReport {
    let (kind, topic) = match tool {
        "apply_patch" | "patch" => return patch::introduce(tool, str_field(arguments, "patchText")),
        SHELL => (ToolKind::Run, None),
        "read" => (ToolKind::Read, None),
        "edit" | "multiedit" | "write" => (ToolKind::Edit, None),
        "grep" | "glob" => (ToolKind::Search, None),
        "list" => (ToolKind::Search, Some(Topic::FileTree)),
        "websearch" => (ToolKind::Search, Some(Topic::Web)),
        "webfetch" => (ToolKind::Fetch, None),
        "task" => (ToolKind::Delegate, None),
        "question" => (ToolKind::Ask, None),
        "todowrite" | "todoread" | "plan_exit" => (ToolKind::Plan, None),
        _ => (ToolKind::Other, None),
    };
    let input = if kind == ToolKind::Other { arguments.clone() } else { reports::rename(arguments, &NAMES) };
    reports::introduce(tool, ToolAction { topic, ..ToolAction::conventional(kind, &input) }, input)
}

/// How the call in a message's `part` ended, if it has.
pub(super) fn outcome(part: &Value) -> Option<(CallState, CallReport)> {
    let state = &part["state"];
    let (output, error, details) =
        (str_field(state, "output"), str_field(state, "error"), &state["metadata"]);
    Some(match str_field(state, "status") {
        "completed" if part["tool"] == SHELL => match whole::<i64>(&details["exit"]) {
            Some(code) => reports::command_outcome(output, code.try_into().ok()),
            None if output.contains("User aborted the command") => {
                (CallState::Cancelled, reports::error(output))
            }
            // It was killed, as on a time-out.
            None if details.get("exit").is_some() => (CallState::Failed, reports::error(output)),
            None => reports::command_outcome(output, None),
        },
        "completed" => {
            // A file's own text, where the output has a number on each line.
            let text = details["display"]["text"].as_str().unwrap_or(output);
            (CallState::Completed, CallReport { diffs: applied_diffs(details), ..reports::result(text) })
        }
        "error" if REFUSALS.iter().any(|start| error.starts_with(start)) => {
            (CallState::Denied, reports::error(error))
        }
        "error" if details["interrupted"] == true || error == "Tool execution aborted" => {
            (CallState::Cancelled, reports::error(error))
        }
        "error" => (CallState::Failed, reports::error(error)),
        _ => return None,
    })
}

fn applied_diffs(details: &Value) -> Option<Vec<Diff>> {
    let change = &details["filediff"];
    let hunks = unified_diff::hunks(change["file"].as_str()?, change["patch"].as_str()?);
    (!hunks.is_empty()).then_some(hunks)
}

/// The steps of the to-do list, if the call in `part` has set that. A cancelled step is no longer one.
pub(super) fn plan(part: &Value) -> Option<Vec<PlanEntry>> {
    let steps = items(&part["state"]["input"]["todos"]).filter(|step| step["status"] != "cancelled");
    let entry =
        |step: &Value| PlanEntry { content: text_of(&step["content"]), status: text_of(&step["status"]) };
    (part["tool"] == "todowrite" && part["state"]["status"] == "completed")
        .then(|| steps.map(entry).collect())
}

/// What a reply's message says of all its requests.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    created_at: Option<i64>,
    model: Option<String>,
}

impl Reply {
    pub(super) fn of(info: &Value) -> Self {
        Self { created_at: whole(&info["time"]["created"]), model: text_of(&info["modelID"]) }
    }

    /// The request that `step` ends. A cost of nothing means a model with no price.
    pub(super) fn charge(&self, step: &Value) -> AgentUpdate {
        let counts = &step["tokens"];
        let tokens = Tokens {
            input: sum(counts, &["input"]),
            output: sum(counts, &["output", "reasoning"]),
            cache_read: sum(&counts["cache"], &["read"]),
            cache_write: sum(&counts["cache"], &["write"]),
        };
        // A fork gives its copies new ids, but keeps their times.
        let id = match self.created_at {
            Some(at) => format!("opencode@{at}:{}:{}", tokens.read(), tokens.output),
            None => str_field(step, "id").to_owned(),
        };
        AgentUpdate::Charge(Charge::Request(ModelRequest {
            id,
            at: self.created_at.map(Timestamp),
            model: self.model.clone(),
            tokens,
            hour_cache_tokens: 0,
            cost_usd: step["cost"].as_f64().filter(|cost| *cost > 0.0),
        }))
    }
}

/// Whether a part of a user's message is text that the user typed.
pub(super) fn is_typed(part: &Value) -> bool {
    part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true
}

/// A session's title, unless it is the one that a new session has.
pub(super) fn title(session: &Value) -> Option<String> {
    text_of(&session["title"]).filter(|title| !title.is_empty() && !title.starts_with("New session - "))
}

/// Why a turn failed, unless the user stopped it.
pub(super) fn failure(error: &Value) -> Option<&str> {
    let name = str_field(error, "name");
    (name != "MessageAbortedError").then(|| error["data"]["message"].as_str().unwrap_or(name))
}
