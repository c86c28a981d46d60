//! SQLite in WAL mode, with one writer thread and a pool of readers. What is stored is up to `hub-core`.

mod file;
mod scrub;
mod sqlite;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use autopilot_hub_api::hosts;
use autopilot_hub_core::sql::Database;
use autopilot_hub_core::{Caller, Change, Error, Result, SecretHash, Transaction, keys};
use autopilot_protocol::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::broadcast;

use crate::host::NativeHost;
pub(crate) use file::{OpenError, inspect};
use sqlite::{Sqlite, storage_error};
use writer::Writer;

const USE_PRECISION: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Store(Arc<Inner>);

struct Inner {
    path: PathBuf,
    writer: Writer,
    idle_readers: Mutex<Vec<Connection>>,
    /// Changed only on the writer thread, so that it cannot be refilled while a revocation is under way. Each
    /// has the time at which its use was last stored.
    callers: Mutex<HashMap<SecretHash, (Caller, Timestamp)>>,
}

impl hosts::Store for Store {
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Self::read(self, work).await
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Self::write(self, work).await
    }
}

impl Store {
    pub(crate) fn open(path: &Path, host: NativeHost) -> Result<Self, OpenError> {
        let connection = file::open_for_writing(path, &host)?;
        Ok(Self(Arc::new(Inner {
            path: path.to_owned(),
            writer: Writer::spawn(connection, host),
            idle_readers: Mutex::default(),
            callers: Mutex::default(),
        })))
    }

    /// Copies the write-ahead log into the database's own file.
    pub(crate) fn checkpoint(&self) -> rusqlite::Result<()> {
        file::connect(&self.0.path)?.pragma(None, "wal_checkpoint", "PASSIVE", |_| Ok(()))
    }

    /// The size of the database with its write-ahead log.
    pub(crate) fn bytes(&self) -> u64 {
        let files = [self.0.path.clone(), self.0.path.with_extension("db-wal")];
        files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    pub(crate) fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.0.writer.subscribe()
    }

    /// What a list of rooms and tasks needs. A commit names each of them once, however many records it adds.
    pub(crate) fn subscribe_to_outline(&self) -> broadcast::Receiver<Change> {
        self.0.writer.subscribe_to_outline()
    }

    /// Runs `work` on the writer. It is all on disk when this returns, or none of it is.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.0.writer.submit(work).await?.await
    }

    /// Gives each item a transaction of its own, in order. They share syncs, so this is as fast as one write.
    pub(crate) async fn write_each<Item: Send + 'static>(
        &self,
        items: Vec<Item>,
        work: impl Fn(&mut Transaction, Item) -> Result<()> + Clone + Send + 'static,
    ) -> Result<()> {
        let mut outcomes = Vec::new();
        for item in items {
            let work = work.clone();
            outcomes.push(self.0.writer.submit(move |tx| work(tx, item)).await?);
        }
        for outcome in outcomes {
            outcome.await?;
        }
        Ok(())
    }

    /// Runs `work` on one snapshot, beside the writer.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let inner = Arc::clone(&self.0);
        let task = tokio::task::spawn_blocking(move || {
            let idle = inner.idle_readers.lock().pop();
            let mut connection =
                idle.map_or_else(|| file::connect(&inner.path), Ok).map_err(storage_error)?;
            let snapshot = connection.transaction().map_err(storage_error)?;
            let outcome = work(&Sqlite(&snapshot));
            drop(snapshot);
            inner.idle_readers.lock().push(connection);
            outcome
        });
        task.await.map_err(|_| Error::Stopped)?
    }

    pub(crate) async fn authenticate(&self, secret: &str) -> Result<Caller> {
        self.note_use(SecretHash::of(secret)).await
    }

    /// Gives the key's caller, and stores that it was used unless that was done a moment ago.
    pub(crate) async fn note_use(&self, hash: SecretHash) -> Result<Caller> {
        let cached = self.0.callers.lock().get(&hash).cloned();
        match cached {
            Some((caller, noted_at)) if Timestamp::now().since(noted_at) < USE_PRECISION => Ok(caller),
            // A disk that is full must not lock anyone out.
            Some((caller, _)) => match self.load_caller(hash).await {
                Err(Error::Storage(_)) => Ok(caller),
                loaded => loaded,
            },
            None => self.load_caller(hash).await,
        }
    }

    /// Fails if the caller's key has been revoked since.
    pub(crate) async fn reauthenticate(&self, caller: &Caller) -> Result<Caller> {
        self.load_caller(caller.secret_hash).await
    }

    async fn load_caller(&self, hash: SecretHash) -> Result<Caller> {
        let inner = Arc::clone(&self.0);
        self.write(move |tx| {
            let caller = keys::authenticate(tx.db, hash)?;
            let now = Timestamp::now();
            if let Err(error) = keys::note_use(tx.db, &caller.key_id, now) {
                tracing::warn!(%error, "the use of a link was not stored");
            }
            inner.callers.lock().insert(hash, (caller.clone(), now));
            Ok(caller)
        })
        .await
    }

    pub(crate) async fn revoke(&self, caller: Caller, id: String) -> Result<()> {
        let inner = Arc::clone(&self.0);
        self.write(move |tx| {
            keys::revoke(tx, &caller, &id, Timestamp::now())?;
            inner.callers.lock().clear();
            Ok(())
        })
        .await
    }
}
