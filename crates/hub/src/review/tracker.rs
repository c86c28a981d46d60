//! What the hub holds in memory for one task's review.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use autopilot_connector::{CheckoutConfig, CheckoutService, Owner};
use autopilot_git::{BaseChoice, Checkout};
use autopilot_hub_core::review::Subject;
use autopilot_hub_core::review::checkpoints::PromptMark;
use autopilot_hub_core::{Error, Result, TaskNumber};
use autopilot_protocol::review::Operation;
use autopilot_protocol::task;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Mutex as AsyncMutex, watch};
use tokio_util::sync::CancellationToken;

use super::disturbance::Disturbance;
use super::link::{Link, RemoteLink};
use super::pace::Pace;
use crate::launcher::Launcher;
use crate::places::Work;
use crate::{launcher, set_up};

const NO_CHECKOUT: Error = Error::Conflict(
    "The task's files cannot be reached: it is in no git repository, or its connector is away or of an older version.",
);

pub(super) struct Tracker {
    /// Held while a checkpoint is taken and stored, and while files are put back.
    pub checkpointing: AsyncMutex<()>,
    pub looking: AsyncMutex<()>,
    /// Held while a check is started, and while its result is stored.
    pub checking: AsyncMutex<()>,
    /// Whether a turn has ended since the last look, which then must follow even if the task has ended too.
    pub owes_look: AtomicBool,
    pub disturbance: Disturbance,
    pub pace: Mutex<Pace>,
    /// The latest, oldest first.
    pub prompts: Mutex<Vec<PromptMark>>,
    pub operation: watch::Sender<Option<Operation>>,
    /// Ends the operation's wait for an agent.
    pub cancellation: Mutex<CancellationToken>,
    pub remote: Mutex<Option<RemoteLink>>,
    local: AsyncMutex<Option<(LocalPlace, Link)>>,
}

/// A service, with its watch and its running check, lasts for as long as this stays the same.
#[derive(PartialEq)]
struct LocalPlace {
    has_files: bool,
    config: CheckoutConfig,
}

impl Tracker {
    pub(super) fn new(task: TaskNumber, sender: UnboundedSender<TaskNumber>) -> Self {
        Self {
            checkpointing: AsyncMutex::default(),
            looking: AsyncMutex::default(),
            checking: AsyncMutex::default(),
            owes_look: AtomicBool::new(false),
            disturbance: Disturbance::new(task, sender),
            pace: Mutex::default(),
            prompts: Mutex::default(),
            operation: watch::Sender::default(),
            cancellation: Mutex::default(),
            remote: Mutex::default(),
            local: AsyncMutex::default(),
        }
    }

    pub(super) async fn link(&self, task: &Subject, launcher: &Launcher) -> Result<Link> {
        match &task.checkout {
            Some(checkout) => self.local_link(task, checkout, launcher).await,
            None => {
                self.remote.lock().clone().filter(RemoteLink::is_open).map(Link::Remote).ok_or(NO_CHECKOUT)
            }
        }
    }

    async fn local_link(
        &self,
        task: &Subject,
        checkout: &task::Checkout,
        launcher: &Launcher,
    ) -> Result<Link> {
        let folder = Path::new(&checkout.worktree);
        let place = LocalPlace { has_files: folder.is_dir(), config: config(task, checkout, launcher) };
        let mut local = self.local.lock().await;
        if let Some((_, link)) = local.as_ref().filter(|(known, _)| *known == place) {
            return Ok(link.clone());
        }
        let service = |checkout| Arc::new(CheckoutService::new(checkout, place.config.clone()));
        let link = if place.has_files {
            Link::Local(service(
                Checkout::open(folder).await.map_err(|error| Error::Obstructed(error.to_string()))?,
            ))
        } else {
            Link::RepositoryOnly(service(Checkout::without_files(Path::new(&checkout.repository))))
        };
        *local = Some((place, link.clone()));
        Ok(link)
    }
}

fn config(task: &Subject, checkout: &task::Checkout, launcher: &Launcher) -> CheckoutConfig {
    let own = task.worktree.as_ref();
    let work = Work {
        program: task.program.as_deref().unwrap_or_default(),
        folder: &checkout.worktree,
        repository: &checkout.repository,
        worktree: own.map(|own| &own.layout),
    };
    CheckoutConfig {
        base: own.map_or(BaseChoice::Default, |own| BaseChoice::Named(own.layout.base.clone())),
        owner: Owner::Hub,
        // The agent can write its own copy of the file, and the user's is the one that they mean.
        source: own.map(|own| set_up::source_folder(&own.layout)),
        variables: launcher::variables(&task.id, own),
        enclosure: launcher.enclosure(&task.place, work),
    }
}
