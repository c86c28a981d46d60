//! Whether an agent's process still runs, since killing it fires no hook.

use std::path::Path;

use autopilot_protocol::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Process {
    id: i32,
    /// Tells it from a later process with the same id, where the system says.
    started: Option<u64>,
}

impl Process {
    /// The Claude Code that runs this hook.
    pub(super) fn of_agent() -> Option<Self> {
        let id = std::env::var("CLAUDE_PID").ok()?.parse().ok().filter(|id| *id > 0 && cfg!(unix))?;
        Some(Self { id, started: start_time(id) })
    }

    /// Since when it has stood at its prompt, by the note that it keeps beside its `transcript`'s folders.
    pub(super) fn idle_since(self, transcript: &Path) -> Option<Timestamp> {
        let path = transcript.ancestors().nth(3)?.join(format!("sessions/{}.json", self.id));
        let note: serde_json::Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        note["statusUpdatedAt"].as_i64().filter(|_| note["status"] == "idle").map(Timestamp)
    }

    pub(crate) fn is_running(self) -> bool {
        match self.started {
            Some(started) => start_time(self.id) == Some(started),
            #[cfg(unix)]
            None => rustix::process::Pid::from_raw(self.id)
                .is_some_and(|id| rustix::process::test_kill_process(id) != Err(rustix::io::Errno::SRCH)),
            #[cfg(not(unix))]
            None => true,
        }
    }
}

/// From Linux's table of processes. One that has ended and is only waiting to be reaped has none.
fn start_time(id: i32) -> Option<u64> {
    let facts = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = facts.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(18)?.parse().ok()
}
