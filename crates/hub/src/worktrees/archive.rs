//! Puts a worktree away, and brings it back.
//!
//! Work is moved and never converted: the worktree's folder and git's state for it go into the archive as they are,
//! so a file of any size or kind, a nested repository and a half-done merge all come back the same. Only then are
//! the files deleted that git is known to have. Whichever step is cut short, restoring finishes or undoes it.

use std::fs;
use std::path::Path;

use autopilot_hub_core::tasks::WorktreeLayout;

use super::contents::{self, Contents};
use super::error::{Result, WorktreeError};
use super::manifest::{self, Manifest};
use super::places::Places;
use super::source::commit_of;
use super::{create, pin, removal, tracked};
use crate::file_tree::{self, in_background};
use autopilot_git::command::{self as git, current_branch, git};

/// How a worktree came to be there.
#[derive(Debug, PartialEq)]
pub(crate) enum Restored {
    WasThere,
    /// It is back, without its ignored files. The remark tells the user of anything else that differs.
    Anew {
        remark: Option<String>,
    },
}

/// Removes the worktree from its place and from git's list, and keeps all but its ignored files.
pub(crate) async fn archive(layout: &WorktreeLayout) -> Result<()> {
    let places = Places::of(layout);
    if places.is_archived() || !(places.files.exists() || places.state.exists()) {
        return Ok(());
    }
    // The folder may have been deleted by hand, and git still have what was staged in it.
    restore(layout).await?;
    let contents = Contents::of(&places).await?;
    let outcome = put_away(layout, &places, contents).await;
    if outcome.is_err()
        && let Err(error) = restore(layout).await
    {
        tracing::warn!(%error, path = layout.path, "a worktree is half archived, until it is restored");
    }
    outcome
}

async fn put_away(layout: &WorktreeLayout, places: &Places, contents: Contents) -> Result<()> {
    let head = commit_of(&places.files, "HEAD").await;
    let entries = tracked::entries(&places.files).await?;
    let clean_files = match head {
        Some(_) => tracked::clean_files(&places.files, &entries).await?,
        None => Vec::new(),
    };
    let manifest = Manifest {
        version: manifest::VERSION,
        branch: current_branch(&places.files).await,
        uncommitted_files: contents.uncommitted_files,
        nested_commits: contents.nested_commits,
        own_tip: removal::own_tip(layout, places).await,
        clean_files: clean_files.iter().map(|file| file.name.clone()).collect(),
        head,
    };
    fs::create_dir_all(&places.archive)?;
    manifest.write(places)?;
    pin::pin(places, manifest.head.as_deref(), &entries).await?;
    let places = places.clone();
    let moving = move || {
        move_out(&places)?;
        // Nothing can fail from here on, so a worktree that stays has lost nothing.
        contents::remove_ignored(&places.archived_files(), &contents.ignored);
        tracked::delete_unchanged(&places.archived_files(), &clean_files);
        Ok(())
    };
    Ok(in_background(moving).await?)
}

fn move_out(places: &Places) -> std::io::Result<()> {
    fs::rename(&places.files, places.archived_files())?;
    file_tree::move_folder(&places.state, &places.archived_state())?;
    file_tree::remove_if_empty(&places.repository.join("worktrees"));
    Ok(())
}

fn move_in(places: &Places) -> std::io::Result<()> {
    if places.archived_state().is_dir() {
        file_tree::remove_folder(&places.state)?;
        fs::create_dir_all(places.repository.join("worktrees"))?;
        file_tree::move_folder(&places.archived_state(), &places.state)?;
    }
    // A git that was killed leaves this, and none can have run here since.
    let lock = places.state.join("index.lock");
    if lock.exists() {
        fs::remove_file(lock)?;
    }
    fs::rename(places.archived_files(), &places.files)
}

/// Makes sure that the worktree is in its place: from the archive, or else from what git still has of it.
pub(crate) async fn restore(layout: &WorktreeLayout) -> Result<Restored> {
    let places = Places::of(layout);
    places.require_unmoved()?;
    file_tree::remove_if_empty(&places.files);
    let is_archived = places.is_archived();
    let is_there = file_tree::exists(&places.files);
    if is_archived && is_there {
        return Err(WorktreeError::PlaceTaken(places.files));
    }
    if !is_archived && !is_there {
        return make_again(layout, &places).await;
    }
    let Some(manifest) = Manifest::read(&places)? else {
        return if is_there {
            Ok(Restored::WasThere)
        } else {
            Err(WorktreeError::Disconnected(places.archive))
        };
    };
    places.require_repository()?;
    if is_archived {
        let places = places.clone();
        in_background(move || move_in(&places)).await?;
    }
    if let Err(error) = tracked::check_out_missing(&places.files, manifest.clean_files.clone()).await {
        in_background(move || move_out(&places)).await?;
        return Err(error);
    }
    let remark = rejoin_branch(&places, &manifest).await?;
    file_tree::remove_folder(&places.archive)?;
    places.archive.parent().map(file_tree::remove_if_empty);
    pin::unpin(&places).await?;
    Ok(Restored::Anew { remark })
}

/// The user may have deleted the branch meanwhile, added to it, checked it out elsewhere, or given its name to another.
async fn rejoin_branch(places: &Places, manifest: &Manifest) -> Result<Option<String>> {
    let (Some(branch), Some(head)) = (&manifest.branch, &manifest.head) else { return Ok(None) };
    let full_name = format!("refs/heads/{branch}");
    let Some(tip) = commit_of(&places.repository, &full_name).await else {
        create::make_branch(&places.repository, branch, head).await?;
        return Ok(Some(format!("The branch {branch} had been deleted, so it was made again.")));
    };
    let listing = git(&places.repository, &["worktree", "list", "--porcelain", "-z"]).await?;
    let line = format!("branch {full_name}");
    if tip == *head && tracked::items(&listing).filter(|item| *item == line.as_bytes()).count() == 1 {
        return Ok(None);
    }
    // The files and the index are those of `head`. Under a later commit they would seem to undo it.
    change(&places.files, &["update-ref", "--no-deref", "HEAD", head]).await?;
    if git(&places.repository, &["merge-base", "--is-ancestor", head, &tip]).await.is_err() {
        return Ok(Some(format!(
            "The worktree is as it was archived, but on no branch, since {branch} no longer has the task's commits. \
             Use `git switch` there to give it one."
        )));
    }
    Ok(Some(match change(&places.files, &["switch", "--quiet", "--no-guess", "--", branch]).await {
        Ok(()) => format!(
            "The branch {branch} changed while the task was archived, and the worktree has that change."
        ),
        Err(error) => format!(
            "The worktree is as it was archived, but on no branch, since git would not switch to {branch} ({error}). \
             Use `git switch` there to give it one."
        ),
    }))
}

async fn change(folder: &Path, arguments: &[&str]) -> std::result::Result<(), git::GitError> {
    git::run(git::in_folder(folder).args(arguments), &[]).await.map(drop)
}

/// For a worktree whose folder was deleted by hand.
async fn make_again(layout: &WorktreeLayout, places: &Places) -> Result<Restored> {
    places.require_repository()?;
    fs::create_dir_all(&places.files)?;
    let outcome =
        if places.state.is_dir() { fill_from_index(places).await } else { add_again(layout, places).await };
    if let Err(error) = outcome {
        file_tree::remove_folder(&places.files)?;
        return Err(error);
    }
    let remark = "The worktree's folder had been deleted, so it was made again from what git had of it.";
    Ok(Restored::Anew { remark: Some(remark.to_owned()) })
}

async fn fill_from_index(places: &Places) -> Result<()> {
    fs::write(places.files.join(".git"), format!("gitdir: {}\n", places.state.display()))?;
    Ok(change(&places.files, &["checkout-index", "--index", "--all"]).await?)
}

async fn add_again(layout: &WorktreeLayout, places: &Places) -> Result<()> {
    if commit_of(&places.repository, &format!("refs/heads/{}", layout.branch)).await.is_none() {
        create::make_branch(&places.repository, &layout.branch, &layout.base_commit).await?;
    }
    create::check_out(layout).await
}
