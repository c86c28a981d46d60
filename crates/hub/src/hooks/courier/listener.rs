//! Connects to a socket only if a session's own process listens there.

use std::io;
use std::path::Path;

use tokio::net::UnixStream;

use crate::hooks::process::Process;

pub(super) async fn connect(path: &Path, process: Option<Process>) -> io::Result<UnixStream> {
    let stream = UnixStream::connect(path).await?;
    // The path may have been inherited from another session, or taken over by one.
    let listener = stream.peer_cred()?.pid();
    if !process.is_some_and(|process| Some(process.id()) == listener && process.is_running()) {
        return Err(io::Error::other("another process listens there"));
    }
    Ok(stream)
}
