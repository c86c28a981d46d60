//! A repository's files: a folder's as they are now, or those of GitHub's default branch.

use std::path::PathBuf;

use autopilot_protocol::repo::RepoName;
use futures::stream::{self, BoxStream, StreamExt};

use crate::explore::github::{GitHub, GitHubError};
use autopilot_git::command::{GitError, git_text};

const FILE_LIMIT: u64 = 8 * 1024 * 1024;
const FILES_AT_ONCE: usize = 4;

pub(in crate::explore) struct Source<'a> {
    pub github: &'a GitHub,
    pub location: Location<'a>,
}

pub(in crate::explore) enum Location<'a> {
    Folder(PathBuf),
    GitHub(&'a RepoName),
}

/// A 404 about a whole repository has a remedy of its own.
pub(super) fn explain(name: &RepoName, error: &GitHubError) -> String {
    match error {
        GitHubError::Refused { status: 404, .. } => GitHubError::NotFound(name.to_string()).to_string(),
        error => error.to_string(),
    }
}

fn paths(output: &str) -> Vec<String> {
    output.split_terminator('\0').map(str::to_owned).collect()
}

impl Source<'_> {
    /// Every file's path, and whether that is really all.
    pub(super) async fn files(&self) -> Result<(Vec<String>, bool), String> {
        match &self.location {
            Location::GitHub(name) => self.github.files(name).await.map_err(|error| explain(name, &error)),
            Location::Folder(root) => {
                let arguments =
                    ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"];
                let output = git_text(root, &arguments).await.map_err(|error| error.to_string())?;
                Ok((paths(&output), true))
            }
        }
    }

    /// Some of the files that have `text`, and how many there are.
    pub(super) async fn files_with(&self, text: &str) -> Result<(Vec<String>, usize), String> {
        let root = match &self.location {
            Location::GitHub(name) => {
                return self.github.files_with(name, text).await.map_err(|error| explain(name, &error));
            }
            Location::Folder(root) => root,
        };
        let pattern = grep_pattern(text);
        let arguments = ["grep", "--untracked", "--no-color", "-I", "-l", "-z", "-i", "-E", "-e", &pattern];
        match git_text(root, &arguments).await {
            Ok(output) => {
                let found = paths(&output);
                let total = found.len();
                Ok((found, total))
            }
            // Finding nothing is a failure with no message.
            Err(GitError::Failed(message)) if message.is_empty() => Ok((Vec::new(), 0)),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Each path with its text, whatever its byte-order mark, in the order given.
    pub(super) fn read_all(&self, paths: Vec<String>) -> BoxStream<'_, (String, Result<String, String>)> {
        stream::iter(paths).map(|path| self.read(path)).buffered(FILES_AT_ONCE).boxed()
    }

    async fn read(&self, path: String) -> (String, Result<String, String>) {
        let bytes = match &self.location {
            Location::GitHub(name) => self.github.file(name, &path).await.map_err(|error| error.to_string()),
            Location::Folder(root) => {
                read_file(root.join(&path)).await.map_err(|error| format!("It cannot be read: {error}."))
            }
        };
        (path, bytes.map(|bytes| autopilot_text::unicode::decode(&bytes)))
    }
}

/// An extended regular expression for `text`. In git's own locale only ASCII has a case, so other letters are
/// spelled each way.
fn grep_pattern(text: &str) -> String {
    let pattern = |letter: char| {
        if !letter.is_ascii() {
            format!("({letter}|{}|{})", letter.to_lowercase(), letter.to_uppercase())
        } else if r"\^$.|?*+()[]{}".contains(letter) {
            format!("\\{letter}")
        } else {
            letter.to_string()
        }
    };
    text.chars().map(pattern).collect()
}

async fn read_file(path: PathBuf) -> std::io::Result<Vec<u8>> {
    match tokio::fs::symlink_metadata(&path).await? {
        // A link could lead out of the repository.
        file if !file.is_file() => Err(std::io::Error::other("it is a link or a folder")),
        file if file.len() > FILE_LIMIT => Err(std::io::Error::other("it is larger than 8 MiB")),
        _ => tokio::fs::read(path).await,
    }
}
