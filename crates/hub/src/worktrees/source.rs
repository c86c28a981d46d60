//! The repository that a task is ordered for.

use std::path::Path;

use autopilot_protocol::task::Checkout;

use super::error::{Result, WorktreeError};
use crate::checkout;
use autopilot_git::command::{GitError, current_branch, git_text};

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// For a bare repository, its worktree is git's own folder.
    pub checkout: Checkout,
    pub is_bare: bool,
}

/// What a worktree starts from.
#[derive(Clone, Debug)]
pub(crate) struct Base {
    pub name: String,
    pub commit: String,
}

impl Source {
    pub(crate) async fn find(folder: &str) -> Result<Self> {
        let path = Path::new(folder);
        if !path.is_absolute() || !path.is_dir() {
            return Err(WorktreeError::NoFolder(folder.to_owned()));
        }
        if let Some(checkout) = checkout::find(folder).await {
            return Ok(Self { checkout, is_bare: false });
        }
        let no_repository = || WorktreeError::NoRepository(folder.to_owned());
        let question = ["rev-parse", "--path-format=absolute", "--is-bare-repository", "--git-common-dir"];
        let answer = match git_text(path, &question).await {
            Err(GitError::Failed(cause)) if cause.starts_with("not a git repository") => {
                return Err(no_repository());
            }
            answer => answer?,
        };
        let repository = answer.strip_prefix("true\n").ok_or_else(no_repository)?.to_owned();
        let checkout = Checkout {
            home: checkout::home_of(&repository).await,
            branch: current_branch(path).await,
            worktree: repository.clone(),
            repository,
        };
        Ok(Self { checkout, is_bare: true })
    }

    pub(crate) fn folder(&self) -> &Path {
        Path::new(&self.checkout.worktree)
    }

    /// Fails for a repository in which no agent can work.
    pub(crate) fn require_files(&self) -> Result<()> {
        if self.is_bare { Err(WorktreeError::Bare(self.checkout.main_folder().to_owned())) } else { Ok(()) }
    }

    /// The revision with this name, or else `HEAD`.
    pub(crate) async fn base(&self, name: Option<&str>) -> Result<Base> {
        let Some(name) = name else {
            let commit = commit_of(self.folder(), "HEAD").await;
            let commit = commit.ok_or_else(|| WorktreeError::NoCommit(self.checkout.worktree.clone()))?;
            return Ok(Base { name: self.checkout.branch.clone().unwrap_or_else(|| commit.clone()), commit });
        };
        // Git would prefer a tag of the same name, and the user chooses among branches.
        let commit = match commit_of(self.folder(), &format!("refs/heads/{name}")).await {
            None => commit_of(self.folder(), name).await,
            found => found,
        };
        let commit = commit.ok_or_else(|| WorktreeError::UnknownBase(name.to_owned()))?;
        Ok(Base { name: name.to_owned(), commit })
    }

    /// The most recently changed first.
    pub(crate) async fn branches(&self) -> Result<Vec<String>> {
        let question =
            ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"];
        Ok(git_text(self.folder(), &question).await?.lines().map(str::to_owned).collect())
    }
}

/// The id of the commit that `revision` names, if it names one.
pub(super) async fn commit_of(folder: &Path, revision: &str) -> Option<String> {
    let revision = format!("{revision}^{{commit}}");
    let answer = git_text(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]).await;
    // `^main` is verified too, and comes back with its caret.
    answer.ok().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

pub(super) async fn count_commits(folder: &Path, revisions: &[&str]) -> Result<u64> {
    let count = git_text(folder, &[&["rev-list", "--count"], revisions, &["--"]].concat()).await?;
    count.parse().map_err(|_| WorktreeError::Git(format!("it counted {count:?} commits")))
}
