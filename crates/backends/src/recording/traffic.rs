//! The lines of recorded HTTP, event-stream and WebSocket traffic.

use serde::Deserialize;
use serde_json::Value;

/// One line of recorded traffic.
#[derive(Deserialize)]
pub(super) struct Observation {
    /// Since the recording began.
    #[serde(default, rename = "t")]
    pub offset_ms: i64,
    #[serde(rename = "dir")]
    pub direction: Option<Direction>,
    #[serde(flatten)]
    pub traffic: Traffic,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Direction {
    Send,
    Recv,
}

#[derive(Deserialize)]
#[serde(tag = "via", rename_all = "snake_case")]
pub(super) enum Traffic {
    Http { method: String, path: String, status: Option<u16>, body: Option<Value> },
    Sse { event: String, id: Option<String>, data: String },
    Ws { data: String },
}

/// A path's segments after `/api`, and its query.
pub(super) fn route(path: &str) -> (Vec<&str>, &str) {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    (path.strip_prefix("/api/").into_iter().flat_map(|path| path.split('/')).collect(), query)
}
