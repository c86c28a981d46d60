//! A hook's payload as it travels to the hub.

use autopilot_agents::program::{HookEvent, Hooks, Program};
use autopilot_agents::programs;
use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::place::Place;
use super::process::Process;

/// The most bytes in a payload.
pub(super) const PAYLOAD_LIMIT: u64 = 32 * 1024 * 1024;
pub(super) const FORMAT_VERSION: u32 = 1;

/// A payload with what only its hook knows. It is one line, on the socket and in the spool.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Envelope<Payload = Value> {
    pub version: u32,
    /// Tells a repeat: a hook that gave up waiting spools what the hub may have after all.
    pub id: String,
    pub at: Timestamp,
    /// The name of the agent program, unless that is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The agent's process, not the hook's.
    pub process: Option<Process>,
    /// Absent from a hook of release 0.1.0, which can print nothing but a decision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Whether there is a terminal, in which a request is also shown while its hook waits.
    pub is_interactive: bool,
    /// Whether a payload of its session was lost just before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_gap: bool,
    pub payload: Payload,
}

/// A payload that its program has recognized.
#[derive(Clone, Copy)]
pub(crate) struct Identified<'a> {
    pub program: &'static dyn Program,
    pub hooks: &'static dyn Hooks,
    pub event: HookEvent<'a>,
}

impl<Payload> Envelope<Payload> {
    pub(super) fn with_payload<New>(self, payload: New) -> Envelope<New> {
        let Self { version, id, at, program, process, place, is_interactive, follows_gap, .. } = self;
        Envelope { version, id, at, program, process, place, is_interactive, follows_gap, payload }
    }
}

impl Envelope {
    pub(crate) fn identify(&self) -> Option<Identified<'_>> {
        let program = programs::find_or_default(self.program.as_deref())?;
        let hooks = program.hooks()?;
        Some(Identified { program, hooks, event: hooks.event(&self.payload)? })
    }
}
