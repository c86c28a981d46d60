//! Whether a task's agent can work where it did.

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::task::Task;

/// An agent whose folder was deleted under it would go on, and fail at whatever it tried.
pub(super) fn require_reachable(task: &Task) -> Result<()> {
    if task.is_only_imported() {
        return require_imported_folder(task);
    }
    let folder = task.folder.as_deref().filter(|_| task.worktree.is_some() && task.archived_at.is_none());
    match folder.filter(|folder| !std::path::Path::new(folder).is_dir()) {
        Some(folder) => Err(Error::Obstructed(format!(
            "The task's worktree is no longer at {folder:?}. Restore the task to make it again."
        ))),
        None => Ok(()),
    }
}

/// A program finds a session by the folder that it ran in.
fn require_imported_folder(task: &Task) -> Result<()> {
    match &task.folder {
        Some(folder) if std::path::Path::new(folder).is_dir() => Ok(()),
        Some(folder) => Err(Error::Obstructed(format!(
            "This session ran in {folder:?}, which is gone. Make that folder again to resume it."
        ))),
        None => {
            Err(Error::Conflict("This session's files do not say where it ran, so it cannot be resumed."))
        }
    }
}
