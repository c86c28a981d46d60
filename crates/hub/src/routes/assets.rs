//! The browser client, and the fallback fonts that it asks for.

use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_core::{Caller, Error};
use axum::Json;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use tokio::task::spawn_blocking;

use crate::state::AppState;
use crate::web::PAGE;

pub(super) async fn page(State(hub): State<AppState>, headers: HeaderMap) -> HttpResult<Response> {
    Ok(hub.web.serve(PAGE, &headers).await?)
}

/// A service worker controls only the pages at or below its own address.
pub(super) async fn service_worker(State(hub): State<AppState>, headers: HeaderMap) -> HttpResult<Response> {
    Ok(hub.web.serve("service_worker.js", &headers).await?)
}

pub(super) async fn file(
    State(hub): State<AppState>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> HttpResult<Response> {
    Ok(hub.web.serve(&name, &headers).await?)
}

pub(super) async fn find_fonts(
    State(hub): State<AppState>,
    _: Caller,
    parameters: Parameters,
) -> Reply<Vec<usize>> {
    let characters = parameters.required("for")?.to_owned();
    let ids = spawn_blocking(move || hub.fonts.covering(&characters)).await.map_err(|_| Error::Stopped)?;
    Ok(Json(ids))
}

pub(super) async fn font(
    State(hub): State<AppState>,
    _: Caller,
    Path(id): Path<usize>,
) -> HttpResult<Vec<u8>> {
    let file = spawn_blocking(move || hub.fonts.file(id)).await.map_err(|_| Error::Stopped)?;
    Ok(file.ok_or(Error::NotFound("font"))?)
}
