//! What a runner tells its hub about the choices for a new task.

use autopilot_hub_api::error::Reply;
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::runner_orders::NOT_A_RUNNERS_ROOM;
use autopilot_hub_core::{Caller, Error, Result, rooms};
use autopilot_protocol::access::Role;
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::runner::RunnerOffer;
use autopilot_protocol::task::{Place, RepositoryInfo};
use axum::Json;
use axum::extract::{Path, State};

use crate::offers::OfferedRoom;
use crate::state::AppState;

async fn offered(hub: &AppState, caller: Caller, id: String) -> Result<&OfferedRoom> {
    caller.require(Role::Operator)?;
    let room = hub.offers.of_room(&id);
    hub.store.read(move |db| rooms::find(db, &caller, &id)).await?;
    room.ok_or(NOT_A_RUNNERS_ROOM)
}

pub(super) async fn repository(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
) -> Reply<RepositoryInfo> {
    let info = hub.tasks.repository_info(&offered(&hub, caller, id).await?.folder).await?;
    Ok(Json(RepositoryInfo { places: Vec::new(), ..info }))
}

pub(super) async fn models(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Reply<Vec<SettingChoice>> {
    let RunnerOffer { agents, place, .. } = &offered(&hub, caller, id).await?.offer;
    let program = parameters.required("program")?;
    let program = agents.iter().find(|agent| *agent == program).ok_or(Error::NotFound("agent"))?;
    // Asking a program starts it outside any sandbox or wrapper.
    Ok(Json(match place {
        Place::Local => hub.tasks.models(program).await?,
        _ => hub.tasks.known_models(program).await?.unwrap_or_default(),
    }))
}
