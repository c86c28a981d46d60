//! One repository to read from, whether it is a folder or on GitHub.

use std::sync::Arc;

use autopilot_hub_core::{Error, Result};
use autopilot_protocol::browse::{
    Change, Discussion, ListKind, ListPage, ListQuery, Node, Opened, PathQuery,
};
use autopilot_protocol::queue::ImageType;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{DiffQuery, FileDiff, ObjectId};
use futures::stream::{self, BoxStream, StreamExt};

use crate::content::Content;
use crate::folder::Folder;
use crate::github::{GitHub, GitHubError};
use crate::paths::within;

const FILES_AT_ONCE: usize = 4;

pub struct Source {
    pub github: Arc<GitHub>,
    pub location: Location,
}

pub enum Location {
    Folder(Box<dyn Folder>),
    GitHub(RepoName),
}

impl From<GitHubError> for Error {
    fn from(error: GitHubError) -> Self {
        match error {
            GitHubError::Missing(_) | GitHubError::OtherHost { .. } => Self::Unusable(error.to_string()),
            error => Self::Upstream(error.to_string()),
        }
    }
}

/// A 404 about a whole repository has a remedy of its own.
pub(crate) fn explain(name: &RepoName, error: GitHubError) -> Error {
    match error {
        GitHubError::Refused { status: 404, .. } => GitHubError::NotFound(name.to_string()).into(),
        error => error.into(),
    }
}

/// Why neither a folder nor its remote gave something.
fn cause(remote: GitHubError, local: Error) -> Error {
    match remote {
        GitHubError::Missing(_) => local,
        remote => Error::Upstream(format!("{local} {remote}")),
    }
}

impl Source {
    /// The repository on GitHub: this one, or a folder's remote. `wanted` names what is to be read there.
    pub(crate) async fn on_github(&self, wanted: &str) -> Result<RepoName> {
        match &self.location {
            Location::GitHub(name) => Ok(name.clone()),
            Location::Folder(folder) => folder.remote(&self.github).await.ok_or_else(|| {
                Error::Obstructed(format!(
                    "This folder has no remote on GitHub, so it has no {wanted} to read."
                ))
            }),
        }
    }

    pub(crate) fn folder(&self) -> Result<&dyn Folder> {
        match &self.location {
            Location::Folder(folder) => Ok(&**folder),
            Location::GitHub(_) => Err(Error::Conflict("This needs a folder on the hub's machine.")),
        }
    }

    async fn content(&self, query: &PathQuery) -> Result<(String, Content)> {
        let path = within(self.folder().ok().map(Folder::root), &query.path)?;
        let content = match &self.location {
            Location::Folder(folder) => match folder.content(&path, query.at.as_deref(), query.start).await {
                // A pull request's commit is often one that the folder has not fetched.
                Err(error) if query.at.as_ref().is_some_and(|at| at.parse::<ObjectId>().is_ok()) => {
                    let Some(name) = folder.remote(&self.github).await else { return Err(error) };
                    self.github
                        .content(&name, &path, query.at.as_deref())
                        .await
                        .map_err(|remote| cause(remote, error))?
                }
                read => read?,
            },
            Location::GitHub(name) => self.github.content(name, &path, query.at.as_deref()).await?,
        };
        Ok((path, content))
    }

    pub async fn path(&self, query: &PathQuery) -> Result<Opened> {
        let (path, content) = self.content(query).await?;
        Ok(Opened { path, node: content.into_node() })
    }

    pub async fn image(&self, query: PathQuery) -> Result<(ImageType, Vec<u8>)> {
        match self.content(&PathQuery { start: false, ..query }).await?.1 {
            Content::File { bytes, .. } => ImageType::of_content(&bytes).map(|kind| (kind, bytes)),
            Content::Other(Node::Unshown { reason, .. }) => return Err(Error::Unusable(reason)),
            Content::Other(_) => None,
        }
        .ok_or(Error::Conflict("This is not a PNG, JPEG, GIF or WebP image."))
    }

    /// `page` counts from 1.
    pub async fn list(&self, query: &ListQuery, page: u32) -> Result<ListPage> {
        let (ListKind::Commits, Location::Folder(folder)) = (query.kind, &self.location) else {
            return Ok(self
                .github
                .list(&self.on_github("issues or pull requests").await?, query, page)
                .await?);
        };
        folder.commits(&query.filter, page).await
    }

    pub async fn discussion(&self, number: u32) -> Result<Discussion> {
        Ok(self.github.discussion(&self.on_github("issues or pull requests").await?, number).await?)
    }

    pub async fn pull_changes(&self, number: u32) -> Result<Change> {
        Ok(self.github.pull_changes(&self.on_github("pull requests").await?, number).await?)
    }

    /// A commit that a folder has not fetched is read from its remote.
    pub async fn commit(&self, revision: &str) -> Result<Change> {
        let folder = match &self.location {
            Location::GitHub(name) => return Ok(self.github.commit(name, revision).await?),
            Location::Folder(folder) => folder,
        };
        let error = match folder.commit(revision).await {
            Ok(change) => return Ok(change),
            Err(error) => error,
        };
        let Some(name) = folder.remote(&self.github).await else { return Err(error) };
        self.github.commit(&name, revision).await.map_err(|remote| cause(remote, error))
    }

    pub async fn diff(&self, query: &DiffQuery) -> Result<FileDiff> {
        self.folder()?.diff(query).await
    }

    /// Every file's path, and whether that is really all.
    pub(crate) async fn files(&self) -> Result<(Vec<String>, bool)> {
        match &self.location {
            Location::GitHub(name) => self.github.files(name).await.map_err(|error| explain(name, error)),
            Location::Folder(folder) => Ok((folder.files().await?, true)),
        }
    }

    /// Each path with its text, whatever its byte-order mark, in the order given. An error is a sentence.
    pub(crate) fn read_all(&self, paths: Vec<String>) -> BoxStream<'_, (String, Result<String, String>)> {
        let read = async |path: String| {
            let text = self.text(&path).await;
            (path, text)
        };
        stream::iter(paths).map(read).buffered(FILES_AT_ONCE).boxed()
    }

    async fn text(&self, path: &str) -> Result<String, String> {
        let content = match &self.location {
            Location::GitHub(name) => {
                self.github.file(name, path).await.map(Content::whole).map_err(Error::from)
            }
            Location::Folder(folder) => folder.content(path, None, false).await,
        };
        match content.map_err(|error| error.to_string())?.into_node() {
            Node::Text { text, .. } => Ok(text),
            Node::Unshown { reason, .. } => Err(reason),
            Node::Folder { .. } | Node::Image => Err("It is not text.".to_owned()),
        }
    }
}
