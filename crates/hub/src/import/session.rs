//! Imports sessions. Each is read on a thread that may block, and their last batches are stored together.

use std::collections::HashMap;
use std::sync::Arc;

use autopilot_agents::title::Title;
use autopilot_hub_core::imports::{self, Batch, Builder, Destination, FoundSession};
use autopilot_hub_core::terminals::WorkingFolder;
use autopilot_hub_core::{Error, Result, Transaction};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::import::Unreadable;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::catalog::SessionFiles;
use super::lines::{Problems, unreadable};
use super::reader::SessionReader;
use crate::checkout;
use crate::store::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Added,
    Updated,
    LeftOut,
    Stopped,
}

pub(super) struct Report {
    pub files: SessionFiles,
    pub outcome: Outcome,
    pub problems: Problems,
    /// What [`SessionImport::finish`] has yet to store. For most sessions, that is all.
    last: Option<LastBatch>,
}

type LastBatch = (Destination, Batch);

impl Report {
    fn unreadable(files: SessionFiles, problem: Unreadable) -> Self {
        let problems = Problems { skipped_lines: 0, unreadable: vec![problem] };
        Self { files, outcome: Outcome::LeftOut, problems, last: None }
    }

    pub(super) fn unstored_bytes(&self) -> usize {
        self.last.as_ref().map_or(0, |(_, batch)| batch.bytes())
    }
}

/// What the sessions of one pass share.
#[derive(Clone)]
pub(super) struct SessionImport {
    store: Store,
    stop: CancellationToken,
    runtime: Handle,
    /// Git is asked once about each folder.
    folders: Arc<Mutex<HashMap<String, WorkingFolder>>>,
}

impl SessionImport {
    pub(super) fn new(store: Store, stop: CancellationToken) -> Self {
        Self { store, stop, runtime: Handle::current(), folders: Arc::default() }
    }

    /// It fails only if the hub cannot store.
    pub(super) async fn run(self, files: SessionFiles) -> Result<Report> {
        let own_files = files.clone();
        // A fault in a decoder must not keep all older sessions out.
        spawn_blocking(move || self.read_whole(own_files)).await.unwrap_or_else(|_| {
            let problem = unreadable(files.main.path(), Error::Bug);
            Ok(Report::unreadable(files, problem))
        })
    }

    /// Stores the rest of these sessions.
    pub(super) async fn finish(&self, mut reports: Vec<Report>) -> Result<Vec<Report>> {
        let mut finished = Vec::new();
        while !reports.is_empty() {
            let (mut unstored, stored): (Vec<_>, Vec<_>) =
                std::mem::take(&mut reports).into_iter().partition(|report| report.last.is_some());
            finished.extend(stored);
            let batches = unstored.iter_mut().filter_map(|report| report.last.take()).collect();
            let are_stored = self.store.write(|tx| imports::store(tx, batches, Timestamp::now())).await?;
            for (report, is_stored) in unstored.into_iter().zip(are_stored) {
                if is_stored {
                    finished.push(report);
                } else {
                    reports.push(self.clone().run(report.files).await?);
                }
            }
        }
        for report in finished.iter().filter(|report| !report.problems.unreadable.is_empty()) {
            let id = report.files.id.clone();
            self.store.write(move |tx| imports::note_failure(tx, &id)).await?;
        }
        Ok(finished)
    }

    fn read_whole(&self, files: SessionFiles) -> Result<Report> {
        loop {
            let mut reader = match SessionReader::open(&files) {
                Ok(reader) => reader,
                Err(problem) => return Ok(Report::unreadable(files, problem)),
            };
            if let Some((outcome, last)) = self.read(&files, &mut reader)? {
                let problems = reader.into_problems();
                return Ok(Report { files, outcome, problems, last });
            }
        }
    }

    /// It gives nothing if the session's task changed under it, so that it must start again.
    fn read(
        &self,
        files: &SessionFiles,
        reader: &mut SessionReader,
    ) -> Result<Option<(Outcome, Option<LastBatch>)>> {
        let mut title = Title::default();
        let mut opening = Vec::new();
        while !title.has_begun() {
            let Some((update, at)) = reader.next() else { return self.leave_out(files) };
            title.learn(&update);
            opening.push((update, at));
        }
        let first_event = opening.iter().find(|(update, _)| !matches!(update, AgentUpdate::Session(_)));
        let found = FoundSession {
            program: files.program.name(),
            conversation: files.id.clone(),
            folder: reader.folder().map(|folder| self.working_folder(folder)),
            began_at: first_event.map_or(files.changed_at, |(_, at)| *at),
            changed_at: files.changed_at,
            sizes: files.sizes(),
            known_since: files.made_at,
            opening: title.opening().map(str::to_owned),
        };
        let Some(to) = self.write(move |tx| imports::begin(tx, &found, Timestamp::now()))? else {
            return self.leave_out(files);
        };
        let mut builder = Builder::new(&to);
        for (update, at) in opening.into_iter().chain(&mut *reader) {
            let Some(batch) = builder.push(update, at) else { continue };
            if self.stop.is_cancelled() {
                return Ok(Some((Outcome::Stopped, None)));
            }
            if !self.store(&to, batch)? {
                return Ok(None);
            }
        }
        // Its end would take the place of all that was stored after the point of the failure.
        if reader.is_cut_short() && !to.is_new {
            return Ok(Some((Outcome::Updated, None)));
        }
        let outcome = if to.is_new { Outcome::Added } else { Outcome::Updated };
        Ok(Some((outcome, Some((to, builder.finish(files.fingerprint.clone()))))))
    }

    fn store(&self, to: &Destination, batch: Batch) -> Result<bool> {
        let batches = vec![(to.clone(), batch)];
        Ok(self.write(|tx| imports::store(tx, batches, Timestamp::now()))? == [true])
    }

    fn leave_out(&self, files: &SessionFiles) -> Result<Option<(Outcome, Option<LastBatch>)>> {
        let (id, fingerprint) = (files.id.clone(), files.fingerprint.clone());
        self.write(move |tx| imports::note_read(tx, &id, &fingerprint))?;
        Ok(Some((Outcome::LeftOut, None)))
    }

    fn working_folder(&self, path: String) -> WorkingFolder {
        let mut folders = self.folders.lock();
        folders
            .entry(path)
            .or_insert_with_key(|path| self.runtime.block_on(checkout::working_folder(path)))
            .clone()
    }

    fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Transaction) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.runtime.block_on(self.store.write(work))
    }
}
