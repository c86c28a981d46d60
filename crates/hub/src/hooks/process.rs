//! Whether an agent's process still runs, since killing it fires no hook.

use autopilot_agents::program::CallerProcess;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Process {
    id: i32,
    /// Tells it from a later process with the same id, where the system says.
    started: Option<u64>,
}

impl Process {
    /// For the hook's own process to call.
    pub(super) fn of(caller: CallerProcess) -> Option<Self> {
        match caller {
            CallerProcess::Unknown => None,
            CallerProcess::Id(id) => Self::new(id),
            CallerProcess::Parent => Self::new(parent_id().filter(|id| !is_shell(*id))?),
        }
    }

    /// The process that has this id now, where the system can be asked about it later.
    fn new(id: i32) -> Option<Self> {
        (id > 0 && cfg!(unix)).then(|| Self { id, started: start_time(id) })
    }

    pub(super) fn id(self) -> i32 {
        self.id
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

#[cfg(unix)]
fn parent_id() -> Option<i32> {
    // The first process adopts a hook whose agent has exited.
    std::os::unix::process::parent_id().try_into().ok().filter(|id| *id > 1)
}

#[cfg(not(unix))]
fn parent_id() -> Option<i32> {
    None
}

/// A shell between the agent and its hook ends with the hook, which says nothing of the agent.
fn is_shell(id: i32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|name| name.trim_end().ends_with("sh"))
}

/// From Linux's table of processes. One that has ended and is only waiting to be reaped has none.
fn start_time(id: i32) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(18)?.parse().ok()
}
