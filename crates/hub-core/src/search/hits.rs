//! Turns matches into hits, one for each entry.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Record;
use autopilot_protocol::search::{Hit, HitKind, SearchResults};

use super::query::Query;
use super::snippet::Snippet;
use super::{passages, snippet};
use crate::error::Result;
use crate::ids::{RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::passages::{Found, Index};

/// A task's other hits come after those of all other tasks, so that no one session fills the screen.
const FIRST_HITS_PER_TASK: usize = 3;

/// Where a hit is.
struct Place {
    room: RoomNumber,
    task: Option<TaskNumber>,
    seq: u64,
    at: Timestamp,
}

pub(super) struct Hits<'a> {
    db: &'a dyn Database,
    query: &'a Query,
    limit: usize,
    reader: tables::imported::Reader,
    seen_passages: HashSet<i64>,
    seen_entries: HashSet<(RoomNumber, Option<TaskNumber>, u64)>,
    counts: HashMap<TaskNumber, usize>,
    put_off: Vec<(Index, Found)>,
    /// Up to one more than the limit.
    list: Vec<Hit>,
}

impl<'a> Hits<'a> {
    pub(super) fn new(db: &'a dyn Database, query: &'a Query, limit: usize) -> Self {
        Self {
            db,
            query,
            limit,
            reader: tables::imported::Reader::default(),
            seen_passages: HashSet::new(),
            seen_entries: HashSet::new(),
            counts: HashMap::new(),
            put_off: Vec::new(),
            list: Vec::new(),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.list.len() > self.limit
    }

    /// Adds a hit if the title has all the query's terms.
    pub(super) fn offer_title(&mut self, task: TaskNumber, title: &str, at: Timestamp) -> Result<()> {
        if self.is_full() || !snippet::has_all_terms(title, self.query) {
            return Ok(());
        }
        let agent = tables::tasks::get(self.db, task)?.agent;
        let place = Place { room: agent.room, task: Some(task), seq: 0, at };
        self.push(&place, &agent.name, HitKind::Title, snippet::around(title, self.query))
    }

    pub(super) fn offer(&mut self, index: Index, found: Found) -> Result<()> {
        if !self.seen_passages.insert(found.id) {
            return Ok(());
        }
        if found
            .task
            .and_then(|task| self.counts.get(&task))
            .is_some_and(|count| *count >= FIRST_HITS_PER_TASK)
        {
            self.put_off.push((index, found));
            return Ok(());
        }
        self.add(index, &found)
    }

    pub(super) fn finish(mut self) -> Result<SearchResults> {
        for (index, found) in std::mem::take(&mut self.put_off) {
            if self.is_full() {
                break;
            }
            self.add(index, &found)?;
        }
        let has_more = self.is_full();
        self.list.truncate(self.limit);
        Ok(SearchResults { hits: self.list, has_more, is_indexing: false })
    }

    fn add(&mut self, index: Index, found: &Found) -> Result<()> {
        let record = match found.task.filter(|_| found.is_imported) {
            Some(task) => self.reader.record(self.db, task, found.seq)?,
            None => tables::records::get(self.db, found.room, found.seq)?,
        };
        let Some(record) = record else { return Ok(()) };
        if !self.seen_entries.insert((found.room, found.task, entry_of(&record))) {
            return Ok(());
        }
        let passages = passages::of(&record);
        let in_index = passages.iter().filter(|passage| passage.index() == index);
        let snippets = in_index.map(|passage| (passage.kind, snippet::around(&passage.text, self.query)));
        // Among equals the first passage wins, so that a command does over its description.
        let Some((kind, snippet)) = snippets.min_by_key(|(_, snippet)| Reverse(snippet.terms_found)) else {
            return Ok(());
        };
        let seq = match &record {
            Record::ToolCall { call } => call.root_seq.unwrap_or(call.call_seq),
            _ => entry_of(&record),
        };
        self.push(
            &Place { room: found.room, task: found.task, seq, at: found.at },
            record.agent(),
            kind,
            snippet,
        )
    }

    fn push(&mut self, place: &Place, sender: &str, kind: HitKind, snippet: Snippet) -> Result<()> {
        let room = tables::rooms::get(self.db, place.room)?;
        let (task, title, agent) = match place.task {
            Some(number) => {
                *self.counts.entry(number).or_default() += 1;
                let task = tables::tasks::get(self.db, number)?;
                let title = task.title.unwrap_or_else(|| task.agent.name.clone());
                (Some(task.id), title, task.program.unwrap_or(task.agent.name))
            }
            None => (None, room.name.clone(), sender.to_owned()),
        };
        self.list.push(Hit {
            task,
            title,
            kind,
            snippet: snippet.text,
            at: place.at,
            marks: snippet.marks,
            room_id: room.id,
            room: room.name,
            agent,
            seq: place.seq,
        });
        Ok(())
    }
}

/// The first record of the message or the call.
fn entry_of(record: &Record) -> u64 {
    match record {
        Record::Message(message) => message.first_seq.unwrap_or(message.seq),
        Record::ToolCall { call } => call.call_seq,
        _ => record.seq(),
    }
}
