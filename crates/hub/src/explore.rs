//! Explores a repository: on GitHub, in a local folder, or through an existing worker.

mod briefing;
mod checks;
mod content;
mod editor;
mod files;
mod folder;
mod github;
mod grep;
mod inquiry;
mod language;
mod local;
mod manifests;
mod readme;
mod source;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use autopilot_net::Client;
use autopilot_protocol::access::User;
use autopilot_protocol::browse::Briefing;
use autopilot_protocol::explore::{Exploration, Finding, OwnRepo, Phase};
use autopilot_protocol::inquiry::{Inquiry, InquiryEvent};
use autopilot_protocol::repo::Target;
use futures::channel::mpsc;
use futures::{FutureExt, SinkExt, Stream, StreamExt, stream};
use parking_lot::Mutex;

use autopilot_git::command as git;
pub(crate) use folder::enclosing_repository;
pub(crate) use github::NewPullRequest;
pub use github::{GitHub, GitHubError};
use source::Location;
pub(crate) use source::Source;

#[derive(Clone)]
pub struct Explorer {
    github: Arc<GitHub>,
    pub(crate) remote: Option<Client>,
    /// As GitHub or the worker last said, so that every tab signs with one name whether or not it has explored.
    known_user: Arc<Mutex<Option<User>>>,
}

impl Explorer {
    /// Explores GitHub directly, unless `remote` is a backend that does that.
    pub fn new(github: GitHub, remote: Option<Client>) -> Self {
        Self { github: Arc::new(github), remote, known_user: Arc::default() }
    }

    pub(crate) fn github(&self) -> &GitHub {
        &self.github
    }

    pub(crate) async fn open(
        &self,
        target: Target,
        starting_folder: &Path,
    ) -> autopilot_hub_core::Result<Source<'_>> {
        Source::open(&self.github, target, starting_folder).await
    }

    async fn worker(&self) -> Option<&Client> {
        let remote = self.remote.as_ref()?;
        remote.explores().await.then_some(remote)
    }

    /// The findings as they become known. The last is `Done` or `Failed`. Dropping the stream stops the work.
    pub fn explore(&self, target: Target, starting_folder: PathBuf) -> impl Stream<Item = Finding> + use<> {
        let (mut sender, findings) = mpsc::channel(0);
        let explorer = self.clone();
        let work = async move {
            let is_on_github = matches!(target, Target::GitHub(_));
            if is_on_github && let Some(worker) = explorer.worker().await {
                return worker.explore(&target, None, sender).await;
            }
            let last = match Source::open(&explorer.github, target, &starting_folder).await {
                Ok(source) => explore_source(&source, &sender).await,
                Err(error) => vec![Finding::Failed(error.to_string())],
            };
            // This fails only if nobody listens any more.
            let _ = sender.send_all(&mut stream::iter(last).map(Ok)).await;
        };
        drive_while_read(work, findings)
    }

    /// The answer's pieces as they become known. The last is `Done` or `Failed`.
    pub fn inquire(&self, target: Target, inquiry: Inquiry) -> impl Stream<Item = InquiryEvent> + use<> {
        let (sender, events) = mpsc::channel(0);
        let github = Arc::clone(&self.github);
        let work = async move {
            let source = Source::open(&github, target, Path::new(".")).await;
            inquiry::answer(source, &inquiry, sender).await;
        };
        drive_while_read(work, events)
    }

    /// The user as GitHub or the worker knows them, else as this machine does.
    pub(crate) async fn user(&self, offline: bool) -> User {
        let remote = if offline { None } else { self.remote_user().await };
        if !offline {
            self.known_user.lock().clone_from(&remote);
        }
        match remote {
            Some(user) => user,
            None => User { name: git::user_name().await, ..User::default() },
        }
    }

    /// The user as GitHub or the worker last gave them.
    pub(crate) fn known_user(&self) -> Option<User> {
        self.known_user.lock().clone()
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

/// Sends the findings of the phases, and gives those that end the exploration.
async fn explore_source(source: &Source<'_>, findings: &mpsc::Sender<Finding>) -> Vec<Finding> {
    let briefing = match &source.location {
        Location::Folder(folder) => {
            futures::join!(local::explore(folder, source.github, findings.clone()), source.briefing()).1
        }
        // The briefing waits, so that no call is spent on a repository that cannot be read.
        Location::GitHub(name) => match source.github.explore(name, &Phase::ALL, findings.clone()).await {
            ControlFlow::Continue(()) => source.briefing().await,
            ControlFlow::Break(()) => return Vec::new(),
        },
    };
    let briefing = briefing.unwrap_or_else(|error| Briefing {
        remarks: vec![format!("Its manifests and CI files cannot be read. {error}")],
        ..Briefing::default()
    });
    vec![Finding::Briefing(briefing), Finding::Done]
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
