//! Takes in the sessions that agents have kept on this machine, and keeps up with them from then on.

mod catalog;
mod lines;
mod live_costs;
mod reader;
mod session;
mod subagents;
mod transcript;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use autopilot_agents::program::Program;
use autopilot_agents::programs;
use autopilot_hub_core::{Error, Result, imports};
use autopilot_protocol::import::{ImportOffer, ImportRun, ImportState, ProgramHistory};
use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use self::catalog::{Catalog, Inventory, SessionFiles};
pub(crate) use self::live_costs::LiveCosts;
use self::session::{Outcome, Report, SessionImport};
use crate::store::Store;

const SESSIONS_AT_ONCE: usize = 2;
/// Sessions are stored in groups of this size, or of those that were read in this time. Posts wait meanwhile.
const GROUP_BYTES: usize = 4 * 1024 * 1024;
const GROUP_TIME: Duration = Duration::from_millis(500);
/// Following takes at most this share of the time, however large the sessions that grow.
const REST_PER_WORK: u32 = 30;
const SHORTEST_REST: Duration = Duration::from_secs(3);
const LONGEST_REST: Duration = Duration::from_secs(120);
/// With more than this to read, following shows its progress, as when it goes on with an import that was cut short.
const QUIET_SESSIONS: usize = 20;
const PROGRESS_GAP: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Importer(Arc<Inner>);

struct Inner {
    store: Store,
    catalog: Catalog,
    run: watch::Sender<Option<ImportRun>>,
    shutdown: CancellationToken,
    /// Ends the passes that have begun or wait to.
    stop: Mutex<CancellationToken>,
    /// Held for a pass. It has the fingerprints of the sessions that could not be read whole, which only the user's
    /// own pass tries again.
    failed: tokio::sync::Mutex<HashMap<String, String>>,
}

/// Who wants a pass over the sessions.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    User,
    Following,
}

impl Importer {
    pub(crate) fn new(store: Store, shutdown: CancellationToken) -> Self {
        Self(Arc::new(Inner {
            store,
            catalog: Catalog::default(),
            run: watch::Sender::new(None),
            stop: Mutex::new(shutdown.child_token()),
            shutdown,
            failed: tokio::sync::Mutex::default(),
        }))
    }

    pub(crate) fn live_costs(&self) -> LiveCosts {
        LiveCosts::new(self.0.store.clone(), self.0.catalog.clone())
    }

    pub(crate) async fn offer(&self) -> Result<ImportOffer> {
        let (inventory, known) = self.take_stock().await?;
        let history = |program: &&'static dyn Program| {
            let is_new = |files: &&SessionFiles| {
                files.program.name() == program.name() && !known.contains_key(&files.id)
            };
            let new: Vec<_> = inventory.sessions.iter().filter(is_new).collect();
            (!new.is_empty()).then(|| ProgramHistory {
                name: program.name().to_owned(),
                title: program.title().to_owned(),
                sessions: new.len() as u64,
                bytes: new.iter().map(|files| files.bytes).sum(),
            })
        };
        let programs = programs::ALL.iter().filter_map(history).collect();
        let is_following = self.0.store.read(imports::is_following).await?;
        Ok(ImportOffer { programs, is_following, run: self.0.run.borrow().clone() })
    }

    /// Starts a run, unless one is under way.
    pub(crate) async fn start(&self) -> Result<ImportRun> {
        self.0.store.write(|tx| imports::set_following(tx, true)).await?;
        let is_new = self.0.run.send_if_modified(|run| {
            let is_idle = !run.as_ref().is_some_and(ImportRun::is_running);
            if is_idle {
                *run = Some(ImportRun::default());
            }
            is_idle
        });
        if is_new {
            let (importer, stop) = (self.clone(), self.0.stop.lock().clone());
            tokio::spawn(async move { importer.pass(Cause::User, stop).await });
        }
        Ok(self.0.run.borrow().clone().unwrap_or_default())
    }

    /// Returns once nothing more is being stored.
    pub(crate) async fn stop(&self) -> Result<()> {
        self.0.store.write(|tx| imports::set_following(tx, false)).await?;
        std::mem::replace(&mut *self.0.stop.lock(), self.0.shutdown.child_token()).cancel();
        drop(self.0.failed.lock().await);
        Ok(())
    }

    /// The latest run. If that is under way, this waits a moment for its end.
    pub(crate) async fn run(&self) -> Option<ImportRun> {
        let mut run = self.0.run.subscribe();
        let has_ended = |run: &Option<ImportRun>| !run.as_ref().is_some_and(ImportRun::is_running);
        // Either way, the answer is how it stands now.
        let _ = timeout(PROGRESS_GAP, run.wait_for(has_ended)).await;
        self.0.run.borrow().clone()
    }

    /// Runs until the hub ends.
    pub(crate) async fn follow(self) {
        let mut rest = SHORTEST_REST;
        loop {
            sleep(rest).await;
            let stop = self.0.stop.lock().clone();
            if self.0.store.read(imports::is_following).await == Ok(true) {
                let work = self.pass(Cause::Following, stop).await;
                rest = (work * REST_PER_WORK).clamp(SHORTEST_REST, LONGEST_REST);
            }
        }
    }

    /// All sessions, and the fingerprints of those that have been read.
    async fn take_stock(&self) -> Result<(Inventory, HashMap<String, String>)> {
        let catalog = self.0.catalog.clone();
        let mut inventory = spawn_blocking(move || catalog.all()).await.map_err(|_| Error::Stopped)?;
        let known = self.0.store.read(imports::fingerprints).await?;
        // Such a subagent is in its session's task already.
        inventory
            .sessions
            .retain(|files| files.lost_parent.as_ref().is_none_or(|id| !known.contains_key(id)));
        Ok((inventory, known))
    }

    /// Reads what is new or has changed, the latest first. It gives the time that took, unless it was shown as a run.
    async fn pass(&self, cause: Cause, stop: CancellationToken) -> Duration {
        let mut failed = self.0.failed.lock().await;
        let began = Instant::now();
        let mut progress =
            Progress { run: ImportRun::default(), shown: (cause == Cause::User).then_some(&self.0.run) };
        if cause == Cause::User {
            failed.clear();
        }
        progress.run.state = match self.read_changed(&mut progress, &mut failed, &stop).await {
            Ok(()) if stop.is_cancelled() => ImportState::Stopped,
            Ok(()) => ImportState::Done,
            Err(error) => {
                tracing::warn!(%error, "sessions were not imported");
                ImportState::Failed { cause: error.to_string() }
            }
        };
        progress.publish();
        if progress.shown.is_some() { Duration::ZERO } else { began.elapsed() }
    }

    async fn read_changed<'a>(
        &'a self,
        progress: &mut Progress<'a>,
        failed: &mut HashMap<String, String>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let (Inventory { sessions, unreadable }, known) = self.take_stock().await?;
        progress.run.sessions = sessions.len() as u64;
        progress.run.unreadable = unreadable;
        let is_due = |files: &SessionFiles| {
            [&known, failed]
                .iter()
                .all(|fingerprints| fingerprints.get(&files.id) != Some(&files.fingerprint))
        };
        let due: Vec<_> = sessions.into_iter().filter(is_due).collect();
        progress.run.unchanged = progress.run.sessions - due.len() as u64;
        progress.run.bytes = due.iter().map(|files| files.bytes).sum();
        if due.len() > QUIET_SESSIONS {
            progress.shown = Some(&self.0.run);
        }
        progress.publish();

        // Dropping the guard ends the other sessions if one fails.
        let stop = stop.child_token();
        let _guard = stop.clone().drop_guard();
        let import = SessionImport::new(self.0.store.clone(), stop.clone());
        let wanted = stream::iter(due).take_while(|_| std::future::ready(!stop.is_cancelled()));
        let mut reports =
            wanted.map(|files| import.clone().run(files)).buffer_unordered(SESSIONS_AT_ONCE).fuse();
        while let Some(group) = next_group(&mut reports).await? {
            for report in import.finish(group).await? {
                if !report.problems.unreadable.is_empty() {
                    failed.insert(report.files.id.clone(), report.files.fingerprint.clone());
                }
                progress.count(report);
            }
            progress.publish();
        }
        Ok(())
    }
}

async fn next_group(
    reports: &mut (impl Stream<Item = Result<Report>> + Unpin),
) -> Result<Option<Vec<Report>>> {
    let Some(first) = reports.next().await.transpose()? else { return Ok(None) };
    let deadline = Instant::now() + GROUP_TIME;
    let mut bytes = first.unstored_bytes();
    let mut group = vec![first];
    while bytes < GROUP_BYTES
        && let Ok(Some(report)) = timeout_at(deadline, reports.next()).await
    {
        let report = report?;
        bytes += report.unstored_bytes();
        group.push(report);
    }
    Ok(Some(group))
}

/// How far a pass has got, and where that is told, if it is.
struct Progress<'a> {
    run: ImportRun,
    shown: Option<&'a watch::Sender<Option<ImportRun>>>,
}

impl Progress<'_> {
    fn count(&mut self, report: Report) {
        let run = &mut self.run;
        match report.outcome {
            Outcome::Added => run.added += 1,
            Outcome::Updated => run.updated += 1,
            Outcome::LeftOut => run.left_out += 1,
            Outcome::Stopped => return,
        }
        run.bytes_done += report.files.bytes;
        run.skipped_lines += report.problems.skipped_lines;
        run.unreadable.extend(report.problems.unreadable);
    }

    fn publish(&self) {
        if let Some(shown) = self.shown {
            shown.send_replace(Some(self.run.clone()));
        }
    }
}
