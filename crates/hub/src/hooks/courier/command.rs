//! Runs a program's own command for messages. No shell is involved.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use autopilot_connector::search_path;
use autopilot_protocol::arguments::shorten;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::time::timeout;

use super::errand::{Mishap, Obstacle};
use super::reach::Reach;

const TIME_LIMIT: Duration = Duration::from_secs(15);

pub(super) async fn send(reach: &Reach<'_>, session: &str, text: &str) -> Result<(), Mishap> {
    let transcript = reach.terminal.tails.transcript.as_deref();
    let described = transcript.and_then(|transcript| reach.remote.command(session, transcript, text));
    let described =
        described.ok_or_else(|| Obstacle::new("Its session is not saved, so it has no queue."))?;
    let Some((executable, arguments)) = described.words.split_first() else { return Ok(()) };
    let (variable, home) = &described.home;
    let ran = run(Command::new(executable).args(arguments).env(variable, home).current_dir(home), "").await;
    ran.map(drop).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            Obstacle(format!("It was not sent, as {executable} is not on the PATH.")).into()
        }
        io::ErrorKind::ArgumentListTooLong => {
            Obstacle(format!("It is too long to pass to {executable}.")).into()
        }
        _ => Mishap::MayHaveArrived(Obstacle(format!(
            "It may not have arrived, as {executable} failed ({error})."
        ))),
    })
}

/// What `command` prints when it is given `input`.
pub(super) async fn run(command: &mut Command, input: &str) -> io::Result<String> {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.env("PATH", search_path::get().await).kill_on_drop(true).spawn()?;
    let finished = async {
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes()).await?;
        }
        child.wait_with_output().await
    };
    let output = timeout(TIME_LIMIT, finished).await??;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(shorten(
            complaint.trim().lines().last().unwrap_or("it gave no reason"),
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
