//! Deletes in small steps.
//!
//! SQLite logs every page that it zeroes, so deleting a large room at once would need as much free space as the room
//! has, and stall every post meanwhile. The embedder gives each step a commit of its own, and returns the space.

use serde::{Deserialize, Serialize};

use crate::change::Change;
use crate::error::Result;
use crate::ids::TaskNumber;
use crate::sql::Database;
use crate::tables;
use crate::tables::preferences::Preference;
use crate::tables::purge::Scope;
use crate::transaction::Transaction;

/// Of each search index, in one step.
const PAGES_PER_MERGE: i64 = 200;

/// An index only marks a deleted passage, and keeps its words until all of it is merged anew.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Compaction {
    Due,
    Running,
    Done,
}

/// Deletes some of what a task holds. Call it until it returns false, and then delete the task itself.
pub fn empty_task(tx: &mut Transaction, task: TaskNumber) -> Result<bool> {
    let has_more = tables::purge::delete_some(tx.db, Scope::Task(task))?;
    note_deletion(tx.db)?;
    Ok(has_more)
}

/// Whether [`step`] has work.
pub fn is_due(db: &dyn Database) -> Result<bool> {
    Ok(tables::purge::abandoned_room(db)?.is_some() || compaction(db)? != Compaction::Done)
}

/// Goes on with the rooms that were deleted, and then with the search indexes. Call it until it returns false.
pub fn step(tx: &mut Transaction) -> Result<bool> {
    if let Some(room) = tables::purge::abandoned_room(tx.db)? {
        if !tables::purge::delete_some(tx.db, Scope::Room(room))? {
            tables::purge::delete_room(tx.db, room)?;
            tx.announce(Change::RoomPurged);
        }
        note_deletion(tx.db)?;
        return Ok(true);
    }
    let next = match compaction(tx.db)? {
        Compaction::Done => return Ok(false),
        // A merge that is under way has already copied some of the words that have been deleted since.
        Compaction::Due if tables::passages::merge(tx.db, PAGES_PER_MERGE)? => Compaction::Due,
        Compaction::Due => {
            tables::passages::merge(tx.db, -PAGES_PER_MERGE)?;
            Compaction::Running
        }
        Compaction::Running if tables::passages::merge(tx.db, PAGES_PER_MERGE)? => Compaction::Running,
        Compaction::Running => Compaction::Done,
    };
    tables::preferences::set(tx.db, Preference::Compaction, &next)?;
    tables::originals::count_erasure(tx.db)?;
    Ok(true)
}

pub(crate) fn note_deletion(db: &dyn Database) -> Result<()> {
    tables::preferences::set(db, Preference::Compaction, &Compaction::Due)?;
    tables::originals::count_erasure(db)
}

#[cfg(test)]
pub(crate) fn is_merging(db: &dyn Database) -> Result<bool> {
    Ok(compaction(db)? == Compaction::Running)
}

fn compaction(db: &dyn Database) -> Result<Compaction> {
    Ok(tables::preferences::get(db, Preference::Compaction)?.unwrap_or(Compaction::Done))
}
