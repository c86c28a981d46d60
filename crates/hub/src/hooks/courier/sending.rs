//! Sends a session its next message, and gives up on those that cannot arrive.

use std::time::Duration;

use autopilot_agents::remote::{Errand, Route};
use autopilot_hub_core::{AgentRef, Result, deliveries};
use autopilot_protocol::Timestamp;
use autopilot_protocol::queue::{QueueState, QueuedMessage};
use tokio::time::Instant;

use super::daemon::IdleSession;
use super::errand::{Mishap, Obstacle, PATIENCE, Standing};
use super::reach::Reach;
use super::typing::Keyboard;
use super::{Courier, command, inbox};

/// The hook that ends a turn has taken its message by then.
const LAST_HOOK_GRACE: Duration = Duration::from_secs(5);

const AT_NEXT_RESULT: &str = "It goes with the result of the agent's next tool call.";
const OUT_OF_REACH: &str = "Nothing can reach its terminal now. Continue it here, or send this later.";

/// A route that is ready for a message.
enum Channel<'a> {
    Inbox,
    Command,
    Daemon(IdleSession<'a>),
    Keyboard(Keyboard<'a>),
}

impl Courier {
    /// Holds what an idle session has not confirmed, or can no longer be given.
    pub(super) async fn give_up_waiting(&mut self, standing: &Standing, reach: &Reach<'_>) -> Result<()> {
        let queue = &standing.session.queue;
        self.idle_wait.take_if(|(known, _)| standing.is_working || known != queue);
        if standing.is_working {
            return Ok(());
        }
        let waited = self.idle_wait.get_or_insert_with(|| (queue.clone(), Instant::now())).1.elapsed();
        let is_cut_off = reach.routes.prompt.is_none() && waited > LAST_HOOK_GRACE;
        for message in queue {
            let (state, remark) = match message.state {
                QueueState::Sent if waited > PATIENCE => (QueueState::Unconfirmed, deliveries::UNCONFIRMED),
                QueueState::Waiting | QueueState::Urgent if is_cut_off => (QueueState::Held, OUT_OF_REACH),
                _ => continue,
            };
            self.change_state(&standing.agent, message, state, remark).await?;
        }
        Ok(())
    }

    pub(super) async fn send(
        &self,
        standing: &Standing,
        reach: &Reach<'_>,
        message: &QueuedMessage,
    ) -> Result<()> {
        let agent = &standing.agent;
        let route = match message.state {
            _ if !standing.is_working => reach.routes.prompt,
            QueueState::Urgent => reach.routes.mid_turn,
            _ => None,
        };
        let opened = match route {
            None => return Ok(()),
            Some(Route::Hook) => Err(Obstacle::new(AT_NEXT_RESULT)),
            Some(Route::Inbox) => Ok(Channel::Inbox),
            Some(Route::Command) => Ok(Channel::Command),
            Some(Route::Daemon) => {
                IdleSession::of(reach.remote, reach.terminal, &self.session).await.map(Channel::Daemon)
            }
            // What was typed before may be about to start a turn, and with it a dialog.
            Some(Route::Tmux) if standing.session.queue.iter().any(|sent| sent.state == QueueState::Sent) => {
                return Ok(());
            }
            Some(Route::Tmux) => self.free_keyboard(standing, reach).await.map(Channel::Keyboard),
        };
        let channel = match opened {
            Ok(channel) => channel,
            Err(Obstacle(remark)) => return self.change_state(agent, message, message.state, &remark).await,
        };
        let claim = (agent.clone(), message.clone());
        let claimed = self.store.write(move |tx| deliveries::claim(tx, &claim.0, &claim.1, Timestamp::now()));
        let Some(text) = claimed.await? else { return Ok(()) };
        let outcome = match channel {
            _ if text.is_empty() => Err(Obstacle::new("It holds nothing but control characters.").into()),
            Channel::Daemon(session) => session.submit(&text).await,
            Channel::Keyboard(keyboard) => keyboard.submit(&text).await,
            Channel::Command => command::send(reach, &self.session, &text).await,
            Channel::Inbox => inbox::send(reach, &self.session, Errand::Message(&text)).await,
        };
        let (state, Obstacle(remark)) = match outcome {
            Ok(()) => return Ok(()),
            Err(Mishap::NotSent(obstacle)) => (QueueState::Held, obstacle),
            Err(Mishap::MayHaveArrived(obstacle)) => (QueueState::Unconfirmed, obstacle),
        };
        let sent = QueuedMessage { state: QueueState::Sent, ..message.clone() };
        self.change_state(agent, &sent, state, &remark).await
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
}
