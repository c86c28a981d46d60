//! The files that a message may mention.

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_core::{AgentRef, Caller, rooms, sessions};
use autopilot_protocol::access::Role;
use autopilot_protocol::files::FileListing;
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::{Path, State};

use crate::files;
use crate::state::AppState;

pub(super) async fn of_agent(
    State(hub): State<AppState>,
    caller: Caller,
    Path((room_id, agent)): Path<(String, String)>,
    parameters: Parameters,
) -> Reply<FileListing> {
    caller.require(Role::Operator)?;
    let folder = hub.store.read(move |db| {
        sessions::local_folder(db, &AgentRef::new(rooms::find(db, &caller, &room_id)?, agent))
    });
    Ok(Json(files::list(&folder.await?, parameters.text("known")).await?))
}

pub(super) async fn of_folder(caller: Caller, parameters: Parameters) -> Reply<FileListing> {
    caller.require_host()?;
    let folder = parameters.required("path")?;
    if !std::path::Path::new(folder).is_absolute() {
        return Err(Invalid::new("path", "must be the whole path of a folder on the hub's machine").into());
    }
    Ok(Json(files::list(folder, parameters.text("known")).await?))
}
