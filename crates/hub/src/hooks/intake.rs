//! Takes payloads in, one at a time and the spool's first, and watches the sessions that they tell of.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use autopilot_agents::hooks;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::{Envelope, spool};
use crate::data_dir::DataDir;
use crate::error::Error;
use crate::explore::{Checkout, checkout};
use crate::store::Store;
use crate::store::agents::AgentRef;
use crate::store::terminals::{self, Audience, Terminal};

const LOOK_GAP: Duration = Duration::from_millis(500);
/// With no session to watch, only the spool is looked at.
const IDLE_GAP: Duration = Duration::from_secs(3);
/// A turn that ends by itself has said so by then.
const STOP_HOOK_GRACE: Duration = Duration::from_secs(2);
const SPOOL_BATCH: usize = 200;

#[cfg(unix)]
pub(super) type Arrivals = mpsc::Sender<Arrival>;

/// A payload whose hook waits.
pub(super) struct Arrival {
    pub envelope: Envelope,
    pub audience: Audience,
    /// Gets the agent if a request now waits for an answer. It is dropped if nothing was stored.
    pub stored: oneshot::Sender<Option<AgentRef>>,
}

struct Intake {
    home: DataDir,
    store: Store,
    checkouts: HashMap<String, Checkout>,
    look_at: Instant,
}

/// Runs until the hub ends. `screens` counts those on which a person could answer.
pub(crate) fn run(home: DataDir, store: Store, screens: watch::Receiver<usize>) -> impl Future<Output = ()> {
    let (sender, mut arrivals) = mpsc::channel::<Arrival>(64);
    #[cfg(unix)]
    let listening = {
        let listener = super::socket::listen(&home).inspect_err(
            |error| tracing::warn!(%error, "hooks can only spool, and their requests cannot be answered"),
        );
        let store = store.clone();
        async move {
            while let Ok(listener) = &listener {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        _ = tokio::spawn(super::socket::serve(
                            stream,
                            sender.clone(),
                            store.clone(),
                            screens.clone(),
                        ))
                    }
                    // Out of descriptors, most likely. Hooks spool meanwhile.
                    Err(_) => tokio::time::sleep(LOOK_GAP).await,
                }
            }
        }
    };
    #[cfg(not(unix))]
    let listening = async { drop((sender, screens)) };
    let mut intake = Intake { home, store, checkouts: HashMap::new(), look_at: Instant::now() };
    let taking = async move {
        loop {
            let outcome = tokio::select! {
                Some(arrival) = arrivals.recv() => intake.receive(arrival).await,
                () = sleep_until(intake.look_at) => intake.look().await,
            };
            if let Err(error) = outcome {
                tracing::warn!(%error, "a hook's event waits in the spool");
            }
        }
    };
    async { _ = tokio::join!(listening, taking) }
}

impl Intake {
    async fn receive(&mut self, arrival: Arrival) -> Result<(), Error> {
        let Arrival { mut envelope, audience, stored } = arrival;
        self.take_spool().await?;
        // It has only just run a hook, so if it cannot be seen it is in a container, and not dead.
        envelope.process.take_if(|process| !process.is_running());
        let checkout = self.checkout(&envelope).await;
        let waiting = self.store.write(move |write| write.hear_hook(&envelope, &checkout, audience)).await?;
        self.look_at = self.look_at.min(Instant::now() + LOOK_GAP);
        let _hook_has_left = stored.send(waiting);
        Ok(())
    }

    /// Git is asked once a turn, as the branch may have changed.
    async fn checkout(&mut self, envelope: &Envelope) -> Checkout {
        let folder = envelope.payload["cwd"].as_str().unwrap_or_default();
        let may_have_changed = hooks::identify(&envelope.payload)
            .is_some_and(|(_, event)| matches!(event, "SessionStart" | "Stop"));
        match self.checkouts.get(folder).filter(|_| !may_have_changed) {
            Some(known) => known.clone(),
            None => self
                .checkouts
                .entry(folder.to_owned())
                .insert_entry(checkout(Path::new(folder)).await)
                .get()
                .clone(),
        }
    }

    async fn take_spool(&mut self) -> Result<(), Error> {
        let unreadable = |error: std::io::Error| Error::Home(format!("cannot read its spool ({error})"));
        while let Some(mut envelopes) = spool::take(&self.home).map_err(unreadable)? {
            let mut last_session = None;
            loop {
                let mut batch = Vec::new();
                for envelope in envelopes.by_ref().take(SPOOL_BATCH) {
                    last_session = hooks::identify(&envelope.payload).map(|(session, _)| session.to_owned());
                    batch.push((self.checkout(&envelope).await, envelope));
                }
                if batch.is_empty() {
                    break;
                }
                self.store
                    .write(move |write| {
                        batch.iter().try_for_each(|(checkout, envelope)| {
                            write.hear_hook(envelope, checkout, Audience::Nobody).map(drop)
                        })
                    })
                    .await?;
            }
            let has_overflowed = spool::finish(&self.home).map_err(unreadable)?;
            if let Some(session) = last_session.filter(|_| has_overflowed) {
                let notice = AgentUpdate::Notice("No hub ran, and the spool filled up, so later events are missing. The transcript has them.".to_owned());
                self.store
                    .write(move |write| write.change_terminal(&session, Timestamp::now(), |_| vec![notice]))
                    .await?;
            }
        }
        Ok(())
    }

    /// Looks for what fires no hook: a killed process, an interruption, and tokens.
    async fn look(&mut self) -> Result<(), Error> {
        self.look_at = Instant::now() + IDLE_GAP;
        self.take_spool().await?;
        let watched = self.store.read(|db| terminals::watched(db, Timestamp::now())).await?;
        let mut is_behind = false;
        for (session, terminal) in &watched {
            let (mut tails, process, has_ended) =
                (terminal.tails.clone(), terminal.process, terminal.has_ended);
            let asked_at = terminal.awaits_model_since();
            let looking = tokio::task::spawn_blocking(move || {
                let idle_since = asked_at.and_then(|asked_at| {
                    let since = process?.idle_since(tails.transcript.as_ref()?)?;
                    (since > asked_at && Timestamp::now().since(since) > STOP_HOOK_GRACE).then_some(since)
                });
                (
                    process.is_some_and(|process| !has_ended && !process.is_running()),
                    idle_since,
                    tails.read(),
                    tails,
                )
            });
            let (has_died, idle_since, lines, tails) = looking.await.map_err(|_| Error::Stopped)?;
            if has_died || idle_since.is_some() || tails != terminal.tails {
                is_behind |= tails.is_behind;
                let change = move |terminal: &mut Terminal| {
                    terminal.tails = tails;
                    let mut reports = terminal.overhear(&lines);
                    reports.extend(idle_since.into_iter().flat_map(|since| terminal.give_up_turn(since)));
                    reports.extend(has_died.then(|| terminal.end()).into_iter().flatten());
                    reports
                };
                let (session, now) = (session.clone(), Timestamp::now());
                self.store.write(move |write| write.change_terminal(&session, now, change)).await?;
            }
        }
        if !watched.is_empty() {
            self.look_at = Instant::now() + if is_behind { Duration::ZERO } else { LOOK_GAP };
        }
        Ok(())
    }
}
