//! Runs a task's checks, one at a time, and keeps the output of the last in a file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use autopilot_protocol::checkout::{OutputPlace, ReadCheck, StartCheck};
use autopilot_protocol::review::{CheckOutcome, CheckOutput};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::process::Surroundings;
use crate::script;

/// In bytes. Of longer output, the start and the end are kept, since the end says what failed.
const START_LIMIT: u64 = 4 * 1024 * 1024;
const END_LIMIT: usize = 256 * 1024;
const READ_LIMIT: u64 = 256 * 1024;
const READ_WAIT: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Checks(Mutex<Option<Run>>);

struct Run {
    number: u64,
    progress: watch::Receiver<Progress>,
    /// Dropping it ends the command, and all that it started.
    stop: Option<DropGuard>,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// How many bytes the file has.
    length: u64,
    outcome: Option<CheckOutcome>,
}

impl Checks {
    /// Ends the check before, if that still runs.
    pub(super) fn start(
        &self,
        order: &StartCheck,
        folder: PathBuf,
        surroundings: Surroundings,
        output_folder: &Path,
    ) -> io::Result<()> {
        let (sender, progress) = watch::channel(Progress::default());
        let mut log =
            Log { file: create_log(output_folder, order.number)?, progress: sender, end: String::new() };
        let stop = CancellationToken::new();
        *self.0.lock() = Some(Run { number: order.number, progress, stop: Some(stop.clone().drop_guard()) });
        let command = order.command.clone();
        tokio::spawn(async move {
            let running = script::run(&command, &folder, &surroundings, |text| log.push(&text));
            let outcome = match stop.run_until_cancelled(running).await {
                None => CheckOutcome::Stopped,
                Some(Ok(status)) if status.success() => CheckOutcome::Passed,
                Some(Ok(status)) => CheckOutcome::Failed { exit_code: status.code() },
                Some(Err(cause)) => {
                    log.push(&cause);
                    CheckOutcome::Lost
                }
            };
            log.finish(outcome);
        });
        Ok(())
    }

    pub(super) async fn stop(&self) {
        let stopped = self.0.lock().as_mut().map(|run| {
            run.stop = None;
            run.progress.clone()
        });
        if let Some(mut progress) = stopped {
            // With no sender left, it has ended too.
            let _ = progress.wait_for(|progress| progress.outcome.is_some()).await;
        }
    }

    /// A check that another process ran counts as lost here, and only the hub may know better.
    pub(super) async fn read(&self, asked: &ReadCheck, output_folder: &Path) -> io::Result<CheckOutput> {
        let path = log_path(output_folder, asked.number);
        let own =
            self.0.lock().as_ref().filter(|run| run.number == asked.number).map(|run| run.progress.clone());
        let Progress { length, outcome } = match own {
            Some(mut progress) => {
                let has_news = |progress: &Progress| {
                    progress.outcome.is_some()
                        || matches!(asked.from, OutputPlace::Offset(at) if at < progress.length)
                };
                // Either way, the answer is how it stands now.
                let _ = tokio::time::timeout(READ_WAIT, progress.wait_for(has_news)).await;
                *progress.borrow()
            }
            None => Progress {
                length: path.metadata().map_or(0, |metadata| metadata.len()),
                outcome: Some(CheckOutcome::Lost),
            },
        };
        let start = match asked.from {
            OutputPlace::Offset(at) => at.min(length),
            OutputPlace::Tail(count) => length.saturating_sub(count.min(READ_LIMIT)),
        };
        let (text, count) = read_text(&path, start, (length - start).min(READ_LIMIT))?;
        let next = start + count;
        Ok(CheckOutput { text, next, outcome: outcome.filter(|_| next == length) })
    }
}

fn log_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number}.log"))
}

fn create_log(folder: &Path, number: u64) -> io::Result<File> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => fs::create_dir_all(folder)?,
    }
    let mut options = File::options();
    // The output is not masked.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(log_path(folder, number))
}

/// The text, and how many bytes it stands for. A character that the limit cuts is left for the next read.
fn read_text(path: &Path, start: u64, count: u64) -> io::Result<(String, u64)> {
    let mut bytes = Vec::new();
    if count > 0 {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start))?;
        file.take(count).read_to_end(&mut bytes)?;
    }
    if let Err(error) = str::from_utf8(&bytes)
        && error.error_len().is_none()
        && error.valid_up_to() > 0
    {
        bytes.truncate(error.valid_up_to());
    }
    Ok((String::from_utf8_lossy(&bytes).into_owned(), bytes.len() as u64))
}

struct Log {
    file: File,
    progress: watch::Sender<Progress>,
    /// The last of what came after [`START_LIMIT`].
    end: String,
}

impl Log {
    fn push(&mut self, text: &str) {
        if self.progress.borrow().length < START_LIMIT {
            return self.write(text);
        }
        if self.end.is_empty() {
            self.write("\n[The output is long, so only its end follows, once the check has ended.]\n");
        }
        self.end.push_str(text);
        self.end.drain(..self.end.floor_char_boundary(self.end.len().saturating_sub(END_LIMIT)));
    }

    fn write(&mut self, text: &str) {
        // On a full disk the output is cut short, and the result still holds.
        if self.file.write_all(text.as_bytes()).is_ok() {
            self.progress.send_modify(|progress| progress.length += text.len() as u64);
        }
    }

    fn finish(mut self, outcome: CheckOutcome) {
        let end = std::mem::take(&mut self.end);
        self.write(&end);
        self.progress.send_modify(|progress| progress.outcome = Some(outcome));
    }
}
