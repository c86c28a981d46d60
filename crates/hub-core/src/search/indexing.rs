//! Adds records to the indexes.
//!
//! A live record is not indexed as it is stored, since FTS5 would write a segment for each. Each room remembers how
//! far it is indexed, and the embedder catches up now and then, and before a search.

use autopilot_protocol::room::Record;

use super::{passages, words};
use crate::error::Result;
use crate::ids::{AgentRef, RoomNumber, TaskNumber};
use crate::sql::Database;
use crate::tables;
use crate::tables::passages::{Entry, Index, Source};
use crate::transaction::Transaction;

/// Few enough that no post is kept waiting.
const RECORDS_AT_ONCE: u64 = 500;
const BYTES_AT_ONCE: usize = 512 * 1024;
/// A longer text makes several entries, since a Durable Object takes no large value. A hit has all its words in one.
const ENTRY_BYTES: usize = 512 * 1024;
/// This fits an entry even once its letters are set apart.
const PIECE_BYTES: usize = ENTRY_BYTES / 2;

/// Whether some room has records that [`index_some`] has yet to see.
pub fn is_behind(db: &dyn Database) -> Result<bool> {
    Ok(tables::passages::room_behind(db)?.is_some())
}

/// Indexes some records, and says whether more are left.
pub fn index_some(tx: &mut Transaction) -> Result<bool> {
    while let Some((room, indexed_seq)) = tables::passages::room_behind(tx.db)? {
        let (records, reached_seq) =
            tables::records::indexable_after(tx.db, room, indexed_seq, RECORDS_AT_ONCE, BYTES_AT_ONCE)?;
        let mut entries = Vec::new();
        // A frame that is no known record has nothing to find.
        for record in records.iter().filter_map(|record| record.parse().ok()) {
            let source = Source { room, task: task_of(tx.db, room, &record)?, is_imported: false };
            entries.extend(entries_of(&record).into_iter().map(|entry| (source, entry)));
        }
        tables::passages::insert(tx.db, &entries)?;
        tables::passages::set_indexed_seq(tx.db, room, reached_seq)?;
        if !records.is_empty() {
            return is_behind(tx.db);
        }
    }
    Ok(false)
}

/// What `record` adds to each index. This reads no database, so an import does it beside the writer.
pub(crate) fn entries_of(record: &Record) -> Vec<Entry> {
    let passages = passages::of(record);
    let at = record.created_at().unwrap_or_default();
    let mut entries = Vec::new();
    for index in [Index::Said, Index::Output] {
        let mut texts = vec![String::new()];
        let of_index = passages.iter().filter(|passage| passage.index() == index);
        for piece in of_index.flat_map(|passage| pieces(&passage.text)).map(words::separate) {
            match texts.last_mut().filter(|text| text.len() + piece.len() < ENTRY_BYTES) {
                Some(text) => text.extend([&piece, "\n"]),
                None => texts.push(piece.into_owned()),
            }
        }
        for text in texts.into_iter().filter(|text| !text.trim().is_empty()) {
            entries.push(Entry { index, seq: record.seq(), at, parts: words::parts_of_names(&text), text });
        }
    }
    entries
}

/// `text` in parts that end between words, where it has any.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = text.floor_char_boundary(PIECE_BYTES);
        if end < text.len() {
            end =
                text[..end].rfind(|letter| !words::is_in_word(letter)).filter(|end| *end > 0).unwrap_or(end);
        }
        let (piece, rest) = text.split_at(end);
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

fn task_of(db: &dyn Database, room: RoomNumber, record: &Record) -> Result<Option<TaskNumber>> {
    let task = tables::tasks::of_agent(db, &AgentRef::new(room, record.agent()))?.map(|(task, _)| task);
    // A person's message to the room, or an agent's from before its first event, is its room's alone.
    match task {
        Some(task) if tables::task_records::contains(db, task, record.seq())? => Ok(Some(task)),
        _ => Ok(None),
    }
}
