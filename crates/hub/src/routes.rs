//! The HTTP API. `docs/api.md` describes it.

mod access;
mod agents;
mod connections;
mod explore;
mod extract;
mod fleet;
mod guard;
mod lobby;
mod rooms;
mod rules;
mod socket;
mod terminals;
mod tunnel;

use std::net::SocketAddr;
use std::sync::Arc;

use autopilot_protocol::room::BODY_LIMIT;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{any, delete, get, patch, post, put};
use axum::{Json, Router, middleware};
use serde_json::json;
use url::Url;

use crate::connections::Connections;
use crate::error::Error;
use crate::explore::Explorer;
use crate::fonts::FallbackFonts;
use crate::rate::RateLimit;
use crate::store::Store;
use crate::store::keys::Caller;
use crate::web::{PAGE, WebClient};
pub(crate) use access::Tickets;
use extract::Parameters;

/// What all routes share.
pub(crate) struct Shared {
    pub home: crate::data_dir::DataDir,
    pub store: Store,
    pub address: SocketAddr,
    pub public_url: Option<Url>,
    pub event_rate: RateLimit,
    pub explorer: Explorer,
    pub connections: Connections,
    pub web: WebClient,
    pub fonts: FallbackFonts,
    pub tickets: Tickets,
    /// How many windows and pages are open on which a request could be answered.
    pub screens: tokio::sync::watch::Sender<usize>,
    /// Ends the agents that the hub runs.
    pub closing: tokio_util::sync::CancellationToken,
}

impl Shared {
    /// The address under which others reach the hub.
    fn origin(&self) -> String {
        self.public_url
            .as_ref()
            .map_or_else(|| format!("http://{}", self.address), |url| url.origin().ascii_serialization())
    }
}

type Hub = State<Arc<Shared>>;
type Reply<T> = Result<Json<T>, Error>;

pub(crate) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/", get(page))
        .route("/auth/{token}", get(page))
        .route("/assets/{name}", get(asset))
        .route("/api/auth/claim/{token}", get(access::claim).head(StatusCode::METHOD_NOT_ALLOWED))
        .route("/api/auth/links", get(access::links))
        .route("/api/auth/links/{id}", delete(access::revoke))
        .route("/api/auth/me", get(explore::user))
        .route("/api/auth/share", post(access::share))
        .route("/api/auth/ticket", post(access::ticket))
        .route("/api/hub", get(Json(json!({"name": "autopilot", "version": env!("CARGO_PKG_VERSION")}))))
        .route("/api/keys", post(access::create_key))
        .route("/api/keys/{id}", delete(access::revoke))
        .route("/api/connections", get(connections::list).post(connections::add))
        .route("/api/connections/{id}", delete(connections::remove))
        .route("/api/connections/{id}/api/{*path}", any(connections::proxy))
        .route("/api/fleet/budget", put(fleet::set_budget))
        .route("/api/fleet/calls", get(fleet::calls))
        .route("/api/fleet/spending", get(fleet::spending))
        .route("/api/fleet/stop", post(fleet::stop_all))
        .route("/api/fonts", get(find_fonts))
        .route("/api/fonts/{id}", get(font))
        .route("/api/github/explore", get(explore::github))
        .route("/api/repos", get(explore::own_repos))
        .route("/api/inquiries", post(explore::inquire))
        .route("/api/local/agents", get(agents::programs).post(agents::start))
        .route("/api/local/claude", get(terminals::describe))
        .route("/api/local/claude/hooks", post(terminals::install_hooks))
        .route("/api/local/claude/transcripts/{id}", get(terminals::transcript))
        .route("/api/local/explore", get(explore::local))
        .route("/api/local/places", get(explore::places))
        .route("/api/local/recent", post(explore::remember))
        .route("/api/local/terminals/{program}", get(terminals::describe))
        .route("/api/local/terminals/{program}/hooks", post(terminals::install_hooks))
        .route("/api/local/terminals/{program}/transcripts/{id}", get(terminals::transcript))
        .route("/api/lobby/ws", get(lobby::open))
        .route("/api/rooms", get(rooms::list).post(rooms::create))
        .route("/api/rooms/{id}", patch(rooms::rename).delete(rooms::delete))
        .route("/api/rooms/{id}/agents", get(rooms::agents))
        .route("/api/rooms/{id}/agents/{name}", post(agents::steer))
        .route("/api/rooms/{id}/approvals/{approval}", post(agents::decide))
        .route("/api/rooms/{id}/events", get(rooms::events).post(rooms::post_event))
        .route("/api/rooms/{id}/messages", get(rooms::messages).post(rooms::post_message))
        .route("/api/rooms/{id}/messages/pages", get(rooms::message_page))
        .route("/api/rooms/{id}/moment", get(fleet::moment))
        .route("/api/rooms/{id}/records", get(rooms::records))
        .route("/api/rooms/{id}/report", get(fleet::report))
        .route("/api/rooms/{id}/timeline", get(rooms::timeline))
        .route("/api/rooms/{id}/tool-calls", post(rooms::post_call))
        .route("/api/rooms/{id}/ws", get(socket::open))
        .route("/api/rules", get(rules::list).patch(rules::change))
        .route("/api/rules/preview", post(rules::preview))
        .route("/api/tunnel/register", post(agents::register))
        .route("/api/tunnel/status/{id}", get(agents::status))
        .route("/api/tunnel/{id}/ws", get(tunnel::open))
        .fallback((StatusCode::NOT_FOUND, "404 Not Found"))
        .layer(DefaultBodyLimit::max(BODY_LIMIT))
        .layer(middleware::from_fn_with_state(Arc::clone(&shared), guard::guard))
        .with_state(shared)
}

async fn page(State(hub): Hub, headers: HeaderMap) -> Result<Response, Error> {
    hub.web.serve(PAGE, &headers).await
}

async fn asset(State(hub): Hub, Path(name): Path<String>, headers: HeaderMap) -> Result<Response, Error> {
    hub.web.serve(&name, &headers).await
}

async fn find_fonts(State(hub): Hub, _: Caller, parameters: Parameters) -> Result<Json<Vec<usize>>, Error> {
    let characters = parameters.required("for")?.to_owned();
    tokio::task::spawn_blocking(move || Json(hub.fonts.covering(&characters)))
        .await
        .map_err(|_| Error::Stopped)
}

async fn font(State(hub): Hub, _: Caller, Path(id): Path<usize>) -> Result<Vec<u8>, Error> {
    tokio::task::spawn_blocking(move || hub.fonts.file(id))
        .await
        .map_err(|_| Error::Stopped)?
        .ok_or(Error::NotFound("font"))
}
