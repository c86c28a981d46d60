//! A connection that dies without closing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use autopilot_net::{Client, Event, Feed, KeepAlive};
use autopilot_protocol::room::Frame;
use axum::extract::ws::Message;
use axum::extract::{Query, WebSocketUpgrade};
use axum::routing::{get, post};
use serde_json::json;

/// The first socket goes mute after event 40. The second starts again from 35, and runs to 400.
#[tokio::test]
async fn a_mute_socket_is_noticed_and_the_feed_resumes_with_no_gap_or_repeat() {
    let asked_since = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked_since);
    let socket = async move |Query(query): Query<HashMap<String, String>>, upgrade: WebSocketUpgrade| {
        log.lock().unwrap().push(query["since_seq"].clone());
        let seqs = if query["since_seq"] == "0" { 1..=40 } else { 35..=400 };
        upgrade.on_upgrade(async move |mut socket| {
            for seq in seqs {
                let frame =
                    json!({"id": seq.to_string(), "room_id": "r", "sender": "a", "content": "x", "seq": seq});
                socket.send(Message::text(frame.to_string())).await.unwrap();
            }
            std::future::pending::<()>().await;
        })
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::for_hub(&format!("http://{}", listener.local_addr().unwrap()), Some("key")).unwrap();
    tokio::spawn(
        axum::serve(
            listener,
            axum::Router::new().route("/api/rooms/r/ws", get(socket)).route("/api/auth/ticket", post("{}")),
        )
        .into_future(),
    );

    let keep_alive =
        KeepAlive { ping_after: Duration::from_millis(100), answer_within: Duration::from_secs(2) };
    let mut feed = Feed::room(client, "r", Some(0)).with_keep_alive(keep_alive);
    let mut seqs = Vec::new();
    let mut losses = Vec::new();
    let deadline = tokio::time::Instant::now() + Duration::from_secs(120);
    while seqs.last() != Some(&400) {
        let event = tokio::time::timeout_at(deadline, feed.next()).await.expect("the feed catches up");
        match event.unwrap() {
            Event::Frame(_, Some(Frame::Record(record))) => seqs.push(record.seq()),
            Event::Lost(error) => {
                losses.push((seqs.len(), error.to_string().contains("it stopped answering")))
            }
            Event::Opened | Event::Frame(..) => {}
        }
    }
    assert_eq!(seqs, Vec::from_iter(1..=400));
    assert_eq!(losses, [(40, true)]);
    assert_eq!(*asked_since.lock().unwrap(), ["0", "40"]);
}
