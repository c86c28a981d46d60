//! Importing the sessions on the hub's machine.

use autopilot_hub_api::error::Reply;
use autopilot_hub_core::Caller;
use autopilot_protocol::import::{ImportOffer, ImportRun};
use axum::Json;
use axum::extract::State;

use crate::state::AppState;

pub(super) async fn offer(State(hub): State<AppState>, caller: Caller) -> Reply<ImportOffer> {
    caller.require_host()?;
    Ok(Json(hub.importer.offer().await?))
}

pub(super) async fn start(State(hub): State<AppState>, caller: Caller) -> Reply<ImportRun> {
    caller.require_host()?;
    Ok(Json(hub.importer.start().await?))
}

pub(super) async fn stop(State(hub): State<AppState>, caller: Caller) -> Reply<ImportOffer> {
    caller.require_host()?;
    hub.importer.stop().await?;
    Ok(Json(hub.importer.offer().await?))
}

pub(super) async fn run(State(hub): State<AppState>, caller: Caller) -> Reply<Option<ImportRun>> {
    caller.require_host()?;
    Ok(Json(hub.importer.run().await))
}
