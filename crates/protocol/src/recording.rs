//! Reads recordings and exports, through the same decoders as live traffic.

use serde::Deserialize;
use serde_json::Value;

use crate::op::Op;
use crate::room::{ExportHeader, Frame};
use crate::{Timestamp, supervisor};

/// The conversation in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// The conversation's id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// What happened, in order.
    pub ops: Vec<Op>,
    /// The time of its last event.
    pub ended_at: Timestamp,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// Why a file cannot be replayed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    /// No line is of a known format.
    #[error(
        "it is not a recording that this version reads. Give the JSON Lines of a Supervisor's traffic, or of `autopilot export`"
    )]
    Unrecognised,
    /// An export from a later release.
    #[error("it is an export of format {0}, and this version reads up to {newest}. Update Autopilot", newest = ExportHeader::VERSION)]
    TooNew(u32),
}

/// One line of recorded traffic.
#[derive(Deserialize)]
#[serde(tag = "via", rename_all = "snake_case")]
enum Observation {
    Http { method: String, path: String, status: Option<u16>, body: Option<Value> },
    Sse { event: String, id: Option<String>, data: String },
}

/// Reads a file. Its format is told from its content.
pub fn read(bytes: &[u8]) -> Result<Recording, RecordingError> {
    // This goes by a byte-order mark if there is one, UTF-16 included.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut torn_lines = Vec::new();
    let mut lines = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match serde_json::from_str::<Value>(line) {
            Ok(value) => lines.push(value),
            Err(_) => torn_lines.push(number),
        }
    }
    let (mut recording, skipped) = match lines.split_first() {
        Some((header, records)) if header["format"] == "autopilot-room" => read_export(header, records)?,
        _ => read_supervisor(&lines)?,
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

fn read_export(header: &Value, lines: &[Value]) -> Result<(Recording, usize), RecordingError> {
    let ExportHeader { version, id, name } =
        ExportHeader::deserialize(header).map_err(|_| RecordingError::Unrecognised)?;
    if version > ExportHeader::VERSION {
        return Err(RecordingError::TooNew(version));
    }
    let mut recording = Recording { id, title: name, ..Recording::default() };
    let mut skipped = 0;
    for line in lines {
        if let Some(Frame::Record(record)) = Frame::from_json(line) {
            recording.ended_at = recording.ended_at.max(record.created_at().unwrap_or_default());
            recording.ops.extend(record.ops(true));
        } else {
            skipped += 1;
        }
    }
    Ok((recording, skipped))
}

fn read_supervisor(lines: &[Value]) -> Result<(Recording, usize), RecordingError> {
    let mut decoder = supervisor::Decoder::default();
    let (mut ops, mut is_supervisor, mut skipped) = (Vec::new(), false, 0);
    for line in lines {
        match Observation::deserialize(line) {
            Ok(Observation::Sse { event, id, data }) => {
                is_supervisor |= event.starts_with("supervisor_");
                ops.extend(decoder.event(&event, id.and_then(|id| id.parse().ok()), &data));
            }
            Ok(Observation::Http { method, path, status: Some(200), body }) => {
                let (path, query) = path.split_once('?').unwrap_or((&path, ""));
                is_supervisor |= path.starts_with("/api/jarvis/");
                match (method.as_str(), &path.split('/').collect::<Vec<_>>()[1.min(path.len())..]) {
                    ("POST", ["api", "jarvis", "chat"]) => decoder.open_stream(None),
                    ("GET", ["api", "stream", "runs", run] | ["api", "jarvis", "runs", run, "stream"]) => {
                        decoder.open_stream(run.parse().ok());
                    }
                    ("GET", ["api", "jarvis", "history"]) => {
                        let offset =
                            url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "offset");
                        let offset = offset.and_then(|(_, offset)| offset.parse::<u32>().ok()).unwrap_or(0);
                        ops.extend(decoder.history(&body.unwrap_or_default(), offset.into()));
                    }
                    _ => {}
                }
            }
            Ok(Observation::Http { .. }) => {}
            Err(_) => skipped += 1,
        }
    }
    if !is_supervisor {
        return Err(RecordingError::Unrecognised);
    }
    ops.extend(decoder.close());
    let (id, title) = ("supervisor".to_owned(), "Supervisor".to_owned());
    Ok((
        Recording { id, title, ops, ended_at: decoder.now(), warnings: Vec::new() },
        skipped + decoder.skipped,
    ))
}
