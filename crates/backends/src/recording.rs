//! Reads recordings and exports, through the same decoders as live traffic.

mod acp;
mod claude;
mod journal;
mod reader;
mod rooms;
mod supervisor;

use serde::Deserialize;
use serde_json::Value;

pub use reader::Reader;

use autopilot_protocol::recording::Recording;

/// Why a file cannot be replayed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    /// No line is of a known format.
    #[error(
        "it is not a recording that this version reads. Give JSON Lines, one object a line: a transcript or the hook \
         payloads of Claude Code, the traffic of an ACP agent, a Supervisor or a Rooms worker, or the output of `autopilot export`"
    )]
    Unrecognised,
    /// An export whose first line is wrong.
    #[error("its first line is not an export's header ({0}). Export the room again")]
    BadHeader(String),
    /// The line with this number has no end in sight.
    #[error("its line {0} is longer than {limit} MiB, which is the limit. Take that line out", limit = reader::HOLD_LIMIT >> 20)]
    LineTooLong(usize),
    /// It is large, and of no format that is read bit by bit.
    #[error("it is no transcript or export, and any other recording may have up to {} MiB", reader::HOLD_LIMIT >> 20)]
    TrafficTooLong,
    /// An export from a later release.
    #[error("it is an export of format {0}, and this version reads up to {newest}. Update Autopilot", newest = autopilot_protocol::room::ExportHeader::VERSION)]
    TooNew(u32),
}

/// One line of recorded traffic.
#[derive(Deserialize)]
struct Observation {
    /// Milliseconds since the recording began.
    #[serde(default)]
    t: i64,
    dir: Option<Direction>,
    #[serde(flatten)]
    traffic: Traffic,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Send,
    Recv,
}

#[derive(Deserialize)]
#[serde(tag = "via", rename_all = "snake_case")]
enum Traffic {
    Http { method: String, path: String, status: Option<u16>, body: Option<Value> },
    Sse { event: String, id: Option<String>, data: String },
    Ws { data: String },
}

/// A path's segments after `/api`, and its query.
fn route(path: &str) -> (Vec<&str>, &str) {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    (path.strip_prefix("/api/").into_iter().flat_map(|path| path.split('/')).collect(), query)
}

/// Reads a file. Its format is told from its content.
pub fn read(bytes: &[u8]) -> Result<Recording, RecordingError> {
    let mut reader = Reader::default();
    let mut recording = reader.feed(bytes)?;
    let Recording { threads, ended_at, warnings } = reader.finish()?;
    for thread in threads {
        match recording.threads.iter_mut().find(|known| known.id == thread.id) {
            Some(known) => {
                known.title = thread.title;
                known.ops.extend(thread.ops);
            }
            None => recording.threads.push(thread),
        }
    }
    Ok(Recording { ended_at, warnings, ..recording })
}

/// `name` for the first of its kind, and then `name-2` and so on.
fn numbered(name: &str, earlier: usize) -> String {
    if earlier == 0 { name.to_owned() } else { format!("{name}-{}", earlier + 1) }
}

fn read_traffic(lines: Vec<Value>) -> Result<(Recording, usize), RecordingError> {
    let line_count = lines.len();
    let mut observations: Vec<Observation> =
        lines.into_iter().filter_map(|line| autopilot_protocol::numbers::read(&line).ok()).collect();
    let malformed = line_count - observations.len();
    observations.retain(|observation| observation.dir != Some(Direction::Send));
    let (recording, skipped) = supervisor::read(&observations)
        .or_else(|| rooms::read(observations))
        .ok_or(RecordingError::Unrecognised)?;
    Ok((recording, malformed + skipped))
}
