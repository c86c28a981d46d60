//! Explores a repository: on GitHub, in a local folder, or through an existing worker.

mod editor;
mod files;
mod folder;
mod grep;
mod language;
mod local;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use autopilot_explore::{GitHub, collect};
use autopilot_explore::{Location, Source, while_read};
use autopilot_git::command as git;
use autopilot_hub_core::Result;
use autopilot_net::Client;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::{Finding, OwnRepo};
use autopilot_protocol::repo::Target;
use futures::Stream;
use parking_lot::Mutex;

pub(crate) use editor::edit;
use folder::Folder;
pub(crate) use folder::enclosing_repository;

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

    /// A relative path starts from `starting_folder`.
    pub(crate) async fn open(&self, target: Target, starting_folder: &Path) -> Result<Source> {
        let location = match target {
            Target::GitHub(name) => Location::GitHub(name),
            Target::Folder(path) => Location::Folder(Box::new(Folder::open(&path, starting_folder).await?)),
        };
        Ok(Source { github: Arc::clone(&self.github), location })
    }

    async fn worker(&self) -> Option<&Client> {
        let remote = self.remote.as_ref()?;
        remote.explores().await.then_some(remote)
    }

    /// The findings as they become known. The last is `Done` or `Failed`. Dropping the stream stops the work.
    pub fn explore(&self, target: Target, starting_folder: PathBuf) -> impl Stream<Item = Finding> + use<> {
        let explorer = self.clone();
        while_read(async move |findings| {
            let is_on_github = matches!(target, Target::GitHub(_));
            if is_on_github && let Some(worker) = explorer.worker().await {
                return worker.explore(&target, None, findings).await;
            }
            autopilot_explore::explore(explorer.open(target, &starting_folder).await, findings).await;
        })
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
