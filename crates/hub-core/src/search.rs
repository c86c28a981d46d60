//! Finds words in all that was said and done.
//!
//! What people and agents wrote has one index, and what tools printed has another. The first is asked first,
//! so a word in a prompt is never buried under the builds that printed it.

mod indexing;
mod passages;
mod query;
mod snippet;
mod words;

use std::cmp::Reverse;
use std::collections::HashSet;

use autopilot_protocol::room::Record;
use autopilot_protocol::search::{Hit, SearchQuery, SearchResults};

pub(crate) use self::indexing::entries_of;
pub use self::indexing::{index_some, is_behind};
use self::query::Query;
use crate::caller::Caller;
use crate::error::Result;
use crate::sql::Database;
use crate::tables;
use crate::tables::passages::{Filter, Found, Index};

/// One call can have several records with the same words, of which only one makes a hit.
const CANDIDATES_PER_HIT: usize = 4;

/// The hits in the caller's rooms. Whole words come before beginnings of words, and among equals the latest first.
pub fn search(db: &dyn Database, caller: &Caller, request: &SearchQuery) -> Result<SearchResults> {
    let filter = Filter {
        room: request.room_id.as_ref().map(|id| tables::rooms::find(db, caller, id)).transpose()?,
        agent: request.agent.as_deref(),
        since: request.since,
        until: request.until,
    };
    let limit = request.limit.unwrap_or(SearchQuery::DEFAULT_LIMIT).min(SearchQuery::MAX_LIMIT) as usize;
    let page_size = (limit + 1) * CANDIDATES_PER_HIT;
    let query = Query::parse(&request.text);
    let mut results = SearchResults::default();
    let mut reader = tables::imported::Reader::default();
    let mut seen_passages = HashSet::new();
    let mut seen_entries = HashSet::new();
    for index in [Index::Said, Index::Output] {
        for expression in query.expressions() {
            let find =
                |below| tables::passages::matching(db, caller, index, &expression, &filter, below, page_size);
            for found in in_pages(find, page_size) {
                let found = found?;
                if !seen_passages.insert(found.id) {
                    continue;
                }
                let record = match found.task.filter(|_| found.is_imported) {
                    Some(task) => reader.record(db, task, found.seq)?,
                    None => tables::records::get(db, found.room, found.seq)?,
                };
                let Some(record) = record else { continue };
                if !seen_entries.insert((found.room, found.task, entry_of(&record))) {
                    continue;
                }
                if results.hits.len() == limit {
                    return Ok(SearchResults { has_more: true, ..results });
                }
                results.hits.extend(hit(db, &found, &record, index, &query)?);
            }
        }
    }
    Ok(results)
}

/// All that `find` gives, each page with its latest first. A page is read only once the one before is used up.
fn in_pages(
    find: impl Fn(Option<i64>) -> Result<Vec<Found>>,
    page_size: usize,
) -> impl Iterator<Item = Result<Found>> {
    let mut page = Vec::new();
    let mut below = None;
    let mut has_more = true;
    std::iter::from_fn(move || {
        if page.is_empty() && has_more {
            page = match find(below) {
                Ok(page) => page,
                Err(error) => return Some(Err(error)),
            };
            has_more = page.len() == page_size;
            below = page.last().map(|found: &Found| found.id);
            page.sort_by_key(|found| (found.at, found.id));
        }
        page.pop().map(Ok)
    })
}

/// The first record of the message or the call.
fn entry_of(record: &Record) -> u64 {
    match record {
        Record::Message(message) => message.first_seq.unwrap_or(message.seq),
        Record::ToolCall { call } => call.call_seq,
        _ => record.seq(),
    }
}

fn hit(
    db: &dyn Database,
    found: &Found,
    record: &Record,
    index: Index,
    query: &Query,
) -> Result<Option<Hit>> {
    let passages = passages::of(record);
    let in_index = passages.iter().filter(|passage| passage.index() == index);
    let snippets = in_index.map(|passage| (passage.kind, snippet::around(&passage.text, query)));
    // Among equals the first passage wins, so that a command does over its description.
    let Some((kind, snippet)) = snippets.min_by_key(|(_, snippet)| Reverse(snippet.terms_found)) else {
        return Ok(None);
    };
    let room = tables::rooms::get(db, found.room)?;
    let (task, title, agent) = match found.task.map(|task| tables::tasks::get(db, task)).transpose()? {
        Some(task) => {
            let title = task.title.unwrap_or_else(|| task.agent.name.clone());
            (Some(task.id), title, task.program.unwrap_or(task.agent.name))
        }
        None => (None, room.name.clone(), record.agent().to_owned()),
    };
    let seq = match record {
        Record::ToolCall { call } => call.root_seq.unwrap_or(call.call_seq),
        _ => entry_of(record),
    };
    Ok(Some(Hit {
        task,
        title,
        kind,
        snippet: snippet.text,
        at: found.at,
        marks: snippet.marks,
        room_id: room.id,
        room: room.name,
        agent,
        seq,
    }))
}
