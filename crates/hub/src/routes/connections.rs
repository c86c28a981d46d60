//! Connections, and the proxy to them: the page talks to one origin and never holds a worker's key.

use autopilot_hub_api::error::{Created, HttpResult, Reply, created};
use autopilot_hub_api::extract::Body;
use autopilot_hub_api::headers::INERT;
use autopilot_hub_core::{Caller, Change, Error};
use autopilot_net::TextSocket;
use autopilot_protocol::backend::Backend;
use axum::Json;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, RawQuery, State};
use axum::http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::peer::Upgrade;
use crate::state::AppState;
use crate::store::Store;

const FORWARDED: [HeaderName; 3] = [ACCEPT, CONTENT_TYPE, HeaderName::from_static("idempotency-key")];
const RETURNED: [HeaderName; 2] = [CONTENT_TYPE, RETRY_AFTER];

pub(super) async fn list(State(hub): State<AppState>, caller: Caller) -> Reply<Vec<Backend>> {
    caller.require_host()?;
    Ok(Json(hub.connections.list().await))
}

pub(super) async fn add(State(hub): State<AppState>, caller: Caller, body: Body) -> Created<Backend> {
    caller.require_host()?;
    created(hub.connections.add(body.parse()?).await?)
}

pub(super) async fn remove(
    State(hub): State<AppState>,
    caller: Caller,
    Path(id): Path<String>,
) -> HttpResult<StatusCode> {
    caller.require_host()?;
    if let Some(published) =
        hub.publications.all().iter().find(|saved| saved.connection == id && !saved.is_withdrawn)
    {
        let remedy = format!(
            "{:?} is published there. Run autopilot publish --stop in it first.",
            published.repository
        );
        return Err(Error::Obstructed(remedy).into());
    }
    hub.connections.remove(&id)?;
    Ok(StatusCode::NO_CONTENT)
}

#[expect(clippy::too_many_arguments, reason = "each is a part of the request")]
pub(super) async fn proxy(
    State(hub): State<AppState>,
    caller: Caller,
    Path((id, path)): Path<(String, String)>,
    RawQuery(query): RawQuery,
    method: Method,
    headers: HeaderMap,
    upgrade: Upgrade,
    body: Body,
) -> HttpResult<Response> {
    caller.require_host()?;
    let client = hub.connections.client(&id)?;
    let route: Vec<_> = path.split('/').collect();
    if answers_with_key(&route) || route.iter().any(|segment| matches!(*segment, "" | "." | "..")) {
        return Err(Error::NotFound("route").into());
    }
    // The hub's own credentials go no further.
    let pairs = url::form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes()).into_owned();
    let query: Vec<_> = pairs.filter(|(name, _)| name != "token" && name != "ticket").collect();
    let unreachable = |error: autopilot_net::Error| Error::Upstream(error.to_string());

    if let Ok(upgrade) = upgrade {
        let far = client.relay_socket(&route, &query).await.map_err(unreachable)?;
        return Ok(upgrade.on_upgrade(async move |near| {
            relay(near, far, &hub.store, &caller).await;
        }));
    }
    let forwarded = pick(&headers, FORWARDED);
    let answer =
        client.relay(method, &route, &query, forwarded, body.bytes.into()).await.map_err(unreachable)?;
    let status = answer.status();
    let headers = pick(answer.headers(), RETURNED);
    // Whatever the worker sends, it must not run as a page of this origin.
    let sandbox = [INERT];
    Ok((status, headers, sandbox, axum::body::Body::from_stream(answer.bytes_stream())).into_response())
}

/// A worker's key is what the page is not to have.
fn answers_with_key(route: &[&str]) -> bool {
    match route {
        ["auth", "me" | "share" | "links", ..] => false,
        ["auth" | "keys", ..] => true,
        _ => false,
    }
}

fn pick(headers: &HeaderMap, names: impl IntoIterator<Item = HeaderName>) -> HeaderMap {
    names.into_iter().filter_map(|name| headers.get(&name).cloned().map(|value| (name, value))).collect()
}

/// Passes text frames both ways, until an end closes or the caller's key is revoked.
async fn relay(mut near: WebSocket, mut far: TextSocket, store: &Store, caller: &Caller) -> Option<()> {
    let mut changes = store.subscribe();
    loop {
        tokio::select! {
            frame = near.recv() => if let Message::Text(text) = frame?.ok()? {
                far.send(text.to_string()).await.ok()?;
            },
            text = far.receive() => near.send(Message::text(text.ok()?)).await.ok()?,
            change = changes.recv() => if matches!(change, Ok(Change::KeysRevoked) | Err(_)) {
                store.reauthenticate(caller).await.ok()?;
            },
        }
    }
}
