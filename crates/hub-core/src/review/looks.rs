//! Decides from what a task's changes count.

use autopilot_protocol::checkout::Observation;
use autopilot_protocol::review::{Coverage, LineCount, Span, Standing};

use super::subject::Subject;
use crate::error::Result;
use crate::sql::Database;
use crate::tables;
use crate::tables::reviews::Look;

/// The look that `seen` amounts to. Its files and lines are those of the `last` look, and are to be counted
/// again if the span is another.
pub fn interpret(db: &dyn Database, task: &Subject, last: Option<&Look>, seen: Observation) -> Result<Look> {
    let Observation { snapshot, head, branch, uncommitted_files, base, .. } = seen;
    // A branch that never had a commit is in its base too, so only a change tells that it was merged.
    let merged = last.filter(|last| {
        let had_commits =
            last.standing.is_merged || last.standing.base.as_ref().is_some_and(|base| base.ahead > 0);
        had_commits
            && last.head == head
            && last.tree == snapshot.tree
            && base.as_ref().is_some_and(|base| base.branch.ahead == 0)
    });
    let from = match (&task.worktree, merged, &base) {
        (Some(_), Some(last), _) => last.standing.span.from.clone(),
        (Some(_), None, Some(base)) => base.fork.clone(),
        (Some(own), None, None) => own.layout.base_commit.parse().unwrap_or_else(|_| head.clone()),
        // What was uncommitted in a shared checkout before the task began is not the task's.
        (None, ..) => {
            match tables::checkpoints::first(db, task.number)?.and_then(|(_, record)| record.before) {
                Some(before) => before.tree,
                None if task.turn_count == 0 => snapshot.tree.clone(),
                None => head.clone(),
            }
        }
    };
    let standing = Standing {
        span: Span { from, to: snapshot.tree.clone() },
        files: last.map_or(0, |last| last.standing.files),
        lines: last.map_or_else(LineCount::default, |last| last.standing.lines),
        uncommitted_files,
        branch,
        base: base.as_ref().map(|base| base.branch.clone()),
        is_merged: merged.is_some() || base.as_ref().is_some_and(|base| base.has_the_changes),
        left_out: snapshot.left_out,
    };
    let fork = base.as_ref().map(|base| base.fork.clone());
    Ok(Look {
        standing,
        tree: snapshot.tree,
        head,
        fork,
        is_shared: task.worktree.is_none(),
        base_conflicts: base.map(|base| base.conflicts).unwrap_or_default(),
    })
}

/// What the user must know about where the task's changes count from.
pub fn base_caveat(db: &dyn Database, task: &Subject) -> Result<Option<&'static str>> {
    if task.worktree.is_some() || task.turn_count == 0 {
        return Ok(None);
    }
    Ok(match tables::checkpoints::first(db, task.number)? {
        Some((1, record)) if record.coverage != Coverage::LateStart => None,
        Some((2.., record)) if record.coverage != Coverage::LateStart => {
            Some("The task's first turns have no checkpoint, so their changes are missing here.")
        }
        _ => Some(
            "The task's start has no checkpoint, so this counts from a commit, and may show changes from before.",
        ),
    })
}
