//! A hub that works for another: it publishes a room for each repository that it offers, and takes orders there.

mod handshake;

use std::convert::Infallible;
use std::time::Duration;

use autopilot_hub_api::hosts::AgentHost;
use autopilot_hub_core::resumption::{self, Unfinished};
use autopilot_hub_core::{Caller, rooms};
use autopilot_net::Backoff;
use autopilot_protocol::Timestamp;
use autopilot_protocol::publish::Publisher;
use autopilot_protocol::runner::RoomRunner;
use axum::Router;
use tokio::sync::mpsc::UnboundedSender;

pub use self::handshake::{Standing, pair, standing};
use crate::offers::OfferedRoom;
pub use crate::offers::{Repository, check_terms};
use crate::publisher::asks::Answerer;
use crate::publisher::link::{self, Ending};
use crate::saved_runner::SavedRunner;
use crate::state::AppState;

/// A refusal lasts until somebody does something at the hub.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(5);
const UNKNOWN: &str = "The hub has revoked this runner, or another hub has its address.";

#[derive(Clone)]
pub struct RunnerConfig {
    pub saved: SavedRunner,
    pub repositories: Vec<Repository>,
    pub events: UnboundedSender<RunnerEvent>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunnerEvent {
    /// The hub has all of this repository's room, and can give it tasks.
    Connected {
        repository: String,
    },
    /// It keeps trying, and says so only when the cause changes.
    Disconnected {
        repository: String,
        cause: String,
    },
    Revoked,
}

/// Starts again the agents that the last run was cut off in, if it still offers their repository.
pub(crate) async fn resume(hub: AppState, operator: Caller, unfinished: Vec<Unfinished>) {
    for work in unfinished {
        let (own, operator) = (hub.clone(), operator.clone());
        let resumed =
            hub.store.write(move |tx| match own.offers.of_room(&rooms::bare(tx.db, work.agent.room)?.id) {
                Some(_) => resumption::resume(tx, &operator, &work, Timestamp::now()),
                None => Ok(None),
            });
        match resumed.await {
            Ok(grant) => drop(grant.map(|grant| hub.launcher.launch(&grant))),
            Err(error) => tracing::warn!(%error, "a task was not resumed"),
        }
    }
}

/// Runs until the hub ends, or the runner is revoked.
pub(crate) async fn run(hub: AppState, router: Router, operator: Caller, config: RunnerConfig) {
    let links = hub.offers.all().iter().map(|room| {
        let runner = &config.saved.credentials.pairing.runner;
        let publisher = Publisher {
            member: runner.member.clone(),
            permissions: config.saved.terms.permissions,
            runner: Some(Box::new(RoomRunner {
                identity: runner.identity.clone(),
                offer: room.offer.clone(),
                is_revoked: false,
            })),
            ..Publisher::default()
        };
        keep_up(&hub, room, Answerer::new(router.clone(), &operator, room.id.clone(), publisher), &config)
    });
    let Err(Revoked) = futures::future::try_join_all(links).await else { return };
    // The program may be ending already.
    let _ = config.events.send(RunnerEvent::Revoked);
}

struct Revoked;

async fn is_idle(hub: &AppState) -> bool {
    hub.store.read(|db| resumption::is_any_at_work(db, Timestamp::now())).await.is_ok_and(|is_any| !is_any)
}

async fn keep_up(
    hub: &AppState,
    room: &OfferedRoom,
    answerer: Answerer,
    config: &RunnerConfig,
) -> Result<Infallible, Revoked> {
    let repository = &room.offer.repository.name;
    let mut backoff = Backoff::default();
    let mut last_cause = None;
    loop {
        let mut is_revoked = false;
        let connect = async {
            let opened = handshake::open_socket(&config.saved.credentials, room).await;
            is_revoked = opened.as_ref().is_err_and(handshake::is_revocation);
            opened.map_err(|error| {
                if error.is_transient() {
                    Ending::Lost(error.to_string())
                } else {
                    Ending::Refused(error.to_string())
                }
            })
        };
        let on_live = || {
            (backoff, last_cause) = (Backoff::default(), None);
            let _ = config.events.send(RunnerEvent::Connected { repository: repository.clone() });
        };
        let Err(ending) = link::run(hub, &room.id, &answerer, connect, on_live).await;
        let (cause, pause) = match ending {
            // Any hub that has the address says this, so it must not cut off an agent.
            _ if is_revoked && is_idle(hub).await => return Err(Revoked),
            _ if is_revoked => (UNKNOWN.to_owned(), PAUSE_AFTER_REFUSAL),
            Ending::Lost(cause) => (cause, backoff.next_delay()),
            Ending::Refused(cause) => (cause, PAUSE_AFTER_REFUSAL),
            Ending::RoomDeleted => {
                ("Its room here was deleted. Start the runner again.".to_owned(), PAUSE_AFTER_REFUSAL)
            }
        };
        if last_cause.replace(cause.clone()).as_ref() != Some(&cause) {
            let _ = config.events.send(RunnerEvent::Disconnected { repository: repository.clone(), cause });
        }
        tokio::time::sleep(pause).await;
    }
}
