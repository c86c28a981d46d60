//! The terminal device from which a process reads.

use crate::hooks::process::Process;

pub(super) struct Tty {
    pub path: String,
    /// Whether keys go to the process. They do not while it is suspended.
    pub is_in_foreground: bool,
}

impl Tty {
    pub(super) async fn of(process: Process) -> Option<Self> {
        // Afterwards, so that what was read is not of a later process with the same id.
        Self::read(process.id()).await.filter(|_| process.is_running())
    }

    /// By its input, since a program that another agent runs as a command shares that agent's terminal.
    #[cfg(target_os = "linux")]
    async fn read(id: i32) -> Option<Self> {
        let input = tokio::fs::read_link(format!("/proc/{id}/fd/0")).await.ok()?;
        let path =
            input.to_str().filter(|path| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty"))?;
        let stat = tokio::fs::read_to_string(format!("/proc/{id}/stat")).await.ok()?;
        let fields = Vec::from_iter(stat.rsplit_once(')')?.1.split_whitespace());
        let [state, _parent, group, _session, _device, foreground, ..] = fields[..] else { return None };
        Some(Self { path: path.to_owned(), is_in_foreground: group == foreground && state != "T" })
    }

    #[cfg(not(target_os = "linux"))]
    async fn read(id: i32) -> Option<Self> {
        let mut ps = tokio::process::Command::new("ps");
        let listing = super::process::run(ps.args(["-o", "tty=", "-o", "stat=", "-p", &id.to_string()]), "")
            .await
            .ok()?;
        let (device, state) =
            listing.trim().split_once(' ').filter(|(device, _)| !device.starts_with('?'))?;
        Some(Self {
            path: format!("/dev/{device}"),
            is_in_foreground: state.contains('+') && !state.contains('T'),
        })
    }
}
