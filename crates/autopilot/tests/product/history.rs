//! Importing, searching, pricing and storing all of a user's sessions.

mod agents;
mod import;
mod page;
mod space;
mod usage;

use std::fs;
use std::path::PathBuf;

use autopilot_protocol::task::Task;
use serde_json::{Value, json};

use crate::support::User;

const MODEL: &str = "claude-haiku-4-5";

/// The lines of a transcript of Claude Code's, a second apart.
struct Lines {
    session: &'static str,
    second: u32,
    lines: Vec<Value>,
}

impl Lines {
    fn new(session: &'static str) -> Self {
        Self { session, second: 0, lines: Vec::new() }
    }

    fn add(mut self, kind: &str, message: &Value) -> Self {
        self.second += 1;
        self.lines.push(json!({
            "type": kind, "uuid": format!("line-{}", self.second), "sessionId": self.session, "cwd": "/home/dev/bakery",
            "parentUuid": self.lines.last().map(|line| &line["uuid"]), "message": message,
            "timestamp": format!("2026-03-02T09:{:02}:{:02}Z", self.second / 60, self.second % 60),
        }));
        self
    }

    fn prompt(self, text: &str) -> Self {
        self.add("user", &json!({"role": "user", "content": text}))
    }

    fn reply(self, block: &Value) -> Self {
        let id = format!("msg-{}-{}", self.session, self.second);
        let usage = json!({"input_tokens": 100, "output_tokens": 10});
        self.add("assistant", &json!({"id": id, "model": MODEL, "content": [block], "usage": usage}))
    }

    fn say(self, text: &str) -> Self {
        self.reply(&json!({"type": "text", "text": text}))
    }

    fn call(self, id: &str, name: &str, input: &Value, result: &Value) -> Self {
        self.reply(&json!({"type": "tool_use", "id": id, "name": name, "input": input}))
            .add("user", &json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": result}]}))
    }

    fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    fn save(&self, user: &User) -> PathBuf {
        save(user, &format!("{}.jsonl", self.session), self.text())
    }
}

/// Writes a file among Claude Code's transcripts.
fn save(user: &User, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let file = user.path(".claude/projects/-home-dev-bakery").join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, content).unwrap();
    file
}

#[track_caller]
fn json_of(user: &User, arguments: &[&str]) -> Value {
    serde_json::from_str(&user.ok(&[arguments, &["--json"]].concat())).unwrap()
}

fn all_tasks(user: &User) -> Vec<Task> {
    serde_json::from_value(json_of(user, &["task", "list", "--all"])).unwrap()
}

fn entries(user: &User, task: &Task) -> Vec<Value> {
    json_of(user, &["task", "show", task.id.as_str()])["threads"][0]["entries"].as_array().unwrap().clone()
}

/// Each message's text and each call's name, without the product's own remarks.
fn outline(user: &User, task: &Task) -> Vec<String> {
    let line = |entry: &Value| Some(entry["text"].as_str().or(entry["name"].as_str())?.to_owned());
    entries(user, task).iter().filter(|entry| entry["kind"] != "system").filter_map(line).collect()
}

fn hits(user: &User, text: &str) -> Vec<Value> {
    json_of(user, &["search", text]).as_array().unwrap().clone()
}
