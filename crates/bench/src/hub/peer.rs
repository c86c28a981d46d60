//! The least that an axum and SQLite server does to commit events and pass them on: the peer for throughput.
//!
//! Like the hub, it has one writer that takes all waiting events into one commit, syncs, and only then answers.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Room;
use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures::SinkExt;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{broadcast, mpsc, oneshot};

use crate::Result;

const EVENTS_PER_COMMIT: usize = 512;
/// Enough that no listener falls behind, since this has no way to catch up.
const FRAMES_KEPT: usize = 1 << 16;

#[derive(Deserialize)]
struct Posted {
    agent: String,
    event_type: String,
    data: Box<RawValue>,
}

#[derive(Serialize)]
struct Event<'a> {
    id: String,
    room_id: &'a str,
    seq: i64,
    created_at: Timestamp,
    agent: &'a str,
    event_type: &'a str,
    data: &'a RawValue,
}

type Job = (Posted, oneshot::Sender<String>);

#[derive(Clone)]
struct Channels {
    jobs: mpsc::Sender<Job>,
    frames: broadcast::Sender<Utf8Bytes>,
}

/// It has one room, and ends when it is dropped.
pub(super) struct Peer {
    pub url: String,
    _runtime: tokio::runtime::Runtime,
}

impl Peer {
    pub(super) fn start(folder: &Path) -> Result<Self> {
        let connection = Connection::open(folder.join("peer.db"))?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
            CREATE TABLE events (seq INTEGER PRIMARY KEY, event TEXT NOT NULL)",
        )?;
        let (jobs, queue) = mpsc::channel(EVENTS_PER_COMMIT);
        let frames = broadcast::Sender::new(FRAMES_KEPT);
        let channels = Channels { jobs, frames: frames.clone() };
        std::thread::spawn(move || write(connection, queue, &frames).expect("the peer stores its events"));

        let room = || async { Json(Room { id: "load".to_owned(), ..Room::default() }) };
        let routes = Router::new()
            .route("/api/rooms", post(room))
            .route("/api/rooms/load/events", post(accept))
            .route("/api/rooms/load/ws", get(listen))
            .with_state(channels);
        let runtime = tokio::runtime::Runtime::new()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        runtime
            .spawn(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes).into_future());
        Ok(Self { url, _runtime: runtime })
    }
}

fn write(
    mut connection: Connection,
    mut queue: mpsc::Receiver<Job>,
    frames: &broadcast::Sender<Utf8Bytes>,
) -> Result<()> {
    let mut batch = Vec::new();
    let mut seq = 0;
    while queue.blocking_recv_many(&mut batch, EVENTS_PER_COMMIT) > 0 {
        let transaction = connection.transaction()?;
        let mut stored = Vec::new();
        for (Posted { agent, event_type, data }, reply) in batch.drain(..) {
            seq += 1;
            let event = serde_json::to_string(&Event {
                id: seq.to_string(),
                room_id: "load",
                seq,
                created_at: Timestamp::now(),
                agent: &agent,
                event_type: &event_type,
                data: &data,
            })?;
            transaction.prepare_cached("INSERT INTO events VALUES (?, ?)")?.execute((seq, &event))?;
            stored.push((event, reply));
        }
        transaction.commit()?;
        // There may be no listener, and a poster may have left.
        for (event, _) in &stored {
            _ = frames.send(format!(r#"{{"type":"agent_event","event":{event}}}"#).into());
        }
        for (event, reply) in stored {
            _ = reply.send(event);
        }
    }
    Ok(())
}

async fn accept(
    State(channels): State<Channels>,
    Json(posted): Json<Posted>,
) -> std::result::Result<String, StatusCode> {
    let (reply, stored) = oneshot::channel();
    channels.jobs.send((posted, reply)).await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    stored.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}

async fn listen(State(channels): State<Channels>, upgrade: WebSocketUpgrade) -> Response {
    let frames = channels.frames.subscribe();
    upgrade.on_upgrade(async |socket| _ = forward(frames, socket).await)
}

/// All frames that are waiting go in one write.
async fn forward(mut frames: broadcast::Receiver<Utf8Bytes>, mut socket: WebSocket) -> Result<()> {
    loop {
        socket.feed(Message::Text(frames.recv().await?)).await?;
        if frames.is_empty() {
            socket.flush().await?;
        }
    }
}
