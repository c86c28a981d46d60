//! Masks JSON from outside, where even the name of a field can be a secret.

use autopilot_text::redact::{find_secrets, is_secret_name, redact_json, redact_json_under};
use serde_json::{Map, Value};

use super::id::mask_id;
use crate::raw_json;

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

/// Does to an object or an array what [`mask`] does, holding only one of its strings at a time. It also drops the
/// spaces between values.
pub(crate) fn mask_text(json: &str) -> serde_json::Result<String> {
    let mut masked = String::with_capacity(json.len());
    write_masked(json, None, &mut masked)?;
    Ok(masked)
}

/// `name` is what the value is given to, as [`redact_json`] would work it out.
fn write_masked(json: &str, name: Option<&str>, out: &mut String) -> serde_json::Result<()> {
    match json.as_bytes().first() {
        Some(b'"') => {
            let mut text = serde_json::from_str(json)?;
            redact_json_under(name, &mut text);
            out.push_str(&text.to_string());
            Ok(())
        }
        Some(b'[') => {
            let mut option = None;
            raw_json::rewrite(json, out, &mut |_, item, out| {
                let start = out.len();
                write_masked(item, option.as_deref().or(name), out)?;
                option =
                    string_in(&out[start..]).filter(|text| text.starts_with("--") && is_secret_name(text));
                Ok(())
            })
        }
        Some(b'{') => {
            let mut label = None;
            raw_json::rewrite_renaming(json, out, &masked_name, &mut |field, value, out| {
                if field != Some("value") {
                    return write_masked(value, field, out);
                }
                if label.is_none() {
                    label = Some(raw_json::field(json, "name")?.and_then(|name| string_in(name.get())));
                }
                write_masked(value, label.as_ref().and_then(Option::as_deref), out)
            })
        }
        _ => {
            out.push_str(json);
            Ok(())
        }
    }
}

fn string_in(json: &str) -> Option<String> {
    json.starts_with('"').then(|| serde_json::from_str(json).ok())?
}

fn masked_name(name: &str) -> String {
    let mut name = name.to_owned();
    if is_secret(&name) {
        mask_id(&mut name);
    }
    name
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
