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
    let up = compare("up", bench.home.path(), bench.home.path())?;
    let down = compare("down", &home_without_hub, bench.home.path())?;

    let rooms = bench.client.rooms().await?;
    let delivered: u64 =
        rooms.iter().filter(|room| room.repository.is_some()).map(|room| room.last_seq).sum();
    let spooled = std::fs::read_to_string(home_without_hub.join("spool.jsonl"))?.lines().count();
    if delivered < CALLS as u64 || spooled < CALLS {
        return Err("the hook lost payloads".into());
    }
    Ok([up, down])
}

/// Gives each payload to the hook of `home`, and to `examples/append.rs`, whose file is in `folder`.
fn compare(hub_state: &str, home: &Path, folder: &Path) -> Result<Measured> {
    let mut hook = Command::new(artifact("autopilot-hook")?);
    hook.env_clear().env("AUTOPILOT_HOME", home).env("HOME", folder);
    // As Claude Code sets them.
    hook.env("CLAUDE_PID", std::process::id().to_string()).env("CLAUDE_CODE_ENTRYPOINT", "cli");
    let mut peer = Command::new(artifact("examples/append")?);
    peer.arg(folder.join("appended")).env_clear();

    let (mut own, mut bare) = (Vec::new(), Vec::new());
    for call in 0..CALLS {
        let payload = payload(call, home);
        own.push(time(&mut hook, &payload)?);
        bare.push(time(&mut peer, &payload)?);
    }
    let (own, bare) = (Times::of(own), Times::of(bare));
    let name = format!("hook with the hub {hub_state}: over a program that appends and syncs");
    Ok(Measured::at_most(name, own.median / bare.median, 2.0, format!("{own}; {bare}")))
}

/// Alternately a tool's start, and its end with 4 KB of output.
fn payload(call: usize, folder: &Path) -> String {
    let mut payload = json!({
        "session_id": "bench",
        "cwd": folder,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_use_id": format!("toolu_{}", call / 2),
        "tool_input": {"command": "cargo test token_parser"},
    });
    if call % 2 == 1 {
        payload["hook_event_name"] = json!("PostToolUse");
        payload["tool_response"] = json!({"stdout": "test token_parser::reads_a_line ... ok\n".repeat(105)});
    }
    payload.to_string()
}

fn time(program: &mut Command, input: &str) -> Result<Duration> {
    let started = Instant::now();
    let mut process = program.stdin(Stdio::piped()).spawn()?;
    process.stdin.take().ok_or("the program has no input")?.write_all(input.as_bytes())?;
    if !process.wait()?.success() {
        return Err(format!("{program:?} failed").into());
    }
    Ok(started.elapsed())
}
