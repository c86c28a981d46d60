//! Agents that run in terminals, seen through Claude Code's hooks.
//!
//! `autopilot hook` is [`client`]. It hands each payload to the hub over a socket that only the
//! user can reach, or else leaves it in the [`spool`].

pub mod client;
mod intake;
mod process;
pub mod settings;
#[cfg(unix)]
mod socket;
mod spool;
mod tail;
pub(crate) mod transcripts;

use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use intake::run;
pub(crate) use process::Process;
pub(crate) use tail::Tails;

/// The most bytes in a payload.
const PAYLOAD_LIMIT: u64 = 32 * 1024 * 1024;

/// A payload with what only its hook knows. It is one line, on the socket and in the spool.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Envelope<Payload = serde_json::Value> {
    /// Of this format.
    pub version: u32,
    /// Tells a repeat: a hook that gave up waiting spools what the hub may have after all.
    pub id: String,
    pub at: Timestamp,
    /// Claude Code's own.
    pub process: Option<Process>,
    /// Whether there is a terminal, in which a request is also shown while its hook waits.
    pub is_interactive: bool,
    pub payload: Payload,
}

impl Envelope {
    const VERSION: u32 = 1;
}

/// One line from the hub to a hook.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg(unix)]
enum Response {
    /// It is stored, and there is nothing to print.
    Done,
    /// It is stored, and a person may yet answer. This is repeated as a sign of life.
    Wait,
    /// What to print.
    Answer(serde_json::Value),
}
