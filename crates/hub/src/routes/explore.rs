//! The user, their repositories, and explorations.

use std::convert::Infallible;
use std::path::PathBuf;

use autopilot_hub_core::{Caller, Error, recent};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::inquiry::Inquiry;
use autopilot_protocol::repo::Target;
use autopilot_protocol::room::Invalid;
use axum::Json;
use axum::extract::State;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::json;

use super::error::{HttpResult, Reply};
use super::extract::{Body, Parameters};
use crate::explore::{collect, enclosing_repository};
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
    let name =
        parameters.required("repo")?.parse().map_err(|_| Invalid::new("repo", "must be owner/name"))?;
    Ok(explore(&hub, Target::GitHub(name), &parameters, &headers).await)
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
    let findings = hub.explorer.explore(target, starting_folder(parameters));
    let accepted = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if accepted.contains("text/event-stream") {
        return event_stream("finding", findings);
    }
    Json(collect(findings).await).into_response()
}

#[derive(Deserialize)]
struct NewInquiry {
    repo: Target,
    #[serde(flatten)]
    inquiry: Inquiry,
}

pub(super) async fn inquire(State(hub): State<AppState>, caller: Caller, body: Body) -> HttpResult<Response> {
    caller.require_host()?;
    let NewInquiry { repo, inquiry } = body.parse()?;
    let source = hub.explorer.open(repo, ".".as_ref()).await;
    Ok(event_stream(
        "clue",
        autopilot_explore::while_read(async move |events| {
            autopilot_explore::inquire(source, &inquiry, events).await
        }),
    ))
}

fn event_stream(
    name: &'static str,
    items: impl futures::Stream<Item: serde::Serialize> + Send + 'static,
) -> Response {
    let events = items
        .map(move |item| Ok::<_, Infallible>(Event::default().event(name).data(json!(item).to_string())));
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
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

#[derive(Deserialize)]
struct Recent {
    target: Target,
}

pub(super) async fn remember(
    State(hub): State<AppState>,
    caller: Caller,
    body: Body,
) -> HttpResult<StatusCode> {
    caller.require_host()?;
    let Recent { target } = body.parse()?;
    hub.store.write(move |tx| recent::add(tx, &target, Timestamp::now())).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn starting_folder(parameters: &Parameters) -> PathBuf {
    parameters.text("from").unwrap_or(".").into()
}
