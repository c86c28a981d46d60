//! Any page that the user visits can call localhost, so every request must be addressed to this
//! hub by name and, if a page made it, come from the hub's own.

use autopilot_hub_core::Error;
use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

use super::error::HttpResult;
use crate::state::AppState;

const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "no-referrer"),
    (CACHE_CONTROL, "no-store"),
];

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
