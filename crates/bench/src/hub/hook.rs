//! What one hook costs its agent: the real program, from its start to its end.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use web_time::Instant;

use crate::Result;

pub(super) const CALLS: usize = 200;

/// The time of each call, alternately a tool's start and its end with 4 KB of output.
pub(super) fn times(home: &Path) -> Result<Vec<Duration>> {
    let program = crate::built("autopilot")?;
    let mut times = Vec::new();
    for call in 0..CALLS {
        let mut payload = json!({
            "session_id": "bench", "cwd": home, "hook_event_name": "PreToolUse", "tool_name": "Bash",
            "tool_use_id": format!("toolu_{}", call / 2), "tool_input": {"command": "cargo test token_parser"},
        });
        if call % 2 == 1 {
            payload["hook_event_name"] = json!("PostToolUse");
            payload["tool_response"] =
                json!({"stdout": "test token_parser::reads_a_line ... ok\n".repeat(105)});
        }
        let (payload, started) = (payload.to_string(), Instant::now());
        let mut hook = Command::new(&program)
            .arg("hook")
            .env_clear()
            .env("AUTOPILOT_HOME", home)
            .stdin(Stdio::piped())
            .spawn()?;
        hook.stdin.take().ok_or("the hook has no input")?.write_all(payload.as_bytes())?;
        hook.wait()?;
        times.push(started.elapsed());
    }
    Ok(times)
}
