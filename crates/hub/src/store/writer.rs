//! The one thread that writes.
//!
//! It takes all jobs that are waiting into one commit, so a burst costs one sync. Only after the commit does it
//! announce changes and answer, so nothing that was seen can be lost.

use std::collections::BTreeSet;

use autopilot_hub_core::fleet::collisions;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Change, Effects, Error, Host, Result, Transaction};
use rusqlite::Connection;
use tokio::sync::{broadcast, mpsc, oneshot};

use super::scrub::Scrubber;
use super::sqlite::{Sqlite, storage_error};
use crate::host::NativeHost;

const JOBS_PER_COMMIT: usize = 512;
/// A listener further behind than this reads the database instead.
const CHANGES_KEPT: usize = 1024;

/// Answers a job's caller, given the outcome of the commit.
type Respond = Box<dyn FnOnce(Result<()>) + Send>;
type Job = Box<dyn FnOnce(&dyn Database, &dyn Host) -> (Result<Effects>, Respond) + Send>;

/// The thread ends when this is dropped.
pub(super) struct Writer {
    jobs: mpsc::Sender<Job>,
    listeners: Listeners,
}

#[derive(Clone)]
struct Listeners {
    of_all: broadcast::Sender<Change>,
    of_outline: broadcast::Sender<Change>,
}

impl Writer {
    pub(super) fn spawn(mut connection: Connection, host: NativeHost) -> Self {
        let (jobs, mut queue) = mpsc::channel(JOBS_PER_COMMIT);
        let listeners = Listeners {
            of_all: broadcast::Sender::new(CHANGES_KEPT),
            of_outline: broadcast::Sender::new(CHANGES_KEPT),
        };
        let writer = Self { jobs, listeners: listeners.clone() };
        std::thread::spawn(move || {
            let mut batch = Vec::new();
            let mut scrubber = Scrubber::default();
            while queue.blocking_recv_many(&mut batch, JOBS_PER_COMMIT) > 0 {
                let mut responders = Vec::new();
                let committed = commit(&mut connection, &host, batch.drain(..), &mut responders);
                scrubber.after_commit(&connection);
                let outcome = committed.map(|changes| listeners.announce(changes));
                for respond in responders {
                    respond(outcome.clone());
                }
            }
        });
        writer
    }

    pub(super) fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.listeners.of_all.subscribe()
    }

    pub(super) fn subscribe_to_outline(&self) -> broadcast::Receiver<Change> {
        self.listeners.of_outline.subscribe()
    }

    /// Queues `work`, and returns its outcome to wait for.
    pub(super) async fn submit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<impl Future<Output = Result<T>>> {
        let (sender, receiver) = oneshot::channel();
        let job: Job = Box::new(|db, host| {
            let (value, effects) = match Transaction::run(db, host, work) {
                Ok((value, effects)) => (Ok(value), Ok(effects)),
                Err(error) => (Err(error.clone()), Err(error)),
            };
            let respond = |committed: Result<()>| {
                // The caller may have given up.
                let _ = sender.send(committed.and(value));
            };
            (effects, Box::new(respond))
        });
        self.jobs.send(job).await.map_err(|_| Error::Stopped)?;
        Ok(async { receiver.await.map_err(|_| Error::Stopped)? })
    }
}

fn commit(
    connection: &mut Connection,
    host: &dyn Host,
    jobs: impl Iterator<Item = Job>,
    responders: &mut Vec<Respond>,
) -> Result<Vec<Change>> {
    let batch = connection.transaction().map_err(storage_error)?;
    let db = Sqlite(&batch);
    let mut changes = Vec::new();
    for job in jobs {
        let (effects, respond) = job(&db, host);
        responders.push(respond);
        let effects = match effects {
            Ok(effects) => effects,
            // SQLite rolled back the whole batch, so a later job would commit by itself, unannounced.
            Err(error) if batch.is_autocommit() => return Err(error),
            Err(_) => continue,
        };
        changes.extend(effects.changes);
        for edit in &effects.edits {
            match collisions::project(&db, host, edit, &mut changes) {
                Ok(()) => {}
                Err(error) if batch.is_autocommit() => return Err(error),
                Err(error) => tracing::warn!(%error, "an edit was not checked for collisions"),
            }
        }
    }
    batch.commit().map_err(storage_error)?;
    Ok(changes)
}

impl Listeners {
    /// Sending fails only if nobody listens.
    fn announce(&self, changes: Vec<Change>) {
        let mut outlined = BTreeSet::new();
        for change in changes {
            let is_news = match change {
                Change::Record { room, task, .. } => outlined.insert((Some(room), task)),
                Change::TaskChanged(task) => outlined.insert((None, Some(task))),
                Change::TurnChanged(_) | Change::CommandQueued(_) | Change::Settled { .. } => false,
                _ => true,
            };
            if is_news {
                let _ = self.of_outline.send(change.clone());
            }
            let _ = self.of_all.send(change);
        }
    }
}
