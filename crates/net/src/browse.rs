//! Opening what is in a repository, through a hub or an Autopilot worker.

use std::sync::Arc;

use autopilot_protocol::browse::{Entry, Node, NodeKind, Opened, PathQuery};
use autopilot_protocol::client::{BrowseRequest, Browsed};
use autopilot_protocol::repo::{RepoName, Target};
use autopilot_protocol::review::DiffQuery;
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;

use crate::{Client, Error};

/// The reply of an Autopilot worker's `GET /api/github/contents`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum WorkerContents {
    File { content: String },
    Directory { entries: Vec<WorkerEntry> },
    Error { message: String },
}

#[derive(Deserialize)]
struct WorkerEntry {
    name: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Started {
    editor: String,
}

impl Client {
    /// A relative path to a repository starts from `folder`, or else from the hub's own folder.
    pub async fn browse(
        &self,
        target: &Target,
        folder: Option<&str>,
        request: BrowseRequest,
    ) -> Result<Browsed, Error> {
        let get = |route| self.in_repository(Method::GET, route, target, folder);
        Ok(match request {
            BrowseRequest::Path(query) => Browsed::Path(self.json(get("path").query(&query)).await?),
            BrowseRequest::List(query, page) => {
                Browsed::List(self.json(get("list").query(&query).query(&[("page", page)])).await?)
            }
            BrowseRequest::Discussion(number) => {
                Browsed::Discussion(self.json(get("discussion").query(&[("number", number)])).await?)
            }
            BrowseRequest::Commit(at) => {
                Browsed::Change(self.json(get("commit").query(&[("at", at)])).await?)
            }
            BrowseRequest::PullChanges(number) => {
                Browsed::Change(self.json(get("pull").query(&[("number", number)])).await?)
            }
            BrowseRequest::Diff(DiffQuery { span, path, old_path, context }) => {
                let request = get("diff").query(&span).query(&[("path", Some(path)), ("old_path", old_path)]);
                Browsed::Diff(self.json(request.query(&[("context", context)])).await?)
            }
            BrowseRequest::Checks => Browsed::Checks(self.json(get("checks")).await?),
            BrowseRequest::Briefing => Browsed::Briefing(self.json(get("briefing")).await?),
            BrowseRequest::Edit(path, line) => {
                let request = self.in_repository(Method::POST, "editor", target, folder);
                let started: Started =
                    self.json(request.query(&[("path", path)]).query(&[("line", line)])).await?;
                Browsed::Editor(started.editor)
            }
        })
    }

    pub(crate) async fn repository_image(
        &self,
        target: &Target,
        folder: Option<&str>,
        query: &PathQuery,
    ) -> Result<Arc<[u8]>, Error> {
        let response =
            self.send(self.in_repository(Method::GET, "image", target, folder).query(query)).await?;
        Ok(self.body(response).await?.into())
    }

    /// A worker has only the default branch, and sends a file only as text.
    pub(crate) async fn worker_contents(&self, name: &RepoName, path: String) -> Result<Opened, Error> {
        let request = self.request(Method::GET, &["github", "contents"]);
        let entry = |WorkerEntry { name, kind }| Entry {
            name,
            kind: if matches!(kind.as_str(), "dir" | "directory") {
                NodeKind::Folder
            } else {
                NodeKind::File
            },
        };
        let node = match self.json(request.query(&[("repo", &name.to_string()), ("path", &path)])).await? {
            WorkerContents::File { content } => Node::of_text(content, false),
            WorkerContents::Directory { entries } => {
                Node::folder(entries.into_iter().map(entry).collect(), None)
            }
            WorkerContents::Error { message } => {
                let message = format!("The worker cannot open {path:?}: {}.", message.trim_end_matches('.'));
                return Err(Error::Refused { status: 400, message });
            }
        };
        Ok(Opened { path, node })
    }

    fn in_repository(
        &self,
        method: Method,
        route: &str,
        target: &Target,
        folder: Option<&str>,
    ) -> RequestBuilder {
        self.request(method, &["repository", route]).query(&[("repo", target)]).query(&[("folder", folder)])
    }
}
