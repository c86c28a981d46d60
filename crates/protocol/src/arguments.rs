//! A tool's arguments, for people.

use autopilot_text::plain::{first_characters, plain};
use serde_json::Value;

const PREVIEW_LENGTH: usize = 200;

/// The arguments that best say what a call does, most telling first.
const TELLING_ARGUMENTS: [&str; 13] = [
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
];

/// The arguments in a few words, on one line.
pub fn preview(input: &Value) -> String {
    let telling = TELLING_ARGUMENTS
        .iter()
        .find_map(|name| input[name].as_str())
        .or(input["questions"][0]["question"].as_str());
    let text = match telling {
        Some(text) => first_characters(text, PREVIEW_LENGTH).to_owned(),
        None => first_characters(&readable(input), PREVIEW_LENGTH).replace('\n', ", "),
    };
    one_line(&text)
}

/// Plain text on one line. A carriage return is a space here, so that it hides nothing before it.
pub fn one_line(text: &str) -> String {
    plain(&text.replace('\r', " ")).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The command of a call to a shell.
pub fn command<'a>(tool: &str, input: &'a Value) -> Option<&'a str> {
    input["command"].as_str().filter(|_| is_shell(tool))
}

/// Whether a tool of this name runs a shell's commands.
pub fn is_shell(tool: &str) -> bool {
    matches!(tool, "Bash" | "bash" | "shell" | "execute")
}

/// Whether a tool of this name changes files.
pub fn edits_files(tool: &str) -> bool {
    matches!(
        tool,
        "Edit" | "edit" | "MultiEdit" | "Write" | "NotebookEdit" | "edit_file" | "write_file" | "apply_patch"
    )
}

/// Whether a tool of this name reads or changes files, and does nothing else.
pub fn takes_paths(tool: &str) -> bool {
    edits_files(tool) || matches!(tool, "Read" | "read" | "read_file")
}

/// The files that the arguments name.
pub fn paths(input: &Value) -> impl Iterator<Item = &str> {
    ["file_path", "notebook_path", "file", "path"].into_iter().filter_map(|name| input[name].as_str())
}

/// JSON for people: strings bare, and one line for each field or item.
pub fn readable(value: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if fields.len() == 1 && fields.contains_key("description") => {
            bare(&fields["description"])
        }
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", bare(value)))
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Array(items) => items.iter().map(bare).collect::<Vec<_>>().join("\n"),
        other => bare(other),
    }
}
