//! Masks JSON, where a string can be a secret as a whole.

use serde_json::Value;

use super::mask::MASK;
use super::names::{Kind, Name};
use super::text::redact_string;
use super::values::{self, Setting};

/// Masks secrets in every string, and whole strings that are given to the name of a secret.
pub fn redact_json(value: &mut Value) {
    redact_named(value, None);
}

/// The same for a part of a document. `name` is that of its field, or the option before it in a list.
pub fn redact_json_under(name: Option<&str>, value: &mut Value) {
    redact_named(value, name.and_then(Name::parse).as_ref());
}

/// Whether a string that is given to `name` may be a secret as a whole.
pub fn is_secret_name(name: &str) -> bool {
    Name::parse(name).is_some()
}

fn is_secret(text: &str, name: &Name) -> bool {
    match name.kind {
        Kind::Header => values::has_secret_part(text, name),
        _ => values::is_secret(text, name, Setting::Text),
    }
}

fn redact_named(value: &mut Value, name: Option<&Name>) {
    match value {
        Value::String(text) if name.is_some_and(|name| is_secret(text, name)) => {
            MASK.clone_into(text);
        }
        Value::String(text) => redact_string(text),
        Value::Array(items) => {
            // As in `["--password", "…"]`.
            let mut option = None;
            for item in items {
                redact_named(item, option.as_ref().or(name));
                option = item.as_str().filter(|text| text.starts_with("--")).and_then(Name::parse);
            }
        }
        Value::Object(fields) => {
            // As in `{"name": "DB_PASSWORD", "value": "…"}`.
            let label = fields.get("name").and_then(Value::as_str).and_then(Name::parse);
            for (key, value) in fields {
                let name = if key == "value" { label.clone() } else { Name::parse(key) };
                redact_named(value, name.as_ref());
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
