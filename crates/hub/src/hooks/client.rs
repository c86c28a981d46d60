//! What a hook does with its payload. It runs on every tool call, so it starts no runtime, and nothing in it may
//! fail aloud.

use std::io::{self, Read};
use std::path::PathBuf;

use autopilot_agents::programs;
use autopilot_domain::mask::Mask;
use autopilot_protocol::Timestamp;
use autopilot_text::json_lines::mend_alone;
use serde_json::Value;
use serde_json::value::RawValue;

use super::envelope::{Envelope, FORMAT_VERSION, PAYLOAD_LIMIT};
use super::place::Place;
use super::process::Process;
use super::spool;
use crate::data_dir::DataDir;
use crate::environment;

/// Passes the payload on `input` to the hub of `data_dir`, and gives the decision to print, if there is one.
/// `program` names the agent that runs the hook, unless that is the default one.
pub(super) fn run(data_dir: Option<PathBuf>, program: Option<String>, input: impl Read) -> Option<Value> {
    let bytes = read_payload(input).ok()?;
    if std::env::var_os(autopilot_connector::UNDER_ACP).is_some() {
        return None;
    }
    let hooks = programs::find_or_default(program.as_deref())?.hooks()?;
    let caller = hooks.caller(&environment::current());
    let text = mend_alone(&autopilot_text::unicode::decode(&bytes)).replace(['\n', '\r'], " ");
    let envelope = Envelope {
        version: FORMAT_VERSION,
        id: uuid::Uuid::new_v4().to_string(),
        at: Timestamp::now(),
        program,
        process: Process::of(caller.process),
        place: Some(Place::of(hooks.remote(), &environment::current())),
        is_interactive: caller.is_interactive,
        follows_gap: false,
        payload: serde_json::from_str::<&RawValue>(&text).ok()?,
    };
    let data_dir = DataDir::open(data_dir).ok()?;
    if let Ok(answer) = super::socket::deliver(&data_dir, serde_json::to_string(&envelope).ok()?) {
        return answer;
    }
    let mut envelope = envelope.with_payload(serde_json::from_str::<Value>(&text).ok()?);
    envelope.identify()?;
    envelope.payload.mask();
    spool::add(&data_dir, envelope).ok()?;
    None
}

fn read_payload(mut input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.by_ref().take(PAYLOAD_LIMIT).read_to_end(&mut bytes)?;
    // The agent must be able to finish writing, however much that is.
    io::copy(&mut input, &mut io::sink())?;
    Ok(bytes)
}
