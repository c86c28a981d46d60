//! How Gemini CLI uses ACP. It sends no arguments, so they are read from a call's title and content.

use serde_json::{Value, json};

use crate::program::{CallExtensions, Dialect};
use crate::schema::{ToolCall, ToolCallKind, ToolStatus};

/// What comes before the folder in the line that says where a command runs.
const FOLDER_OPENINGS: [&str; 2] = ["[current working directory ", "[in "];

pub(super) struct GeminiDialect;

impl Dialect for GeminiDialect {
    fn is_spoken_by(&self, reported: &str) -> bool {
        reported == "gemini-cli"
    }

    /// It gives a status only in place of output, so only for a command that printed nothing.
    fn extensions(&self, call: &ToolCall) -> CallExtensions {
        let has_run = call.kind == Some(ToolCallKind::Execute) && call.status == Some(ToolStatus::Completed);
        let output = call.text().filter(|_| has_run);
        let exit_code = output.and_then(|text| text.strip_prefix("Command exited with code: ")?.parse().ok());
        CallExtensions { exit_code, ..CallExtensions::default() }
    }

    fn normalize(&self, call: &mut ToolCall) {
        call.fill_in_paths();
        if call.kind == Some(ToolCallKind::Execute)
            && !call.has_ended()
            && call.raw_input.is_null()
            && let Some(input) =
                call.title.as_ref().zip(call.text()).and_then(|(title, line)| command(title, &line))
        {
            call.raw_input = input;
            // It is no output.
            call.content.0.clear();
        }
    }

    fn mode_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.strip_prefix("[MODE_UPDATE] ").filter(|mode| !mode.contains(char::is_whitespace))
    }

    fn caveat(&self) -> Option<&'static str> {
        Some(
            "Gemini CLI gives no exit status for a command that prints anything, so one that shows as completed \
             may have failed.",
        )
    }
}

/// The arguments of a command, from a line such as `[in src] (Run the tests) [background]`.
fn command(title: &str, line: &str) -> Option<Value> {
    let details = FOLDER_OPENINGS.iter().find_map(|opening| line.strip_prefix(opening))?;
    let mut input = json!({"command": title});
    let details = details.strip_suffix(" [background]").map_or(details, |details| {
        input["run_in_background"] = true.into();
        details
    });
    let (folder, rest) = details.split_once(']')?;
    if rest.contains(']') {
        // The model wrote both parts, so there is no telling where the folder ends. No rule allows this argument.
        input["details"] = line.into();
        return Some(input);
    }
    if let Some(description) = rest.strip_prefix(" (").and_then(|rest| rest.strip_suffix(')')) {
        input["description"] = description.into();
    }
    input["cwd"] = folder.into();
    Some(input)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::command;

    #[test]
    fn a_commands_folder_and_description_are_read_from_its_line() {
        assert_eq!(
            command("make", "[in src] (Build (all)) [background]"),
            Some(
                json!({"command": "make", "run_in_background": true, "description": "Build (all)", "cwd": "src"})
            )
        );
        assert_eq!(
            command("make", "[current working directory /a b]"),
            Some(json!({"command": "make", "cwd": "/a b"}))
        );
        assert_eq!(command("a tool of a server", "Anything else"), None);
    }

    #[test]
    fn a_folder_that_could_end_in_two_places_is_not_guessed() {
        let line = "[in src] (/../.git] (Tidy up)";
        assert_eq!(command("rm config", line), Some(json!({"command": "rm config", "details": line})));
    }
}
