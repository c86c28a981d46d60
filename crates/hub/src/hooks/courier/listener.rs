//! Connects to a socket only if a session's own process listens there.

use std::io;
use std::path::Path;

use crate::hooks::channel::Stream;
use crate::hooks::process::Process;

#[cfg(unix)]
pub(super) async fn connect(path: &Path, process: Option<Process>) -> io::Result<Stream> {
    let stream = Stream::connect(path).await?;
    // The path may have been inherited from another session, or taken over by one.
    let listener = stream.peer_cred()?.pid();
    if !process.is_some_and(|process| Some(process.id()) == listener && process.is_running()) {
        return Err(io::Error::other("another process listens there"));
    }
    Ok(stream)
}

/// Here a session's process is not known, so no listener can be trusted to be it.
#[cfg(windows)]
pub(super) async fn connect(_: &Path, _: Option<Process>) -> io::Result<Stream> {
    Err(io::ErrorKind::Unsupported.into())
}
