//! Finds the repository that a typed path is in, and its remote.

use std::path::{Path, PathBuf};

use autopilot_explore::GitHub;
use autopilot_git::command::{GitError, git_text};
use autopilot_hub_core::Error;
use autopilot_protocol::repo::{RepoName, Target};

use crate::environment::expand_home;

#[derive(Debug, thiserror::Error)]
pub(super) enum FolderError {
    #[error("There is no folder at {0:?}. Check the path, or give owner/name for a repository on GitHub.")]
    Missing(PathBuf),
    #[error("{0:?} is not a git repository. Choose a folder that is, or run \"git init\" in it.")]
    NotARepository(PathBuf),
    #[error(transparent)]
    Git(#[from] GitError),
}

impl From<FolderError> for Error {
    fn from(error: FolderError) -> Self {
        Self::Unusable(error.to_string())
    }
}

#[derive(Clone)]
pub(super) struct Folder {
    /// The top of its files, with no link in its path.
    pub root: PathBuf,
    /// If so, `root` is git's own folder, and the files are only in commits.
    pub is_bare: bool,
}

/// The repository that `folder` is in.
pub(crate) async fn enclosing_repository(folder: &Path) -> Option<Target> {
    Some(Target::Folder(Folder::around(folder).await.ok()?.root.to_str()?.to_owned()))
}

impl Folder {
    pub(super) async fn open(typed: &str, starting_folder: &Path) -> Result<Self, FolderError> {
        let from_url =
            || url::Url::parse(typed).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
        let path = from_url().unwrap_or_else(|| starting_folder.join(expand_home(typed.as_ref())));
        Self::around(&std::path::absolute(&path).unwrap_or(path)).await
    }

    async fn around(folder: &Path) -> Result<Self, FolderError> {
        if !folder.is_dir() {
            return Err(FolderError::Missing(folder.to_owned()));
        }
        match git_text(folder, &["rev-parse", "--show-toplevel"]).await {
            Err(GitError::Failed(message)) if message.contains("not a git repository") => {
                Err(FolderError::NotARepository(folder.to_owned()))
            }
            Err(GitError::Failed(_)) => Ok(Self {
                root: git_text(folder, &["rev-parse", "--absolute-git-dir"]).await?.into(),
                is_bare: true,
            }),
            top => Ok(Self { root: top?.into(), is_bare: false }),
        }
    }

    /// `origin` if that is on GitHub, and otherwise the first remote that is.
    pub(super) async fn on_github(&self, github: &GitHub) -> Option<RepoName> {
        let remotes = git_text(&self.root, &["remote", "--verbose"]).await.ok()?;
        let on_github = remotes.lines().filter_map(|line| {
            let (remote, rest) = line.split_once('\t')?;
            Some((remote, github.repository_at(rest.split_once(" (fetch)")?.0)?))
        });
        on_github.min_by_key(|(remote, _)| *remote != "origin").map(|(_, name)| name)
    }

    pub(super) async fn is_shallow(&self) -> bool {
        git_text(&self.root, &["rev-parse", "--is-shallow-repository"])
            .await
            .is_ok_and(|answer| answer == "true")
    }
}
