//! Replies that several routes give.

use std::convert::Infallible;

use autopilot_explore::collect;
use autopilot_protocol::explore::Finding;
use axum::Json;
use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use serde::Serialize;
use serde_json::json;

/// The findings as events if the request accepts those, and else as one object.
pub async fn exploration(
    findings: impl Stream<Item = Finding> + Send + 'static,
    request: &HeaderMap,
) -> Response {
    let accepted = request.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if accepted.contains("text/event-stream") {
        return event_stream("finding", findings);
    }
    Json(collect(findings).await).into_response()
}

pub(crate) fn event_stream(
    name: &'static str,
    items: impl Stream<Item: Serialize> + Send + 'static,
) -> Response {
    let events = items
        .map(move |item| Ok::<_, Infallible>(Event::default().event(name).data(json!(item).to_string())));
    let stream = Sse::new(events);
    // It takes tokio's timers. A Worker calls only GitHub, whose silence is limited.
    #[cfg(not(target_arch = "wasm32"))]
    let stream = stream.keep_alive(axum::response::sse::KeepAlive::default());
    stream.into_response()
}
