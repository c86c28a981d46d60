//! Reads the requests of the agents that the hub runs from their own session files.
//!
//! ACP tells of tokens only once a turn has ended well, with no ids, and from one program only for the last request.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use autopilot_agents::programs;
use autopilot_hub_core::{Change, Error, Result, TaskNumber, ledger, tunnels};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::usage::Charge;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use super::catalog::{Catalog, SessionFiles};
use super::reader::SessionReader;
use crate::store::Store;

/// A program may write a request down well after it has told of it.
const WATCH_AFTER_RECORD: Duration = Duration::from_secs(10);
/// Reading takes at most this share of the time, however large the sessions.
const REST_PER_WORK: u32 = 20;
const QUICK: Duration = Duration::from_millis(250);
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// Little enough that no post is kept waiting.
const CHARGES_AT_ONCE: usize = 1_000;

#[derive(Clone)]
pub(crate) struct LiveCosts(Arc<Inner>);

struct Inner {
    store: Store,
    catalog: Catalog,
    /// When each task that is watched last got a record.
    active: Mutex<HashMap<TaskNumber, Instant>>,
    has_activity: Notify,
    /// How long the last reading took.
    work: Mutex<Duration>,
    /// Held while reading. It has the fingerprint of each watched task's files.
    read: tokio::sync::Mutex<HashMap<TaskNumber, String>>,
}

impl LiveCosts {
    pub(super) fn new(store: Store, catalog: Catalog) -> Self {
        Self(Arc::new(Inner {
            store,
            catalog,
            active: Mutex::default(),
            has_activity: Notify::new(),
            work: Mutex::default(),
            read: tokio::sync::Mutex::default(),
        }))
    }

    /// Runs until the hub ends.
    pub(crate) async fn run(self, changes: Receiver<Change>) {
        tokio::join!(self.listen(changes), self.keep_up());
    }

    /// For a report. While reading is slow, that makes do with the last one, or asking often would keep a core busy.
    pub(crate) async fn refresh_if_quick(&self) {
        if *self.0.work.lock() < QUICK {
            self.refresh().await;
        }
    }

    /// Brings the ledger up to date with the agents that are at work, or have just been.
    pub(crate) async fn refresh(&self) {
        let mut read = self.0.read.lock().await;
        let began = Instant::now();
        let tasks: Vec<_> = self.0.active.lock().keys().copied().collect();
        if let Err(error) = self.read_tasks(tasks, &mut read).await {
            tracing::warn!(%error, "the cost of running agents may be behind");
        }
        *self.0.work.lock() = began.elapsed();
        let mut active = self.0.active.lock();
        active.retain(|_, last| *last + WATCH_AFTER_RECORD > began);
        read.retain(|task, _| active.contains_key(task));
    }

    async fn listen(&self, mut changes: Receiver<Change>) {
        loop {
            match changes.recv().await {
                Ok(Change::Record { task: Some(task), .. }) => {
                    self.0.active.lock().insert(task, Instant::now());
                    self.0.has_activity.notify_one();
                }
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return,
            }
        }
    }

    async fn keep_up(&self) {
        let mut rest = SHORTEST_REST;
        loop {
            if self.0.active.lock().is_empty() {
                self.0.has_activity.notified().await;
            }
            sleep(rest).await;
            self.refresh().await;
            rest = (*self.0.work.lock() * REST_PER_WORK).max(SHORTEST_REST);
        }
    }

    async fn read_tasks(&self, tasks: Vec<TaskNumber>, read: &mut HashMap<TaskNumber, String>) -> Result<()> {
        let conversations = self.0.store.read(move |db| {
            let of_task = |task| Ok(tunnels::local_conversation(db, task)?.map(|found| (task, found)));
            tasks.into_iter().filter_map(|task| of_task(task).transpose()).collect::<Result<Vec<_>>>()
        });
        for (task, (agent, program, conversation)) in conversations.await? {
            let Some(program) = programs::find(&program) else { continue };
            let (catalog, known) = (self.0.catalog.clone(), read.get(&task).cloned());
            let changed = spawn_blocking(move || {
                let files = catalog
                    .find(program, &conversation)
                    .filter(|files| Some(&files.fingerprint) != known.as_ref())?;
                Some((charges(&files), files.fingerprint))
            });
            let Some((charges, fingerprint)) = changed.await.map_err(|_| Error::Bug)? else { continue };
            for charges in charges.chunks(CHARGES_AT_ONCE).map(<[Charge]>::to_vec) {
                let agent = agent.clone();
                self.0
                    .store
                    .write(move |tx| ledger::enter_live(tx, &agent, &charges, Timestamp::now()))
                    .await?;
            }
            read.insert(task, fingerprint);
        }
        Ok(())
    }
}

/// If the files cannot be read, what the agent reports stands.
fn charges(files: &SessionFiles) -> Vec<Charge> {
    let charge = |(update, _)| match update {
        AgentUpdate::Charge(charge) => Some(charge),
        _ => None,
    };
    SessionReader::open(files).into_iter().flatten().filter_map(charge).collect()
}
