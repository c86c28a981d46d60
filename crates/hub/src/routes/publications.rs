//! Publishing a repository's room to a team hub. Only the user of the hub's machine may.

use std::time::Duration;

use autopilot_hub_api::error::{Created, HttpResult, Reply, created};
use autopilot_hub_api::extract::Body;
use autopilot_hub_core::{Caller, Error, Result, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::about::Capability;
use autopilot_protocol::bodies::Held;
use autopilot_protocol::publish::{NewPublication, Offer, Permissions, Publication};
use autopilot_protocol::room::Room;
use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;

use crate::checkout;
use crate::data_dir::SavedPublication;
use crate::state::AppState;

/// How long a request waits for the team hub's copy to be deleted.
const PATIENCE: Duration = Duration::from_secs(5);
const ELSEWHERE: Error =
    Error::Conflict("This repository is published to another team hub. Stop that first.");
const COPY_LEFT: Error = Error::Conflict(
    "Another team hub still has a copy of this repository's room. Wait until that is deleted, or remove \
     that connection to leave it there.",
);

pub(super) async fn list(State(hub): State<AppState>, caller: Caller) -> Reply<Vec<Publication>> {
    caller.require_host()?;
    Ok(Json(hub.publications.all().into_iter().map(|saved| describe(&hub, saved)).collect()))
}

fn describe(hub: &AppState, saved: SavedPublication) -> Publication {
    let SavedPublication { room_id, repository, connection, permissions, is_withdrawn, .. } = saved;
    let url =
        hub.connections.url(&connection).map(|url| format!("{url}/#/room/{room_id}")).unwrap_or_default();
    Publication {
        state: hub.publications.state(&room_id),
        room_id,
        repository,
        connection,
        url,
        permissions,
        is_withdrawn,
    }
}

/// For a room that is published already, it changes the permissions.
pub(super) async fn start(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Publication> {
    caller.require_host()?;
    let NewPublication { repository, connection, permissions } = body.parse()?;
    let folder = checkout::working_folder(&repository).await;
    let Some(main_folder) = folder.checkout.as_ref().map(|checkout| checkout.main_folder().to_owned()) else {
        return Err(Error::Unusable(format!(
            "{repository:?} is not in a git repository. Give a folder that is."
        ))
        .into());
    };
    // What `--url` named is gone after this run, and a publication lasts.
    hub.connections.url(&connection).ok_or(Error::NotFound("connection"))?;
    let room = hub.store.write(move |tx| rooms::bare(tx.db, folder.room(tx, Timestamp::now())?)).await?;
    let known = hub.publications.get(&room.id);
    if let Some(known) = known.as_ref().filter(|known| known.connection != connection) {
        return Err(if known.is_withdrawn { COPY_LEFT } else { ELSEWHERE }.into());
    }
    // This hub decides what the far end may do, so a change counts whatever the team hub says to it.
    let changed =
        known.filter(|known| !known.is_withdrawn).map(|known| SavedPublication { permissions, ..known });
    if let Some(changed) = &changed {
        hub.publications.put(&room.id, Some(changed.clone()))?;
    }
    let copy = match (offer(&hub, &connection, &room, permissions).await, changed) {
        (Ok(copy), _) => copy,
        (Err(_), Some(changed)) => return created(describe(&hub, changed)),
        (Err(error), None) => return Err(error.into()),
    };
    let saved = SavedPublication {
        room_id: room.id,
        repository: room.repository.unwrap_or(main_folder),
        connection,
        member: copy.publisher.and_then(|publisher| publisher.member),
        permissions,
        is_withdrawn: false,
    };
    hub.publications.put(&saved.room_id, Some(saved.clone()))?;
    created(describe(&hub, saved))
}

async fn offer(hub: &AppState, connection: &str, room: &Room, permissions: Permissions) -> Result<Room> {
    let client = hub.connections.client(connection)?;
    require_team_hub(&client).await?;
    client.offer_room(&room.id, &Offer { name: room.name.clone(), permissions }).await.map_err(upstream)
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn upstream(error: autopilot_net::Error) -> Error {
    Error::Upstream(error.to_string())
}

async fn require_team_hub(client: &autopilot_net::Client) -> Result<()> {
    match client.about().await {
        Ok(about) if about.capabilities.contains(&Capability::PublishedRooms) => Ok(()),
        Err(error) if error.is_transient() => Err(upstream(error)),
        _ => Err(Error::Unusable(format!(
            "{} is not a team hub, so nothing can be published to it.",
            client.host()
        ))),
    }
}

/// Nothing more is sent or taken from this moment, whether or not the team hub can be reached.
pub(super) async fn stop(
    State(hub): State<AppState>,
    caller: Caller,
    Path(room_id): Path<String>,
) -> HttpResult<Response> {
    caller.require_host()?;
    let saved = hub.publications.get(&room_id).ok_or(Error::NotFound("publication"))?;
    hub.publications.put(&room_id, Some(SavedPublication { is_withdrawn: true, ..saved }))?;
    let mut all = hub.publications.subscribe();
    let is_gone =
        timeout(PATIENCE, all.wait_for(|all| all.iter().all(|saved| saved.room_id != room_id))).await.is_ok();
    if is_gone {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let held =
        "Nothing more is published. The team hub still has its copy, which this hub deletes once it can.";
    Ok((StatusCode::ACCEPTED, Json(Held { held: held.to_owned() })).into_response())
}
