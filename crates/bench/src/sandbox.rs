//! Keeps the measured programs away from the user's data and the network.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::Result;

/// A program with an empty environment, whose GitHub is a port that has just been closed.
pub(crate) fn sandboxed(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Result<Command> {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home).env("GITHUB_API_URL", format!("http://{closed}"));
    command.current_dir(home).stdin(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}
