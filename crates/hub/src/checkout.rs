//! Asks git which checkout a folder is in. None of this runs on the writer thread.

use std::path::Path;

use autopilot_hub_core::terminals::WorkingFolder;
use autopilot_hub_core::{Result, tasks};
use autopilot_protocol::task::Checkout;

use crate::git::{GitError, current_branch, git_text};
use crate::store::Store;

/// `None` if the folder is gone or is in no repository, or if git cannot be run.
pub(crate) async fn find(folder: &str) -> Option<Checkout> {
    try_find(folder).await.ok().flatten()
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
    Ok(paths.split_once('\n').map(|(worktree, repository)| Checkout {
        repository: repository.to_owned(),
        worktree: worktree.to_owned(),
        branch,
    }))
}

/// Sessions that name no whole path share the room of the root folder.
pub(crate) async fn working_folder(folder: &str) -> WorkingFolder {
    let path = if Path::new(folder).is_absolute() { folder } else { "/" };
    WorkingFolder { path: path.to_owned(), checkout: find(folder).await }
}

/// Looks up the checkouts of tasks from before they were stored. Without git, they wait for the next start.
pub(crate) async fn resolve_pending(store: &Store) -> Result<()> {
    for folder in store.read(tasks::pending_folders).await? {
        let Ok(checkout) = try_find(&folder).await else { break };
        store.write(move |tx| tasks::resolve_pending(tx, &folder, checkout.as_ref())).await?;
    }
    Ok(())
}
