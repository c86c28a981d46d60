//! Commits a task's files, merges it, and brings it up to date.

use std::collections::BTreeSet;

use autopilot_git::name_some;
use autopilot_hub_core::review;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{Commit, Merge, Merged, Update};
use autopilot_protocol::review::{ObjectId, Span};
use autopilot_protocol::room::Invalid;
use autopilot_text::numbers::count;

use super::choice::{self, Authorship};
use super::{TaskReview, following, undo};

/// In bytes.
const MESSAGE_LIMIT: usize = 64 * 1024;

pub(super) async fn commit(
    review: &TaskReview,
    message: String,
    paths: Option<Vec<String>>,
    seen: Option<ObjectId>,
) -> Result<String> {
    if message.trim().is_empty() || message.len() > MESSAGE_LIMIT {
        return Err(Invalid::new(
            "message",
            format!("must be text of 1 byte to {} KiB", MESSAGE_LIMIT >> 10),
        )
        .into());
    }
    let look = following::look(review).await?;
    let tree = look.tree;
    let uncommitted = choice::changed_in(review, vec![Span { from: look.head, to: tree.clone() }]).await?;
    let left_out = look.standing.left_out.iter().filter(|_| paths.is_none());
    let left_out: Vec<_> = left_out.map(|file| &file.path).collect();
    let paths = match paths {
        Some(named) => choice::among(&uncommitted, &named)?,
        None if review.task.worktree.is_some() => uncommitted.into_iter().collect(),
        None => own_among(review, uncommitted).await?,
    };
    if let Some(seen) = seen {
        let changed = choice::changed_in(review, vec![Span { from: seen, to: tree.clone() }]).await?;
        let unseen: Vec<_> = paths.iter().filter(|path| changed.contains(*path)).collect();
        if !unseen.is_empty() {
            return Err(Error::Obstructed(format!(
                "Nothing was committed, since {} changed after you looked. Look again, and then commit.",
                name_some(&unseen)
            )));
        }
    }
    let files = name_some(&paths);
    let commit = review.ask(Commit { tree, paths, message }).await?;
    let mut summary = format!("Committed {files} as {}.", commit.short());
    if !left_out.is_empty() {
        summary +=
            &format!("\nNo checkpoint holds {}, so add those with git if they belong.", name_some(&left_out));
    }
    Ok(summary)
}

/// In a shared checkout, what to commit unasked is only what cannot be anyone else's.
async fn own_among(review: &TaskReview, uncommitted: BTreeSet<String>) -> Result<Vec<String>> {
    let (own, doubtful) = match choice::authorship(review).await? {
        Some(Authorship { own, doubtful }) => (&own & &uncommitted, &doubtful & &uncommitted),
        None => (uncommitted.clone(), uncommitted),
    };
    if doubtful.is_empty() {
        return Ok(own.into_iter().collect());
    }
    Err(Error::Obstructed(format!(
        "Nothing was committed, since the changes to {} may not all be the task's. Name the files to commit, of {}.",
        name_some(&Vec::from_iter(doubtful)),
        name_some(&Vec::from_iter(own))
    )))
}

pub(super) async fn merge(review: &TaskReview) -> Result<String> {
    // A task counts as merged only if it was seen with commits of its own before.
    let uncommitted = following::look(review).await?.standing.uncommitted_files;
    let _merging = review.reviews.merging.lock().await;
    let Merged { base, commits, moves_submodules } = review.ask(Merge {}).await?;
    let mut summary = format!("Merged {} into {base}.", count(commits, "commit"));
    if uncommitted > 0 {
        summary += &format!("\nThat leaves out {}.", count(uncommitted, "uncommitted file"));
    }
    Ok(summary + submodule_remark(moves_submodules))
}

pub(super) async fn update(review: &TaskReview) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let current = undo::snapshot(review).await?.tree;
    let Merged { base, commits, moves_submodules } = review.ask(Update { current }).await?;
    if commits == 0 {
        return Ok(format!("The task has all commits of {base} already."));
    }
    let commits = count(commits, "commit");
    let note = format!(
        "Note from Autopilot: the user merged {commits} of {base} into this branch, so files may have changed on disk."
    );
    review.write(move |tx, task| review::tell_agent(tx, task, &note)).await?;
    Ok(format!("Brought in {commits} from {base}.{}", submodule_remark(moves_submodules)))
}

fn submodule_remark(moves_submodules: bool) -> &'static str {
    if moves_submodules {
        "\nThat moves a submodule, so run `git submodule update` there before the next commit."
    } else {
        ""
    }
}
