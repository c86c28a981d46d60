//! Carries messages and stops to sessions in terminals, and reports how far each can be reached.
//!
//! A program's [`Remote`](autopilot_agents::remote::Remote) chooses the route. Each session has a courier of its
//! own, so a terminal that hangs holds up no other.

mod carrier;
mod command;
mod daemon;
mod errand;
mod inbox;
mod listener;
mod process;
mod reach;
mod sending;
mod stopping;
mod stray;
mod tmux;
mod tty;
mod typing;

use std::time::Duration;

use autopilot_hub_core::{AgentRef, Change, Result, deliveries, terminals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::queue::QueuedMessage;
use autopilot_protocol::session::{Abilities, Fact};
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, sleep, timeout};

pub(super) use self::carrier::Carrier;
use self::errand::{Obstacle, Standing, StopProgress};
use self::reach::{Reach, Surroundings};
pub(super) use self::stray::Stray;
use self::typing::Keyboard;
use super::terminal::Terminal;
use crate::store::Store;

/// The least time between two rounds, however much a session reports.
const ROUND_PAUSE: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// A pane can be moved, and its session renamed.
const SURVEY_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Courier {
    store: Store,
    session: String,
    surroundings: Option<Surroundings>,
    /// The queue of the idle session, and since when it has stood so.
    idle_wait: Option<(Vec<QueuedMessage>, Instant)>,
    stop: Option<StopProgress>,
}

impl Courier {
    pub(super) fn new(store: Store, session: String) -> Self {
        Self { store, session, surroundings: None, idle_wait: None, stop: None }
    }

    pub(super) async fn run(mut self) {
        if let Err(error) = self.serve().await {
            tracing::warn!(%error, "a terminal's messages wait");
        }
    }

    async fn serve(&mut self) -> Result<()> {
        loop {
            let changes = self.store.subscribe();
            let session = self.session.clone();
            let standing = self.store.read(move |db| deliveries::standing(db, &session, Timestamp::now()));
            let Some(standing) = standing.await? else { return Ok(()) };
            self.make_round(&standing).await?;
            let is_busy = standing.session.is_stopping
                || standing.session.queue.iter().any(|message| !message.state.awaits_user());
            let interval = if is_busy { RETRY_INTERVAL } else { SURVEY_INTERVAL };
            // Either way, it is time for the next round.
            let _ = timeout(interval, news_of(&standing.agent, changes)).await;
            sleep(ROUND_PAUSE).await;
        }
    }

    async fn make_round(&mut self, standing: &Standing) -> Result<()> {
        let Some(hooks) = standing.state.hooks() else { return Ok(()) };
        // What release 0.1.0 stored stays as it is until the session's next hook.
        if standing.state.place.is_none() && standing.session.terminal.is_none() {
            return Ok(());
        }
        let surroundings = match self.surroundings.take() {
            Some(known) if known.is_current(&standing.state, SURVEY_INTERVAL) => known,
            _ => Surroundings::survey(hooks.remote(), &standing.state).await,
        };
        let reach = Reach::new(hooks.remote(), standing, &surroundings);
        self.report(standing, &reach).await?;
        self.give_up_waiting(standing, &reach).await?;
        if standing.session.is_stopping {
            self.stop(standing, &reach).await?;
        } else {
            self.stop = None;
            if let Some(message) = &standing.next {
                self.send(standing, &reach, message).await?;
            }
        }
        self.surroundings = Some(surroundings);
        Ok(())
    }

    async fn report(&self, standing: &Standing, reach: &Reach<'_>) -> Result<()> {
        let (access, is_in_tmux) = (reach.access(), reach.is_in_tmux());
        if standing.session.terminal.as_ref() == Some(&access) && standing.state.is_in_tmux == is_in_tmux {
            return Ok(());
        }
        let abilities =
            Abilities { takes_images: false, takes_messages_mid_turn: reach.routes.mid_turn.is_some() };
        self.update(move |terminal| {
            terminal.is_in_tmux = is_in_tmux;
            [Fact::Abilities(abilities), Fact::Terminal(access)].map(AgentUpdate::Session).into()
        })
        .await
    }

    /// The session's keyboard, if no dialog has it.
    async fn keyboard<'a>(&self, standing: &Standing, reach: &Reach<'a>) -> Result<Keyboard<'a>, Obstacle> {
        let watched = self.store.read(|db| terminals::watched::<Terminal>(db, Timestamp::now())).await;
        let own = &standing.state;
        let is_successor =
            |other: &Terminal| other.process == own.process && other.prompted_at > own.prompted_at;
        let watched = watched.map_err(|error| Obstacle(error.to_string()))?;
        if watched.iter().any(|(session, other)| *session != self.session && is_successor(other)) {
            return Err(Obstacle::new(typing::OTHER_CONVERSATION));
        }
        Keyboard::of(reach).await
    }

    async fn update(
        &self,
        change: impl FnOnce(&mut Terminal) -> Vec<AgentUpdate> + Send + 'static,
    ) -> Result<()> {
        let session = self.session.clone();
        self.store.write(move |tx| terminals::update(tx, &session, Timestamp::now(), change)).await
    }
}

/// Waits for a change that may concern `agent`.
async fn news_of(agent: &AgentRef, mut changes: Receiver<Change>) {
    while let Ok(change) = changes.recv().await {
        match change {
            Change::Record { room, .. } if room == agent.room => return,
            Change::CommandQueued(recipient) if recipient == *agent => return,
            _ => {}
        }
    }
}
