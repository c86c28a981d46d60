//! Masks JSON from outside, where even the name of a field can be a secret.

use autopilot_text::redact::{find_secrets, redact_json};
use serde_json::{Map, Value};

use super::id::mask_id;

/// A shorter word is no token. Most names are such words, so they cost no search.
const SHORTEST_TOKEN: usize = 16;

pub(super) fn mask(value: &mut Value) {
    redact_json(value);
    mask_names(value);
}

pub(super) fn mask_fields(fields: &mut Map<String, Value>) {
    let mut object = Value::Object(std::mem::take(fields));
    mask(&mut object);
    if let Value::Object(masked) = object {
        *fields = masked;
    }
}

fn mask_names(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_names),
        Value::Object(fields) => {
            fields.values_mut().for_each(mask_names);
            if fields.keys().any(|name| is_secret(name)) {
                for (mut name, value) in std::mem::take(fields) {
                    mask_id(&mut name);
                    fields.insert(name, value);
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

fn is_secret(name: &str) -> bool {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (name.len() >= SHORTEST_TOKEN || !is_word) && !find_secrets(name).is_empty()
}
