//! Reading loosely typed JSON.

use serde_json::Value;

pub(crate) fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The string in `field`, or an empty one.
pub(crate) fn str_field<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}

/// The sum of the counts in `fields`. A missing one counts as zero.
pub(crate) fn sum(object: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| object[field].as_u64()).fold(0, u64::saturating_add)
}
