//! Reads a recording piece by piece, so that a long one shows before its end is read.

use autopilot_domain::thread;
use autopilot_protocol::recording::{Masking, RecordedThread, Recording};
use autopilot_protocol::room::{ExportHeader, Frame};
use autopilot_protocol::{Timestamp, numbers};
use autopilot_text::json_lines::{self, Splitter};
use serde::Deserialize;
use serde_json::Value;

use super::error::{BUFFER_LIMIT, RecordingError};
use super::terminal::{self, Sessions};
use super::traffic::{Direction, Observation};
use super::{acp, rooms, supervisor};

/// A format that has not shown itself within this many lines is one that is read whole, or none.
const DETECTION_LINES: usize = 50;

enum Format {
    /// Recorded traffic is short, and is read once all of it is there.
    Undecided(Vec<Value>),
    Export {
        thread: RecordedThread,
        ended_at: Timestamp,
    },
    Terminal(Sessions),
}

impl Default for Format {
    fn default() -> Self {
        Self::Undecided(Vec::new())
    }
}

/// Lines that are not whole JSON.
struct TornLines {
    first: usize,
    count: usize,
}

#[derive(Default)]
pub struct Reader {
    splitter: Splitter,
    /// The lines that wait for the format to be known, which may be one JSON document.
    buffered: String,
    line_number: usize,
    torn: Option<TornLines>,
    skipped: usize,
    format: Format,
    masking: Masking,
}

impl Reader {
    pub fn new(masking: Masking) -> Self {
        Self { masking, ..Self::default() }
    }

    /// What the next `bytes` add. Threads of the same id go on from earlier pieces.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Recording, RecordingError> {
        self.read(bytes, false)?;
        Ok(self.take(false))
    }

    /// What is left at the end of the file, with any warnings.
    pub fn finish(mut self) -> Result<Recording, RecordingError> {
        self.read(&[], true)?;
        if matches!(self.format, Format::Undecided(_)) {
            self.read_document()?;
        }
        let (mut recording, skipped) = match &self.format {
            Format::Undecided(lines) => {
                read_traffic(lines, self.masking).ok_or(RecordingError::Unrecognised)?
            }
            Format::Export { .. } | Format::Terminal(_) => (self.take(true), self.skipped),
        };
        if let Some(TornLines { first, count }) = self.torn {
            recording.warnings.push(match count {
                1 => format!("Line {first} is not whole JSON and was left out."),
                _ => {
                    format!("{count} lines are not whole JSON and were left out; the first is line {first}.")
                }
            });
        }
        if skipped > 0 {
            recording.warnings.push(format!("Left out as malformed or unknown: {skipped} of the frames."));
        }
        Ok(recording)
    }

    fn read(&mut self, bytes: &[u8], is_last: bool) -> Result<(), RecordingError> {
        let mut splitter = std::mem::take(&mut self.splitter);
        splitter.feed(bytes, is_last, |line| self.read_line(line))?;
        if splitter.drop_overlong(BUFFER_LIMIT) && matches!(self.format, Format::Undecided(_)) {
            return Err(RecordingError::LineTooLong(self.line_number + 1));
        }
        if self.buffered.len() > BUFFER_LIMIT && matches!(self.format, Format::Undecided(_)) {
            return Err(RecordingError::TrafficTooLong);
        }
        self.splitter = splitter;
        Ok(())
    }

    fn read_line(&mut self, line: &str) -> Result<(), RecordingError> {
        self.line_number += 1;
        if matches!(self.format, Format::Undecided(_)) {
            self.buffered.extend([line, "\n"]);
        }
        match json_lines::parse(line) {
            Ok(value) => terminal::split(value).into_iter().try_for_each(|line| self.add(line))?,
            Err(_) if line.trim().is_empty() => {}
            Err(_) => self.torn.get_or_insert(TornLines { first: self.line_number, count: 0 }).count += 1,
        }
        Ok(())
    }

    /// Starts again if all the lines together are one document. A program may have printed a word before it.
    fn read_document(&mut self) -> Result<(), RecordingError> {
        // `jq --slurp` makes an array of the lines.
        if let Ok(Value::Array(lines)) = json_lines::parse(&self.buffered) {
            *self = Self::new(self.masking);
            return lines.into_iter().try_for_each(|line| self.add(line));
        }
        let text = self.buffered[self.buffered.find('{').unwrap_or_default()..].trim_end();
        let document = match json_lines::parse(text) {
            Ok(document) => document,
            Err(error) if text.starts_with("{\n") => {
                return Err(RecordingError::BadDocument(error.to_string()));
            }
            Err(_) => return Ok(()),
        };
        let lines = terminal::split(document);
        if lines.first().is_some_and(|line| Sessions::detect(line, self.masking).is_some()) {
            *self = Self::new(self.masking);
            lines.into_iter().try_for_each(|line| self.add(line))?;
        }
        Ok(())
    }

    fn add(&mut self, line: Value) -> Result<(), RecordingError> {
        match &mut self.format {
            Format::Undecided(lines) if lines.is_empty() && line["format"] == "autopilot-room" => {
                self.format = Format::Export { thread: read_header(line)?, ended_at: Timestamp::default() };
            }
            Format::Undecided(lines) => {
                let sessions =
                    if lines.len() < DETECTION_LINES { Sessions::detect(&line, self.masking) } else { None };
                lines.push(line);
                if let Some(mut sessions) = sessions {
                    self.skipped += lines.iter().filter(|line| !sessions.add(line)).count();
                    self.format = Format::Terminal(sessions);
                }
            }
            Format::Terminal(sessions) => self.skipped += usize::from(!sessions.add(&line)),
            Format::Export { thread, ended_at } => match Frame::from_json(&line) {
                Some(Frame::Record(record)) => {
                    *ended_at = record.created_at().unwrap_or_default().max(*ended_at);
                    thread.ops.extend(thread::ops(&record, true));
                }
                _ => self.skipped += 1,
            },
        }
        Ok(())
    }

    fn take(&mut self, is_last: bool) -> Recording {
        let (threads, ended_at) = match &mut self.format {
            Format::Undecided(_) => return Recording::default(),
            Format::Terminal(sessions) => (sessions.take(is_last), sessions.ended_at),
            Format::Export { thread, ended_at } => {
                let ops = std::mem::take(&mut thread.ops);
                (vec![RecordedThread { ops, ..thread.clone() }], *ended_at)
            }
        };
        Recording { threads, ended_at, warnings: Vec::new() }
    }
}

fn read_header(line: Value) -> Result<RecordedThread, RecordingError> {
    let header =
        ExportHeader::deserialize(line).map_err(|error| RecordingError::BadHeader(error.to_string()))?;
    if header.version > ExportHeader::VERSION {
        return Err(RecordingError::TooNew(header.version));
    }
    Ok(RecordedThread { id: header.id, title: header.name, ops: Vec::new() })
}

/// The recording and its count of skipped frames, if any backend recognizes the traffic.
fn read_traffic(lines: &[Value], masking: Masking) -> Option<(Recording, usize)> {
    if let Some(recording) = acp::read(lines, masking) {
        return Some((recording, 0));
    }
    let mut observations: Vec<Observation> =
        lines.iter().filter_map(|line| numbers::read(line).ok()).collect();
    let malformed = lines.len() - observations.len();
    observations.retain(|observation| observation.direction != Some(Direction::Send));
    let (recording, skipped) =
        supervisor::read(&observations, masking).or_else(|| rooms::read(observations, masking))?;
    Some((recording, malformed + skipped))
}
