//! What removing a worktree puts at stake, and removing it for good.

use std::fs;
use std::io;
use std::path::Path;

use autopilot_git::command::{self as git, git, git_text};
use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_protocol::task::Removal;

use super::contents::Contents;
use super::error::{Result, WorktreeError};
use super::manifest::Manifest;
use super::places::Places;
use super::source::{commit_of, count_commits};
use super::{pin, tracked};
use crate::file_tree;

pub(crate) async fn assess(layout: &WorktreeLayout) -> Result<Removal> {
    let places = Places::of(layout);
    places.require_unmoved()?;
    let mut removal = Removal::default();
    let head = if places.is_archived() {
        places.require_repository()?;
        let manifest = Manifest::read(&places)?.ok_or(WorktreeError::Disconnected(places.archive.clone()))?;
        removal.uncommitted_files = manifest.uncommitted_files;
        removal.unmerged_commits = manifest.nested_commits;
        manifest.head
    } else if places.files.exists() {
        let Contents { ignored, uncommitted_files, nested_commits } = Contents::of(&places).await?;
        removal = Removal { ignored, uncommitted_files, unmerged_commits: nested_commits };
        commit_of(&places.files, "HEAD").await
    } else if places.state.is_dir() {
        let staged =
            git(&places.state, &["diff-index", "-z", "--cached", "--name-only", "HEAD", "--"]).await?;
        removal.uncommitted_files = tracked::items(&staged).count() as u64;
        commit_of(&places.state, "HEAD").await
    } else {
        None
    };
    if places.has_repository() {
        removal.unmerged_commits += count_own_commits(layout, &places, head).await?;
    }
    Ok(removal)
}

/// The commits of the task's branch and of `head` that no other branch, remote branch or tag has.
async fn count_own_commits(layout: &WorktreeLayout, places: &Places, head: Option<String>) -> Result<u64> {
    let tip = own_tip(layout, places).await;
    let exclusion = format!("--exclude={}", layout.branch);
    let mut revisions: Vec<_> = head.iter().chain(&tip).map(String::as_str).collect();
    revisions.push("--not");
    revisions.extend(tip.is_some().then_some(exclusion.as_str()));
    revisions.extend(["--branches", "--remotes", "--tags"]);
    count_commits(&places.repository, &revisions).await
}

/// The last commit of the branch that the hub made, if the task left it there.
///
/// A branch of that name at any other commit has someone else's work, or is another branch altogether.
pub(super) async fn own_tip(layout: &WorktreeLayout, places: &Places) -> Option<String> {
    let tip = commit_of(&places.repository, &format!("refs/heads/{}", layout.branch)).await?;
    let is_own = if places.is_archived() {
        Manifest::read(places).ok()??.own_tip? == tip
    } else {
        tip == layout.base_commit || has_been_at(&places.state, &tip).await
    };
    is_own.then_some(tip)
}

async fn has_been_at(state: &Path, commit: &str) -> bool {
    let log = git_text(state, &["rev-list", "--walk-reflogs", "HEAD", "--"]).await.unwrap_or_default();
    log.lines().any(|id| id == commit) || commit_of(state, "HEAD").await.as_deref() == Some(commit)
}

/// Removes the worktree, its archive and its branch, whatever they hold. What has taken the place of one stays.
pub(crate) async fn delete(layout: &WorktreeLayout) -> Result<()> {
    let places = Places::of(layout);
    let owns_branch = places.moved_to().is_none() && own_tip(layout, &places).await.is_some();
    let removed = places.clone();
    file_tree::in_background(move || remove_folders(&removed)).await?;
    if !places.has_repository() {
        return Ok(());
    }
    pin::unpin(&places).await?;
    let deletion = ["branch", "--delete", "--force", "--", &layout.branch];
    // Git refuses if the user has checked the branch out. Then it is theirs.
    if owns_branch && let Err(error) = git::run(git::in_folder(&places.repository).args(deletion), &[]).await
    {
        tracing::info!(%error, "a deleted task's branch was left as it is");
    }
    Ok(())
}

fn remove_folders(places: &Places) -> io::Result<()> {
    let owns_state = !places.archived_state().is_dir() && places.moved_to().is_none();
    if !places.is_archived() {
        if places.is_linked() {
            empty_worktree(&places.files)?;
        }
        file_tree::remove_if_empty(&places.files);
    }
    if owns_state {
        file_tree::remove_folder(&places.state)?;
    }
    file_tree::remove_folder(&places.archive)?;
    file_tree::remove_folder(&places.scratch)?;
    // The folder of the repository's worktrees comes last, as the folder of its archives lies in it.
    for parent in [&places.state, &places.scratch, &places.archive, &places.files]
        .into_iter()
        .filter_map(|path| path.parent())
    {
        file_tree::remove_if_empty(parent);
    }
    Ok(())
}

/// The link goes last, so that after a failure the next try still knows the folder for the task's.
fn empty_worktree(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            file_tree::remove_folder(&entry.path())?;
        } else if entry.file_name() != ".git" {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_file(folder.join(".git"))
}
