//! Why a worktree cannot be made, archived, restored or deleted.

use std::io;
use std::path::PathBuf;

use autopilot_hub_core::Error;
use autopilot_text::plain::first_characters;
use autopilot_text::redact::redact;

use autopilot_git::command::GitError;

/// In characters, of what git or a hook said.
const CAUSE_LENGTH: usize = 1_000;

pub(super) type Result<T> = std::result::Result<T, WorktreeError>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WorktreeError {
    #[error("There is no folder at {0:?} on the hub's machine. Give the whole path of a git repository.")]
    NoFolder(String),
    #[error("{0:?} is not in a git repository. Choose another folder, or run `git init` and commit there.")]
    NoRepository(String),
    #[error(
        "{0:?} has no commit yet, so a worktree has nothing to start from. Commit first, or work in the checkout itself."
    )]
    NoCommit(String),
    #[error(
        "{0:?} is a bare repository, which has no files to work on. Start the task in a new worktree, or give one of its worktrees."
    )]
    Bare(String),
    #[error("The repository has no branch or commit named {0:?}. Check the name, or fetch it first.")]
    UnknownBase(String),
    #[error("Git does not allow {0:?} as the name of a branch. Choose a name such as fix-rounding.")]
    BadBranch(String),
    #[error(
        "The branch {0:?} cannot be made, since {1:?} exists. Choose another name, or leave the name out. To go on from that one, give it as the base."
    )]
    BranchExists(String, String),
    #[error(
        "The branch {0:?} cannot be made, since another task has {1:?}, and needs it if it is restored. Choose another name, or delete that task."
    )]
    BranchReserved(String, String),
    #[error(
        "Worktrees cannot be made in {0:?}, as it {1}. Set worktree_folder in settings.json to another folder."
    )]
    BadRoot(PathBuf, &'static str),
    #[error("Something else is at {0:?}, where the task's worktree belongs. Move it away, and try again.")]
    PlaceTaken(PathBuf),
    #[error(
        "The task's worktree holds another worktree, at {0:?}. Use `git worktree move` or `git worktree remove` on that one first."
    )]
    HoldsWorktree(PathBuf),
    #[error(
        "{0:?} is no longer a worktree of its repository, so there is no telling which of its files hold work. Run `git worktree repair` there, or delete the task whatever it holds, which leaves a folder that is not its worktree to you."
    )]
    Disconnected(PathBuf),
    #[error("The task's repository is no longer at {0:?}. Put it back there, and try again.")]
    RepositoryGone(String),
    #[error("The task's worktree was moved to {to:?}. Use `git worktree move` to put it back at {from:?}.")]
    Moved { from: PathBuf, to: PathBuf },
    #[error("Tasks need git, which cannot be run ({0}). Install it, and put it on the PATH.")]
    NoGit(io::Error),
    #[error("The disk is full ({0}). Free some space, and try again.")]
    DiskFull(String),
    #[error("Git failed ({0}). Correct that, and try again.")]
    Git(String),
    #[error(
        "The files of the task's worktree cannot be changed ({0}). Check their permissions, and try again."
    )]
    Io(io::Error),
}

impl From<GitError> for WorktreeError {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Missing(cause) => Self::NoGit(cause),
            GitError::Failed(words) => {
                let is_full = ["No space left on device", "Disk quota exceeded"]
                    .iter()
                    .any(|sign| words.contains(sign));
                let cause = first_characters(&redact(&words), CAUSE_LENGTH).to_owned();
                if is_full { Self::DiskFull(cause) } else { Self::Git(cause) }
            }
        }
    }
}

impl From<io::Error> for WorktreeError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull(error.to_string()),
            _ => Self::Io(error),
        }
    }
}

impl From<WorktreeError> for Error {
    fn from(error: WorktreeError) -> Self {
        use WorktreeError as E;
        let text = error.to_string();
        match error {
            E::NoFolder(_)
            | E::NoRepository(_)
            | E::NoCommit(_)
            | E::Bare(_)
            | E::UnknownBase(_)
            | E::BadBranch(_) => Self::Unusable(text),
            E::BranchExists(..)
            | E::BranchReserved(..)
            | E::PlaceTaken(_)
            | E::HoldsWorktree(_)
            | E::Disconnected(_)
            | E::RepositoryGone(_)
            | E::Moved { .. } => Self::Obstructed(text),
            E::BadRoot(..) | E::NoGit(_) | E::DiskFull(_) | E::Git(_) | E::Io(_) => Self::Unavailable(text),
        }
    }
}
