//! Carries out what the user asks of tasks, where that takes worktrees and processes as well as the database.

mod archive;
mod models;
mod start;

use std::collections::HashMap;
use std::sync::Arc;

use autopilot_protocol::menus::SettingChoice;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::launcher::Launcher;
use crate::review::Reviews;
use crate::store::Store;

#[derive(Clone)]
pub(crate) struct Tasks {
    launcher: Launcher,
    reviews: Reviews,
    store: Store,
    /// By git's common folder.
    repository_locks: Arc<Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>>,
    /// What each program said when it was last asked for its models.
    asked_models: Arc<Mutex<HashMap<String, Vec<SettingChoice>>>>,
}

impl Tasks {
    pub(crate) fn new(launcher: Launcher, reviews: Reviews) -> Self {
        Self {
            store: launcher.store.clone(),
            launcher,
            reviews,
            repository_locks: Arc::default(),
            asked_models: Arc::default(),
        }
    }

    /// A repository's worktrees and branches are changed for one request at a time.
    async fn lock(&self, repository: &str) -> OwnedMutexGuard<()> {
        let lock = Arc::clone(self.repository_locks.lock().entry(repository.to_owned()).or_default());
        lock.lock_owned().await
    }
}
