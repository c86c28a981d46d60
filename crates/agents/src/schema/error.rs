//! What an agent's error says to a person.

use autopilot_text::plain::first_characters;
use serde_json::Value;

use super::RpcError;

/// In characters.
const CAUSE_LENGTH: usize = 1_000;
/// Where agents and models' APIs put the words of an error, the most telling first.
const WORDS: [&str; 6] = ["error", "message", "details", "detail", "additionalDetails", "data"];
/// JSON-RPC's own names for its codes, which say nothing.
const GENERIC: [&str; 2] = ["Internal error", "Invalid params"];
/// An error is wrapped once by each layer that it passes.
const DEPTH_LIMIT: usize = 8;

impl RpcError {
    pub const AUTH_REQUIRED: i64 = -32000;
    pub const METHOD_NOT_FOUND: i64 = -32601;

    pub fn new(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::default() }
    }

    pub fn needs_sign_in(&self) -> bool {
        self.code == Some(Self::AUTH_REQUIRED)
    }

    /// The cause in words, with no full stop, wherever the agent put it and however it wrapped it.
    pub fn cause(&self) -> String {
        let message = self.message.as_deref().map(|message| unwrap_text(message, 0)).unwrap_or_default();
        let specific = GENERIC.iter().find_map(|generic| message.strip_prefix(generic)).unwrap_or(&message);
        let specific = specific.trim_start_matches([':', ' ']).trim_end_matches('.');
        let details = self.data.as_ref().and_then(|data| words(data, 0));
        let cause = match details.as_deref().map(|details| details.trim_end_matches('.')) {
            Some(details) if details.contains(specific) => details.to_owned(),
            Some(details) if !specific.contains(details) => format!("{specific}: {details}"),
            _ if !specific.is_empty() => specific.to_owned(),
            _ => match self.data.as_ref().and_then(Value::as_object).filter(|fields| !fields.is_empty()) {
                Some(fields) => list_fields(fields),
                None if message.is_empty() => "no reason was given".to_owned(),
                None => message.clone(),
            },
        };
        first_characters(cause.trim_end_matches('.'), CAUSE_LENGTH).to_owned()
    }
}

fn words(value: &Value, depth: usize) -> Option<String> {
    match value {
        _ if depth > DEPTH_LIMIT => None,
        Value::String(text) => Some(unwrap_text(text, depth)).filter(|text| !text.is_empty()),
        Value::Array(items) => words(items.first()?, depth + 1),
        Value::Object(fields) => WORDS.iter().find_map(|name| words(fields.get(*name)?, depth + 1)),
        _ => None,
    }
}

/// `text`, with the words of a JSON error in it in place of that JSON.
fn unwrap_text(text: &str, depth: usize) -> String {
    let unwrapped = text.find(['{', '[']).into_iter().chain(text.find('{')).find_map(|start| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let words = words(&values.next()?.ok()?, depth + 1)?;
        Some([&text[..start], &words, &text[start + values.byte_offset()..]].concat())
    });
    unwrapped.as_deref().unwrap_or(text).trim().to_owned()
}

fn list_fields(fields: &serde_json::Map<String, Value>) -> String {
    let field = |(name, value): (&String, &Value)| match value.as_str() {
        Some(text) => format!("{name} {text}"),
        None => format!("{name} {value}"),
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::schema::{RpcError, read};

    #[test]
    fn a_cause_is_found_wherever_it_is_and_reads_as_words() {
        let api = r#"{"type":"error","error":{"type":"overloaded_error","message":"Overloaded."}}"#;
        let cases = [
            (json!({"message": "Internal error", "data": "The quota is used up."}), "The quota is used up"),
            (json!({"message": "Internal error", "data": {"details": "No such model"}}), "No such model"),
            (json!({"message": "Internal error", "data": {"message": api}}), "Overloaded"),
            (
                json!({"message": format!("Internal error: API Error: 529 {api}")}),
                "API Error: 529 Overloaded",
            ),
            (json!({"message": format!("[API Error: {api}]")}), "[API Error: Overloaded.]"),
            (json!({"message": format!("[{api}]")}), "Overloaded"),
            (json!({"message": "Rate limited", "data": {"message": "Try later"}}), "Rate limited: Try later"),
            (json!({"message": "Rate limited", "data": {"message": "Rate limited"}}), "Rate limited"),
            (json!({"message": "Rate limited", "data": {"errorKind": "rate_limit"}}), "Rate limited"),
            (json!({"message": "Internal error", "data": {"errorKind": "billing"}}), "errorKind billing"),
            (json!({"message": "Internal error"}), "Internal error"),
            (json!({"message": "Expected { at the start"}), "Expected { at the start"),
            (json!({}), "no reason was given"),
        ];
        for (error, cause) in cases {
            assert_eq!(read::<RpcError>(&error).cause(), cause, "{error}");
        }
    }
}
