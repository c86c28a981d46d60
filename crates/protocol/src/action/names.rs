//! What the name of a tool suggests, for checking rules and for denying, and what rules call it. Nothing is allowed on a suggestion.

use super::ToolKind;

/// The tools that rules usually name, as their agents spell them.
pub const COMMON: [&str; 24] = [
    "Bash",
    "Read",
    "Edit",
    "MultiEdit",
    "Write",
    "NotebookEdit",
    "Grep",
    "Glob",
    "WebSearch",
    "WebFetch",
    "Agent",
    "Task",
    "AskUserQuestion",
    "ExitPlanMode",
    "shell",
    "execute",
    "search",
    "read_file",
    "edit_file",
    "write_file",
    "apply_patch",
    "web_search",
    "web_fetch",
    "http_request",
];

/// How an MCP server's tools are named: this, the server, `__` and the tool.
pub const MCP_PREFIX: &str = "mcp__";

/// The card of a repository's set-up.
pub const SET_UP: &str = "Set up";

/// The common tool that `tool` names in any case, and with any space around it.
pub fn common(tool: &str) -> Option<&'static str> {
    COMMON.into_iter().find(|name| name.eq_ignore_ascii_case(tool.trim()))
}

/// The name under which rules know a `tool` that is stated to be of this kind. Claude Code's own tools for
/// writing keep theirs, so that a rule for one still does not allow another.
pub fn for_rules(tool: &str, kind: ToolKind) -> &str {
    match kind {
        _ if matches!(tool, "MultiEdit" | "Write" | "NotebookEdit") => tool,
        ToolKind::Run => "Bash",
        ToolKind::Read => "Read",
        ToolKind::Edit => "Edit",
        _ => tool,
    }
}

/// Whether it is a tool of the overlay or of a Supervisor, whose users know it by its name.
pub fn is_known_to_users(tool: &str) -> bool {
    matches!(tool, "web_search" | "web_fetch" | "spawn_worker" | "list_files" | "list_dependencies")
}

/// Whether the tool puts a question, a plan or a set-up to the user, whatever its arguments.
pub fn is_for_a_person(tool: &str) -> bool {
    ToolKind::of_tool(tool) == ToolKind::Ask || matches!(tool, "ExitPlanMode" | "switch_mode" | SET_UP)
}

/// What a tool with no known action seems to do. An MCP tool goes by the last part of its name.
pub fn apparent_kind(tool: &str) -> ToolKind {
    let name = tool.rsplit("__").next().unwrap_or(tool).to_lowercase();
    match name.as_str() {
        "powershell" | "exec_command" | "execute_command" | "run_command" | "run_shell_command" => {
            ToolKind::Run
        }
        "replace" | "delete" | "move" | "create_file" | "delete_file" | "move_file" => ToolKind::Edit,
        "read_text_file" | "read_many_files" | "read_multiple_files" => ToolKind::Read,
        "fetch" => ToolKind::Fetch,
        name => ToolKind::of_tool(common(name).unwrap_or(name)),
    }
}
