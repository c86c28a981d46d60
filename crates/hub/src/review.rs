//! Follows each task's checkout, and carries out what the user asks of its changes.
//!
//! Git runs when a turn begins or ends, when a watched file changes, and when the user asks. It runs where
//! the checkout is, behind a [`link`], so a task on another machine takes the same path as one here.

pub(crate) mod checks;
mod choice;
pub(crate) mod comments;
pub(crate) mod content;
mod disturbance;
pub(crate) mod feedback;
pub(crate) mod following;
pub(crate) mod lifecycle;
pub(crate) mod link;
pub(crate) mod operations;
mod pace;
pub(crate) mod pull_requests;
pub(crate) mod ranges;
pub(crate) mod recovery;
pub(crate) mod report;
mod shipping;
mod tracker;
mod undo;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use autopilot_git::Watcher;
use autopilot_hub_core::review::{self, Look, ReviewState, Subject};
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Error, Result, TaskNumber, Transaction, tasks};
use autopilot_protocol::access::Role;
use autopilot_protocol::checkout::Request;
use autopilot_protocol::review::Review;
use autopilot_protocol::task::TaskId;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::explore::Explorer;
use crate::launcher::Launcher;
use crate::store::Store;
use link::Link;
use tracker::Tracker;

/// A branch that moves concerns all tasks of its repository at once.
const CONCURRENT_LOOKS: usize = 3;

#[derive(Clone)]
pub(crate) struct Reviews(Arc<Shared>);

pub(crate) struct Shared {
    store: Store,
    launcher: Launcher,
    explorer: Explorer,
    watcher: Watcher,
    trackers: Mutex<BTreeMap<TaskNumber, Arc<Tracker>>>,
    /// Takes the tasks whose checkout may have changed.
    disturbed: UnboundedSender<TaskNumber>,
    looks: Semaphore,
    /// A forecast reads the other tasks' files and writes their conflicts, so two must not cross.
    forecasting: tokio::sync::Mutex<()>,
    /// Two merges at once would find each other's locks.
    merging: tokio::sync::Mutex<()>,
}

impl Deref for Reviews {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Reviews {
    /// The receiver is for [`lifecycle::run`].
    pub(crate) fn new(launcher: Launcher, explorer: Explorer) -> (Self, UnboundedReceiver<TaskNumber>) {
        let (disturbed, receiver) = mpsc::unbounded_channel();
        let shared = Shared {
            store: launcher.store.clone(),
            launcher,
            explorer,
            watcher: Watcher::default(),
            trackers: Mutex::default(),
            disturbed,
            looks: Semaphore::new(CONCURRENT_LOOKS),
            forecasting: tokio::sync::Mutex::default(),
            merging: tokio::sync::Mutex::default(),
        };
        (Self(Arc::new(shared)), receiver)
    }

    /// A review shows files and output with their secrets, so it is for operators alone.
    pub(crate) async fn open_for(&self, caller: Caller, id: TaskId) -> Result<TaskReview> {
        caller.require(Role::Operator)?;
        self.open(self.store.read(move |db| tasks::find(db, &caller, &id)).await?).await
    }

    pub(crate) async fn open(&self, task: TaskNumber) -> Result<TaskReview> {
        let task = Arc::new(self.store.read(move |db| review::subject(db, task)).await?);
        let tracker = self.tracker(task.number);
        let link = tracker.link(&task, &self.launcher).await;
        Ok(TaskReview { reviews: self.clone(), task, tracker, link })
    }

    fn tracker(&self, task: TaskNumber) -> Arc<Tracker> {
        let new = || Arc::new(Tracker::new(task, self.disturbed.clone()));
        Arc::clone(self.trackers.lock().entry(task).or_insert_with(new))
    }
}

/// One task, as it was when this was opened, and the way to its checkout.
#[derive(Clone)]
pub(crate) struct TaskReview {
    reviews: Reviews,
    task: Arc<Subject>,
    tracker: Arc<Tracker>,
    link: Result<Link>,
}

impl TaskReview {
    pub(crate) async fn ask<Asked: Request>(&self, request: Asked) -> Result<Asked::Answer> {
        self.link.clone()?.ask(&self.task.id, request).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database, &Subject) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let task = Arc::clone(&self.task);
        self.reviews.store.read(move |db| work(db, &task)).await
    }

    /// It fails if the task has been deleted meanwhile.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction, TaskNumber) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let task = self.task.number;
        let written = self.reviews.store.write(move |tx| {
            review::subject(tx.db, task)?;
            work(tx, task)
        });
        written.await
    }

    /// It fails if the task has been deleted meanwhile, so that no look at it begins.
    async fn state(&self) -> Result<ReviewState> {
        self.read(|db, task| {
            review::subject(db, task.number)?;
            review::state(db, task.number)
        })
        .await
    }

    /// How the checkout was when it was last looked at.
    async fn last_look(&self) -> Result<Look> {
        let ReviewState { look, problem, .. } = self.state().await?;
        look.ok_or_else(|| match (problem, &self.link) {
            (Some(problem), _) => Error::Obstructed(problem),
            (None, Err(error)) => error.clone(),
            (None, Ok(_)) => {
                Error::Conflict("The task ended before its changes were followed, so they are unknown.")
            }
        })
    }

    /// For after a wait, in which the task may have had more turns.
    async fn reopen(&self) -> Result<Self> {
        self.reviews.open(self.task.number).await
    }

    pub(crate) async fn view(&self) -> Result<Review> {
        let access = self.link.as_ref().ok().filter(|link| link.has_files()).map(Link::access);
        let tracker = Arc::clone(&self.tracker);
        let mut view = self
            .read(move |db, task| {
                let task = review::subject(db, task.number)?;
                // Read after the first query, this is at least as new as the revision that goes with it.
                let operation = tracker.operation.borrow().clone();
                review::view(db, &task, access, operation)
            })
            .await?;
        if let Err(error) = &self.link {
            view.problem = Some(error.to_string());
        }
        Ok(view)
    }
}
