//! A checkout, and the part of it that may be seen.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use autopilot_protocol::review::ObjectId;

use crate::command::{GitError, NO_HOOKS};
use crate::confinement;
use crate::error::{Error, Result, refuse};
use crate::invocation::{Invocation, parse_id};
use crate::path::GitPath;

#[derive(Clone, Debug)]
pub struct Checkout {
    pub(crate) top: PathBuf,
    /// This worktree's own state: its `HEAD` and its index.
    pub(crate) git_folder: PathBuf,
    /// What all worktrees of the repository share.
    pub(crate) common_folder: PathBuf,
    /// Nothing outside this folder is read or changed.
    pub(crate) scope: GitPath,
}

impl Checkout {
    /// The part of a checkout that lies in `folder`.
    pub async fn open(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return refuse(format!("There is no folder at {folder:?} any more."));
        }
        let places = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
        let question = Invocation::plumbing(folder, &["rev-parse", "--path-format=absolute"]).args(places);
        let answer = match question.text().await {
            Err(Error::Git(GitError::Failed(cause))) if cause.starts_with("not a git repository") => {
                return refuse(format!(
                    "{folder:?} is not in a git repository, so its changes are not followed."
                ));
            }
            answer => answer?,
        };
        let mut lines = answer.lines();
        let mut path = || lines.next().map(PathBuf::from).ok_or(Error::Unreadable);
        Ok(Self {
            top: path()?,
            git_folder: path()?,
            common_folder: path()?,
            scope: GitPath::new(lines.next().unwrap_or_default().as_bytes()),
        })
    }

    /// A repository with no files, in which snapshots can still be read.
    pub fn without_files(common_folder: &Path) -> Self {
        Self {
            top: common_folder.to_owned(),
            git_folder: common_folder.to_owned(),
            common_folder: common_folder.to_owned(),
            scope: GitPath::default(),
        }
    }

    /// Whether a sandboxed agent writes it, so that its git runs in a sandbox too.
    pub(crate) fn is_confined(&self) -> bool {
        confinement::of(&self.top).is_some()
    }

    /// For what reaches beyond this worktree's own branch, which a confined git cannot. It must run no hook for a
    /// confined checkout, since that may read the agent's files.
    pub(crate) fn git_on_repository(&self, arguments: &[&str]) -> Invocation {
        if self.is_confined() {
            // A remote's address may be relative to the main worktree.
            let main = self.common_folder.parent().filter(|_| self.common_folder.ends_with(".git"));
            Invocation::as_user(main.unwrap_or(&self.common_folder), &NO_HOOKS).args(arguments)
        } else {
            self.git_as_user(arguments)
        }
    }

    /// The folder that it was opened in.
    pub fn folder(&self) -> PathBuf {
        self.file(&self.scope)
    }

    /// It lies in the checkout, whatever names an agent has put into a tree or an index.
    pub(crate) fn file(&self, path: &GitPath) -> PathBuf {
        let path = PathBuf::from(path.argument("", ""));
        self.top
            .join(path.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> Invocation {
        Invocation::plumbing(&self.top, arguments)
    }

    pub(crate) fn git_as_user(&self, arguments: &[&str]) -> Invocation {
        Invocation::as_user(&self.top, arguments)
    }

    /// The last arguments of a command that is to see only the scope.
    pub(crate) fn scope_arguments(&self) -> Vec<OsString> {
        if self.scope.is_top() { vec!["--".into()] } else { vec!["--".into(), self.scope.pathspec()] }
    }

    /// Reads a path that came from outside.
    pub(crate) fn path(&self, text: &str) -> Result<GitPath> {
        let path = GitPath::parse(text)?;
        if !path.is_in(&self.scope) {
            return refuse(format!("{text:?} is outside the folder that the connector was started in."));
        }
        Ok(path)
    }

    /// For what changes or sends a whole branch.
    pub(crate) fn require_whole(&self) -> Result<()> {
        if self.scope.is_top() {
            return Ok(());
        }
        refuse("That reaches beyond the folder that the connector was started in. Do it there, with git.")
    }

    pub(crate) async fn commit_of(&self, revision: &str) -> Result<Option<ObjectId>> {
        let revision = format!("{revision}^{{commit}}");
        let question = self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]);
        question.optional_text().await?.map(|id| parse_id(id.as_bytes())).transpose()
    }

    /// `commit`, or with none the empty tree.
    pub(crate) async fn or_empty(&self, commit: Option<ObjectId>) -> Result<ObjectId> {
        match commit {
            Some(commit) => Ok(commit),
            None => self.git(&["mktree"]).id().await,
        }
    }

    /// `None` if `HEAD` is detached.
    pub(crate) async fn branch(&self) -> Result<Option<String>> {
        let name = self.git(&["symbolic-ref", "--quiet", "HEAD"]).optional_text().await?;
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    pub(crate) async fn setting(&self, name: &str) -> Result<Option<String>> {
        self.git(&["config", "--get", name]).optional_text().await
    }
}
