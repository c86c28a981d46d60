//! Writes to the socket at which a session's own process listens.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use autopilot_agents::remote::Errand;
use autopilot_protocol::arguments::shorten;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use super::errand::{Mishap, Obstacle};
use super::listener;
use super::reach::Reach;
use crate::hooks::channel::Stream;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const ANSWER_LIMIT: u64 = 4096;

pub(super) async fn send(reach: &Reach<'_>, session: &str, errand: Errand<'_>) -> Result<(), Mishap> {
    let unanswered =
        |_| Mishap::MayHaveArrived(Obstacle::new("Its inbox did not answer, so this may yet arrive."));
    timeout(TIME_LIMIT, deliver(reach, session, errand)).await.map_err(unanswered)?
}

async fn deliver(reach: &Reach<'_>, session: &str, errand: Errand<'_>) -> Result<(), Mishap> {
    let inbox = reach.remote.inbox().ok_or_else(|| refusal("it has none"))?;
    let line = inbox.line(session, errand).ok_or_else(|| refusal("it takes nothing of the kind"))?;
    let mut stream = connect(reach).await.map_err(refusal)?;
    // A line that lacks its end is not acted on.
    stream.write_all(format!("{line}\n").as_bytes()).await.map_err(refusal)?;
    if !inbox.answers() {
        return Ok(());
    }
    let mut answer = String::new();
    match BufReader::new(stream.take(ANSWER_LIMIT)).read_line(&mut answer).await {
        Ok(0) | Err(_) => Err(Mishap::MayHaveArrived(Obstacle::new("Its inbox hung up without an answer."))),
        Ok(_) if answer == "\n" => Ok(()),
        Ok(_) => Err(refusal(shorten(answer.trim()))),
    }
}

async fn connect(reach: &Reach<'_>) -> io::Result<Stream> {
    let path = reach.terminal.place.as_ref().and_then(|place| place.inbox.as_ref());
    listener::connect(path.ok_or(io::ErrorKind::Unsupported)?, reach.terminal.process).await
}

fn refusal(cause: impl Display) -> Mishap {
    Mishap::NotSent(Obstacle(format!("Its inbox did not take this: {cause}.")))
}
