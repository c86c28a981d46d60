//! Asks git which checkout a folder is in. None of this runs on the writer thread.

use std::path::Path;

use autopilot_git::command::{GitError, current_branch, git_text};
use autopilot_hub_core::terminals::WorkingFolder;
use autopilot_hub_core::{Result, tasks};
use autopilot_protocol::task::Checkout;

use crate::store::Store;

/// `None` if the folder is gone or is in no repository, or if git cannot be run.
pub(crate) async fn find(folder: &str) -> Option<Checkout> {
    try_find(folder).await.ok().flatten()
}

/// The folder that stands for the repository which `folder` is in, if it is in one.
pub async fn main_folder(folder: &Path) -> Option<String> {
    Some(find(folder.to_str()?).await?.main_folder().to_owned())
}

/// Fails only if git cannot be run.
async fn try_find(folder: &str) -> Result<Option<Checkout>, GitError> {
    let folder = Path::new(folder);
    if !folder.is_absolute() {
        return Ok(None);
    }
    let (paths, branch) = futures::join!(
        git_text(folder, &["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]),
        current_branch(folder),
    );
    let paths = match paths {
        Ok(paths) => paths,
        Err(GitError::Failed(_)) => return Ok(None),
        Err(missing) => return Err(missing),
    };
    let Some((worktree, repository)) = paths.split_once('\n') else { return Ok(None) };
    let home = home_of(repository).await;
    Ok(Some(Checkout { repository: repository.to_owned(), worktree: worktree.to_owned(), branch, home }))
}

/// The [`Checkout::home`] of the repository with this common folder.
pub(crate) async fn home_of(repository: &str) -> Option<String> {
    if repository.ends_with("/.git") {
        return None;
    }
    let git_folder = Path::new(repository);
    let home = match git_text(git_folder, &["config", "--local", "core.worktree"]).await {
        // A submodule's git folder names its checkout.
        Ok(checkout) => git_folder.join(checkout).canonicalize().ok(),
        // A bare repository is often hidden in a folder that links to it and holds its worktrees.
        Err(_) => git_folder.parent().filter(|parent| links_to(parent, git_folder)).map(Path::to_owned),
    };
    Some(home.as_deref().and_then(Path::to_str).unwrap_or(repository).to_owned())
}

fn links_to(folder: &Path, git_folder: &Path) -> bool {
    let link = std::fs::read_to_string(folder.join(".git")).unwrap_or_default();
    let target =
        link.strip_prefix("gitdir: ").and_then(|target| folder.join(target.trim()).canonicalize().ok());
    target.is_some_and(|target| target == git_folder)
}

pub(crate) async fn working_folder(folder: &str) -> WorkingFolder {
    if !Path::new(folder).is_absolute() {
        return WorkingFolder::unknown();
    }
    WorkingFolder { path: folder.to_owned(), checkout: find(folder).await }
}

/// Looks up the checkouts of tasks from before they were stored. Without git, they wait for the next start.
pub(crate) async fn resolve_pending(store: &Store) -> Result<()> {
    for folder in store.read(tasks::pending_folders).await? {
        let Ok(checkout) = try_find(&folder).await else { break };
        store.write(move |tx| tasks::resolve_pending(tx, &folder, checkout.as_ref())).await?;
    }
    Ok(())
}
