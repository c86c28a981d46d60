//! What the hub holds in memory for one task's review.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use autopilot_connector::{CheckoutConfig, CheckoutService, Owner};
use autopilot_git::{BaseChoice, Checkout};
use autopilot_hub_core::review::Subject;
use autopilot_hub_core::{Error, Result, TaskNumber};
use autopilot_protocol::Timestamp;
use autopilot_protocol::review::Operation;
use autopilot_protocol::task;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Mutex as AsyncMutex, watch};
use tokio_util::sync::CancellationToken;

use super::link::{Link, RemoteLink};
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
    /// How long to let the files settle before the next look.
    pub pause: Mutex<Duration>,
    pub prompt_sent_at: Mutex<Option<Timestamp>>,
    pub operation: watch::Sender<Option<Operation>>,
    /// Ends the operation's wait for an agent.
    pub cancellation: Mutex<CancellationToken>,
    pub remote: Mutex<Option<RemoteLink>>,
    local: AsyncMutex<Option<(LocalPlace, Link)>>,
}

/// Says that a checkout may have changed, once until it has been looked at.
#[derive(Clone)]
pub(super) struct Disturbance {
    task: TaskNumber,
    is_raised: Arc<AtomicBool>,
    sender: UnboundedSender<TaskNumber>,
}

impl Disturbance {
    pub(super) fn raise(&self) {
        if !self.is_raised.swap(true, Ordering::SeqCst) {
            // Nobody listens once the hub is stopping.
            let _ = self.sender.send(self.task);
        }
    }

    pub(super) fn is_raised(&self) -> bool {
        self.is_raised.load(Ordering::SeqCst)
    }

    pub(super) fn take(&self) -> bool {
        self.is_raised.swap(false, Ordering::SeqCst)
    }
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
            disturbance: Disturbance { task, is_raised: Arc::default(), sender },
            pause: Mutex::default(),
            prompt_sent_at: Mutex::default(),
            operation: watch::Sender::default(),
            cancellation: Mutex::default(),
            remote: Mutex::default(),
            local: AsyncMutex::default(),
        }
    }

    pub(super) async fn link(&self, task: &Subject) -> Result<Link> {
        match &task.checkout {
            Some(checkout) => self.local_link(task, checkout).await,
            None => {
                self.remote.lock().clone().filter(RemoteLink::is_open).map(Link::Remote).ok_or(NO_CHECKOUT)
            }
        }
    }

    async fn local_link(&self, task: &Subject, checkout: &task::Checkout) -> Result<Link> {
        let folder = Path::new(&checkout.worktree);
        let place = LocalPlace { has_files: folder.is_dir(), config: config(task) };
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

fn config(task: &Subject) -> CheckoutConfig {
    let own = task.worktree.as_ref();
    CheckoutConfig {
        base: own.map_or(BaseChoice::Default, |own| BaseChoice::Named(own.layout.base.clone())),
        owner: Owner::Hub,
        // The agent can write its own copy of the file, and the user's is the one that they mean.
        source: own.map(|own| set_up::source_folder(&own.layout)),
        variables: launcher::variables(&task.id, own),
    }
}
