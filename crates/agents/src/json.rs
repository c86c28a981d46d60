//! Reading loosely typed JSON.

use std::str::FromStr;

use serde_json::{Number, Value};

pub(crate) fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The string in `field`, or an empty one.
pub(crate) fn str_field<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}

/// A whole number, also as a tool that rewrote the file may have left it: `12.0` or `"12"`.
pub(crate) fn whole<T: FromStr>(value: &Value) -> Option<T> {
    let digits = value.as_str().or(value.as_number().map(Number::as_str))?;
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
}

/// The sum of the counts in `fields`. A missing one counts as zero.
pub(crate) fn sum(object: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| whole::<u64>(&object[field])).fold(0, u64::saturating_add)
}
