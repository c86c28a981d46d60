//! Explores a local git folder as of its checked-out commit, with no network.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use autopilot_protocol::explore::{
    Commit, Contributor, EntryKind, Finding, LISTED_COMMITS, Phase, Repo, TreeEntry,
};
use autopilot_protocol::repo::Target;
use futures::channel::mpsc::Sender;
use futures::stream::{self, FuturesUnordered};
use futures::{FutureExt, SinkExt, StreamExt};

use super::language::main_language;
use super::readme;
use autopilot_git::command::{GitError, current_branch, git, git_text};

const LINK_MODE: &str = "120000";

#[derive(Debug, thiserror::Error)]
enum FolderError {
    #[error("There is no folder at {0:?}. Check the path, or give owner/name for a repository on GitHub.")]
    Missing(PathBuf),
    #[error("{0:?} is not a git repository. Choose a folder that is, or run \"git init\" in it.")]
    NotARepository(PathBuf),
    #[error(transparent)]
    Git(#[from] GitError),
}

/// The repository that `folder` is in.
pub(crate) async fn enclosing_repository(folder: &Path) -> Option<Target> {
    Some(Target::Folder(find_root(folder).await.ok()?.to_str()?.to_owned()))
}

/// The top of the repository that holds the folder `typed`.
pub(super) async fn root(typed: &str) -> Result<PathBuf, String> {
    find_root(&resolve(typed, Path::new("."))).await.map_err(|error| error.to_string())
}

pub(super) async fn explore(typed: &str, starting_folder: &Path, mut findings: Sender<Finding>) {
    let root = match find_root(&resolve(typed, starting_folder)).await {
        Ok(root) => root,
        Err(error) => {
            // This fails only if nobody listens any more.
            let _ = findings.send(Finding::Failed(error.to_string())).await;
            return;
        }
    };
    let has_commits = git(&root, &["rev-parse", "--verify", "--quiet", "HEAD"]).await.is_ok();
    let folder = Folder { root, has_commits };
    let phases = FuturesUnordered::from_iter([
        folder.metadata().map(|outcome| (Phase::Metadata, outcome)).boxed(),
        folder.tree().map(|outcome| (Phase::Tree, outcome.map(Finding::Tree))).boxed(),
        folder.readme().map(|outcome| (Phase::Readme, outcome)).boxed(),
        folder.commits().map(|outcome| (Phase::Commits, outcome)).boxed(),
        folder.contributors().map(|outcome| (Phase::Contributors, outcome)).boxed(),
    ]);
    let unavailable = [Phase::Issues, Phase::PullRequests].map(|phase| {
        Finding::Unavailable(phase, format!("{} are not available for a local folder.", phase.title()))
    });
    let found = phases.map(|(phase, outcome)| {
        outcome.unwrap_or_else(|error| Finding::PhaseFailed(phase, error.to_string()))
    });
    // This fails only if nobody listens any more.
    let _ = stream::iter(unavailable)
        .chain(found)
        .chain(stream::iter([Finding::Done]))
        .map(Ok)
        .forward(findings)
        .await;
}

fn resolve(typed: &str, starting_folder: &Path) -> PathBuf {
    let from_url = || url::Url::parse(typed).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    let from_home = || Some(std::env::home_dir()?.join(Path::new(typed).strip_prefix("~").ok()?));
    let path = from_url().or_else(from_home).unwrap_or_else(|| starting_folder.join(typed));
    std::path::absolute(&path).unwrap_or(path)
}

async fn find_root(folder: &Path) -> Result<PathBuf, FolderError> {
    if !folder.is_dir() {
        return Err(FolderError::Missing(folder.to_owned()));
    }
    let root = match git_text(folder, &["rev-parse", "--show-toplevel"]).await {
        Err(GitError::Failed(message)) if message.contains("not a git repository") => {
            return Err(FolderError::NotARepository(folder.to_owned()));
        }
        // A bare repository has no work tree.
        Err(GitError::Failed(_)) => git_text(folder, &["rev-parse", "--absolute-git-dir"]).await,
        found => found,
    };
    Ok(root?.into())
}

struct Folder {
    root: PathBuf,
    has_commits: bool,
}

impl Folder {
    /// The lines of a command's output about the commits, of which there may be none.
    async fn read(&self, arguments: &[&str], separator: char) -> Result<Vec<String>, GitError> {
        let output = if self.has_commits { git_text(&self.root, arguments).await? } else { String::new() };
        Ok(output.split_terminator(separator).map(str::to_owned).collect())
    }

    async fn metadata(&self) -> Result<Finding, GitError> {
        // A partial clone cannot give sizes offline, and then has no language.
        let files = self.read(&["ls-tree", "-r", "-l", "-z", "HEAD"], '\0').await.unwrap_or_default();
        let sizes = files.iter().filter_map(|line| {
            let (facts, path) = line.split_once('\t')?;
            Some((path, facts.rsplit(' ').next()?.parse().ok()?))
        });
        Ok(Finding::Metadata(Repo {
            full_name: Some(self.root.display().to_string()),
            language: main_language(sizes).map(str::to_owned),
            default_branch: current_branch(&self.root).await,
            ..Repo::default()
        }))
    }

    async fn tree(&self) -> Result<Vec<TreeEntry>, GitError> {
        if !self.has_commits {
            return self.uncommitted_tree().await;
        }
        let entry = |line: &String| {
            let (facts, path) = line.split_once('\t')?;
            Some(TreeEntry {
                path: path.to_owned(),
                kind: if facts.contains(" blob ") { EntryKind::Blob } else { EntryKind::Tree },
            })
        };
        Ok(self.read(&["ls-tree", "-z", "HEAD"], '\0').await?.iter().filter_map(entry).collect())
    }

    /// Before the first commit, the files that git would add.
    async fn uncommitted_tree(&self) -> Result<Vec<TreeEntry>, GitError> {
        let paths =
            git_text(&self.root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).await?;
        let mut top_level = BTreeMap::new();
        for path in paths.split_terminator('\0') {
            match path.split_once('/') {
                Some((folder, _)) => top_level.insert(folder, EntryKind::Tree),
                None => top_level.insert(path, EntryKind::Blob),
            };
        }
        Ok(top_level.into_iter().map(|(path, kind)| TreeEntry { path: path.to_owned(), kind }).collect())
    }

    /// A top-level file's content. A link is followed only within the repository.
    async fn file(&self, name: &str) -> Result<Option<Vec<u8>>, GitError> {
        if !self.has_commits {
            let path = self.root.join(name);
            return Ok(if path.is_symlink() { None } else { tokio::fs::read(path).await.ok() });
        }
        let blob = async |path: &str| git(&self.root, &["cat-file", "blob", &format!("HEAD:./{path}")]).await;
        let content = git(&self.root, &["cat-file", "blob", &format!("HEAD:{name}")]).await?;
        let is_link = git_text(&self.root, &["ls-tree", "HEAD", "--", name]).await?.starts_with(LINK_MODE);
        Ok(if is_link { blob(&String::from_utf8_lossy(&content)).await.ok() } else { Some(content) })
    }

    async fn readme(&self) -> Result<Finding, GitError> {
        let rank = |entry: &TreeEntry| match entry.path.to_lowercase().strip_prefix("readme")? {
            _ if entry.kind == EntryKind::Tree => None,
            ".md" | ".markdown" => Some(0),
            "" | ".rst" | ".txt" | ".adoc" | ".org" | ".mdx" => Some(1),
            _ => None,
        };
        let tree = self.tree().await?;
        let Some((_, name)) = tree.iter().filter_map(|entry| Some((rank(entry)?, &entry.path))).min() else {
            return Ok(Finding::Readme(None));
        };
        Ok(Finding::Readme(self.file(name).await?.as_deref().map(readme::decode)))
    }

    async fn commits(&self) -> Result<Finding, GitError> {
        let count = format!("--max-count={LISTED_COMMITS}");
        let arguments = ["log", &count, "-z", "--encoding=UTF-8", "--format=%H %B", "HEAD", "--"];
        let entries = self.read(&arguments, '\0').await?;
        let commit = |entry: &String| entry.split_once(' ').map(|(sha, message)| Commit::new(sha, message));
        Ok(Finding::Commits(entries.iter().filter_map(commit).collect()))
    }

    async fn contributors(&self) -> Result<Finding, GitError> {
        let contributor = |line: &String| {
            let (count, name) = line.split_once('\t')?;
            Some(Contributor { login: name.to_owned(), contributions: count.trim().parse().ok()? })
        };
        let lines = self.read(&["shortlog", "--summary", "--numbered", "HEAD", "--"], '\n').await?;
        Ok(Finding::Contributors(lines.iter().filter_map(contributor).take(LISTED_COMMITS).collect()))
    }
}
