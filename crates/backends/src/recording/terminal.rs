//! The hook payloads and transcripts of an agent that ran in a terminal: a thread for each session.

use autopilot_agents::guessed_end::GuessedEnd;
use autopilot_agents::program::{Program, SessionDecoder, TranscriptDecoder};
use autopilot_agents::programs;
use autopilot_agents::title::Title;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::arguments::shorten_lines;
use autopilot_protocol::recording::{Masking, RecordedThread};
use serde_json::{Map, Value};

use super::journal::Journal;

struct Session {
    /// A transcript may not name it in its first lines.
    id: Option<String>,
    title: Title,
    hooks: Option<Box<dyn SessionDecoder>>,
    /// Only for a transcript that does not mark the ends of turns.
    guessed_end: Option<GuessedEnd>,
    journal: Journal,
}

pub(super) struct Sessions {
    program: &'static dyn Program,
    transcript: Option<Box<dyn TranscriptDecoder>>,
    sessions: Vec<Session>,
    masking: Masking,
    pub ended_at: Timestamp,
}

/// The lines of `document` if it is a whole session of some program's, or else just itself.
pub(super) fn split(mut document: Value) -> Vec<Value> {
    let lines = programs::ALL.iter().find_map(|program| program.history()?.split(&mut document));
    lines.unwrap_or_else(|| vec![document])
}

impl Sessions {
    /// For the program that recognizes `line` as its own, or else the first for which it is a hook's payload.
    pub(super) fn detect(line: &Value, masking: Masking) -> Option<Self> {
        let is_own = |program: &&&dyn Program| {
            program.hooks().is_some_and(|hooks| hooks.recognizes(line))
                || program.history().is_some_and(|history| history.recognizes(line))
        };
        let is_payload =
            |program: &&&dyn Program| program.hooks().is_some_and(|hooks| hooks.event(line).is_some());
        let program = *programs::ALL.iter().find(is_own).or_else(|| programs::ALL.iter().find(is_payload))?;
        let transcript = program.history().map(|history| history.decoder());
        Some(Self { program, transcript, sessions: Vec::new(), masking, ended_at: Timestamp::default() })
    }

    /// Decodes a line, and says whether it is of either format.
    pub(super) fn add(&mut self, line: &Value) -> bool {
        self.add_payload(line).or_else(|| self.add_transcript_line(line)).is_some()
    }

    /// What was added since the last call. A thread waits until it has its id.
    pub(super) fn take(&mut self, is_last: bool) -> Vec<RecordedThread> {
        let ready = self.sessions.iter_mut().filter(|session| is_last || session.id.is_some());
        ready.map(|session| session.take(is_last)).collect()
    }

    fn add_payload(&mut self, payload: &Value) -> Option<()> {
        let hooks = self.program.hooks()?;
        let event = hooks.event(payload)?;
        let at = self.advance_clock(event.at);
        let session = self.session(Some(event.session));
        let decoder = session.hooks.get_or_insert_with(|| {
            let mut decoder = hooks.decoder(&Map::new());
            decoder.set_masking(session.journal.masking());
            decoder
        });
        let updates = decoder.on_hook(payload, None);
        session.append(updates, at);
        Some(())
    }

    fn add_transcript_line(&mut self, line: &Value) -> Option<()> {
        let transcript = self.transcript.as_mut()?;
        let (line, guesses) = (transcript.on_line(line)?, transcript.guesses_turn_ends());
        let at = self.advance_clock(line.at);
        // One transcript is one conversation, even where resuming it changed its id.
        let session = self.session(None);
        if session.id.is_none() {
            session.id = line.session.filter(|id| !id.is_empty()).map(str::to_owned);
        }
        if guesses {
            session.guessed_end.get_or_insert_default();
        }
        session.append(line.updates, at);
        Some(())
    }

    fn advance_clock(&mut self, at: Option<Timestamp>) -> Timestamp {
        self.ended_at = at.unwrap_or(self.ended_at);
        self.ended_at
    }

    /// The session with this id, or the first if there is no id. It is added if it is new.
    fn session(&mut self, id: Option<&str>) -> &mut Session {
        let known = self.sessions.iter().position(|session| id.is_none() || id == session.id.as_deref());
        let index = known.unwrap_or(self.sessions.len());
        if known.is_none() {
            let journal = Journal::new(self.program.name(), index, self.masking);
            self.sessions.push(Session {
                id: id.map(str::to_owned),
                title: Title::default(),
                hooks: None,
                guessed_end: None,
                journal,
            });
        }
        &mut self.sessions[index]
    }
}

impl Session {
    fn append(&mut self, updates: Vec<AgentUpdate>, at: Timestamp) {
        for update in updates {
            self.title.learn(&update);
            let certain = match &mut self.guessed_end {
                Some(end) => end.pass(update, at),
                None => vec![(update, at)],
            };
            for (update, at) in certain {
                self.journal.append(update, at);
            }
        }
    }

    fn take(&mut self, is_last: bool) -> RecordedThread {
        if is_last && let Some((end, at)) = self.guessed_end.as_mut().and_then(GuessedEnd::confirm) {
            self.journal.append(end, at);
        }
        let id = self.id.clone().unwrap_or_default();
        let mask = |text| self.journal.masking().apply(text);
        let given = self.title.given().map(|text| mask(text).into_owned());
        let title = given.or_else(|| Some(shorten_lines(&mask(self.title.opening()?))));
        let title = title.unwrap_or_else(|| id.clone());
        RecordedThread { id, title, ops: self.journal.take(is_last) }
    }
}
