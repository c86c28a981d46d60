//! Runs a program's own command for messages. No shell is involved.

use std::io;

use tokio::process::Command;

use super::errand::{Mishap, Obstacle};
use super::process::run;
use super::reach::Reach;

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
