//! What a worktree's folder holds that its repository does not.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use autopilot_git::command::{git, git_text};

use super::error::{Result, WorktreeError};
use super::places::Places;
use super::source::count_commits;
use super::tracked::{self, Entry};
use crate::file_tree;

pub(super) struct Contents {
    /// What archiving removes. The names of folders end with a slash, and none of them holds a repository.
    pub ignored: Vec<String>,
    /// With those of submodules and of other nested repositories.
    pub uncommitted_files: u64,
    /// Those that only these nested repositories have.
    pub nested_commits: u64,
}

impl Contents {
    pub(super) async fn of(places: &Places) -> Result<Self> {
        places.require_connected()?;
        require_no_inner_worktree(places).await?;
        let nested = nested_repositories(&places.files).await?;
        let mut contents = Self {
            ignored: ignored(&places.files, &nested).await?,
            uncommitted_files: count_uncommitted(&places.files).await?,
            nested_commits: 0,
        };
        for repository in &nested {
            contents.uncommitted_files += count_uncommitted(repository).await?;
            contents.nested_commits += count_unpushed(repository, places).await?;
        }
        Ok(contents)
    }
}

/// Git fills none in a new worktree.
pub(crate) async fn has_empty_submodules(worktree: &Path) -> bool {
    let is_empty = |folder: PathBuf| !folder.join(".git").exists();
    worktree.join(".gitmodules").is_file()
        && tracked::entries(worktree).await.is_ok_and(|entries| submodules(worktree, &entries).any(is_empty))
}

fn submodules(folder: &Path, entries: &[Entry]) -> impl Iterator<Item = PathBuf> {
    entries.iter().filter(|entry| entry.is_submodule()).filter_map(Entry::name).map(|name| folder.join(name))
}

async fn require_no_inner_worktree(places: &Places) -> Result<()> {
    let listing = git(&places.repository, &["worktree", "list", "--porcelain", "-z"]).await?;
    let paths = tracked::items(&listing).filter_map(|line| line.strip_prefix(b"worktree "));
    let mut paths = paths.map(|path| PathBuf::from(String::from_utf8_lossy(path).as_ref()));
    match paths.find(|path| *path != places.files && path.starts_with(&places.files) && path.exists()) {
        Some(inner) => Err(WorktreeError::HoldsWorktree(inner)),
        None => Ok(()),
    }
}

/// Filled submodules and other repositories, at any depth, whether or not git ignores them.
async fn nested_repositories(worktree: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut pending = vec![worktree.to_owned()];
    while let Some(folder) = pending.pop() {
        let entries = tracked::entries(&folder).await?;
        // In a submodule whose `.git` is no repository, git lists that submodule itself.
        let is_filled = |submodule: &PathBuf| {
            *submodule != folder && !submodule.is_symlink() && submodule.join(".git").exists()
        };
        let mut inner: Vec<_> = submodules(&folder, &entries).filter(is_filled).collect();
        // A submodule with a conflict has several entries.
        inner.dedup();
        // Git lists each untracked file, and a folder only if that is a repository.
        let untracked = git(&folder, &["ls-files", "-z", "--others"]).await?;
        let names = tracked::items(&untracked).filter_map(|name| name.strip_suffix(b"/"));
        let names = names.map(String::from_utf8_lossy).filter(|name| tracked::stays_inside(name));
        inner.extend(names.map(|name| folder.join(name.as_ref())));
        found.extend_from_slice(&inner);
        pending.extend(inner);
    }
    Ok(found)
}

/// In place of a folder that holds one of `repositories`, this names what lies beside that one.
async fn ignored(worktree: &Path, repositories: &[PathBuf]) -> Result<Vec<String>> {
    let listing = status(worktree, "--ignored=matching").await?;
    let names = tracked::items(&listing).filter_map(|line| str::from_utf8(line.strip_prefix(b"!! ")?).ok());
    let mut pending: Vec<_> = names.map(str::to_owned).collect();
    let mut ignored = Vec::new();
    while let Some(name) = pending.pop() {
        let path = worktree.join(&name);
        if !repositories.iter().any(|repository| repository.starts_with(&path)) {
            ignored.push(name);
        } else if !repositories.contains(&path) {
            pending.extend(names_in(&path)?.iter().map(|inner| format!("{name}{inner}")));
        }
    }
    ignored.sort();
    Ok(ignored)
}

/// As git gives them, with a slash after a folder's.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let ending = if entry.file_type()?.is_dir() { "/" } else { "" };
        names.extend(entry.file_name().into_string().map(|name| name + ending));
    }
    Ok(names)
}

/// What cannot be removed stays, and is archived with the rest.
pub(super) fn remove_ignored(root: &Path, ignored: &[String]) {
    for name in ignored.iter().filter(|name| tracked::stays_inside(name)) {
        let path = root.join(name);
        if path.ancestors().skip(1).take_while(|folder| *folder != root).any(Path::is_symlink) {
            continue;
        }
        let outcome =
            if name.ends_with('/') { file_tree::remove_folder(&path) } else { fs::remove_file(path) };
        if let Err(error) = outcome {
            tracing::warn!(%error, name, "an ignored file was archived");
        }
    }
}

/// It leaves out the files of nested repositories.
async fn status(folder: &Path, ignored_option: &str) -> Result<Vec<u8>> {
    let options = ["--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", ignored_option];
    Ok(git(folder, &[&["status", "--porcelain", "-z"][..], &options].concat()).await?)
}

async fn count_uncommitted(folder: &Path) -> Result<u64> {
    let listing = status(folder, "--ignored=no").await?;
    let hidden = tracked::hidden_edits(folder).await?;
    let shown = tracked::items(&listing).filter_map(|line| line.get("XY ".len()..));
    Ok(shown.chain(tracked::items(&hidden)).collect::<HashSet<_>>().len() as u64)
}

/// A worktree has its own copy of each submodule, and a commit that was not pushed from there is nowhere else.
async fn count_unpushed(repository: &Path, places: &Places) -> Result<u64> {
    let store = git_text(repository, &["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?;
    if ![&places.files, &places.state].iter().any(|removed| Path::new(&store).starts_with(removed)) {
        // It is a worktree of a repository that lies elsewhere, and so do its commits.
        return Ok(0);
    }
    // The tags of a clone are taken to have come with it.
    let is_clone = !git(repository, &["remote"]).await?.is_empty();
    count_commits(repository, if is_clone { &["--all", "--not", "--remotes", "--tags"] } else { &["--all"] })
        .await
}
