//! The Worker itself. It keeps nothing: it has the lobby let a request in, and then passes that to the object which
//! it is for, or answers it from the directory and from many rooms.

mod assets;
mod exploring;
mod forward;
mod keys;
mod overviews;
mod rooms;
mod sign_in;
mod state;
mod task_list;

use autopilot_hub_api::headers::DEFAULT_HEADERS;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::routes;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::Timestamp;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::{any, get, post, put};
use url::Url;
use worker::{Env, Request, Response};

use self::state::Front;
use crate::calls::{self, LobbyCall, Object, RoomCall};
use crate::directory::Directory;
use crate::settings::Settings;
use crate::{http, meter};

/// The routes of the capabilities that a team hub lacks.
const MACHINE_ROUTES: [&str; 15] = [
    "/api/backup",
    "/api/connections",
    "/api/connections/{*rest}",
    "/api/fonts",
    "/api/fonts/{id}",
    "/api/import",
    "/api/import/run",
    "/api/local/{*rest}",
    "/api/publications",
    "/api/publications/{id}",
    "/api/repository/editor",
    "/api/rules",
    "/api/rules/preview",
    "/api/storage",
    "/api/storage/retention",
];

pub(crate) async fn serve(request: Request, env: Env) -> worker::Result<Response> {
    meter::count(|counts| counts.worker_requests += 1);
    let url = request.url()?;
    let front = Front::new(env, url.origin().ascii_serialization());
    let response = if let Err(error) = guard(&front, &request, &url) {
        http::refuse(request, error).await?
    } else if let Some(file) = assets::file_at(&request, url.path()) {
        assets::serve(&front, &request, file).await?
    } else if let Some(destination) = forward::Destination::of(&request.method(), url.path()) {
        forward::serve(&front, request, destination).await?
    } else {
        http::run(router(front), request, None).await?
    };
    with_default_headers(response)
}

fn router(front: Front) -> Router {
    let own = Router::new()
        .route("/api/auth/github", get(sign_in::begin))
        .route("/api/auth/github/callback", get(sign_in::finish).head(StatusCode::METHOD_NOT_ALLOWED))
        .route("/api/auth/me", get(exploring::user))
        .route("/api/fleet/calls", get(overviews::calls))
        .route("/api/fleet/spending", get(overviews::spending))
        .route("/api/fleet/stop", post(overviews::stop_all))
        .route("/api/github/explore", get(exploring::explore))
        .route("/api/hub", get(overviews::about))
        .route("/api/meter", get(overviews::meter))
        .route("/api/repos", get(exploring::own_repos))
        .route("/api/rooms", get(rooms::list).post(rooms::create))
        .route("/api/rooms/{id}/publisher", put(rooms::publish))
        .route("/api/search", get(overviews::search))
        .route("/api/tasks", get(task_list::list))
        .route("/api/tunnel/register", post(rooms::register))
        .route("/api/usage", get(overviews::usage));
    let own = MACHINE_ROUTES
        .into_iter()
        .fold(own, |routes, path| routes.route(path, any(overviews::needs_machine)));
    http::finish(own.merge(routes::keys()).merge(routes::repositories())).with_state(Api::new(front))
}

/// A request that a page made must come from the hub's own.
fn guard(front: &Front, request: &Request, url: &Url) -> Result<()> {
    let names = Settings(&front.env).host_names();
    if !names.is_empty() && !names.iter().any(|name| url.host_str() == Some(name)) {
        return Err(Error::Forbidden(
            "This team hub does not answer to that name. See HOST_NAMES.".to_owned(),
        ));
    }
    match request.headers().get("origin").map_err(http::platform_error)? {
        Some(origin) if origin != front.origin => Err(Error::Forbidden(
            "This team hub takes no requests from the pages of another origin.".to_owned(),
        )),
        _ => Ok(()),
    }
}

fn with_default_headers(response: Response) -> worker::Result<Response> {
    // Those of an object's reply cannot be changed.
    let headers = response.headers().clone();
    for (name, value) in DEFAULT_HEADERS {
        if !headers.has(name.as_str())? {
            headers.set(name.as_str(), value)?;
        }
    }
    Ok(response.with_headers(headers))
}

/// One part that fails does not keep the others from their turn.
pub(crate) async fn maintain(env: &Env, now: Timestamp) -> Result<()> {
    let people = Object::lobby(env).call::<()>(&LobbyCall::Maintain).await;
    let rooms = Directory::open(env)?.all_rooms().await?;
    calls::tell_rooms(env, &rooms, &RoomCall::Maintain(now)).await.and(people)
}
