//! Sees a deletion through, until its text is off the disk and its space is free.
//!
//! SQLite needs room to delete anything. The data folder therefore holds a reserve, which is given up for as long as
//! something is being deleted, so that a full disk can still be cleared.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use autopilot_hub_core::{Error, Result, purge};
use tokio::sync::RwLock;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::data_dir::{self, DataDir};
use crate::store::Store;

/// Several times what one step of a deletion writes.
const RESERVE_BYTES: u64 = 8 * 1024 * 1024;
/// A request waits this long for its deletion to be seen through, and the rest goes on without it.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct Eraser {
    store: Store,
    reserve: PathBuf,
    /// Each deletion shares this, and the reserve is made only when none does.
    deletions: Arc<RwLock<()>>,
}

impl Eraser {
    pub(crate) fn new(store: Store, data_dir: &DataDir) -> Self {
        Self { store, reserve: data_dir.reserve_file(), deletions: Arc::default() }
    }

    /// Runs a `deletion`, and then clears the disk of what it deleted. Both go on if the caller leaves.
    pub(crate) async fn erase(
        &self,
        deletion: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<()> {
        let eraser = self.clone();
        let deleted = tokio::spawn(async move {
            let sharing = Arc::clone(&eraser.deletions).read_owned().await;
            // It is missing if another deletion is under way.
            let _ = tokio::fs::remove_file(&eraser.reserve).await;
            let outcome = deletion.await;
            let cleared = tokio::spawn(async move {
                eraser.clear().await;
                drop(sharing);
                eraser.keep_reserve().await;
            });
            (outcome, cleared)
        });
        let (outcome, cleared) = deleted.await.map_err(|_| Error::Stopped)?;
        outcome?;
        // What was deleted is gone for every reader, however far the clearing has got.
        let _ = timeout(PATIENCE, cleared).await;
        Ok(())
    }

    /// Goes on with what an earlier hub was cut short in, and makes the reserve if it is missing.
    pub(crate) async fn maintain(&self) -> Result<()> {
        if self.store.read(purge::is_due).await? {
            return self.erase(async { Ok(()) }).await;
        }
        self.keep_reserve().await;
        Ok(())
    }

    async fn clear(&self) {
        loop {
            match self.store.write(purge::step).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => return tracing::warn!(%error, "deleted text stays on the disk for now"),
            }
        }
    }

    async fn keep_reserve(&self) {
        let Ok(_alone) = self.deletions.try_write() else { return };
        let path = self.reserve.clone();
        let make = move || {
            if path.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES) {
                return;
            }
            let zeros = &mut io::repeat(0).take(RESERVE_BYTES);
            if data_dir::private().open(&path).and_then(|mut file| io::copy(zeros, &mut file)).is_err() {
                // The reserve must not be what fills the disk. It is tried again each minute.
                let _ = fs::remove_file(&path);
            }
        };
        let _ = spawn_blocking(make).await;
    }
}

/// For a hub that starts, which has to write a little before anything can be deleted.
pub(crate) fn give_up_reserve(data_dir: &DataDir) {
    // It need not be there.
    let _ = fs::remove_file(data_dir.reserve_file());
}
