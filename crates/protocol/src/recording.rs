//! Reads recordings and exports, through the same decoders as live traffic.

mod acp;
mod journal;
mod rooms;
mod supervisor;

use serde::Deserialize;
use serde_json::Value;

use crate::Timestamp;
use crate::op::Op;
use crate::room::{ExportHeader, Frame};

/// The conversations in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// In the order in which the file first mentions them.
    pub threads: Vec<RecordedThread>,
    /// The time of its last event.
    pub ended_at: Timestamp,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// One conversation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedThread {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What happened, in order.
    pub ops: Vec<Op>,
}

/// Why a file cannot be replayed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    /// No line is of a known format.
    #[error(
        "it is not a recording that this version reads. Give JSON Lines, one object a line: the traffic of a \
         Supervisor, a Rooms worker or an ACP agent, or the output of `autopilot export`"
    )]
    Unrecognised,
    /// An export whose first line is wrong.
    #[error("its first line is not an export's header ({0}). Export the room again")]
    BadHeader(String),
    /// An export from a later release.
    #[error("it is an export of format {0}, and this version reads up to {newest}. Update Autopilot", newest = ExportHeader::VERSION)]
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
    // This goes by a byte-order mark if there is one, UTF-16 included.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut torn_lines = Vec::new();
    let mut lines = Vec::new();
    let numbered = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    for (line, number) in numbered.filter(|(line, _)| !line.trim().is_empty()) {
        match serde_json::from_str::<Value>(line) {
            Ok(value) => lines.push(value),
            Err(_) => torn_lines.push(number),
        }
    }
    let (mut recording, skipped) = match lines.split_first() {
        Some((header, records)) if header["format"] == "autopilot-room" => read_export(header, records)?,
        _ => match acp::read(&lines) {
            Some(recording) => (recording, 0),
            None => read_traffic(lines)?,
        },
    };
    if let Some(first) = torn_lines.first() {
        let count = torn_lines.len();
        recording.warnings.push(match count {
            1 => format!("Line {first} is not whole JSON and was left out."),
            _ => format!("{count} lines are not whole JSON and were left out; the first is line {first}."),
        });
    }
    if skipped > 0 {
        recording.warnings.push(format!("Left out as malformed or unknown: {skipped} of the frames."));
    }
    Ok(recording)
}

fn read_traffic(lines: Vec<Value>) -> Result<(Recording, usize), RecordingError> {
    let line_count = lines.len();
    let mut observations: Vec<Observation> =
        lines.into_iter().filter_map(|line| serde_json::from_value(line).ok()).collect();
    let malformed = line_count - observations.len();
    observations.retain(|observation| observation.dir != Some(Direction::Send));
    let (recording, skipped) = supervisor::read(&observations)
        .or_else(|| rooms::read(observations))
        .ok_or(RecordingError::Unrecognised)?;
    Ok((recording, malformed + skipped))
}

fn read_export(header: &Value, lines: &[Value]) -> Result<(Recording, usize), RecordingError> {
    let header =
        ExportHeader::deserialize(header).map_err(|error| RecordingError::BadHeader(error.to_string()))?;
    if header.version > ExportHeader::VERSION {
        return Err(RecordingError::TooNew(header.version));
    }
    let (mut ops, mut ended_at, mut skipped) = (Vec::new(), Timestamp::default(), 0);
    for line in lines {
        if let Some(Frame::Record(record)) = Frame::from_json(line) {
            ended_at = ended_at.max(record.created_at().unwrap_or_default());
            ops.extend(record.ops(true));
        } else {
            skipped += 1;
        }
    }
    let threads = vec![RecordedThread { id: header.id, title: header.name, ops }];
    Ok((Recording { threads, ended_at, warnings: Vec::new() }, skipped))
}
