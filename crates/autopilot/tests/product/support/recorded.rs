//! Loopback servers that answer with what the real ones were recorded to say.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::extract::ws::Message;
use axum::extract::{FromRequestParts, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, broadcast};

pub(crate) const KEY: &str = "the-workers-own-key";
pub(crate) const OLD_ROOMS: &str = include_str!("../../data/rooms-6aa0073.jsonl");
pub(crate) const NEW_ROOMS: &str = include_str!("../../data/rooms-4a8795a.jsonl");
pub(crate) const SUPERVISOR: &str = include_str!("../../data/supervisor.jsonl");

pub(crate) struct Recorded {
    pub url: String,
    state: Arc<State>,
}

struct State {
    /// The last good reply to each `METHOD path`, the query aside.
    replies: Mutex<HashMap<String, Value>>,
    /// Each `METHOD path?query`'s streams in turn, or each chat message's. The last is given again.
    streams: Mutex<HashMap<String, VecDeque<Vec<Value>>>>,
    /// Statuses with which the next posts are answered, after they are stored unless that is 429.
    faults: Mutex<VecDeque<u16>>,
    requests: Mutex<Vec<String>>,
    /// Frames for open sockets. `None` drops them.
    frames: broadcast::Sender<Option<String>>,
    greeting: Vec<String>,
    cancelled: Semaphore,
    is_supervisor: bool,
}

impl Recorded {
    pub(crate) fn start(recording: &str) -> Self {
        let mut replies = HashMap::new();
        let mut streams = HashMap::<_, VecDeque<Vec<Value>>>::new();
        let mut stream = String::new();
        let mut question = String::new();
        let mut greeting = HashMap::new();
        for line in recording.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let text = |field: &str| line[field].as_str().unwrap_or_default().to_owned();
            let request = format!("{} {}", text("method"), text("path"));
            match (text("via").as_str(), line["status"].as_u64()) {
                ("http", None) => question = line["body"]["message"].as_str().unwrap_or_default().to_owned(),
                ("http", Some(200)) if line["body"].is_null() => {
                    stream = if question.is_empty() { request } else { question.clone() };
                    streams.entry(stream.clone()).or_default().push_back(Vec::new());
                }
                ("http", Some(200)) if !request.contains('?') && line["body"]["total"] != 0 => {
                    _ = replies.insert(request, line["body"].clone())
                }
                ("sse", _) => streams.get_mut(&stream).unwrap().back_mut().unwrap().push(line),
                ("ws", _) if text("data").contains(r#"_info""#) => {
                    _ = greeting.insert(text("data")[..16].to_owned(), text("data"))
                }
                _ => {}
            }
        }
        let state = Arc::new(State {
            is_supervisor: !streams.is_empty(),
            replies: Mutex::new(replies),
            streams: Mutex::new(streams),
            faults: Mutex::default(),
            requests: Mutex::default(),
            frames: broadcast::Sender::new(64),
            greeting: greeting.into_values().collect(),
            cancelled: Semaphore::new(0),
        });
        let shared = Arc::clone(&state);
        Self {
            url: super::serve(
                axum::Router::new().fallback(move |parts, body| respond(Arc::clone(&shared), parts, body)),
            ),
            state,
        }
    }

    /// Each `METHOD path?query body` so far that holds `part`.
    pub(crate) fn requests(&self, part: &str) -> Vec<String> {
        self.state.requests.lock().unwrap().iter().filter(|request| request.contains(part)).cloned().collect()
    }

    pub(crate) fn answer(&self, request: &str, body: Value) {
        self.state.replies.lock().unwrap().insert(request.to_owned(), body);
    }

    /// Gives the first `count` events of a stream once, before the whole of it.
    pub(crate) fn first_give_part(&self, stream: &str, count: usize) {
        let mut streams = self.state.streams.lock().unwrap();
        let turns = streams.get_mut(stream).unwrap();
        turns.push_front(turns[0][..count].to_vec());
    }

    pub(crate) fn fail_next_posts(&self, statuses: &[u16]) {
        self.state.faults.lock().unwrap().extend(statuses);
    }

    pub(crate) fn push(&self, frame: &str) {
        self.state.frames.send(Some(frame.to_owned())).unwrap();
    }

    pub(crate) fn drop_sockets(&self) {
        self.state.frames.send(None).unwrap();
    }

    /// Stores a message without announcing it.
    pub(crate) fn store(&self, room: &str, fields: &Value) -> Value {
        self.state.store(&format!("/api/rooms/{room}/messages"), fields)
    }
}

impl State {
    fn store(&self, path: &str, fields: &Value) -> Value {
        let mut replies = self.replies.lock().unwrap();
        let messages = replies.get_mut(&format!("GET {path}")).unwrap().as_array_mut().unwrap();
        let mut message = json!({
            "id": format!("m{}", messages.len()),
            "room_id": messages[0]["room_id"],
            "seq": messages.len() + 1,
        });
        message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        messages.push(message.clone());
        message
    }

    /// The events with CRLF line ends, seven bytes at a time. A cancelled run's end waits for the cancel.
    fn stream(self: Arc<Self>, name: &str) -> Option<Response> {
        let mut streams = self.streams.lock().unwrap();
        // A resume that was not recorded is cut from the run's whole replay.
        let (name, after_id) = name
            .split_once("?after_event_id=")
            .filter(|_| !streams.contains_key(name))
            .unwrap_or((name, "0"));
        let turns = streams.get_mut(name)?;
        let mut events = if turns.len() > 1 { turns.pop_front()? } else { turns[0].clone() };
        events.retain(|event| {
            event["id"].as_str().is_none_or(|id| id.parse::<u64>().unwrap() > after_id.parse().unwrap())
        });
        drop(streams);
        let chunks = futures::stream::iter(events).then(move |event| {
            let state = Arc::clone(&self);
            async move {
                let data = event["data"].as_str().unwrap();
                if data.contains(r#""status": "cancelled""#) && data.contains("client_correlation_id") {
                    let _ = state.cancelled.acquire().await;
                }
                let id = event["id"].as_str().map(|id| format!("id: {id}\r\n")).unwrap_or_default();
                let text = format!(
                    ": ping\r\n\r\n{id}event: {}\r\ndata: {data}\r\n\r\n",
                    event["event"].as_str().unwrap()
                );
                futures::stream::iter(
                    text.as_bytes()
                        .chunks(7)
                        .map(|chunk| Ok::<_, Infallible>(chunk.to_vec()))
                        .collect::<Vec<_>>(),
                )
            }
        });
        Some(([("content-type", "text/event-stream")], Body::from_stream(chunks.flatten())).into_response())
    }
}

async fn respond(state: Arc<State>, mut parts: Parts, body: Bytes) -> Response {
    let path = parts.uri.path().to_owned();
    let whole = format!("{} {}", parts.method, parts.uri);
    let request = format!("{} {path}", parts.method);
    let sent = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    state
        .requests
        .lock()
        .unwrap()
        .push(format!("{whole} {}", String::from_utf8_lossy(&body)).trim_end().to_owned());
    let reply =
        |status: u16, body: Value| (StatusCode::from_u16(status).unwrap(), body.to_string()).into_response();
    let has_key = parts.headers.get("authorization").is_some_and(|key| *key == format!("Bearer {KEY}"))
        || whole.contains(&format!("token={KEY}"));
    let is_route = if state.is_supervisor {
        ["jarvis", "stream", "users"].iter().any(|part| path.contains(part))
    } else {
        path.starts_with("/api/rooms") || path == "/api/auth/share"
    };
    match (is_route, has_key, state.is_supervisor) {
        (false, _, true) => return reply(404, json!({"detail": "Not Found"})),
        (true, false, true) => return reply(401, json!({"detail": "Invalid or expired token"})),
        (true, false, false) => return reply(401, json!({"error": "Invalid API key"})),
        _ => {}
    }
    if let Ok(upgrade) = WebSocketUpgrade::from_request_parts(&mut parts, &()).await {
        let mut frames = state.frames.subscribe();
        return upgrade.on_upgrade(async move |mut socket| {
            for frame in &state.greeting {
                let _ = socket.send(Message::text(frame)).await;
            }
            loop {
                tokio::select! {
                    frame = frames.recv() => {
                        let Ok(Some(frame)) = frame else { return };
                        let _ = socket.send(Message::text(frame)).await;
                    }
                    Some(Ok(Message::Text(text))) = socket.recv() => {
                        state.requests.lock().unwrap().push(format!("WS {text}"));
                    }
                }
            }
        });
    }
    if let Some(stream) = Arc::clone(&state).stream(sent["message"].as_str().unwrap_or(&whole)) {
        return stream;
    }
    if parts.method == "POST" && path.ends_with("/messages") {
        return match state.faults.lock().unwrap().pop_front() {
            Some(429) => reply(429, json!({"error": "rate limit exceeded"})),
            Some(status) => {
                (
                    state.store(&path, &sent),
                    (StatusCode::from_u16(status).unwrap(), "<html>Bad gateway</html>").into_response(),
                )
                    .1
            }
            None => reply(201, state.store(&path, &sent)),
        };
    }
    if path.ends_with("/cancel") {
        state.cancelled.close();
    }
    let since_seq = whole.split_once("since_seq=").and_then(|(_, seq)| seq.parse::<u64>().ok());
    match state.replies.lock().unwrap().get(&request).cloned() {
        Some(Value::Null) => StatusCode::NO_CONTENT.into_response(),
        Some(Value::Array(rows)) => reply(
            200,
            rows.into_iter().filter(|row| since_seq.is_none() || row["seq"].as_u64() > since_seq).collect(),
        ),
        Some(body) => reply(200, body),
        None => (StatusCode::NOT_FOUND, "404 Not Found").into_response(),
    }
}
