//! Changes a task's review, and tells everyone.

use autopilot_protocol::Timestamp;
use autopilot_protocol::review::{ChangeSummary, CheckOutcome, CheckStatus};
use autopilot_text::redact::redact;

use crate::change::Change;
use crate::error::Result;
use crate::ids::TaskNumber;
use crate::tables;
use crate::tables::reviews::{ReviewState, Summary};
use crate::transaction::Transaction;

/// If `change` changes nothing, nobody is told.
pub fn update<T>(
    tx: &mut Transaction,
    task: TaskNumber,
    change: impl FnOnce(&mut ReviewState) -> T,
) -> Result<T> {
    let stored = tables::reviews::get(tx.db, task)?;
    let mut state = stored.clone();
    let outcome = change(&mut state);
    if state != stored {
        store(tx, task, state)?;
    }
    Ok(outcome)
}

/// For a change to a part of the review that is stored elsewhere, or not at all.
pub fn touch(tx: &mut Transaction, task: TaskNumber) -> Result<()> {
    store(tx, task, tables::reviews::get(tx.db, task)?)
}

fn store(tx: &mut Transaction, task: TaskNumber, mut state: ReviewState) -> Result<()> {
    state.revision += 1;
    tables::reviews::put(tx.db, task, &state, &summarize(&state))?;
    tx.announce(Change::TaskChanged(task));
    Ok(())
}

fn summarize(state: &ReviewState) -> Summary {
    let look = state.look.as_ref();
    let pull_request = state.pull_request.as_ref().map(|pull_request| pull_request.summary());
    let was_merged_there = state.is_merged_on_forge();
    Summary {
        lines: look.map(|look| look.standing.lines),
        check: look.map(|_| state.check_run().map_or(CheckStatus::None, |run| run.status())),
        changes: ChangeSummary {
            revision: state.revision,
            files: look.map(|look| look.standing.files),
            conflicts_with_base: look.is_some_and(|look| !look.base_conflicts.is_empty())
                && !was_merged_there,
            is_merged: was_merged_there || look.is_some_and(|look| look.standing.is_merged),
            pull_request,
        },
    }
}

pub fn mark_viewed(tx: &mut Transaction, task: TaskNumber, path: &str, version: Option<&str>) -> Result<()> {
    tables::viewed_files::set(tx.db, task, path, version)?;
    touch(tx, task)
}

/// The agent gets `text` before its next prompt, so that being told starts no turn.
pub fn tell_agent(tx: &Transaction, task: TaskNumber, text: &str) -> Result<()> {
    tables::agent_notes::append(tx.db, task, &redact(text))
}

/// For a hub that starts. Nobody follows the checks that the last one began.
pub fn recover(tx: &mut Transaction, now: Timestamp) -> Result<()> {
    for task in tables::reviews::with_running_check(tx.db)? {
        update(tx, task, |state| {
            if let Some(check) = &mut state.check {
                check.outcome = Some(CheckOutcome::Lost);
                check.ended_at = Some(now);
            }
        })?;
    }
    Ok(())
}
