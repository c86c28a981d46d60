//! Files and folders.

use autopilot_protocol::browse::{Entry, FILE_LIMIT, Node, NodeKind};
use autopilot_protocol::repo::RepoName;
use serde::Deserialize;

use super::GitHub;
use super::error::GitHubError;
use crate::content::{Content, link_line, submodule_line};

/// The most entries that GitHub lists of a folder.
const LISTED_ENTRIES: usize = 1_000;

#[derive(Deserialize)]
struct Described {
    name: String,
    #[serde(rename = "type")]
    kind: Kind,
    size: u64,
    sha: String,
    target: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Dir,
    File,
    Symlink,
    Submodule,
}

impl GitHub {
    /// `path` has no `..` in it.
    pub async fn content(
        &self,
        name: &RepoName,
        path: &str,
        at: Option<&str>,
    ) -> Result<Content, GitHubError> {
        let route: Vec<_> = ["contents"].into_iter().chain(path.split_terminator('/')).collect();
        let query = Vec::from_iter(at.map(|at| ("ref", at)));
        let response = self.get_in_repository(name, &route, &query).await.map_err(|error| {
            let lacks_revision =
                matches!(&error, GitHubError::Refused { message, .. } if message.contains("No commit found"));
            error.or_missing(|| match at.filter(|_| lacks_revision) {
                Some(at) => format!("{name} has no branch or commit {at:?}. It may have been deleted."),
                None => {
                    format!("GitHub has nothing at {path:?} in {name}. It may have been moved or deleted.")
                }
            })
        })?;
        if response.body.trim_ascii_start().starts_with(b"[") {
            return Ok(Content::Other(folder(response.json()?)));
        }
        let file: Described = response.json()?;
        Ok(match file.kind {
            // GitHub follows a link by itself if that leads to a file of the repository.
            Kind::Symlink => Content::Other(link_line(&file.target.unwrap_or_default())),
            Kind::Submodule | Kind::Dir => Content::Other(submodule_line(&file.sha)),
            Kind::File if file.size > FILE_LIMIT => Content::Other(Node::too_large(file.size)),
            Kind::File => Content::whole(match response.file_content() {
                Err(GitHubError::TooLarge) => {
                    self.get_in_repository(name, &["git", "blobs", &file.sha], &[]).await?.file_content()?
                }
                bytes => bytes?,
            }),
        })
    }
}

fn folder(listed: Vec<Described>) -> Node {
    let remark = (listed.len() >= LISTED_ENTRIES).then(|| {
        "GitHub lists only the first 1,000 entries of a folder. Clone the repository to see any others."
            .to_owned()
    });
    let entry = |Described { name, kind, .. }| Entry {
        name,
        kind: if matches!(kind, Kind::Dir | Kind::Submodule) { NodeKind::Folder } else { NodeKind::File },
    };
    Node::folder(listed.into_iter().map(entry).collect(), remark)
}
