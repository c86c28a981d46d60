//! Reads a recording piece by piece, so that a long one shows before its end is read.

use autopilot_protocol::Timestamp;
use autopilot_protocol::recording::{RecordedThread, Recording};
use autopilot_protocol::room::{ExportHeader, Frame};
use serde::Deserialize;
use serde_json::Value;

use super::{RecordingError, acp, claude, read_traffic};

/// A format that has not shown itself within this many lines is one that is read whole, or none.
const LINES_TO_TELL: usize = 50;

enum Format {
    /// Recorded traffic is short, and is read once all of it is there.
    Undecided(Vec<Value>),
    Export(RecordedThread, Timestamp),
    Claude(claude::Sessions),
}

/// The most bytes of one line, and of a format that is read whole.
pub(super) const HOLD_LIMIT: usize = 64 * 1024 * 1024;

/// A recording that is being read.
pub struct Reader {
    decoder: autopilot_text::unicode::Decoder,
    /// The line that the last piece ended in.
    unfinished: String,
    /// The bytes of the lines that wait for the format to be told.
    held: usize,
    line_number: usize,
    first_torn_line: usize,
    torn_lines: usize,
    skipped: usize,
    format: Format,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            decoder: autopilot_text::unicode::Decoder::default(),
            unfinished: String::new(),
            held: 0,
            line_number: 0,
            first_torn_line: 0,
            torn_lines: 0,
            skipped: 0,
            format: Format::Undecided(Vec::new()),
        }
    }
}

impl Reader {
    /// What the next `bytes` add. Threads of the same id go on from earlier pieces.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Recording, RecordingError> {
        self.read(bytes, false)?;
        Ok(self.take(false))
    }

    /// The rest.
    pub fn finish(mut self) -> Result<Recording, RecordingError> {
        self.read(&[], true)?;
        let (mut recording, skipped) = match self.format {
            Format::Undecided(lines) => {
                acp::read(&lines).map_or_else(|| read_traffic(lines), |recording| Ok((recording, 0)))?
            }
            _ => (self.take(true), self.skipped),
        };
        recording.warnings.extend(match (self.torn_lines, self.first_torn_line) {
            (0, _) => None,
            (1, first) => Some(format!("Line {first} is not whole JSON and was left out.")),
            (count, first) => Some(format!(
                "{count} lines are not whole JSON and were left out; the first is line {first}."
            )),
        });
        recording.warnings.extend(
            (skipped > 0).then(|| format!("Left out as malformed or unknown: {skipped} of the frames.")),
        );
        Ok(recording)
    }

    fn read(&mut self, bytes: &[u8], is_last: bool) -> Result<(), RecordingError> {
        let mut text = std::mem::take(&mut self.unfinished);
        let searched = text.len();
        self.decoder.decode(bytes, is_last, &mut text);
        // A last carriage return waits, as it may be half of a line's end.
        let new = &text[searched..];
        let whole = if is_last {
            text.len()
        } else {
            new.strip_suffix('\r').unwrap_or(new).rfind(['\n', '\r']).map_or(0, |end| searched + end + 1)
        };
        for line in text[..whole].lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
        {
            self.line_number += 1;
            self.held = if matches!(self.format, Format::Undecided(_)) { self.held + line.len() } else { 0 };
            match serde_json::from_str(line) {
                Ok(value) => self.add(value)?,
                Err(_) if line.trim().is_empty() => {}
                Err(_) if self.torn_lines == 0 => {
                    (self.torn_lines, self.first_torn_line) = (1, self.line_number)
                }
                Err(_) => self.torn_lines += 1,
            }
        }
        text.drain(..whole);
        if text.len() > HOLD_LIMIT {
            return Err(RecordingError::LineTooLong(self.line_number + 1));
        }
        if self.held > HOLD_LIMIT && matches!(self.format, Format::Undecided(_)) {
            return Err(RecordingError::TrafficTooLong);
        }
        self.unfinished = text;
        Ok(())
    }

    fn add(&mut self, line: Value) -> Result<(), RecordingError> {
        match &mut self.format {
            Format::Undecided(lines) if lines.is_empty() && line["format"] == "autopilot-room" => {
                let header = ExportHeader::deserialize(line)
                    .map_err(|error| RecordingError::BadHeader(error.to_string()))?;
                if header.version > ExportHeader::VERSION {
                    return Err(RecordingError::TooNew(header.version));
                }
                self.format = Format::Export(
                    RecordedThread { id: header.id, title: header.name, ops: Vec::new() },
                    Timestamp::default(),
                );
            }
            Format::Undecided(lines) if lines.len() < LINES_TO_TELL && claude::is_line(&line) => {
                let earlier = std::mem::take(lines);
                self.format = Format::Claude(claude::Sessions::default());
                earlier.into_iter().chain([line]).try_for_each(|line| self.add(line))?;
            }
            Format::Undecided(lines) => lines.push(line),
            Format::Claude(sessions) => self.skipped += usize::from(!sessions.add(&line)),
            Format::Export(thread, ended_at) => match Frame::from_json(&line) {
                Some(Frame::Record(record)) => {
                    *ended_at = record.created_at().unwrap_or_default().max(*ended_at);
                    thread.ops.extend(autopilot_domain::thread::ops(&record, true));
                }
                _ => self.skipped += 1,
            },
        }
        Ok(())
    }

    fn take(&mut self, is_last: bool) -> Recording {
        let (threads, ended_at) = match &mut self.format {
            Format::Undecided(_) => Default::default(),
            Format::Claude(sessions) => (sessions.take(is_last), sessions.ended_at),
            Format::Export(thread, ended_at) => {
                (vec![RecordedThread { ops: std::mem::take(&mut thread.ops), ..thread.clone() }], *ended_at)
            }
        };
        Recording { threads, ended_at, warnings: Vec::new() }
    }
}
