//! Reads a session and its subagents as one stream, in the order of time. What a file gains therefore comes at the
//! stream's end, and only the subagents that were at work together are open together.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fs;

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::import::Unreadable;
use autopilot_protocol::usage::{Charge, SessionTotal};

use super::catalog::SessionFiles;
use super::lines::{Part, Problems, unreadable};
use super::subagents::{Delegations, Nesting};
use super::transcript::{Dated, Transcript};

struct Subagent {
    transcript: Transcript,
    nesting: Nesting,
    next_at: Timestamp,
}

pub(super) struct SessionReader<'a> {
    files: &'a SessionFiles,
    main: Transcript,
    /// The subagents that have yet to begin, the earliest last.
    waiting: Vec<(Timestamp, &'a Part)>,
    active: Vec<Subagent>,
    delegations: Delegations,
    ready: VecDeque<Dated>,
    /// A total waits for the subagents that worked on after the session's last line, since it covers them too.
    held_total: Option<SessionTotal>,
    problems: Problems,
}

impl<'a> SessionReader<'a> {
    pub(super) fn open(files: &'a SessionFiles) -> Result<Self, Unreadable> {
        let start = |part| {
            let first = Transcript::open(part, files)
                .ok()?
                .find(|(update, _)| !matches!(update, AgentUpdate::Session(_)));
            first.map(|(_, at)| at)
        };
        let mut waiting: Vec<_> =
            files.subagents.iter().map(|part| (start(part).unwrap_or_default(), part)).collect();
        waiting.sort_by_key(|(at, _)| Reverse(*at));
        Ok(Self {
            files,
            main: Transcript::open(&files.main, files)?,
            waiting,
            active: Vec::new(),
            delegations: Delegations::default(),
            ready: VecDeque::new(),
            held_total: None,
            problems: Problems::default(),
        })
    }

    /// Where the session began, as far as what was read says.
    pub(super) fn folder(&self) -> Option<String> {
        let beside = || fs::read_to_string(self.files.history.folder_file(self.files.main.path())?).ok();
        self.main.folder.clone().or_else(|| Some(beside()?.trim().to_owned()))
    }

    /// Whether reading the session's own transcript failed before its end.
    pub(super) fn is_cut_short(&mut self) -> bool {
        !self.main.problems().unreadable.is_empty()
    }

    pub(super) fn into_problems(mut self) -> Problems {
        self.problems.take_from(self.main.problems());
        if !self.main.is_recognized && self.problems.skipped_lines > 0 {
            let cause = format!("no line in it is one of {}'s", self.files.program.title());
            self.problems.unreadable.push(unreadable(self.files.main.path(), cause));
        }
        self.problems
    }

    /// Takes the earliest step, and says whether there was one.
    fn advance(&mut self) -> bool {
        let main_at = self.main.next_at();
        let active = self.active.iter().enumerate().map(|(index, subagent)| (subagent.next_at, index)).min();
        let is_first = |at: Timestamp| main_at.is_none_or(|main_at| at < main_at);
        let may_begin =
            |(at, _): &mut (Timestamp, _)| is_first(*at) && active.is_none_or(|(other, _)| *at < other);
        if let Some((next_at, part)) = self.waiting.pop_if(may_begin) {
            match Transcript::open(part, self.files) {
                Ok(transcript) => {
                    self.active.push(Subagent { transcript, nesting: Nesting::default(), next_at })
                }
                Err(problem) => self.problems.unreadable.push(problem),
            }
        } else if let Some((_, index)) = active.filter(|(at, _)| is_first(*at)) {
            self.advance_subagent(index);
        } else if let Some(dated) = self.main.next() {
            self.advance_main(dated);
        } else {
            return self.release_total();
        }
        true
    }

    fn advance_main(&mut self, (update, at): Dated) {
        if matches!(update, AgentUpdate::Prompt(_) | AgentUpdate::Charge(_)) {
            self.release_total();
        }
        match update {
            AgentUpdate::Charge(Charge::Total(total)) => self.held_total = Some(total),
            update => self.push(update, at),
        }
    }

    fn advance_subagent(&mut self, index: usize) {
        let Subagent { transcript, nesting, next_at } = &mut self.active[index];
        let at = *next_at;
        let update = transcript.next().map(|(update, _)| update);
        let mut updates = update
            .map(|update| nesting.nest(update, transcript.assignment(), &mut self.delegations))
            .unwrap_or_default();
        match transcript.next_at() {
            Some(later) => *next_at = later.max(at),
            None => {
                let mut subagent = self.active.remove(index);
                self.problems.take_from(subagent.transcript.problems());
                updates.extend(subagent.nesting.end());
            }
        }
        if let Some(total) = &mut self.held_total {
            total.at = total.at.max(Some(at));
        }
        updates.into_iter().for_each(|update| self.push(update, at));
    }

    fn release_total(&mut self) -> bool {
        let Some(total) = self.held_total.take() else { return false };
        self.ready.push_back((AgentUpdate::Charge(Charge::Total(total)), total.at.unwrap_or_default()));
        true
    }

    fn push(&mut self, update: AgentUpdate, at: Timestamp) {
        if !self.files.subagents.is_empty() {
            self.delegations.learn(&update);
        }
        self.ready.push_back((update, at));
    }
}

impl Iterator for SessionReader<'_> {
    type Item = Dated;

    fn next(&mut self) -> Option<Dated> {
        while self.ready.is_empty() && self.advance() {}
        self.ready.pop_front()
    }
}
