//! The whole of `autopilot hook`. It runs on every tool call, so it starts no runtime, and nothing in it may fail aloud.

use std::io::Read;
use std::path::PathBuf;

use autopilot_protocol::Timestamp;
use autopilot_text::redact::redact_json;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Envelope, PAYLOAD_LIMIT, Process, spool};
use crate::data_dir::DataDir;

/// Passes the payload on `input` to the hub of `home`, and gives the decision to print, if there is one.
pub fn run(home: Option<PathBuf>, input: impl Read) -> Option<Value> {
    let (mut input, mut bytes) = (input.take(PAYLOAD_LIMIT), Vec::new());
    input.read_to_end(&mut bytes).ok()?;
    // The agent must be able to finish writing, however much that is.
    std::io::copy(&mut input.into_inner(), &mut std::io::sink()).ok()?;
    if std::env::var_os(autopilot_connector::UNDER_ACP).is_some() {
        return None;
    }
    let text = autopilot_text::unicode::decode(&bytes).replace(['\n', '\r'], " ");
    let envelope = Envelope {
        version: Envelope::VERSION,
        id: uuid::Uuid::new_v4().to_string(),
        at: Timestamp::now(),
        process: Process::of_agent(),
        is_interactive: std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry == "cli"),
        payload: serde_json::from_str::<&RawValue>(&text).ok()?,
    };
    let home = DataDir::open(home).ok()?;
    #[cfg(unix)]
    if let Ok(answer) = super::socket::deliver(&home, serde_json::to_string(&envelope).ok()?) {
        return answer;
    }
    let Envelope { version, id, at, process, is_interactive, payload } = envelope;
    let mut payload: Value = serde_json::from_str(payload.get()).ok()?;
    autopilot_agents::hooks::identify(&payload)?;
    redact_json(&mut payload);
    spool::append(&home, &Envelope { version, id, at, process, is_interactive, payload }).ok()?;
    None
}
