//! A repository's files: a folder's as they are now, or those of GitHub's default branch.

use std::path::PathBuf;

use autopilot_protocol::repo::RepoName;

use crate::explore::{GitHub, GitHubError};
use crate::git::{GitError, git_text};

const FILE_LIMIT: u64 = 8 * 1024 * 1024;

pub(in crate::explore) struct Source<'a> {
    pub github: &'a GitHub,
    pub home: Location<'a>,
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
        match &self.home {
            Location::GitHub(name) => self.github.files(name).await.map_err(|error| explain(name, &error)),
            Location::Folder(root) => {
                let listed = git_text(
                    root,
                    &["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"],
                )
                .await;
                Ok((paths(&listed.map_err(|error| error.to_string())?), true))
            }
        }
    }

    /// Some of the files that have `text`, and how many there are.
    pub(super) async fn files_with(&self, text: &str) -> Result<(Vec<String>, usize), String> {
        let root = match &self.home {
            Location::GitHub(name) => {
                return self.github.files_with(name, text).await.map_err(|error| explain(name, &error));
            }
            Location::Folder(root) => root,
        };
        // In git's own locale only ASCII has a case, so other letters are spelled both ways.
        let either_case = |letter: char| format!("({}|{})", letter.to_lowercase(), letter.to_uppercase());
        let escaped = |letter: char| {
            if r"\^$.|?*+()[]{}".contains(letter) { format!("\\{letter}") } else { letter.to_string() }
        };
        let pattern: String = text
            .chars()
            .map(|letter| {
                if letter.is_ascii() {
                    escaped(letter)
                } else {
                    format!("({letter}|{})", either_case(letter))
                }
            })
            .collect();
        match git_text(
            root,
            &["grep", "--untracked", "--no-color", "-I", "-l", "-z", "-i", "-E", "-e", &pattern],
        )
        .await
        {
            Ok(output) => Ok((paths(&output), paths(&output).len())),
            // Finding nothing is a failure with no message.
            Err(GitError::Failed(message)) if message.is_empty() => Ok((Vec::new(), 0)),
            Err(error) => Err(error.to_string()),
        }
    }

    /// A file's text, whatever its byte-order mark.
    pub(super) async fn read(&self, path: String) -> (String, Result<String, String>) {
        let bytes = match &self.home {
            Location::GitHub(name) => self.github.file(name, &path).await.map_err(|error| error.to_string()),
            Location::Folder(root) => {
                read_file(root.join(&path)).await.map_err(|error| format!("It cannot be read: {error}."))
            }
        };
        (path, bytes.map(|bytes| autopilot_text::unicode::decode(&bytes)))
    }
}

async fn read_file(path: PathBuf) -> std::io::Result<Vec<u8>> {
    match tokio::fs::symlink_metadata(&path).await? {
        // A link could lead out of the repository.
        file if !file.is_file() => Err(std::io::Error::other("it is a link or a folder")),
        file if file.len() > FILE_LIMIT => Err(std::io::Error::other("it is larger than 8 MiB")),
        _ => tokio::fs::read(path).await,
    }
}
