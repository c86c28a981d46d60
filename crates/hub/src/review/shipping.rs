//! Commits a task's files, merges it, and brings it up to date.

use std::collections::BTreeSet;

use autopilot_git::name_some;
use autopilot_hub_core::review::{self, checkpoints, looks};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{Commit, ListPaths, Merge, Merged, Update};
use autopilot_protocol::review::{ObjectId, Span};
use autopilot_protocol::room::Invalid;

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
    let tree = look.standing.span.to;
    let uncommitted = review.ask(ListPaths(Span { from: look.head, to: tree.clone() })).await?;
    if let Some(seen) = seen {
        let mut changed = review.ask(ListPaths(Span { from: seen, to: tree.clone() })).await?;
        changed.retain(|path| paths.as_ref().is_none_or(|paths| paths.contains(path)));
        if !changed.is_empty() {
            return Err(Error::Obstructed(format!(
                "Nothing was committed, since {} changed after you looked. Look again, and then commit.",
                name_some(&changed)
            )));
        }
    }
    let left_out = look.standing.left_out.iter().filter(|_| paths.is_none());
    let left_out: Vec<_> = left_out.map(|file| &file.path).collect();
    let paths = match paths {
        Some(named) => among(uncommitted, &named)?,
        None if review.task.worktree.is_some() => uncommitted,
        None => own_among(review, uncommitted).await?,
    };
    let files = name_some(&paths);
    let commit = review.ask(Commit { tree, paths, message }).await?;
    let mut summary = format!("Committed {files} as {}.", commit.short());
    if !left_out.is_empty() {
        summary +=
            &format!(" No checkpoint holds {}, so add those with git if they belong.", name_some(&left_out));
    }
    Ok(summary)
}

/// The uncommitted files that are `named`, or lie in a folder that is.
fn among(uncommitted: Vec<String>, named: &[String]) -> Result<Vec<String>> {
    let all = BTreeSet::from_iter(uncommitted);
    let mut chosen = BTreeSet::new();
    for name in named {
        let folder = format!("{}/", name.trim_end_matches('/'));
        let within = all.range(folder.clone()..).take_while(|path| path.starts_with(&folder));
        // A file that has taken a folder's place is chosen by itself.
        let found: Vec<_> = all.get(name).map_or_else(|| within.collect(), |path| vec![path]);
        if found.is_empty() {
            return Err(Error::Unusable(format!(
                "Nothing was committed, since {name:?} has no uncommitted change. Paths start at the top of the checkout."
            )));
        }
        chosen.extend(found.into_iter().cloned());
    }
    Ok(chosen.into_iter().collect())
}

/// In a shared checkout, what to commit unasked is only what cannot be anyone else's.
async fn own_among(review: &TaskReview, mut uncommitted: Vec<String>) -> Result<Vec<String>> {
    let records = review.read(|db, task| checkpoints::since(db, task.number, 1)).await?;
    let was_alone = records.iter().all(|(_, record)| record.others.is_empty());
    match own_paths(review).await?.filter(|_| was_alone) {
        Some(own) => uncommitted.retain(|path| own.contains(path)),
        None if uncommitted.is_empty() => {}
        None => {
            return Err(Error::Obstructed(format!(
                "Nothing was committed, since some changes in this checkout may not be the task's. \
                 Name the files to commit, of {}.",
                name_some(&uncommitted)
            )));
        }
    }
    Ok(uncommitted)
}

/// The paths that changed during the task's turns, if that is known.
pub(super) async fn own_paths(review: &TaskReview) -> Result<Option<BTreeSet<String>>> {
    review
        .read(|db, task| match looks::base_caveat(db, task)? {
            Some(_) => Ok(None),
            None => checkpoints::paths_since(db, task.number, 1),
        })
        .await
}

pub(super) async fn merge(review: &TaskReview) -> Result<String> {
    // A task counts as merged only if it was seen with commits of its own before.
    let uncommitted = following::look(review).await?.standing.uncommitted_files;
    let _merging = review.reviews.merging.lock().await;
    let Merged { base, commits } = review.ask(Merge {}).await?;
    let mut summary = format!("Merged {} into {base}.", count(commits, "commit"));
    if uncommitted > 0 {
        summary += &format!(" That leaves out {}.", count(uncommitted, "uncommitted file"));
    }
    Ok(summary)
}

pub(super) async fn update(review: &TaskReview) -> Result<String> {
    let _checkpointing = review.tracker.checkpointing.lock().await;
    let current = undo::snapshot(review).await?.tree;
    let Merged { base, commits } = review.ask(Update { current }).await?;
    let commits = count(commits, "commit");
    let note = format!(
        "Note from Autopilot: the user merged {commits} of {base} into this branch, so files may have changed on disk."
    );
    review.write(move |tx, task| review::tell_agent(tx, task, &note)).await?;
    Ok(format!("Brought in {commits} from {base}."))
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
