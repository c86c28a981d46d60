//! Decides what undoing a turn takes back.

use std::collections::BTreeSet;

use autopilot_protocol::checkout::UndoStep;
use autopilot_protocol::review::Coverage;

use super::subject::Subject;
use crate::error::{Error, Result};
use crate::sql::Database;
use crate::tables;
pub use crate::tables::undos::{Undo, all, pop, push};

/// The turns to take back.
#[derive(Debug, Default)]
pub struct Rewind {
    /// The latest first, and only those that changed a file.
    pub turns: Vec<u64>,
    /// One for each turn.
    pub steps: Vec<UndoStep>,
    /// The other tasks that worked in the checkout during them.
    pub others: BTreeSet<String>,
}

impl Rewind {
    pub fn label(&self) -> String {
        match self.turns[..] {
            [last, .., first] => format!("turns {first} to {last}"),
            [only] => format!("turn {only}"),
            [] => "no turn".to_owned(),
        }
    }
}

pub(super) fn undone_turns(undos: &[Undo]) -> BTreeSet<u64> {
    undos.iter().filter(|undo| undo.is_finished).flat_map(|undo| undo.turns.iter().copied()).collect()
}

/// The turns from `first` on that are over. With no `first`, it is the last that changed a file and is not undone.
pub fn rewind(db: &dyn Database, task: &Subject, first: Option<u64>) -> Result<Rewind> {
    let count = task.turn_count;
    if let Some(first) = first.filter(|first| !(1..=count).contains(first)) {
        return Err(no_such_turn(first, count));
    }
    let undone = undone_turns(&all(db, task.number)?);
    let mut rewind = Rewind::default();
    for turn in (first.unwrap_or(1)..=count).rev().filter(|turn| !undone.contains(turn)) {
        let record = tables::checkpoints::get(db, task.number, turn)?;
        let coverage = record.as_ref().map_or(Coverage::Missing, |record| record.coverage);
        match record {
            Some(record) if record.awaits_end() || (record.after.is_some() && record.files == 0) => {}
            Some(record) if coverage.allows_undo() => {
                let Some((before, after)) = record.before.zip(record.after) else { continue };
                rewind.turns.push(turn);
                rewind.steps.push(UndoStep { before, after: after.tree });
                rewind.others.extend(record.others);
                if first.is_none() {
                    break;
                }
            }
            _ => {
                let caveat = coverage.caveat().unwrap_or_default();
                return Err(Error::Obstructed(format!(
                    "Nothing was put back, because of turn {turn}. {caveat}"
                )));
            }
        }
    }
    if rewind.turns.is_empty() {
        return Err(Error::Conflict(
            "There is nothing to undo: no such turn changed a file that is still changed.",
        ));
    }
    Ok(rewind)
}

pub fn no_such_turn(turn: u64, count: u64) -> Error {
    Error::Unusable(match count {
        0 => "The task has had no turn yet.".to_owned(),
        _ => format!("The task has no turn {turn}. Its turns count from 1 to {count}."),
    })
}
