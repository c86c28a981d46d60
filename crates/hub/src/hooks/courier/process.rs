//! Runs a short command, with no shell and a limit on its time.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use autopilot_connector::search_path;
use autopilot_protocol::arguments::shorten;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::time::timeout;

const TIME_LIMIT: Duration = Duration::from_secs(15);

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
