//! The user, their repositories, and explorations.

use std::path::PathBuf;

use autopilot_hub_api::error::{HttpResult, Reply};
use autopilot_hub_api::extract::{Body, Parameters};
use autopilot_hub_api::replies;
use autopilot_hub_core::{Caller, Error, recent};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::bodies::{OpenedEditor, RecentTarget};
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::repo::Target;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;

use crate::explore::{self, enclosing_repository};
use crate::state::AppState;

pub(super) async fn user(State(hub): State<AppState>, caller: Caller, parameters: Parameters) -> Json<User> {
    let is_set = |name| parameters.text(name) == Some("true");
    let user = match (caller.require_host(), hub.explorer.known_user()) {
        (Ok(()), Some(known)) if is_set("remembered") => known,
        (Ok(()), _) => hub.explorer.user(is_set("offline")).await,
        (Err(_), _) => User::default(),
    };
    Json(User { role: Some(caller.role), ..user })
}

pub(super) async fn own_repos(State(hub): State<AppState>, caller: Caller) -> Reply<Vec<OwnRepo>> {
    caller.require_host()?;
    Ok(Json(hub.explorer.own_repos().await.map_err(Error::Upstream)?))
}

pub(super) async fn github(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    caller.require_host()?;
    Ok(explore(&hub, parameters.repository_on_github()?, &parameters, &headers).await)
}

pub(super) async fn local(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
    headers: HeaderMap,
) -> HttpResult<Response> {
    caller.require_host()?;
    Ok(explore(&hub, Target::Folder(parameters.required("path")?.to_owned()), &parameters, &headers).await)
}

async fn explore(hub: &AppState, target: Target, parameters: &Parameters, headers: &HeaderMap) -> Response {
    replies::exploration(hub.explorer.explore(target, starting_folder(parameters)), headers).await
}

pub(super) async fn edit(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<OpenedEditor> {
    caller.require_host()?;
    let target = parameters.repository()?;
    let (path, line) = (parameters.required("path")?, parameters.positive("line")?.unwrap_or(1));
    let setting = hub.data_dir.settings()?.editor;
    let editor = explore::edit(&target, parameters.folder(), path, line, setting.as_deref()).await?;
    Ok(Json(OpenedEditor { editor }))
}

pub(super) async fn suggestions(
    State(hub): State<AppState>,
    caller: Caller,
    parameters: Parameters,
) -> Reply<RepoSuggestions> {
    caller.require_host()?;
    Ok(Json(RepoSuggestions {
        current: enclosing_repository(&starting_folder(&parameters)).await,
        recent: hub.store.read(recent::list).await?,
    }))
}

pub(super) async fn remember(
    State(hub): State<AppState>,
    caller: Caller,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require_host()?;
    let RecentTarget { target } = body.parse()?;
    hub.store.write(move |tx| recent::add(tx, &target, Timestamp::now())).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn starting_folder(parameters: &Parameters) -> PathBuf {
    parameters.text("from").unwrap_or(".").into()
}
