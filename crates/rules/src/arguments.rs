//! What the names of a tool's arguments suggest, at any depth. This only ever makes a rule allow less.

use heck::ToSnakeCase;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A command line, or a list of its words.
    Command,
    /// A list of command lines.
    Commands,
    /// A script or a patch.
    Code,
    Path,
    Sandbox,
}

impl Role {
    fn of(name: &str) -> Option<Self> {
        let name = name.to_snake_case();
        let words: Vec<_> = name.split('_').collect();
        match words[..] {
            [.., "command" | "cmd" | "cmdline" | "commandline" | "argv"]
            | [.., "command" | "cmd", "line"] => Some(Self::Command),
            [.., "commands" | "cmds"] | ["command" | "cmd", "list" | "lines"] => Some(Self::Commands),
            [.., "script" | "scripts" | "javascript" | "patch" | "patches"]
            | ["code" | "shell" | "exec" | "eval"]
            | ["source" | "python" | "js" | "shell", "code"]
            | ["patch" | "script", "text"] => Some(Self::Code),
            [.., "path" | "paths" | "filepath" | "file" | "files" | "filename"]
            | [.., "dir" | "directory" | "folder" | "cwd" | "workdir"] => Some(Self::Path),
            _ => words.contains(&"sandbox").then_some(Self::Sandbox),
        }
    }
}

/// The values of the arguments that have this `role`.
pub(crate) fn with_role(input: &Value, role: Role) -> Vec<&Value> {
    match input {
        Value::Array(items) => items.iter().flat_map(|item| with_role(item, role)).collect(),
        Value::Object(fields) => {
            let own = fields.iter().filter(|(name, _)| Role::of(name) == Some(role)).map(|(_, value)| value);
            own.chain(fields.values().flat_map(|value| with_role(value, role))).collect()
        }
        _ => Vec::new(),
    }
}

/// Every string in `value` that is not empty.
pub(crate) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Whether some argument is a command, a script or a patch.
pub(crate) fn has_code(input: &Value) -> bool {
    let mut values =
        [Role::Command, Role::Commands, Role::Code].into_iter().flat_map(|role| with_role(input, role));
    values.any(|value| !strings(value).is_empty())
}

pub(crate) fn mentions_sandbox(input: &Value) -> bool {
    with_role(input, Role::Sandbox).into_iter().any(|value| !value.is_null() && *value != false)
}

/// The command lines among the arguments.
pub(crate) fn command_lines(input: &Value) -> Vec<String> {
    let line = |value: &Value| match value {
        Value::String(line) => line.clone(),
        words => shell_words::join(strings(words)),
    };
    let listed = with_role(input, Role::Commands).into_iter().flat_map(|value| match value {
        Value::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    });
    with_role(input, Role::Command).into_iter().chain(listed).map(line).collect()
}
