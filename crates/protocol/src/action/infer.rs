//! Actions for calls that come with none: older records, posts to the API, and other backends' calls.
//!
//! This and [`names`](super::names) are the only places outside an agent's own module that know the names of
//! tools. A new agent names its tools in its module and adds nothing here, since a change here alters the
//! meaning of stored rules.

use serde_json::Value;

use super::{Argument, ToolAction, ToolKind, Topic};

/// Most telling first.
const SUBJECTS: [&str; 14] = [
    "command",
    "file_path",
    "file",
    "path",
    "url",
    "query",
    "pattern",
    "repo",
    "task",
    "description",
    "prompt",
    "subject",
    "plan",
    "questions/0/question",
];
const PATHS: [&str; 4] = ["file_path", "notebook_path", "file", "path"];
const CODE: [&str; 4] = ["cmd", "script", "code", "patch"];
const HARMLESS: [&str; 3] = ["description", "timeout", "run_in_background"];

impl ToolAction {
    /// The action of a call that is known only by the name of its `tool` and its arguments.
    pub fn infer(tool: &str, input: &Value) -> Self {
        let (kind, topic) = classify(tool);
        Self { topic, ..Self::conventional(kind, input) }
    }

    /// An action of this kind whose arguments have the usual names, such as `command`, `path` and `url`.
    pub fn conventional(kind: ToolKind, input: &Value) -> Self {
        Self {
            kind,
            topic: None,
            subject: Argument::first(input, &SUBJECTS),
            command: Argument::all(input, &["command"]).pop(),
            paths: Argument::all(input, &PATHS),
            source_file: Argument::first(input, &["file_path"]),
            url: Argument::first(input, &["url"]),
            plan: Argument::all(input, &["plan"]).pop(),
            code: Argument::all(input, &CODE),
            harmless: if kind == ToolKind::Run { Argument::all(input, &HARMLESS) } else { Vec::new() },
        }
    }
}

impl ToolKind {
    /// The tool that a new rule names until the user changes it.
    pub const DEFAULT_RULE_TOOL: &str = "Bash";

    /// The kind of the tool that a rule names. It decides how the rule's pattern is written.
    pub fn of_tool(tool: &str) -> Self {
        classify(tool).0
    }
}

fn classify(tool: &str) -> (ToolKind, Option<Topic>) {
    match tool {
        "Bash" | "bash" | "shell" | "execute" => (ToolKind::Run, None),
        "Read" | "read" | "read_file" => (ToolKind::Read, None),
        "Edit" | "edit" | "MultiEdit" | "Write" | "NotebookEdit" => (ToolKind::Edit, None),
        "edit_file" | "write_file" | "apply_patch" => (ToolKind::Edit, None),
        "Grep" | "Glob" | "grep" | "search" => (ToolKind::Search, None),
        "WebSearch" | "web_search" => (ToolKind::Search, Some(Topic::Web)),
        "search_notes" => (ToolKind::Search, Some(Topic::Notes)),
        "LS" | "list_files" | "list_dependencies" => (ToolKind::Search, Some(Topic::FileTree)),
        "WebFetch" | "web_fetch" => (ToolKind::Fetch, None),
        "http_request" => (ToolKind::Fetch, Some(Topic::Http)),
        "get_repository" => (ToolKind::Fetch, Some(Topic::Repository)),
        "list_checks" => (ToolKind::Fetch, Some(Topic::Checks)),
        "list_commits" => (ToolKind::Fetch, Some(Topic::Commits)),
        "list_contributors" => (ToolKind::Fetch, Some(Topic::Contributors)),
        "list_issues" => (ToolKind::Fetch, Some(Topic::Issues)),
        "list_pull_requests" => (ToolKind::Fetch, Some(Topic::PullRequests)),
        "read_readme" => (ToolKind::Fetch, Some(Topic::Readme)),
        "Agent" | "Task" | "spawn_worker" => (ToolKind::Delegate, None),
        "AskUserQuestion" | "Question" => (ToolKind::Ask, None),
        "TodoWrite" | "ExitPlanMode" | "TaskCreate" | "TaskUpdate" => (ToolKind::Plan, None),
        "get_current_location" => (ToolKind::Other, Some(Topic::Location)),
        "get_current_time" => (ToolKind::Other, Some(Topic::Time)),
        "get_whoop_data" => (ToolKind::Other, Some(Topic::Health)),
        "send_email" => (ToolKind::Other, Some(Topic::Email)),
        _ => (ToolKind::Other, None),
    }
}
