//! Commits chosen files, through the user's configuration and hooks.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;

use autopilot_protocol::checkout::Commit;
use autopilot_protocol::review::{ObjectId, Span};

use crate::changes::{edits, tree_changes};
use crate::checkout::Checkout;
use crate::error::{Error, Result, refuse};
use crate::index::{ScratchIndex, copy_index, open_index};
use crate::obstacles;
use crate::path::null_terminated;

/// What else is staged stays staged, and out of the commit.
pub async fn commit(checkout: &Checkout, order: &Commit) -> Result<ObjectId> {
    obstacles::require_none(checkout)?;
    let chosen: HashSet<_> = order.paths.iter().map(|path| checkout.path(path)).collect::<Result<_>>()?;
    let parent = checkout.commit_of("HEAD").await?;
    let head = checkout.or_empty(parent.clone()).await?;
    let mut changes = tree_changes(checkout, &Span { from: head.clone(), to: order.tree.clone() }).await?;
    changes.retain(|change| chosen.contains(&change.path));
    if changes.is_empty() {
        return refuse("There is nothing to commit.");
    }
    let edits = edits(&changes);
    let index = ScratchIndex::copy_of_users(checkout)?;
    index.read_tree(&head).await?;
    index.set(&edits).await?;

    // On top of another commit, this index would take that one back.
    if checkout.commit_of("HEAD").await? != parent {
        return refuse("Nothing was committed, since another commit was made just now. Try again.");
    }
    // Git goes on if the hub is killed. An index that lacked the commit's files would then seem to revert them.
    let unstaged = ScratchIndex::copy_of_users(checkout)?;
    edits.apply(checkout.git(&[])).await?;
    let read_index = || {
        let mut bytes = Vec::new();
        open_index(checkout, &checkout.git_folder.join("index"))?.read_to_end(&mut bytes).map(|_| bytes)
    };
    let staged = read_index()?;
    let command =
        checkout.git_as_user(&["commit", "--quiet", "--file=-"]).env("GIT_INDEX_FILE", index.path());
    let committed = command
        .input(order.message.as_str())
        .attempt("Git or one of its hooks refused, so nothing was committed.");
    if let Err(refusal) = committed.await {
        if read_index()? == staged {
            put_index_back(checkout, &unstaged)?;
        }
        return Err(refusal);
    }

    let commit = checkout.commit_of("HEAD").await?.ok_or(Error::Unreadable)?;
    // A hook may have changed what was committed, as a formatter does.
    let committed = tree_changes(checkout, &Span { from: head, to: commit.clone() }).await?;
    let paths = null_terminated(changes.iter().chain(&committed).map(|change| &change.path));
    let reset = checkout.git(&[
        "--literal-pathspecs",
        "reset",
        "--quiet",
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ]);
    if let Err(error) = reset.input(paths).run().await {
        tracing::warn!(%error, "the index lacks what a hook changed in a commit");
    }
    Ok(commit)
}

/// It takes git's own lock, so it never crosses another git.
fn put_index_back(checkout: &Checkout, copy: &ScratchIndex) -> Result<()> {
    let index = checkout.git_folder.join("index");
    if !copy.path().exists() {
        return Ok(fs::remove_file(index)?);
    }
    let lock = checkout.git_folder.join("index.lock");
    let mut file = File::create_new(&lock)?;
    let written = copy_index(&mut open_index(checkout, &copy.path())?, &mut file)
        .and_then(|()| fs::rename(&lock, index));
    if written.is_err() {
        fs::remove_file(lock)?;
    }
    Ok(written?)
}
