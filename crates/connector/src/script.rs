//! Runs a shell script as an agent is run: with no operator's key, and never outliving its owner.

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use autopilot_text::unicode::Decoder;
use tokio::io::AsyncReadExt;
use tokio::time::{interval, timeout};

use crate::process::{CommandLine, Process, Surroundings};

/// Lines that come together are passed on together, so that a secret of several lines is seen whole.
const BATCH_INTERVAL: Duration = Duration::from_millis(250);
/// Output with no line break in it, such as a progress bar's, is passed on at this many bytes.
const LINE_LIMIT: usize = 64 * 1024;
/// Something that the script left running may keep its output open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// Runs `script` until a command of it fails, and passes on what it prints, in whole lines.
/// Whatever it leaves running is ended. An error is a sentence with the remedy.
pub async fn run(
    script: &str,
    folder: &Path,
    surroundings: &Surroundings,
    mut on_output: impl FnMut(String),
) -> Result<ExitStatus, String> {
    let shell = CommandLine::new(["sh", "-e", "-c", &format!("exec 2>&1\n{script}")].map(str::to_owned));
    let (mut process, input, mut output) = Process::start(&shell, folder, surroundings).await?;
    drop(input);
    let mut decoder = Decoder::default();
    let mut text = String::new();
    let mut bytes = Vec::with_capacity(LINE_LIMIT);
    let mut ticks = interval(BATCH_INTERVAL);
    let mut is_open = true;
    let status = loop {
        tokio::select! {
            read = output.read_buf(&mut bytes), if is_open => {
                is_open = read.is_ok_and(|count| count > 0);
                decoder.decode(&bytes, false, &mut text);
                bytes.clear();
                if text.len() < LINE_LIMIT {
                    continue;
                }
            }
            _ = ticks.tick() => {}
            status = process.wait() => break status,
        }
        match text.rfind('\n') {
            Some(end) => on_output(text.drain(..=end).collect()),
            None if text.len() >= LINE_LIMIT => on_output(std::mem::take(&mut text)),
            None => {}
        }
    };
    drop(process);
    // What was read before the time ran out is in `bytes`.
    let _ = timeout(DRAIN_TIMEOUT, output.read_to_end(&mut bytes)).await;
    decoder.decode(&bytes, true, &mut text);
    if !text.is_empty() {
        on_output(text);
    }
    status.map_err(|error| format!("The shell was lost ({error}). Try again."))
}
