//! Compares today's JSON with a release's. Today's may have more fields, and nothing else may differ.

use serde_json::Value;

/// What a recording holds in place of a value that differs from run to run.
pub(super) fn placeholder(value: &Value) -> Value {
    let name = match value {
        Value::Null => "<null>",
        Value::Bool(_) => "<boolean>",
        Value::Number(_) => "<number>",
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => "<time>",
        Value::String(_) => "<string>",
        Value::Array(_) => "<array>",
        Value::Object(_) => "<object>",
    };
    name.into()
}

/// What two runs agree on, with a placeholder for each value that was made at run time.
pub(super) fn common(first: &Value, second: &Value) -> Value {
    match (first, second) {
        (Value::Object(first), Value::Object(second)) => {
            assert!(first.keys().eq(second.keys()), "two runs gave other fields: {first:?} and {second:?}");
            first.iter().map(|(name, value)| (name.clone(), common(value, &second[name]))).collect()
        }
        (Value::Array(first), Value::Array(second)) => {
            assert_eq!(first.len(), second.len(), "two runs gave other lists: {first:?} and {second:?}");
            first.iter().zip(second).map(|(first, second)| common(first, second)).collect()
        }
        _ if first == second => first.clone(),
        _ => {
            assert_eq!(placeholder(first), placeholder(second), "two runs gave {first} and {second}");
            placeholder(first)
        }
    }
}

/// One line for each part of `released` that `today` lacks or has changed. `path` names where they are.
pub(super) fn differences(path: &str, released: &Value, today: &Value) -> Vec<String> {
    match (released, today) {
        (Value::Object(released), Value::Object(today)) => released
            .iter()
            .flat_map(|(name, value)| match today.get(name) {
                Some(found) => differences(&format!("{path}/{name}"), value, found),
                None => vec![format!("{path}/{name} is gone")],
            })
            .collect(),
        (Value::Array(released), Value::Array(today)) => {
            let items = released.iter().zip(today).enumerate();
            let mut found: Vec<_> = items
                .flat_map(|(index, (old, new))| differences(&format!("{path}/{index}"), old, new))
                .collect();
            if released.len() != today.len() {
                found.insert(0, format!("{path} had {} items, and has {}", released.len(), today.len()));
            }
            found
        }
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => Vec::new(),
        _ if released == today || *released == placeholder(today) => Vec::new(),
        _ => vec![format!("{path} was {:.200}, and is {:.200}", released.to_string(), today.to_string())],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{common, differences};

    #[test]
    fn new_fields_and_other_run_time_values_are_no_difference() {
        let released = json!({"id": "<string>", "at": "<time>", "calls": [{"seq": 1}]});
        let today = json!({"id": "a", "at": "2030-01-01T00:00:00Z", "calls": [{"seq": 1.0, "task": 7}]});
        assert_eq!(differences("", &released, &today), [""; 0]);
    }

    #[test]
    fn whatever_else_changes_is_named() {
        let cases = [
            (json!({"note": null}), json!({}), "/note is gone"),
            (json!({"calls": [{"seq": 1}]}), json!({"calls": [{"seq": 2}]}), "/calls/0/seq was 1, and is 2"),
            (json!({"calls": [1]}), json!({"calls": [1, 1]}), "/calls had 1 items, and has 2"),
            (json!({"at": "<time>"}), json!({"at": "noon"}), r#"/at was "<time>", and is "noon""#),
            (json!({"id": "<string>"}), json!({"id": 7}), r#"/id was "<string>", and is 7"#),
        ];
        for (released, today, expected) in cases {
            assert_eq!(differences("", &released, &today), [expected]);
        }
    }

    #[test]
    fn only_what_two_runs_disagree_on_becomes_a_placeholder() {
        let first = json!([{"id": "a", "seq": 1, "waited_ms": 5}]);
        let second = json!([{"id": "b", "seq": 1, "waited_ms": 6}]);
        assert_eq!(common(&first, &second), json!([{"id": "<string>", "seq": 1, "waited_ms": "<number>"}]));
    }
}
