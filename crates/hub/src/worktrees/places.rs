//! Where the parts of a worktree are, in use and archived.

use std::path::{Path, PathBuf};

use autopilot_hub_core::tasks::WorktreeLayout;

use super::error::{Result, WorktreeError};

#[derive(Clone)]
pub(crate) struct Places {
    /// Git's common folder.
    pub repository: PathBuf,
    pub files: PathBuf,
    /// The worktree's own folder inside git's, with its `HEAD`, its index and any merge that is under way.
    pub state: PathBuf,
    /// It lies beside the worktree, so that moving files there takes neither time nor space.
    pub archive: PathBuf,
    /// For the temporary files of a git that runs in the task's sandbox.
    pub scratch: PathBuf,
    /// The ref that keeps an archived worktree's objects from `git gc`.
    pub pin: String,
}

impl Places {
    pub(crate) fn of(layout: &WorktreeLayout) -> Self {
        let files = PathBuf::from(&layout.path);
        let name = files.file_name().unwrap_or_default();
        Self {
            repository: PathBuf::from(&layout.repository),
            state: Path::new(&layout.repository).join("worktrees").join(name),
            archive: files.with_file_name(".archived").join(name),
            scratch: files.with_file_name(".scratch").join(name),
            pin: format!("refs/autopilot/archived/{}", name.display()),
            files,
        }
    }

    pub(super) fn archived_files(&self) -> PathBuf {
        self.archive.join("files")
    }

    pub(super) fn archived_state(&self) -> PathBuf {
        self.archive.join("git")
    }

    pub(super) fn has_repository(&self) -> bool {
        self.repository.join("HEAD").is_file()
    }

    pub(super) fn require_repository(&self) -> Result<()> {
        if self.has_repository() {
            return Ok(());
        }
        Err(WorktreeError::RepositoryGone(self.repository.display().to_string()))
    }

    /// Where the worktree is now, if the user has moved it with `git worktree move`. Its state is then theirs.
    pub(super) fn moved_to(&self) -> Option<PathBuf> {
        let link = std::fs::read_to_string(self.state.join("gitdir")).ok()?;
        let folder = self.state.join(link.trim_end_matches('\n')).canonicalize().ok()?.parent()?.to_owned();
        (folder != self.files).then_some(folder)
    }

    pub(super) fn require_unmoved(&self) -> Result<()> {
        self.moved_to().map_or(Ok(()), |to| Err(WorktreeError::Moved { from: self.files.clone(), to }))
    }

    pub(super) fn is_archived(&self) -> bool {
        self.archived_files().is_dir()
    }

    /// Whether the folder at the worktree's path is the worktree, and not something else that was put there.
    pub(super) fn is_linked(&self) -> bool {
        let Ok(link) = std::fs::read_to_string(self.files.join(".git")) else { return false };
        let Some(target) = link.trim_end().strip_prefix("gitdir: ") else { return false };
        // Once the repository is gone, only the text is left to compare.
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        !self.files.is_symlink() && real(self.files.join(target)) == real(self.state.clone())
    }

    /// Without its link, git would take the folder for part of whatever repository lies above it.
    pub(super) fn require_connected(&self) -> Result<()> {
        self.require_repository()?;
        if self.is_linked() && self.state.is_dir() {
            return Ok(());
        }
        Err(WorktreeError::Disconnected(self.files.clone()))
    }
}
