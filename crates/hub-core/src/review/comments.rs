//! Comments on lines, until they are sent.

use autopilot_protocol::review::NewComment;
use autopilot_protocol::room::Invalid;

use super::state::touch;
use crate::error::{Error, Result};
use crate::ids::TaskNumber;
use crate::tables;
pub use crate::tables::line_comments::{StoredComment, all};
use crate::transaction::Transaction;

const GONE: Error = Error::Conflict("That comment is gone: it was sent or deleted first.");

pub fn add(tx: &mut Transaction, task: TaskNumber, comment: &StoredComment) -> Result<()> {
    check(&comment.text)?;
    if tables::line_comments::count(tx.db, task)? >= NewComment::COUNT_LIMIT {
        return Err(Error::Obstructed(format!(
            "The task has {} comments, which is the most. Send those first.",
            NewComment::COUNT_LIMIT
        )));
    }
    tables::line_comments::insert(tx.db, task, comment)?;
    touch(tx, task)
}

pub fn edit(tx: &mut Transaction, task: TaskNumber, id: u64, text: &str) -> Result<()> {
    check(text)?;
    if !tables::line_comments::set_text(tx.db, task, id, text)? {
        return Err(GONE);
    }
    touch(tx, task)
}

/// It fails if one is gone, so that two screens cannot both send it.
pub fn delete(tx: &mut Transaction, task: TaskNumber, ids: &[u64]) -> Result<()> {
    for id in ids {
        if !tables::line_comments::delete(tx.db, task, *id)? {
            return Err(GONE);
        }
    }
    touch(tx, task)
}

fn check(text: &str) -> Result<(), Invalid> {
    if text.trim().is_empty() {
        Err(Invalid::new("text", "must not be empty"))
    } else if text.chars().count() > NewComment::TEXT_LIMIT {
        Err(Invalid::new("text", format!("must be at most {} characters", NewComment::TEXT_LIMIT)))
    } else {
        Ok(())
    }
}
