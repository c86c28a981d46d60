//! A review as the API gives it.

use std::collections::BTreeMap;

use autopilot_protocol::arguments::shorten;
use autopilot_protocol::review::{Access, Conflict, Coverage, Operation, Review, TurnChanges};
use autopilot_protocol::task::Turn;

use super::subject::{Subject, subject};
use super::undos;
use crate::error::Result;
use crate::sql::Database;
use crate::tables;
use crate::tables::checkpoints::TurnRecord;
use crate::tables::reviews::ReviewState;

/// `access` and `operation` are the embedder's to know.
pub fn view(
    db: &dyn Database,
    task: &Subject,
    access: Option<Access>,
    operation: Option<Operation>,
) -> Result<Review> {
    let mut state = tables::reviews::get(db, task.number)?;
    if state.is_merged_on_forge()
        && let Some(look) = &mut state.look
    {
        look.standing.is_merged = true;
        look.base_conflicts.clear();
    }
    let skipped = task.turn_count.saturating_sub(Review::TURN_LIMIT);
    let mut records: BTreeMap<_, _> =
        tables::checkpoints::since(db, task.number, skipped + 1)?.into_iter().collect();
    let undos = tables::undos::all(db, task.number)?;
    let undone = undos::undone_turns(&undos);
    let may_come = access.is_some() && task.is_followed;
    let turns = tables::turns::after(db, task.number, skipped, Review::TURN_LIMIT)?.into_iter().map(|turn| {
        let record = records.remove(&turn.number);
        let is_pending = match &record {
            Some(record) => record.awaits_end() && (access.is_some() || turn.is_open()),
            None => may_come && turn.number == task.turn_count,
        };
        let is_undone = undone.contains(&turn.number);
        turn_changes(turn, record, is_pending, is_undone)
    });
    Ok(Review {
        turns: turns.collect(),
        viewed: tables::viewed_files::all(db, task.number)?,
        comment_count: tables::line_comments::count(db, task.number)?,
        conflicts: conflicts(db, task, &state)?,
        check: state.check_run(),
        redo: undos.last().map(|undo| undo.label.clone()),
        is_shared: task.worktree.is_none(),
        revision: state.revision,
        standing: state.look.map(|look| look.standing),
        problem: state.problem,
        reviewed: state.reviewed,
        pull_request: state.pull_request,
        access,
        operation,
    })
}

fn turn_changes(turn: Turn, record: Option<TurnRecord>, is_pending: bool, is_undone: bool) -> TurnChanges {
    let finished = record.filter(|record| !record.awaits_end());
    let TurnRecord { coverage, files, lines, others, .. } = finished.unwrap_or_else(|| {
        TurnRecord::new(None, if is_pending { Coverage::Pending } else { Coverage::Missing })
    });
    let Turn { number, prompt, prompt_seq, first_seq, last_seq, .. } = turn;
    let prompt = prompt.map(|prompt| shorten(&prompt));
    TurnChanges { number, prompt, prompt_seq, first_seq, last_seq, coverage, files, lines, others, is_undone }
}

fn conflicts(db: &dyn Database, task: &Subject, state: &ReviewState) -> Result<Vec<Conflict>> {
    let mut conflicts = Vec::new();
    if let Some(look) = state.look.as_ref().filter(|look| !look.base_conflicts.is_empty())
        && let Some(base) = &look.standing.base
    {
        conflicts.push(Conflict { task: None, name: base.name.clone(), files: look.base_conflicts.clone() });
    }
    for (other, files) in tables::conflicts::of(db, task.number)? {
        let Subject { id, name, agent, .. } = subject(db, other)?;
        // Siblings have one prompt, and so often one title.
        let name = if name == task.name { format!("{name} ({})", agent.name) } else { name };
        conflicts.push(Conflict { task: Some(id), name, files });
    }
    Ok(conflicts)
}
