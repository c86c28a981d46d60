//! One repository to read from, whether it is a folder or on GitHub.

use std::path::Path;

use autopilot_git::command::{GitError, git_text};
use autopilot_git::history;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::browse::{
    Change, Discussion, ListKind, ListPage, ListQuery, Node, Opened, PAGE_LENGTH, PathQuery,
};
use autopilot_protocol::queue::ImageType;
use autopilot_protocol::repo::{RepoName, Target};
use autopilot_protocol::review::{DiffQuery, FileDiff, ObjectId};
use futures::stream::{self, BoxStream, StreamExt};

use super::content::Content;
use super::files::{refusal, within};
use super::folder::Folder;
use super::github::{GitHub, GitHubError};

const FILES_AT_ONCE: usize = 4;

pub(crate) struct Source<'a> {
    pub(super) github: &'a GitHub,
    pub(super) location: Location,
}

pub(super) enum Location {
    Folder(Folder),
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
pub(super) fn explain(name: &RepoName, error: GitHubError) -> Error {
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

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
pub(super) fn git_failure(error: GitError) -> Error {
    Error::Unavailable(error.to_string())
}

impl<'a> Source<'a> {
    /// A relative path starts from `starting_folder`.
    pub(super) async fn open(github: &'a GitHub, target: Target, starting_folder: &Path) -> Result<Self> {
        let location = match target {
            Target::GitHub(name) => Location::GitHub(name),
            Target::Folder(path) => Location::Folder(
                Folder::open(&path, starting_folder)
                    .await
                    .map_err(|error| Error::Unusable(error.to_string()))?,
            ),
        };
        Ok(Self { github, location })
    }

    /// The repository on GitHub: this one, or a folder's remote. `wanted` names what is to be read there.
    pub(super) async fn on_github(&self, wanted: &str) -> Result<RepoName> {
        match &self.location {
            Location::GitHub(name) => Ok(name.clone()),
            Location::Folder(folder) => folder.remote(self.github).await.ok_or_else(|| {
                Error::Obstructed(format!(
                    "This folder has no remote on GitHub, so it has no {wanted} to read."
                ))
            }),
        }
    }

    pub(super) fn folder(&self) -> Result<&Folder> {
        match &self.location {
            Location::Folder(folder) => Ok(folder),
            Location::GitHub(_) => Err(Error::Conflict("This needs a folder on the hub's machine.")),
        }
    }

    async fn content(&self, query: &PathQuery) -> Result<(String, Content)> {
        let path = within(self.folder().ok().map(|folder| &*folder.root), &query.path)?;
        let content = match &self.location {
            Location::Folder(folder) => match folder.content(&path, query.at.as_deref(), query.start).await {
                // A pull request's commit is often one that the folder has not fetched.
                Err(error) if query.at.as_ref().is_some_and(|at| at.parse::<ObjectId>().is_ok()) => {
                    let Some(name) = folder.remote(self.github).await else { return Err(error) };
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

    pub(crate) async fn path(&self, query: &PathQuery) -> Result<Opened> {
        let (path, content) = self.content(query).await?;
        Ok(Opened { path, node: content.into_node() })
    }

    pub(crate) async fn image(&self, query: PathQuery) -> Result<(ImageType, Vec<u8>)> {
        match self.content(&PathQuery { start: false, ..query }).await?.1 {
            Content::File { bytes, .. } => ImageType::of_content(&bytes).map(|kind| (kind, bytes)),
            Content::Other(Node::Unshown { reason, .. }) => return Err(Error::Unusable(reason)),
            Content::Other(_) => None,
        }
        .ok_or(Error::Conflict("This is not a PNG, JPEG, GIF or WebP image."))
    }

    /// `page` counts from 1.
    pub(crate) async fn list(&self, query: &ListQuery, page: u32) -> Result<ListPage> {
        let (ListKind::Commits, Location::Folder(folder)) = (query.kind, &self.location) else {
            return Ok(self
                .github
                .list(&self.on_github("issues or pull requests").await?, query, page)
                .await?);
        };
        let skipped = (page.saturating_sub(1) as usize).saturating_mul(PAGE_LENGTH);
        let log = history::log(&folder.objects().await?, &query.filter, skipped, PAGE_LENGTH + 1).await;
        let mut items = log.map_err(refusal)?;
        let has_more = items.len() > PAGE_LENGTH;
        items.truncate(PAGE_LENGTH);
        let is_cut = !has_more && folder.is_shallow().await;
        let remark = is_cut
            .then(|| "This is a shallow clone. Run git fetch --unshallow for the older commits.".to_owned());
        Ok(ListPage { items, has_more, remark })
    }

    pub(crate) async fn discussion(&self, number: u32) -> Result<Discussion> {
        Ok(self.github.discussion(&self.on_github("issues or pull requests").await?, number).await?)
    }

    pub(crate) async fn pull_changes(&self, number: u32) -> Result<Change> {
        Ok(self.github.pull_changes(&self.on_github("pull requests").await?, number).await?)
    }

    /// A commit that a folder has not fetched is read from its remote.
    pub(crate) async fn commit(&self, revision: &str) -> Result<Change> {
        let folder = match &self.location {
            Location::GitHub(name) => return Ok(self.github.commit(name, revision).await?),
            Location::Folder(folder) => folder,
        };
        let error = match history::show(&folder.objects().await?, revision).await {
            Ok(change) => return Ok(change),
            Err(error) => refusal(error),
        };
        let Some(name) = folder.remote(self.github).await else { return Err(error) };
        self.github.commit(&name, revision).await.map_err(|remote| cause(remote, error))
    }

    pub(crate) async fn diff(&self, query: &DiffQuery) -> Result<FileDiff> {
        autopilot_git::file_diff(&self.folder()?.objects().await?, query).await.map_err(refusal)
    }

    /// Every file's path, and whether that is really all.
    pub(super) async fn files(&self) -> Result<(Vec<String>, bool)> {
        let folder = match &self.location {
            Location::GitHub(name) => {
                return self.github.files(name).await.map_err(|error| explain(name, error));
            }
            Location::Folder(folder) => folder,
        };
        let arguments: &[&str] = if folder.is_bare {
            &["ls-tree", "-r", "-z", "--name-only", "HEAD"]
        } else {
            &["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"]
        };
        let output = git_text(&folder.root, arguments).await.map_err(git_failure)?;
        Ok((output.split_terminator('\0').map(str::to_owned).collect(), true))
    }

    /// Each path with its text, whatever its byte-order mark, in the order given. An error is a sentence.
    pub(super) fn read_all(&self, paths: Vec<String>) -> BoxStream<'_, (String, Result<String, String>)> {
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
