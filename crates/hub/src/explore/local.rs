//! Explores a local git folder as of its checked-out commit. Only its remote's issues and pull requests need the network.

use std::collections::BTreeMap;
use std::path::Path;

use autopilot_protocol::explore::{
    Commit, Contributor, EntryKind, Finding, LISTED_COMMITS, Phase, Repo, TreeEntry,
};
use autopilot_protocol::repo::RepoName;
use futures::channel::mpsc::{self, Sender};
use futures::stream::{self, FuturesUnordered};
use futures::{FutureExt, SinkExt, StreamExt};

use super::folder::Folder;
use super::language::main_language;
use autopilot_explore::{GitHub, readme};
use autopilot_git::command::{GitError, current_branch, git, git_text};

const LINK_MODE: &str = "120000";

/// Where GitHub looks for a README, in its order.
const README_FOLDERS: [&str; 3] = [".github/", "", "docs/"];

/// Sends the findings of every phase.
pub(super) async fn explore(folder: &Folder, github: &GitHub, mut findings: Sender<Finding>) {
    let has_commits = git(&folder.root, &["rev-parse", "--verify", "--quiet", "HEAD"]).await.is_ok();
    let remote = folder.on_github(github).await;
    let head = Head { root: &folder.root, has_commits, is_shallow: folder.is_shallow().await };
    let phases = FuturesUnordered::from_iter([
        head.metadata(remote.as_ref()).map(|outcome| (Phase::Metadata, outcome)).boxed(),
        head.tree("").map(|outcome| (Phase::Tree, outcome.map(Finding::Tree))).boxed(),
        head.readme(findings.clone()).map(|outcome| (Phase::Readme, outcome)).boxed(),
        head.commits().map(|outcome| (Phase::Commits, outcome)).boxed(),
        head.contributors().map(|outcome| (Phase::Contributors, outcome)).boxed(),
    ]);
    let found = phases.map(|(phase, outcome)| {
        outcome.unwrap_or_else(|error| Finding::PhaseFailed(phase, error.to_string()))
    });
    // The remote's counts belong to the metadata, so they come after it. Sending fails only if nobody listens.
    let (_, of_remote) =
        futures::join!(found.map(Ok).forward(findings.clone()), on_github(github, remote.as_ref()));
    let _ = findings.send_all(&mut stream::iter(of_remote).map(Ok)).await;
}

/// The issues and pull requests of the folder's remote. If GitHub fails, the rest of the folder still explores.
async fn on_github(github: &GitHub, remote: Option<&RepoName>) -> Vec<Finding> {
    const PHASES: [Phase; 2] = [Phase::Issues, Phase::PullRequests];
    let Some(name) = remote else {
        let reason =
            |phase: Phase| format!("{} are not available, since no remote is on GitHub.", phase.title());
        return PHASES.map(|phase| Finding::Unavailable(phase, reason(phase))).into();
    };
    let (sender, findings) = mpsc::channel(0);
    let (_, mut findings): (_, Vec<_>) =
        futures::join!(github.explore(name, &PHASES, sender), findings.collect());
    if let Some(Finding::Failed(cause)) = findings.pop_if(|last| last.is_last()) {
        findings = PHASES.map(|phase| Finding::PhaseFailed(phase, cause.clone())).into();
    }
    findings
}

struct Head<'a> {
    root: &'a Path,
    has_commits: bool,
    is_shallow: bool,
}

impl Head<'_> {
    /// The lines of a command's output about the commits, of which there may be none.
    async fn read(&self, arguments: &[&str], separator: char) -> Result<Vec<String>, GitError> {
        let output = if self.has_commits { git_text(self.root, arguments).await? } else { String::new() };
        Ok(output.split_terminator(separator).map(str::to_owned).collect())
    }

    async fn metadata(&self, remote: Option<&RepoName>) -> Result<Finding, GitError> {
        // A partial clone cannot give sizes offline, and then has no language.
        let files = self.read(&["ls-tree", "-r", "-l", "-z", "HEAD"], '\0').await.unwrap_or_default();
        let sizes = files.iter().filter_map(|line| {
            let (facts, path) = line.split_once('\t')?;
            Some((path, facts.rsplit(' ').next()?.parse().ok()?))
        });
        Ok(Finding::Metadata(Repo {
            full_name: Some(self.root.display().to_string()),
            language: main_language(sizes).map(str::to_owned),
            default_branch: current_branch(self.root).await,
            remote: remote.map(RepoName::to_string),
            is_shallow: self.is_shallow,
            ..Repo::default()
        }))
    }

    /// `folder` is empty, or ends with a slash.
    async fn tree(&self, folder: &str) -> Result<Vec<TreeEntry>, GitError> {
        if !self.has_commits {
            return if folder.is_empty() { self.uncommitted_tree().await } else { Ok(Vec::new()) };
        }
        let entry = |line: &String| {
            let (facts, path) = line.split_once('\t')?;
            Some(TreeEntry {
                path: path.to_owned(),
                kind: if facts.contains(" blob ") { EntryKind::Blob } else { EntryKind::Tree },
            })
        };
        let arguments = ["ls-tree", "-z", "HEAD", "--", if folder.is_empty() { "." } else { folder }];
        Ok(self.read(&arguments, '\0').await?.iter().filter_map(entry).collect())
    }

    /// Before the first commit, the files that git would add.
    async fn uncommitted_tree(&self) -> Result<Vec<TreeEntry>, GitError> {
        let paths =
            git_text(self.root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).await?;
        let mut top_level = BTreeMap::new();
        for path in paths.split_terminator('\0') {
            match path.split_once('/') {
                Some((folder, _)) => top_level.insert(folder, EntryKind::Tree),
                None => top_level.insert(path, EntryKind::Blob),
            };
        }
        Ok(top_level.into_iter().map(|(path, kind)| TreeEntry { path: path.to_owned(), kind }).collect())
    }

    /// A file's content. A link is followed only within the repository.
    async fn file(&self, name: &str) -> Result<Option<Vec<u8>>, GitError> {
        if !self.has_commits {
            let path = self.root.join(name);
            return Ok(if path.is_symlink() { None } else { tokio::fs::read(path).await.ok() });
        }
        let folder = name.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let blob = async |path: &str| {
            git(self.root, &["cat-file", "blob", &format!("HEAD:./{folder}/{path}")]).await
        };
        let content = git(self.root, &["cat-file", "blob", &format!("HEAD:{name}")]).await?;
        let is_link = git_text(self.root, &["ls-tree", "HEAD", "--", name]).await?.starts_with(LINK_MODE);
        Ok(if is_link { blob(&String::from_utf8_lossy(&content)).await.ok() } else { Some(content) })
    }

    async fn readme(&self, mut findings: Sender<Finding>) -> Result<Finding, GitError> {
        let rank =
            |entry: &TreeEntry| match entry.path.rsplit('/').next()?.to_lowercase().strip_prefix("readme")? {
                _ if entry.kind == EntryKind::Tree => None,
                ".md" | ".markdown" => Some(0),
                "" | ".rst" | ".txt" | ".adoc" | ".org" | ".mdx" => Some(1),
                _ => None,
            };
        for folder in README_FOLDERS {
            let tree = self.tree(folder).await?;
            if let Some((_, path)) = tree.iter().filter_map(|entry| Some((rank(entry)?, &entry.path))).min() {
                readme::send_folder(path, &mut findings).await;
                return Ok(Finding::Readme(self.file(path).await?.as_deref().map(readme::decode)));
            }
        }
        Ok(Finding::Readme(None))
    }

    async fn commits(&self) -> Result<Finding, GitError> {
        let count = format!("--max-count={LISTED_COMMITS}");
        let arguments = ["log", &count, "-z", "--encoding=UTF-8", "--format=%H %B", "HEAD", "--"];
        let entries = self.read(&arguments, '\0').await?;
        let commit = |entry: &String| entry.split_once(' ').map(|(sha, message)| Commit::new(sha, message));
        Ok(Finding::Commits(entries.iter().filter_map(commit).collect()))
    }

    async fn contributors(&self) -> Result<Finding, GitError> {
        if self.is_shallow {
            let reason =
                "Contributors cannot be counted, since this is a shallow clone that lacks the older commits.";
            return Ok(Finding::Unavailable(Phase::Contributors, reason.to_owned()));
        }
        let contributor = |line: &String| {
            let (count, name) = line.split_once('\t')?;
            Some(Contributor { login: name.to_owned(), contributions: count.trim().parse().ok()? })
        };
        let lines = self.read(&["shortlog", "--summary", "--numbered", "HEAD", "--"], '\n').await?;
        Ok(Finding::Contributors(lines.iter().filter_map(contributor).take(LISTED_COMMITS).collect()))
    }
}
