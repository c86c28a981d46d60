//! Carries messages and stops to sessions in terminals, and reports how far each can be reached.
//!
//! A program's [`Remote`](autopilot_agents::remote::Remote) chooses the route. Each session has a courier of its
//! own, so a terminal that hangs holds up no other.

mod carrier;
mod command;
mod inbox;
mod reach;
mod stray;
mod tmux;
mod tty;
mod typing;

use std::collections::HashMap;
use std::time::Duration;

use autopilot_agents::remote::{Errand, Route};
use autopilot_hub_core::{AgentRef, Change, Result, deliveries, terminals};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::queue::{QueueState, QueuedMessage};
use autopilot_protocol::session::{Abilities, Fact};
use tokio::sync::broadcast::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

pub(super) use self::carrier::Carrier;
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
/// How long an idle session has to confirm a message, and a working one to obey a stop.
const PATIENCE: Duration = Duration::from_secs(20);
/// The hook that ends a turn has taken its message by then.
const LAST_HOOK_GRACE: Duration = Duration::from_secs(5);
/// A hook that was waiting has taken a stop by then.
const EXPLAINED_AFTER: Duration = Duration::from_secs(2);

const AT_NEXT_RESULT: &str = "It goes with the result of the agent's next tool call.";
const OUT_OF_REACH: &str = "Nothing can reach its terminal now. Continue it here, or send this later.";
const STOPS_AT_NEXT_CALL: &str =
    "It stops at its next tool call. To stop it sooner, press Esc in its terminal.";

type Standing = deliveries::Standing<Terminal>;

/// Why an errand was not done, as a sentence.
#[derive(Debug)]
struct Obstacle(String);

impl Obstacle {
    fn new(sentence: &str) -> Self {
        Self(sentence.to_owned())
    }
}

/// The couriers of all sessions, which end when this is dropped.
#[derive(Default)]
pub(super) struct Couriers {
    tasks: JoinSet<()>,
    by_session: HashMap<String, AbortHandle>,
}

impl Couriers {
    /// Gives `session` a courier, unless it has one.
    pub(super) fn attend(&mut self, store: &Store, session: &str) {
        while self.tasks.try_join_next().is_some() {
            self.by_session.retain(|_, task| !task.is_finished());
        }
        self.by_session.entry(session.to_owned()).or_insert_with(|| {
            let courier = Courier {
                store: store.clone(),
                session: session.to_owned(),
                surroundings: None,
                idle_wait: None,
                stop: None,
            };
            self.tasks.spawn(courier.run())
        });
    }
}

struct Courier {
    store: Store,
    session: String,
    surroundings: Option<Surroundings>,
    /// The queue of the idle session, and since when it has stood so.
    idle_wait: Option<(Vec<QueuedMessage>, Instant)>,
    stop: Option<StopProgress>,
}

#[derive(Clone, Copy)]
enum StopProgress {
    Delayed(Instant),
    /// The thread has been told why it is delayed.
    Explained,
    Sent(Instant),
}

impl Courier {
    async fn run(mut self) {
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
                || standing.session.queue.iter().any(|message| message.state != QueueState::Held);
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
            _ => Surroundings::survey(&standing.state).await,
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

    /// Holds what an idle session has not confirmed, or can no longer be given.
    async fn give_up_waiting(&mut self, standing: &Standing, reach: &Reach<'_>) -> Result<()> {
        let queue = &standing.session.queue;
        self.idle_wait.take_if(|(known, _)| standing.is_working || known != queue);
        if standing.is_working {
            return Ok(());
        }
        let waited = self.idle_wait.get_or_insert_with(|| (queue.clone(), Instant::now())).1.elapsed();
        let is_cut_off = reach.routes.prompt.is_none() && waited > LAST_HOOK_GRACE;
        for message in queue {
            let remark = match message.state {
                QueueState::Sent if waited > PATIENCE => deliveries::UNCONFIRMED,
                QueueState::Waiting | QueueState::Urgent if is_cut_off => OUT_OF_REACH,
                _ => continue,
            };
            self.change_state(&standing.agent, message, QueueState::Held, remark).await?;
        }
        Ok(())
    }

    async fn send(&self, standing: &Standing, reach: &Reach<'_>, message: &QueuedMessage) -> Result<()> {
        let agent = &standing.agent;
        let route = match message.state {
            _ if !standing.is_working => reach.routes.prompt,
            QueueState::Urgent => reach.routes.mid_turn,
            _ => None,
        };
        let keyboard = match route {
            None => return Ok(()),
            Some(Route::Hook) => {
                return self.change_state(agent, message, message.state, AT_NEXT_RESULT).await;
            }
            Some(Route::Inbox | Route::Command) => None,
            // What was typed before may be about to start a turn, and with it a dialog.
            Some(Route::Tmux) if standing.session.queue.iter().any(|sent| sent.state == QueueState::Sent) => {
                return Ok(());
            }
            Some(Route::Tmux) => match self.free_keyboard(standing, reach).await {
                Ok(keyboard) => Some(keyboard),
                Err(Obstacle(remark)) => {
                    return self.change_state(agent, message, message.state, &remark).await;
                }
            },
        };
        let claim = (agent.clone(), message.clone());
        let claimed = self.store.write(move |tx| deliveries::claim(tx, &claim.0, &claim.1, Timestamp::now()));
        let Some(text) = claimed.await? else { return Ok(()) };
        let outcome = match keyboard {
            _ if text.is_empty() => Err(Obstacle::new("It holds nothing but control characters.")),
            Some(keyboard) => keyboard.submit(&text).await,
            None if route == Some(Route::Command) => command::send(reach, &self.session, &text).await,
            None => inbox::send(reach, &self.session, Errand::Message(&text)).await,
        };
        let Err(Obstacle(remark)) = outcome else { return Ok(()) };
        let sent = QueuedMessage { state: QueueState::Sent, ..message.clone() };
        self.change_state(agent, &sent, QueueState::Held, &remark).await
    }

    async fn stop(&mut self, standing: &Standing, reach: &Reach<'_>) -> Result<()> {
        if let Some(StopProgress::Sent(at)) = self.stop {
            if at.elapsed() < PATIENCE {
                return Ok(());
            }
            return self.abandon_stop(standing, "It has not stopped.").await;
        }
        let keyboard = match reach.routes.stop {
            Some(Route::Hook) => return self.delay_stop(STOPS_AT_NEXT_CALL.to_owned()).await,
            Some(Route::Inbox) => None,
            Some(Route::Tmux) => match self.keyboard(standing, reach).await {
                Ok(keyboard) => Some(keyboard),
                Err(Obstacle(cause)) => return self.delay_stop(format!("The stop waits. {cause}")).await,
            },
            Some(Route::Command) | None => {
                return self.abandon_stop(standing, "It cannot be stopped from here.").await;
            }
        };
        self.note_stop(true).await?;
        self.stop = Some(StopProgress::Sent(Instant::now()));
        let outcome = match keyboard {
            Some(keyboard) => keyboard.escape().await,
            None => inbox::send(reach, &self.session, Errand::Stop).await,
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(Obstacle(cause)) => self.abandon_stop(standing, &cause).await,
        }
    }

    async fn delay_stop(&mut self, notice: String) -> Result<()> {
        match *self.stop.get_or_insert(StopProgress::Delayed(Instant::now())) {
            StopProgress::Delayed(since) if since.elapsed() > EXPLAINED_AFTER => {
                self.stop = Some(StopProgress::Explained);
                self.update(|_| vec![AgentUpdate::Notice(notice)]).await
            }
            _ => Ok(()),
        }
    }

    async fn abandon_stop(&mut self, standing: &Standing, cause: &str) -> Result<()> {
        self.stop = None;
        self.note_stop(false).await?;
        let (agent, notice) = (standing.agent.clone(), format!("{cause} Press Esc in its terminal."));
        self.store.write(move |tx| deliveries::abandon_stop(tx, &agent, notice, Timestamp::now())).await
    }

    async fn note_stop(&self, was_told: bool) -> Result<()> {
        self.update(move |terminal| {
            terminal.was_told_to_stop = was_told;
            Vec::new()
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

    async fn free_keyboard<'a>(
        &self,
        standing: &Standing,
        reach: &Reach<'a>,
    ) -> Result<Keyboard<'a>, Obstacle> {
        self.keyboard(standing, reach).await?.require_free()
    }

    async fn change_state(
        &self,
        agent: &AgentRef,
        message: &QueuedMessage,
        state: QueueState,
        remark: &str,
    ) -> Result<()> {
        if message.state == state && message.remark.as_deref() == Some(remark) {
            return Ok(());
        }
        let (agent, message, remark) = (agent.clone(), message.clone(), remark.to_owned());
        let changed = self.store.write(move |tx| {
            deliveries::change_state(tx, &agent, &message, state, Some(&remark), Timestamp::now())
        });
        changed.await.map(drop)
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
