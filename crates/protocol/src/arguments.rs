//! A tool's arguments and results as text for people.

use autopilot_text::plain::{first_characters, plain};
use serde_json::Value;

/// The one argument of a call whose agent gave a title and no arguments.
pub const DESCRIPTION: &str = "description";
/// In characters.
const PREVIEW_LENGTH: usize = 200;

/// The start of `text`, on one line.
pub fn shorten(text: &str) -> String {
    one_line(first_characters(text, PREVIEW_LENGTH))
}

/// The start of all the arguments, on one line.
pub(crate) fn shorten_all(input: &Value) -> String {
    shorten_lines(&readable(input))
}

/// The start of `text`, with commas between its lines.
pub fn shorten_lines(text: &str) -> String {
    one_line(&first_characters(text, PREVIEW_LENGTH).replace('\n', ", "))
}

/// Plain text on one line. A carriage return is a space here, so that it hides nothing before it.
pub fn one_line(text: &str) -> String {
    plain(&text.replace('\r', " ")).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// JSON for people: strings bare, and one line for each field or item.
pub fn readable(value: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let lines: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::Object(fields) if fields.len() == 1 && fields.contains_key(DESCRIPTION) => {
            return bare(&fields[DESCRIPTION]);
        }
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}", bare(value))).collect()
        }
        Value::Array(items) => items.iter().map(bare).collect(),
        other => return bare(other),
    };
    lines.join("\n")
}
