//! Writes to the socket at which a session's own process listens.

use std::io;
use std::time::Duration;

use autopilot_agents::remote::Errand;
use autopilot_protocol::arguments::shorten;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::Obstacle;
use super::reach::Reach;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const ANSWER_LIMIT: u64 = 4096;

pub(super) async fn send(reach: &Reach<'_>, session: &str, errand: Errand<'_>) -> Result<(), Obstacle> {
    let outcome = timeout(TIME_LIMIT, write(reach, session, errand)).await;
    let outcome = outcome.map_err(|_| Obstacle::new("Its inbox did not answer, so this may yet arrive."))?;
    outcome.map_err(|error| Obstacle(format!("Its inbox did not take this: {error}.")))
}

async fn write(reach: &Reach<'_>, session: &str, errand: Errand<'_>) -> io::Result<()> {
    let path = reach.terminal.place.as_ref().and_then(|place| place.inbox.as_ref());
    let (inbox, path) = reach.remote.inbox().zip(path).ok_or(io::ErrorKind::Unsupported)?;
    let line = inbox.line(session, errand).ok_or(io::ErrorKind::Unsupported)?;
    let mut stream = UnixStream::connect(path).await?;
    // The path may have been inherited from another session, or taken over by one.
    let listener = stream.peer_cred()?.pid();
    if !reach.terminal.process.is_some_and(|process| Some(process.id()) == listener && process.is_running()) {
        return Err(io::Error::other("another process listens there"));
    }
    stream.write_all(format!("{line}\n").as_bytes()).await?;
    if !inbox.answers() {
        return Ok(());
    }
    let mut answer = String::new();
    BufReader::new(stream.take(ANSWER_LIMIT)).read_line(&mut answer).await?;
    match answer.as_str() {
        "\n" => Ok(()),
        "" => Err(io::Error::other("it hung up")),
        refusal => Err(io::Error::other(shorten(refusal.trim()))),
    }
}
