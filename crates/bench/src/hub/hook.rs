//! What one hook costs its agent: the real program, from its start to its end.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use web_time::Instant;

use super::Bench;
use crate::Result;
use crate::artifacts::artifact;
use crate::measured::{Measured, Times};

const CALLS: usize = 200;

/// The cost with the hub up, and with it down.
pub(super) async fn measure(bench: &Bench) -> Result<[Measured; 2]> {
    let home_without_hub = bench.home.path().join("elsewhere");
    let up = Times::of(times(bench.home.path())?);
    let down = Times::of(times(&home_without_hub)?);

    let rooms = bench.client.rooms().await?;
    let delivered: u64 =
        rooms.iter().filter(|room| room.repository.is_some()).map(|room| room.last_seq).sum();
    let spooled = std::fs::read_to_string(home_without_hub.join("spool.jsonl"))?.lines().count();
    if delivered < CALLS as u64 || spooled < CALLS {
        return Err("the hook lost payloads".into());
    }
    Ok([
        Measured::at_most("hook: median call with the hub up, ms", up.median, 10.0, up.to_string()),
        Measured::at_most("hook: median call with the hub down, ms", down.median, 10.0, down.to_string()),
    ])
}

/// The time of each call, alternately a tool's start and its end with 4 KB of output.
fn times(home: &Path) -> Result<Vec<Duration>> {
    let program = artifact("autopilot")?;
    let mut times = Vec::new();
    for call in 0..CALLS {
        let mut payload = json!({
            "session_id": "bench",
            "cwd": home,
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_use_id": format!("toolu_{}", call / 2),
            "tool_input": {"command": "cargo test token_parser"},
        });
        if call % 2 == 1 {
            payload["hook_event_name"] = json!("PostToolUse");
            payload["tool_response"] =
                json!({"stdout": "test token_parser::reads_a_line ... ok\n".repeat(105)});
        }
        let payload = payload.to_string();
        let started = Instant::now();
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
