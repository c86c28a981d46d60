//! Imports one session, on a thread that may block.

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
        let (import, own_files) = (self.clone(), files.clone());
        // A fault in a decoder must not keep all older sessions out.
        let (outcome, problems) = spawn_blocking(move || import.read_whole(&own_files))
            .await
            .unwrap_or_else(|_| Ok(left_out(unreadable(files.main.path(), Error::Bug))))?;
        if !problems.unreadable.is_empty() {
            let id = files.id.clone();
            self.store.write(move |tx| imports::note_failure(tx, &id)).await?;
        }
        Ok(Report { files, outcome, problems })
    }

    fn read_whole(&self, files: &SessionFiles) -> Result<(Outcome, Problems)> {
        loop {
            let mut reader = match SessionReader::open(files) {
                Ok(reader) => reader,
                Err(problem) => return Ok(left_out(problem)),
            };
            if let Some(outcome) = self.read(files, &mut reader)? {
                return Ok((outcome, reader.into_problems()));
            }
        }
    }

    /// It gives nothing if the session's task changed under it, so that it must start again.
    fn read(&self, files: &SessionFiles, reader: &mut SessionReader) -> Result<Option<Outcome>> {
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
                return Ok(Some(Outcome::Stopped));
            }
            if !self.store(&to, batch)? {
                return Ok(None);
            }
        }
        // Its end would take the place of all that was stored after the point of the failure.
        if reader.is_cut_short() && !to.is_new {
            return Ok(Some(Outcome::Updated));
        }
        let is_stored = self.store(&to, builder.finish(files.fingerprint.clone()))?;
        Ok(is_stored.then_some(if to.is_new { Outcome::Added } else { Outcome::Updated }))
    }

    fn store(&self, to: &Destination, batch: Batch) -> Result<bool> {
        let to = to.clone();
        self.write(move |tx| imports::store(tx, &to, batch, Timestamp::now()))
    }

    fn leave_out(&self, files: &SessionFiles) -> Result<Option<Outcome>> {
        let (id, fingerprint) = (files.id.clone(), files.fingerprint.clone());
        self.write(move |tx| imports::note_read(tx, &id, &fingerprint))?;
        Ok(Some(Outcome::LeftOut))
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

fn left_out(problem: Unreadable) -> (Outcome, Problems) {
    (Outcome::LeftOut, Problems { skipped_lines: 0, unreadable: vec![problem] })
}
