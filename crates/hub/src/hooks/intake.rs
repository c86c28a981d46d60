//! Takes payloads in, one at a time and the spool's first, and watches the sessions that they tell of.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;
use std::{fs, io};

use autopilot_agents::program::HookEventKind;
use autopilot_agents::programs;
use autopilot_connector::compare_with_files;
use autopilot_hub_core::terminals::{self, Audience, HookEvent, WorkingFolder};
use autopilot_hub_core::{AgentRef, Error, Transaction};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use tokio::sync::{mpsc, oneshot};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use super::couriers::Couriers;
use super::envelope::{Envelope, Identified};
use super::gaps::{self, Gap};
use super::spool;
use super::terminal::{EVENTS_LOST, Terminal};
use crate::checkout;
use crate::data_dir::DataDir;
use crate::store::Store;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// With no session to watch, only the spool is looked at.
const IDLE_POLL_INTERVAL: Duration = Duration::from_secs(3);
/// How long after its line in the transcript a hook may run.
const HOOK_DELAY_MS: i64 = 1_000;
const SPOOL_BATCH: usize = 200;
const SPOOL_OVERFLOWED: &str =
    "No hub ran, and the spool filled up, so later events may be missing. The transcript has them.";

/// A payload whose hook waits.
pub(super) struct Arrival {
    pub envelope: Envelope,
    pub audience: Audience,
    /// Gets the agent if a request now waits for an answer. It is dropped if nothing was stored.
    pub stored: oneshot::Sender<Option<AgentRef>>,
}

struct Intake {
    data_dir: DataDir,
    store: Store,
    /// By the path that a hook names.
    folders: HashMap<String, WorkingFolder>,
    poll_at: Instant,
    couriers: Couriers,
}

pub(super) async fn run(data_dir: DataDir, store: Store, mut arrivals: mpsc::Receiver<Arrival>) {
    let mut intake = Intake {
        data_dir,
        store,
        folders: HashMap::new(),
        poll_at: Instant::now(),
        couriers: Couriers::default(),
    };
    loop {
        let outcome = tokio::select! {
            Some(arrival) = arrivals.recv() => intake.receive(arrival).await,
            () = sleep_until(intake.poll_at) => intake.poll().await,
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, "a hook's event waits in the spool");
        }
    }
}

impl Intake {
    async fn receive(&mut self, arrival: Arrival) -> Result<(), Error> {
        let Arrival { mut envelope, audience, stored } = arrival;
        self.drain_spool().await?;
        // It has only just run a hook, so if it cannot be seen it is in a container, and not dead.
        envelope.process.take_if(|process| !process.is_running());
        let folder = self.working_folder(&envelope).await;
        let data_dir = self.data_dir.clone();
        let waiting = self.store.write(move |tx| ingest(tx, &envelope, &folder, audience, &data_dir)).await?;
        self.poll_at = self.poll_at.min(Instant::now() + POLL_INTERVAL);
        // The hook may have left.
        let _ = stored.send(waiting);
        Ok(())
    }

    /// Git is asked once a turn, as the branch may have changed.
    async fn working_folder(&mut self, envelope: &Envelope) -> WorkingFolder {
        let event = envelope.identify().map(|identified| identified.event);
        let folder = event.and_then(|event| event.folder).unwrap_or_default();
        let may_have_changed = event
            .is_some_and(|event| matches!(event.kind, HookEventKind::SessionStart | HookEventKind::TurnEnd));
        if !may_have_changed && let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let found = checkout::working_folder(folder).await;
        self.folders.insert(folder.to_owned(), found.clone());
        found
    }

    async fn drain_spool(&mut self) -> Result<(), Error> {
        let unreadable = |error: io::Error| Error::DataDir(format!("cannot read its spool ({error})"));
        while let Some(envelopes) = spool::take(&self.data_dir).map_err(unreadable)? {
            let sessions = self.ingest_spooled(envelopes).await?;
            if spool::finish(&self.data_dir).map_err(unreadable)? {
                for session in sessions {
                    self.update(session, |terminal| terminal.on_gap(SPOOL_OVERFLOWED)).await?;
                }
            }
        }
        for gap in gaps::list(&self.data_dir).map_err(unreadable)? {
            let session = gap.session.clone();
            self.ingest_gap(gap).await?;
            gaps::remove(&self.data_dir, &session).map_err(unreadable)?;
        }
        Ok(())
    }

    async fn ingest_gap(&self, Gap { session, first_lost }: Gap) -> Result<(), Error> {
        let Some(lost) = first_lost else {
            return self.update(session, |terminal| terminal.on_gap(EVENTS_LOST)).await;
        };
        let Some(program) = programs::find_or_default(lost.program.as_deref()) else { return Ok(()) };
        let folder = checkout::working_folder(lost.payload.folder.as_deref().unwrap_or_default()).await;
        let stored = self.store.write(move |tx| {
            let now = Timestamp::now();
            // The hub may have stored that payload after all, and not the later ones that were lost.
            let id = format!("{}-lost", lost.id);
            let event = HookEvent {
                id: &id,
                session: &session,
                program: program.name(),
                at: lost.at.min(now),
                folder: &folder,
                audience: Audience::Nobody,
                may_be_echo: lost.place.is_none(),
                past_bytes: 0,
                past_until: lost.at.min(now),
            };
            terminals::ingest(tx, &event, now, |past| Terminal::on_lost_hook(past, &lost, event.at))
        });
        stored.await.map(drop)
    }

    /// Gives the sessions that the envelopes were of.
    async fn ingest_spooled(
        &mut self,
        mut envelopes: impl Iterator<Item = Envelope>,
    ) -> Result<BTreeSet<String>, Error> {
        let mut sessions = BTreeSet::new();
        loop {
            let mut batch = Vec::new();
            for envelope in envelopes.by_ref().take(SPOOL_BATCH) {
                sessions.extend(envelope.identify().map(|identified| identified.event.session.to_owned()));
                batch.push((self.working_folder(&envelope).await, envelope));
            }
            if batch.is_empty() {
                return Ok(sessions);
            }
            let data_dir = self.data_dir.clone();
            // All or none, since a retry would store what had failed after what came later.
            let stored = self.store.write(move |tx| {
                for (folder, envelope) in &batch {
                    ingest(tx, envelope, folder, Audience::Nobody, &data_dir)?;
                }
                Ok(())
            });
            stored.await?;
        }
    }

    /// Looks for what fires no hook: a killed process, an interruption, and tokens.
    async fn poll(&mut self) -> Result<(), Error> {
        self.poll_at = Instant::now() + IDLE_POLL_INTERVAL;
        self.drain_spool().await?;
        let watched = self.store.read(|db| terminals::watched(db, Timestamp::now())).await?;
        if watched.is_empty() {
            return Ok(());
        }
        let mut delay = POLL_INTERVAL;
        for (session, terminal) in watched {
            self.couriers.attend(&self.store, &session);
            let observed = spawn_blocking(move || Terminal::observe(&terminal)).await;
            let Some(observation) = observed.map_err(|_| Error::Stopped)? else { continue };
            if observation.is_behind() {
                delay = Duration::ZERO;
            }
            self.update(session, |terminal| terminal.on_observation(observation)).await?;
        }
        self.poll_at = Instant::now() + delay;
        Ok(())
    }

    async fn update(
        &self,
        session: String,
        change: impl FnOnce(&mut Terminal) -> Vec<AgentUpdate> + Send + 'static,
    ) -> Result<(), Error> {
        self.store.write(move |tx| terminals::update(tx, &session, Timestamp::now(), change)).await
    }
}

/// Stores a payload once, and returns its agent if its hook is to wait for an answer, or has one.
fn ingest(
    tx: &mut Transaction,
    envelope: &Envelope,
    folder: &WorkingFolder,
    audience: Audience,
    data_dir: &DataDir,
) -> Result<Option<AgentRef>, Error> {
    let Some(identified) = envelope.identify() else { return Ok(None) };
    let now = Timestamp::now();
    let at = envelope.at.min(now);
    let is_start = identified.event.kind == HookEventKind::SessionStart;
    let event = HookEvent {
        id: &envelope.id,
        session: identified.event.session,
        program: identified.program.name(),
        at,
        folder,
        audience,
        may_be_echo: envelope.place.is_none(),
        past_bytes: past_bytes(identified),
        past_until: if is_start { at } else { at.shifted(-HOOK_DELAY_MS) },
    };
    let can_answer = audience != Audience::Nobody;
    terminals::ingest(tx, &event, now, |past| {
        let mut decoded = Terminal::on_hook(past, envelope, identified, event.at, can_answer);
        for update in &mut decoded.updates {
            if let AgentUpdate::Call(call) = update
                && let Some(approval) = call.approval.as_mut().filter(|_| audience == Audience::People)
            {
                compare_with_files(approval, Some(data_dir.path()));
            }
        }
        decoded
    })
}

/// The size of the transcript of a session that may have begun before its first hook.
fn past_bytes(Identified { hooks, event, .. }: Identified) -> u64 {
    // A transcript that leads is shown from its start anyway, unless its session was resumed.
    let is_under_way = event.kind != HookEventKind::SessionStart && !hooks.transcript_leads();
    let transcript = event.transcript.filter(|_| event.is_resumed || is_under_way);
    transcript.and_then(|path| fs::metadata(path).ok()).map_or(0, |file| file.len())
}
