//! Explores a repository: on GitHub, in a local folder, or through an existing worker.

mod github;
mod inquiry;
mod language;
mod local;
mod readme;

use std::path::PathBuf;
use std::sync::Arc;

use autopilot_net::Client;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::{Exploration, Finding, OwnRepo};
use autopilot_protocol::inquiry::{Inquiry, InquiryEvent};
use autopilot_protocol::repo::Target;
use futures::channel::mpsc;
use futures::{FutureExt, Stream, StreamExt, stream};

use autopilot_git::command as git;
pub(crate) use github::NewPullRequest;
pub use github::{GitHub, GitHubError};
use inquiry::{Location, Source};
pub(crate) use local::enclosing_repository;

#[derive(Clone)]
pub struct Explorer {
    github: Arc<GitHub>,
    pub(crate) remote: Option<Client>,
}

impl Explorer {
    /// Explores GitHub directly, unless `remote` is a backend that does that.
    pub fn new(github: GitHub, remote: Option<Client>) -> Self {
        Self { github: Arc::new(github), remote }
    }

    pub(crate) fn github(&self) -> &GitHub {
        &self.github
    }

    async fn worker(&self) -> Option<&Client> {
        let remote = self.remote.as_ref()?;
        remote.explores().await.then_some(remote)
    }

    /// The findings as they become known. The last is `Done` or `Failed`. Dropping the stream stops the work.
    pub fn explore(&self, target: Target, starting_folder: PathBuf) -> impl Stream<Item = Finding> + use<> {
        let (sender, findings) = mpsc::channel(0);
        let explorer = self.clone();
        let work = async move {
            match &target {
                Target::Folder(path) => local::explore(path, &starting_folder, sender).await,
                Target::GitHub(name) => match explorer.worker().await {
                    Some(worker) => worker.explore(&target, None, sender).await,
                    None => explorer.github.explore(name, sender).await,
                },
            }
        };
        drive_while_read(work, findings)
    }

    /// The answer's pieces as they become known. The last is `Done` or `Failed`.
    pub fn inquire(&self, target: Target, inquiry: Inquiry) -> impl Stream<Item = InquiryEvent> + use<> {
        let (sender, events) = mpsc::channel(0);
        let github = Arc::clone(&self.github);
        let work = async move {
            let location = match &target {
                Target::GitHub(name) => Ok(Location::GitHub(name)),
                Target::Folder(path) => local::root(path).await.map(Location::Folder),
            };
            let source = location.map(|location| Source { github: &github, location });
            inquiry::answer(source, &inquiry, sender).await;
        };
        drive_while_read(work, events)
    }

    /// The user as GitHub or the worker knows them, else as this machine does.
    pub(crate) async fn user(&self, offline: bool) -> User {
        let remote = if offline { None } else { self.remote_user().await };
        match remote {
            Some(user) => user,
            None => User { name: git::user_name().await, ..User::default() },
        }
    }

    async fn remote_user(&self) -> Option<User> {
        match self.worker().await {
            Some(worker) => worker.user(false).await.ok(),
            None => self.github.user().await,
        }
    }

    pub(crate) async fn own_repos(&self) -> Result<Vec<OwnRepo>, String> {
        match self.worker().await {
            Some(worker) => worker.own_repos().await.map_err(|error| error.to_string()),
            None => self.github.own_repos().await.map_err(|error| error.to_string()),
        }
    }
}

/// Runs `work`, which sends the `items`, only for as long as they are read.
fn drive_while_read<T>(work: impl Future<Output = ()>, items: mpsc::Receiver<T>) -> impl Stream<Item = T> {
    stream::select(items.map(Some), work.into_stream().map(|()| None)).filter_map(std::future::ready)
}

/// All findings as one reply.
pub async fn collect(findings: impl Stream<Item = Finding>) -> Exploration {
    let absorb = async |mut exploration: Exploration, finding| {
        exploration.absorb(finding);
        exploration
    };
    findings.fold(Exploration::default(), absorb).await
}
