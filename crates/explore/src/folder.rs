//! A repository on the embedder's own machine.

use std::path::Path;

use async_trait::async_trait;
use autopilot_hub_core::Result;
use autopilot_protocol::browse::{Change, ListPage};
use autopilot_protocol::explore::Finding;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{DiffQuery, FileDiff};
use futures::channel::mpsc::Sender;

use crate::content::{Content, FilesFound};
use crate::github::GitHub;

/// What a folder has checked out.
pub struct Head {
    pub commit: String,
    pub branch: Option<String>,
}

/// What only git and the disk can say. The team hub has no folders.
#[async_trait]
pub trait Folder: Send + Sync {
    /// The top of its files, with no link in its path.
    fn root(&self) -> &Path;

    /// `origin` if that is on GitHub, and otherwise the first remote that is.
    async fn remote(&self, github: &GitHub) -> Option<RepoName>;

    /// `None` before the first commit.
    async fn head(&self) -> Option<Head>;

    /// Sends the findings of every phase.
    async fn explore(&self, github: &GitHub, findings: Sender<Finding>);

    /// `path` comes from [`within`](crate::paths::within). With no revision `at`, it is the file as it is now.
    async fn content(&self, path: &str, at: Option<&str>, wants_start: bool) -> Result<Content>;

    /// The path of every file that git does not ignore.
    async fn files(&self) -> Result<Vec<String>>;

    /// The files that have `text`, in either case.
    async fn files_with(&self, text: &str) -> Result<FilesFound>;

    /// The output of `git grep` over the text files, with a null after each path.
    async fn grep(&self, arguments: &[&str]) -> Result<String>;

    /// `page` counts from 1.
    async fn commits(&self, filter: &str, page: u32) -> Result<ListPage>;

    async fn commit(&self, revision: &str) -> Result<Change>;

    async fn diff(&self, query: &DiffQuery) -> Result<FileDiff>;
}
