//! The folders in which git itself must run in a sandbox.
//!
//! Whoever writes a worktree can have git run a program there: by a hook's folder, a filter's script, or a nested
//! repository's settings. No list of those would stay whole, so every git that starts in such a folder is confined.
//! The register is the process's own, so that no caller can forget to pass it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;
use tempfile::TempDir;
use tokio::process::Command;

static CONFINED: RwLock<BTreeMap<PathBuf, Arc<dyn Confinement>>> = RwLock::new(BTreeMap::new());

pub trait Confinement: Send + Sync {
    /// Git with no arguments yet, inside the sandbox.
    fn git(&self) -> Command;

    /// A folder that this git can write, and the agent cannot. It may not exist yet.
    fn scratch(&self) -> &Path;

    /// The one branch that is the agent's.
    fn branch(&self) -> &str;

    /// The files of the user's settings for git, which the sandbox shows.
    fn settings_files(&self) -> &[PathBuf];
}

/// From now on, this holds for `folders`, for its scratch folder, and for all that lies in them. Links must be resolved.
pub fn confine(folders: impl IntoIterator<Item = PathBuf>, confinement: &Arc<dyn Confinement>) {
    let folders = folders.into_iter().chain([confinement.scratch().to_owned()]);
    CONFINED.write().extend(folders.map(|folder| (folder, Arc::clone(confinement))));
}

pub fn of(folder: &Path) -> Option<Arc<dyn Confinement>> {
    let confined = CONFINED.read();
    if confined.is_empty() {
        return None;
    }
    let find = |folder: &Path| folder.ancestors().find_map(|ancestor| confined.get(ancestor).cloned());
    // A link may lead out of such a folder, or into it.
    find(folder).or_else(|| find(&folder.canonicalize().ok()?))
}

/// A temporary folder that a git which runs in `folder` can use.
pub fn temporary_folder(folder: &Path, prefix: &str) -> io::Result<TempDir> {
    match of(folder) {
        Some(confinement) => {
            std::fs::create_dir_all(confinement.scratch())?;
            TempDir::with_prefix_in(prefix, confinement.scratch())
        }
        None => TempDir::with_prefix(prefix),
    }
}
