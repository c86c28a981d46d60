//! Explores a repository: on GitHub, in a local folder, or through an existing worker.

mod git;
mod github;
mod language;
mod local;

use std::path::PathBuf;
use std::sync::Arc;

use autopilot_net::Client;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::{Exploration, Finding, OwnRepo};
use autopilot_protocol::repo::Target;
use futures::channel::mpsc;
use futures::{FutureExt, Stream, StreamExt, stream};

pub use github::{GitHub, GitHubError};
pub(crate) use local::enclosing_repository;

/// The most bytes of a README that are kept.
const README_LIMIT: usize = 256 * 1024;

/// Where explorations come from.
#[derive(Clone)]
pub struct Explorer {
    github: Arc<GitHub>,
    worker: Option<Client>,
}

impl Explorer {
    /// Explores GitHub directly, unless there is a `worker` to do that.
    pub fn new(github: GitHub, worker: Option<Client>) -> Self {
        Self { github: Arc::new(github), worker }
    }

    /// The findings as they become known. The last is `Done` or `Failed`. Dropping the stream stops the work.
    pub fn explore(&self, target: Target, starting_folder: PathBuf) -> impl Stream<Item = Finding> + use<> {
        let (sender, findings) = mpsc::channel(0);
        let Self { github, worker } = self.clone();
        let work = async move {
            match (&target, worker) {
                (Target::Folder(path), _) => local::explore(path, &starting_folder, sender).await,
                (Target::GitHub(_), Some(worker)) => worker.explore(&target, None, sender).await,
                (Target::GitHub(name), None) => github.explore(name, sender).await,
            }
        };
        stream::select(findings.map(Some), work.into_stream().map(|()| None)).filter_map(std::future::ready)
    }

    /// The user as GitHub or the worker knows them, else as this machine does.
    pub(crate) async fn user(&self, offline: bool) -> User {
        let remote = match &self.worker {
            _ if offline => None,
            Some(worker) => worker.user(false).await.ok(),
            None => self.github.user().await,
        };
        match remote {
            Some(user) => user,
            None => User { name: git::user_name().await, ..User::default() },
        }
    }

    pub(crate) async fn own_repos(&self) -> Result<Vec<OwnRepo>, String> {
        match &self.worker {
            Some(worker) => worker.own_repos().await.map_err(|error| error.to_string()),
            None => self.github.own_repos().await.map_err(|error| error.to_string()),
        }
    }
}

/// All findings as one reply.
pub async fn collect(findings: impl Stream<Item = Finding>) -> Exploration {
    let absorb = async |mut exploration: Exploration, finding| {
        exploration.absorb(finding);
        exploration
    };
    findings.fold(Exploration::default(), absorb).await
}

/// A README's text, whatever its byte-order mark and line ends, cut between characters.
fn readme_text(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text[..text.floor_char_boundary(README_LIMIT)].replace("\r\n", "\n")
}
