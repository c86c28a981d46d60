//! Keeps a link to the team hub for each room that is published.

mod asks;
mod link;

use std::collections::HashMap;

use autopilot_hub_core::Caller;
use autopilot_net::Backoff;
use autopilot_protocol::publish::PublicationState;
use axum::Router;
use tokio::task::{AbortHandle, JoinSet};

use self::asks::Answerer;
use self::link::Ending;
use crate::data_dir::SavedPublication;
use crate::state::AppState;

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
                let answerer = Answerer::new(router.clone(), &operator, &publication);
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
            let Err(ending) = link::run(&hub, &publication, &answerer).await;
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
        Err(error) if !link::is_room_gone(&error) => error.into(),
        _ => Ending::RoomDeleted,
    }
}
