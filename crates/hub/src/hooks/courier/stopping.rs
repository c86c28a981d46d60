//! Takes a stop to its session, and tells the thread when that is delayed or fails.

use std::time::Duration;

use autopilot_agents::remote::{Errand, Route};
use autopilot_hub_core::{Result, deliveries};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use tokio::time::Instant;

use super::daemon::RunningTurn;
use super::errand::{Mishap, Obstacle, PATIENCE, Standing, StopProgress};
use super::reach::Reach;
use super::typing::{Keyboard, NO_COMPOSER};
use super::{Courier, inbox};

/// A hook that was waiting has taken a stop by then.
const EXPLAINED_AFTER: Duration = Duration::from_secs(2);

const STOPS_AT_NEXT_CALL: &str =
    "It stops at its next tool call. To stop it sooner, press Esc in its terminal.";
const BEHIND_REQUEST: &str = "It cannot be stopped while its terminal asks. Refuse the request there.";
const OVERTAKEN: &str = "The stop was dropped, as the request was answered in the terminal.";

/// A route that is ready for a stop.
enum Channel<'a> {
    Inbox,
    Daemon(RunningTurn<'a>),
    Keyboard(Keyboard<'a>),
}

impl Courier {
    pub(super) async fn stop(&mut self, standing: &Standing, reach: &Reach<'_>) -> Result<()> {
        if let Some(StopProgress::Sent(at)) = self.stop {
            if at.elapsed() < PATIENCE {
                return Ok(());
            }
            return self.abandon_stop(standing, "It has not stopped.").await;
        }
        let session = self.session.clone();
        let opened = match reach.routes.stop {
            Some(Route::Hook) => {
                return self.delay_stop(STOPS_AT_NEXT_CALL.to_owned(), StopProgress::Explained).await;
            }
            Some(Route::Inbox) => Ok(Channel::Inbox),
            Some(Route::Daemon) => {
                RunningTurn::of(reach.remote, reach.terminal, &session).await.map(Channel::Daemon)
            }
            Some(Route::Tmux) => match self.keyboard(standing, reach).await {
                // The answer is the user's later word, and Escape would cut short what it allowed.
                Ok(_) if matches!(self.stop, Some(StopProgress::BehindRequest)) => {
                    return self.drop_stop(standing, OVERTAKEN.to_owned()).await;
                }
                Err(Obstacle(cause)) if standing.is_asking && cause == NO_COMPOSER => {
                    return self.delay_stop(BEHIND_REQUEST.to_owned(), StopProgress::BehindRequest).await;
                }
                found => found.map(Channel::Keyboard),
            },
            Some(Route::Command) | None => {
                return self.abandon_stop(standing, "It cannot be stopped from here.").await;
            }
        };
        let channel = match opened {
            Ok(channel) => channel,
            Err(Obstacle(cause)) => {
                return self.delay_stop(format!("The stop waits. {cause}"), StopProgress::Explained).await;
            }
        };
        self.note_stop(true).await?;
        self.stop = Some(StopProgress::Sent(Instant::now()));
        let outcome = match channel {
            Channel::Daemon(turn) => turn.stop().await,
            Channel::Keyboard(keyboard) => keyboard.escape().await.map_err(Mishap::from),
            Channel::Inbox => inbox::send(reach, &session, Errand::Stop).await,
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(Mishap::NotSent(Obstacle(cause)) | Mishap::MayHaveArrived(Obstacle(cause))) => {
                self.abandon_stop(standing, &cause).await
            }
        }
    }

    async fn delay_stop(&mut self, notice: String, explained: StopProgress) -> Result<()> {
        match *self.stop.get_or_insert(StopProgress::Delayed(Instant::now())) {
            StopProgress::Delayed(since) if since.elapsed() > EXPLAINED_AFTER => {
                self.stop = Some(explained);
                self.update(|_| vec![AgentUpdate::Notice(notice)]).await
            }
            _ => Ok(()),
        }
    }

    async fn abandon_stop(&mut self, standing: &Standing, cause: &str) -> Result<()> {
        self.drop_stop(standing, format!("{cause} Press Esc in its terminal.")).await
    }

    async fn drop_stop(&mut self, standing: &Standing, notice: String) -> Result<()> {
        self.stop = None;
        self.note_stop(false).await?;
        let agent = standing.agent.clone();
        self.store.write(move |tx| deliveries::abandon_stop(tx, &agent, notice, Timestamp::now())).await
    }

    async fn note_stop(&self, was_told: bool) -> Result<()> {
        self.update(move |terminal| {
            terminal.was_told_to_stop = was_told;
            Vec::new()
        })
        .await
    }
}
