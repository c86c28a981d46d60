//! Reading loosely typed JSON.

use serde_json::Value;

pub(crate) fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
