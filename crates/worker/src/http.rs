//! Runs axum's routers on the platform's requests.

mod body;

use autopilot_hub_api::error::HttpError;
use autopilot_hub_core::{Caller, Error};
use autopilot_protocol::room::BODY_LIMIT;
use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::header::UPGRADE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tower::ServiceExt;
use worker::{ResponseBuilder, WebSocket};

use self::body::SharedBody;

/// The header in which the front tells an object who has been let in. It never passes on a client's own.
pub(crate) const CALLER: &str = "x-autopilot-caller";

/// A failure of the platform itself.
#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
pub(crate) fn platform_error(error: worker::Error) -> Error {
    Error::Relayed {
        status: 503,
        message: format!("A part of the team hub did not answer ({error}). Try again."),
    }
}

/// With the limit and the answer to an unknown route that the native hub has.
pub(crate) fn finish<State: Clone + Send + Sync + 'static>(routes: Router<State>) -> Router<State> {
    routes.fallback((StatusCode::NOT_FOUND, "404 Not Found")).layer(DefaultBodyLimit::max(BODY_LIMIT))
}

/// It reads the body to its end even if the router does not, since the platform would cut the connection otherwise.
pub(crate) async fn run(
    router: Router,
    mut request: worker::Request,
    caller: Option<Caller>,
) -> worker::Result<worker::Response> {
    let mut converted =
        Request::builder().method(request.inner().method().as_str()).uri(request.inner().url());
    for (name, value) in request.headers() {
        converted = converted.header(name, value);
    }
    let body = request.stream().ok().map(SharedBody::new);
    let mut converted = converted.body(body.clone().map_or_else(Body::empty, SharedBody::into_body))?;
    if let Some(caller) = caller {
        converted.extensions_mut().insert(caller);
    }
    let Ok(response) = router.oneshot(converted).await;
    if let Some(body) = body {
        body.drain().await;
    }
    reply(response).await
}

/// The same for a request that the front has let in.
pub(crate) async fn run_in_object(
    router: Router,
    request: worker::Request,
) -> worker::Result<worker::Response> {
    let caller = request.headers().get(CALLER)?.map(|json| serde_json::from_str(&json)).transpose()?;
    run(router, request, caller).await
}

pub(crate) async fn reply(mut response: Response) -> worker::Result<worker::Response> {
    if response.body().size_hint().exact().is_none() {
        return Ok(worker::response_to_wasm(response)?.into());
    }
    let mut reply = ResponseBuilder::new()
        .with_status(response.status().as_u16())
        .with_headers(response.headers().into());
    if let Some(socket) = response.extensions_mut().remove::<WebSocket>() {
        reply = reply.with_websocket(socket);
    }
    let bytes =
        axum::body::to_bytes(response.into_body(), usize::MAX).await.map_err(|error| error.to_string())?;
    Ok(if bytes.is_empty() { reply.empty() } else { reply.fixed(bytes.into()) })
}

pub(crate) fn require_upgrade(request: &HeaderMap) -> Result<(), Error> {
    let is_upgrade =
        request.get(UPGRADE).is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket"));
    if is_upgrade { Ok(()) } else { Err(Error::NeedsUpgrade) }
}

/// Answers a request that no router sees.
pub(crate) async fn refuse(mut request: worker::Request, error: Error) -> worker::Result<worker::Response> {
    if let Ok(stream) = request.stream() {
        SharedBody::new(stream).drain().await;
    }
    reply(HttpError(error).into_response()).await
}
