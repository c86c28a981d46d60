//! Decodes one transcript into dated updates.

use std::collections::VecDeque;

use autopilot_agents::guessed_end::GuessedEnd;
use autopilot_agents::program::TranscriptDecoder;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::import::Unreadable;
use autopilot_protocol::usage::{Charge, ModelRequest, SessionTotal};
use serde_json::Value;

use super::catalog::SessionFiles;
use super::lines::{Lines, Part, Problems};

pub(super) type Dated = (AgentUpdate, Timestamp);

pub(super) struct Transcript {
    lines: Lines<'static>,
    decoder: Box<dyn TranscriptDecoder>,
    guessed_end: Option<GuessedEnd>,
    ready: VecDeque<Dated>,
    /// Of the latest dated line.
    at: Option<Timestamp>,
    /// For a transcript with no dates.
    changed_at: Timestamp,
    /// The first that it names.
    pub folder: Option<String>,
    /// Whether any line was one of its program's.
    pub is_recognized: bool,
}

impl Transcript {
    pub(super) fn open(part: &Part, files: &SessionFiles) -> Result<Self, Unreadable> {
        let decoder = files.history.decoder();
        Ok(Self {
            lines: Lines::open(part, files.history)?,
            guessed_end: decoder.guesses_turn_ends().then(GuessedEnd::default),
            decoder,
            ready: VecDeque::new(),
            at: None,
            changed_at: files.changed_at,
            folder: None,
            is_recognized: false,
        })
    }

    pub(super) fn problems(&mut self) -> &mut Problems {
        &mut self.lines.problems
    }

    pub(super) fn assignment(&self) -> Option<&str> {
        self.decoder.assignment()
    }

    /// The time of the next update, unless there is none.
    pub(super) fn next_at(&mut self) -> Option<Timestamp> {
        while self.ready.is_empty() {
            match self.lines.next() {
                Some(line) => self.decode(&line),
                None => self.ready.push_back(self.guessed_end.as_mut()?.confirm()?),
            }
        }
        self.ready.front().map(|(_, at)| *at)
    }

    fn decode(&mut self, line: &Value) {
        let Some(decoded) = self.decoder.on_line(line) else {
            self.lines.problems.skipped_lines += 1;
            return;
        };
        self.is_recognized = true;
        self.at = decoded.at.or(self.at);
        if self.folder.is_none() {
            self.folder = decoded.folder.map(str::to_owned);
        }
        for mut update in decoded.updates {
            // A title may come before the first dated line, and is no moment of the session.
            let undated = if matches!(update, AgentUpdate::Session(_)) {
                Timestamp::default()
            } else {
                self.changed_at
            };
            let at = self.at.unwrap_or(undated);
            if let AgentUpdate::Charge(
                Charge::Request(ModelRequest { at: own, .. }) | Charge::Total(SessionTotal { at: own, .. }),
            ) = &mut update
            {
                own.get_or_insert(at);
            }
            match &mut self.guessed_end {
                Some(end) => self.ready.extend(end.pass(update, at)),
                None => self.ready.push_back((update, at)),
            }
        }
    }
}

impl Iterator for Transcript {
    type Item = Dated;

    fn next(&mut self) -> Option<Dated> {
        self.next_at()?;
        self.ready.pop_front()
    }
}
