//! Session files as the programs really write them: replayed, listed, and followed live.

mod claude;
mod damage;
mod listing;
mod live;

use serde_json::{Value, json};

use crate::replay::replay;

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// As most versions write it, with no reason for its stop.
fn reply(words: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [text(words)], "stop_reason": null}})
}

fn call(id: &str, tool: &str, input: &Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn result(id: &str, content: impl Into<Value>) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": content.into()}]))
}

fn with(mut line: Value, fields: &Value) -> Value {
    line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    line
}

/// A transcript of Claude Code's. Unless a line says otherwise, its id is its index and it follows the one before.
fn file(lines: &[Value]) -> String {
    let line = |(index, line): (usize, &Value)| {
        let parent = index.checked_sub(1).map(|parent| parent.to_string());
        let at = "2026-03-02T09:00:00Z";
        let common =
            json!({"sessionId": "s", "uuid": index.to_string(), "parentUuid": parent, "timestamp": at});
        format!("{}\n", with(common, line))
    };
    lines.iter().enumerate().map(line).collect()
}

/// The state at the end of a transcript that is read with no warning.
fn replayed(lines: &[Value]) -> Value {
    let ran = replay(file(lines).as_bytes());
    assert_eq!(ran.stderr, "");
    ran.json()
}

/// Each message after its kind, and each call with its state and outcome.
fn story(state: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let fields = ["kind", "text", "id", "state", "result", "error"];
        fields.iter().filter_map(|field| entry[field].as_str()).collect::<Vec<_>>().join(" ")
    };
    state["threads"][0]["entries"].as_array().unwrap().iter().map(line).collect()
}
