//! What removing a worktree puts at stake, and removing it for good.

use std::path::Path;

use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_protocol::task::Removal;

use super::error::{Result, WorktreeError};
use super::manifest::Manifest;
use super::pin;
use super::places::Places;
use super::source::commit_of;
use super::tracked::{self, Entry};
use crate::file_tree;
use crate::git::{self, git, git_text};

pub(crate) async fn assess(layout: &WorktreeLayout) -> Result<Removal> {
    let places = Places::of(layout);
    places.require_unmoved()?;
    let mut removal = Removal::default();
    let head = if let Some(manifest) = Manifest::read(&places)?.filter(|_| places.archived_files().is_dir()) {
        places.require_repository()?;
        removal.uncommitted_files = manifest.uncommitted_files;
        removal.unmerged_commits = manifest.submodule_commits;
        manifest.head
    } else if places.files.exists() {
        places.require_connected()?;
        let entries = tracked::entries(&places.files).await?;
        removal.ignored = ignored(&places.files).await?;
        removal.uncommitted_files = count_uncommitted(&places.files).await?;
        removal.unmerged_commits = count_submodule_commits(&places.files, &entries).await?;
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
        removal.unmerged_commits += count_own_commits(&places.repository, &layout.branch, head).await?;
    }
    Ok(removal)
}

async fn ignored(worktree: &Path) -> Result<Vec<String>> {
    let question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listing = git(worktree, &question).await?;
    Ok(tracked::items(&listing).map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}

pub(super) async fn count_uncommitted(worktree: &Path) -> Result<u64> {
    let question =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
    Ok(tracked::items(&git(worktree, &question).await?).count() as u64)
}

/// A worktree has its own copy of each submodule, and a commit that was not pushed from there is nowhere else.
pub(super) async fn count_submodule_commits(worktree: &Path, entries: &[Entry]) -> Result<u64> {
    let mut total = 0;
    for name in entries.iter().filter(|entry| entry.is_submodule()).filter_map(Entry::name) {
        let folder = worktree.join(name);
        if folder.join(".git").exists() {
            total += count_commits(&folder, &["--all", "--not", "--remotes", "--tags"]).await?;
        }
    }
    Ok(total)
}

/// The commits of `branch` and of `head` that no other branch, remote branch or tag has.
async fn count_own_commits(repository: &Path, branch: &str, head: Option<String>) -> Result<u64> {
    let tip = commit_of(repository, &format!("refs/heads/{branch}")).await;
    let exclusion = format!("--exclude={branch}");
    let mut revisions: Vec<_> = head.iter().chain(&tip).map(String::as_str).collect();
    revisions.extend(["--not", &exclusion, "--branches", "--remotes", "--tags"]);
    count_commits(repository, &revisions).await
}

async fn count_commits(folder: &Path, revisions: &[&str]) -> Result<u64> {
    let count = git_text(folder, &[&["rev-list", "--count"], revisions, &["--"]].concat()).await?;
    count.parse().map_err(|_| WorktreeError::Git(format!("it counted {count:?} commits")))
}

/// Removes the worktree, its archive and the branch that the hub made, whatever they hold.
pub(crate) async fn delete(layout: &WorktreeLayout) -> Result<()> {
    let places = Places::of(layout);
    let mut folders = vec![places.files.clone(), places.archive.clone()];
    folders.extend(places.moved_to().is_none().then(|| places.state.clone()));
    let removing = move || {
        folders.iter().try_for_each(|folder| file_tree::remove_folder(folder))?;
        // The folder of the repository's worktrees comes last, as the folder of its archives lies in it.
        for parent in folders.iter().rev().filter_map(|folder| folder.parent()) {
            file_tree::remove_if_empty(parent);
        }
        Ok(())
    };
    file_tree::in_background(removing).await?;
    if !places.has_repository() {
        return Ok(());
    }
    pin::unpin(&places).await?;
    let mut command = git::in_folder(&places.repository);
    // Git refuses if the branch is gone, or if the user has checked it out. Then it is theirs.
    if let Err(error) =
        git::run(command.args(["branch", "--delete", "--force", "--", &layout.branch]), &[]).await
    {
        tracing::info!(%error, "a deleted task's branch was left as it is");
    }
    Ok(())
}
