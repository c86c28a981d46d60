//! Keeps a link to the team hub for each room that is published.

pub(crate) mod asks;
pub(crate) mod link;

use std::collections::HashMap;

use autopilot_hub_core::Caller;
use autopilot_net::Backoff;
use autopilot_net::TextSocket;
use autopilot_protocol::publish::{PublicationState, Publisher};
use axum::Router;
use tokio::task::{AbortHandle, JoinSet};

use self::asks::Answerer;
use self::link::Ending;
use crate::data_dir::SavedPublication;
use crate::state::AppState;

const KEY_REFUSED: &str = "The team hub no longer takes this computer's key. Its page has a new command, under Settings and Account.";
const COPY_DELETED: &str = "The room was deleted on the team hub. Run autopilot publish to publish it again.";

/// Runs until the hub ends. The team hub's requests go through `router`, with no more than the `operator` may do.
pub(crate) async fn run(hub: AppState, router: Router, operator: Caller) {
    let mut saved = hub.publications.subscribe();
    let mut tasks = JoinSet::new();
    let mut links: HashMap<String, (SavedPublication, AbortHandle)> = HashMap::new();
    loop {
        let wanted = saved.borrow_and_update().clone();
        // One that was refused is tried again too, since its connection may have a new key by now.
        links.retain(|_, (publication, task)| {
            let is_kept = wanted.contains(publication) && !task.is_finished();
            if !is_kept {
                task.abort();
            }
            is_kept
        });
        while tasks.try_join_next().is_some() {}
        for publication in wanted {
            links.entry(publication.room_id.clone()).or_insert_with(|| {
                let SavedPublication { room_id, member, permissions, .. } = publication.clone();
                let publisher = Publisher { member, permissions, ..Publisher::default() };
                let answerer = Answerer::new(router.clone(), &operator, room_id, publisher);
                (publication.clone(), tasks.spawn(keep_up(hub.clone(), publication, answerer)))
            });
        }
        if saved.changed().await.is_err() {
            return;
        }
    }
}

async fn keep_up(hub: AppState, publication: SavedPublication, answerer: Answerer) {
    let room_id = &publication.room_id;
    let mut backoff = Backoff::default();
    let cause = loop {
        let ending = if publication.is_withdrawn {
            withdraw(&hub, &publication).await
        } else {
            let on_live = || hub.publications.set_state(room_id, PublicationState::Live);
            let Err(ending) = link::run(&hub, room_id, &answerer, connect(&hub, &publication), on_live).await;
            ending
        };
        let stored = match ending {
            Ending::Lost(cause) => {
                if hub.publications.state(room_id) == PublicationState::Live {
                    backoff = Backoff::default();
                }
                hub.publications.set_state(room_id, PublicationState::Away { cause });
                tokio::time::sleep(backoff.next_delay()).await;
                continue;
            }
            // It is tried again, so that the publication ends once its connection is removed.
            Ending::Refused(cause) if publication.is_withdrawn => {
                hub.publications.set_state(room_id, PublicationState::Refused { cause });
                tokio::time::sleep(backoff.next_delay()).await;
                continue;
            }
            Ending::Refused(cause) => break cause,
            Ending::RoomDeleted if publication.is_withdrawn => hub.publications.put(room_id, None),
            Ending::RoomDeleted => hub
                .publications
                .put(room_id, Some(SavedPublication { is_withdrawn: true, ..publication.clone() })),
        };
        match stored {
            Ok(()) => return,
            Err(error) => break error.to_string(),
        }
    };
    tracing::warn!("{:?} is not being published. {cause}", publication.repository);
    hub.publications.set_state(room_id, PublicationState::Refused { cause });
}

async fn withdraw(hub: &AppState, publication: &SavedPublication) -> Ending {
    // With its connection, the user has given up the means to delete the copy.
    let Ok(client) = hub.connections.client(&publication.connection) else { return Ending::RoomDeleted };
    match client.delete_room(&publication.room_id).await {
        Err(error) if !link::is_gone(&error, "room") => ending_of(error),
        _ => Ending::RoomDeleted,
    }
}

async fn connect(hub: &AppState, publication: &SavedPublication) -> Result<TextSocket, Ending> {
    let (client, room_id) = (hub.connections.client(&publication.connection)?, &publication.room_id);
    match client.relay_socket(&["rooms", room_id, "publisher", "ws"], &[]).await {
        Ok(socket) => Ok(socket),
        // A socket does not say why it was refused, so ask over HTTP.
        Err(error) => Err(ending_of(client.last_seq(room_id).await.err().unwrap_or(error))),
    }
}

fn ending_of(error: autopilot_net::Error) -> Ending {
    match error {
        autopilot_net::Error::Unauthorized => Ending::Refused(KEY_REFUSED.to_owned()),
        _ if link::is_gone(&error, "room") => Ending::Refused(COPY_DELETED.to_owned()),
        autopilot_net::Error::Refused { status: 409, message } => Ending::Refused(message),
        _ => Ending::Lost(error.to_string()),
    }
}
