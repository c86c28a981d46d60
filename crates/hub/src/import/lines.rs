//! Reads one transcript as lines of JSON, in bounded memory.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use autopilot_agents::program::History;
use autopilot_protocol::import::Unreadable;
use autopilot_text::json_lines::{self, Splitter};
use serde_json::Value;

use crate::hooks::transcripts::database;

const PIECE_BYTES: usize = 64 * 1024;
/// As much of a line or a document as a replay takes.
const LINE_LIMIT: usize = 64 * 1024 * 1024;

/// Where one transcript is.
#[derive(Clone, Debug)]
pub(super) enum Part {
    File(PathBuf),
    Rows { database: PathBuf, query: &'static str, id: String },
}

impl Part {
    pub(super) fn path(&self) -> &Path {
        let (Self::File(path) | Self::Rows { database: path, .. }) = self;
        path
    }
}

/// What went wrong in reading.
#[derive(Debug, Default)]
pub(super) struct Problems {
    pub skipped_lines: u64,
    pub unreadable: Vec<Unreadable>,
}

impl Problems {
    pub(super) fn take_from(&mut self, other: &mut Self) {
        self.skipped_lines += std::mem::take(&mut other.skipped_lines);
        self.unreadable.append(&mut other.unreadable);
    }
}

pub(super) fn unreadable(path: &Path, cause: impl Display) -> Unreadable {
    Unreadable { path: path.display().to_string(), cause: cause.to_string() }
}

/// How the text is laid out, which its first line tells.
enum Layout {
    Unknown,
    Lines,
    /// One value over many lines, with its text so far.
    Document(String),
}

pub(super) struct Lines<'a> {
    path: PathBuf,
    /// `None` once it is used up.
    source: Option<Box<dyn Read>>,
    splitter: Splitter,
    history: &'a dyn History,
    layout: Layout,
    ready: VecDeque<Value>,
    pub problems: Problems,
}

impl<'a> Lines<'a> {
    pub(super) fn open(part: &Part, history: &'a dyn History) -> Result<Self, Unreadable> {
        let path = part.path().to_owned();
        let source: Box<dyn Read> = match part {
            // Opening a pipe would wait for ever.
            Part::File(file) if !file.is_file() => return Err(unreadable(file, "it is not a file")),
            Part::File(file) => Box::new(File::open(file).map_err(|error| unreadable(file, error))?),
            Part::Rows { database, query, id } => Box::new(Cursor::new(
                database::lines(database, query, id).map_err(|error| unreadable(database, error))?,
            )),
        };
        Ok(Self {
            path,
            source: Some(source),
            splitter: Splitter::default(),
            history,
            layout: Layout::Unknown,
            ready: VecDeque::new(),
            problems: Problems::default(),
        })
    }

    fn read_piece(&mut self, mut source: Box<dyn Read>) -> io::Result<()> {
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        let is_last = source.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece)? < PIECE_BYTES;
        let mut splitter = std::mem::take(&mut self.splitter);
        let Ok(()) = splitter.feed::<Infallible>(&piece, is_last, |line| {
            self.add_line(line);
            Ok(())
        });
        splitter.drop_overlong(LINE_LIMIT);
        self.splitter = splitter;
        if let Layout::Document(text) = &self.layout
            && (is_last || text.len() > LINE_LIMIT)
        {
            self.end_document();
        }
        self.source = (!is_last).then_some(source);
        Ok(())
    }

    fn add_line(&mut self, line: &str) {
        match &mut self.layout {
            _ if line.trim().is_empty() => {}
            Layout::Document(text) => text.extend([line, "\n"]),
            Layout::Unknown if matches!(line.trim(), "{" | "[") => {
                self.layout = Layout::Document(format!("{line}\n"))
            }
            Layout::Unknown | Layout::Lines => {
                self.layout = Layout::Lines;
                match json_lines::parse(line) {
                    Ok(value) => self.add_value(value),
                    Err(_) => self.problems.skipped_lines += 1,
                }
            }
        }
    }

    /// If the text is no document after all, its first line was only torn.
    fn end_document(&mut self) {
        let Layout::Document(text) = std::mem::replace(&mut self.layout, Layout::Lines) else { return };
        match json_lines::parse(&text) {
            Ok(document) => self.add_value(document),
            Err(_) => text.lines().for_each(|line| self.add_line(line)),
        }
    }

    fn add_value(&mut self, mut value: Value) {
        match (self.history.split(&mut value), value) {
            (Some(lines), _) | (None, Value::Array(lines)) => self.ready.extend(lines),
            (None, line) => self.ready.push_back(line),
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        while self.ready.is_empty() {
            let source = self.source.take()?;
            if let Err(error) = self.read_piece(source) {
                self.problems.unreadable.push(unreadable(&self.path, error));
            }
        }
        self.ready.pop_front()
    }
}
