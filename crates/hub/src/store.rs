//! SQLite in WAL mode, with one writer thread.
//!
//! The writer takes all jobs that are waiting into one transaction, so a burst costs one sync.
//! Only after the commit does it announce changes and answer, so nothing that was seen can be lost.

pub(crate) mod agents;
mod approvals;
pub(crate) mod calls;
pub(crate) mod keys;
pub(crate) mod ledger;
pub(crate) mod moment;
mod places;
pub(crate) mod records;
pub(crate) mod rooms;
pub(crate) mod rulings;
mod schema;
pub(crate) mod spending;
pub(crate) mod terminals;
#[cfg(test)]
mod tests;
mod tidy;
pub(crate) mod tunnels;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{broadcast, mpsc, oneshot};

pub(crate) use schema::{OpenError, inspect};

use crate::data_dir::DataDir;
use crate::error::Error;

const JOBS_PER_COMMIT: usize = 512;
/// A listener further behind than this reads the database instead.
const CHANGES_KEPT: usize = 1024;
/// A longer frame is announced without its text, so that the changes kept stay small.
const ANNOUNCED_FRAME_LIMIT: usize = 16 * 1024;

/// Something that was committed.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Record {
        room: rooms::RoomNumber,
        seq: u64,
        frame: Option<Arc<str>>,
    },
    RoomCreated(rooms::RoomNumber),
    RoomRenamed(rooms::RoomNumber),
    RoomDeleted {
        room: rooms::RoomNumber,
        id: String,
        owner: keys::Owner,
    },
    KeysRevoked,
    /// There is an order for this agent.
    Ordered(agents::AgentRef),
    /// A request was answered, or else withdrawn.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only the hooks' socket waits for it"))]
    Settled {
        approval: String,
        verdict: Option<Arc<autopilot_protocol::approval::Verdict>>,
    },
}

/// A job's part of the open transaction.
pub(crate) struct Write<'a> {
    pub db: &'a Connection,
    home: &'a DataDir,
    changes: Vec<Change>,
}

type Answer = Box<dyn FnOnce(Result<(), Error>) + Send>;
/// Does its work, and gives whether that succeeded and how to answer after the commit.
type Job = Box<dyn FnOnce(&mut Write) -> (bool, Answer) + Send>;

#[derive(Clone)]
pub(crate) struct Store(Arc<Inner>);

struct Inner {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
    readers: Mutex<Vec<Connection>>,
    changes: broadcast::Sender<Change>,
    callers: Mutex<HashMap<keys::Hash, keys::Caller>>,
}

impl Store {
    pub(crate) fn open(home: DataDir, path: &Path) -> Result<Self, OpenError> {
        let mut db = schema::open(path)?;
        let (jobs, mut waiting) = mpsc::channel(JOBS_PER_COMMIT);
        let changes = broadcast::Sender::new(CHANGES_KEPT);
        let announcer = changes.clone();
        std::thread::spawn(move || {
            let mut batch = Vec::new();
            while waiting.blocking_recv_many(&mut batch, JOBS_PER_COMMIT) > 0 {
                commit_together(&mut db, &home, std::mem::take(&mut batch), &announcer);
            }
        });
        Ok(Self(Arc::new(Inner {
            path: path.to_owned(),
            jobs,
            readers: Mutex::default(),
            changes,
            callers: Mutex::default(),
        })))
    }

    /// Copies the write-ahead log into the database's own file.
    pub(crate) fn checkpoint(&self) -> rusqlite::Result<()> {
        schema::connect(&self.0.path)?.pragma(None, "wal_checkpoint", "PASSIVE", |_| Ok(()))
    }

    pub(crate) fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.0.changes.subscribe()
    }

    /// Runs `work` on the writer. It is all on disk when this returns, or none of it is.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Write) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (answer, answered) = oneshot::channel();
        let job: Job = Box::new(|write| {
            // One bad job must not end the only writer. Its changes are rolled back.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(write))).unwrap_or(Err(Error::Bug));
            (outcome.is_ok(), Box::new(|committed| drop(answer.send(committed.and(outcome)))))
        });
        self.0.jobs.send(job).await.map_err(|_| Error::Stopped)?;
        answered.await.map_err(|_| Error::Stopped)?
    }

    /// Runs `work` on one snapshot, beside the writer.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let inner = Arc::clone(&self.0);
        let task = tokio::task::spawn_blocking(move || {
            let idle = inner.readers.lock().pop();
            let mut db = idle.map_or_else(|| schema::connect(&inner.path), Ok)?;
            let outcome = work(&*db.transaction()?);
            inner.readers.lock().push(db);
            outcome
        });
        task.await.map_err(|_| Error::Stopped)?
    }
}

fn commit_together(
    db: &mut Connection,
    home: &DataDir,
    jobs: Vec<Job>,
    announcer: &broadcast::Sender<Change>,
) {
    let mut answers = Vec::new();
    let outcome = run_jobs(db, home, jobs, &mut answers).map_err(Error::from);
    for change in outcome.iter().flatten() {
        // Nobody may be listening.
        let _ = announcer.send(change.clone());
    }
    answers.into_iter().for_each(|answer| answer(outcome.as_ref().map(drop).map_err(Error::clone)));
}

fn run_jobs(
    db: &mut Connection,
    home: &DataDir,
    jobs: Vec<Job>,
    answers: &mut Vec<Answer>,
) -> rusqlite::Result<Vec<Change>> {
    let transaction = db.transaction()?;
    let mut write = Write { db: &transaction, home, changes: Vec::new() };
    let run = |sql| transaction.prepare_cached(sql)?.execute([]);
    for job in jobs {
        let changes_before = write.changes.len();
        run("SAVEPOINT job")?;
        let (succeeded, answer) = job(&mut write);
        answers.push(answer);
        if !succeeded {
            write.changes.truncate(changes_before);
            run("ROLLBACK TO job")?;
        }
        run("RELEASE job")?;
    }
    let changes = write.changes;
    transaction.commit()?;
    Ok(changes)
}

/// A column that holds JSON.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        json.to_sql(parameter)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(FromSqlError::other)
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
