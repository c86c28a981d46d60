//! Any page that the user visits can call localhost, so every request must be addressed to this
//! hub by name and, if a page made it, come from the hub's own.

use autopilot_hub_api::error::HttpResult;
use autopilot_hub_api::headers::DEFAULT_HEADERS;
use autopilot_hub_core::Error;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;

use crate::state::AppState;

pub(super) async fn guard(State(hub): State<AppState>, request: Request, next: Next) -> HttpResult<Response> {
    let host = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = host.filter(|host| hub.address.answers_to(host.host())).ok_or(Error::Foreign("Host"))?;
    if let Some(origin) = request.headers().get(ORIGIN) {
        let is_public =
            hub.address.public.as_ref().is_some_and(|url| *origin == url.origin().ascii_serialization());
        if !is_public && *origin != format!("http://{host}") {
            return Err(Error::Foreign("Origin").into());
        }
    }
    let mut response = next.run(request).await;
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(response)
}
