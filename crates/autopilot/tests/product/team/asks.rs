//! What a laptop does for a team hub that checks nothing. The test itself plays that hub.

use std::sync::Arc;

use autopilot_protocol::room_state::Status;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::{Message, WebSocket};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use crate::support::workshop::Workshop;
use crate::support::{PATIENCE, eventually, serve};

const PUBLISHER: u64 = 1;

struct CarelessHub {
    url: String,
    asks: mpsc::UnboundedSender<Value>,
    answers: std::sync::mpsc::Receiver<Value>,
}

impl CarelessHub {
    fn start() -> Self {
        let (asks, pending) = mpsc::unbounded_channel::<Value>();
        let (answered, answers) = std::sync::mpsc::channel();
        let pending = Arc::new(Mutex::new(pending));
        let converse = async move |mut socket: WebSocket| {
            let mut pending = pending.lock().await;
            loop {
                tokio::select! {
                    Some(ask) = pending.recv() => socket.send(Message::text(json!({"ask": ask}).to_string())).await.unwrap(),
                    frame = socket.recv() => {
                        let Some(Ok(Message::Text(frame))) = frame else { return };
                        let frame: Value = serde_json::from_str(&frame).unwrap();
                        frame.get("answer").inspect(|answer| answered.send((*answer).clone()).unwrap());
                    }
                }
            }
        };
        let about = json!({"name": "autopilot", "version": "0.1.0", "capabilities": ["published_rooms"]});
        let publisher = json!({"member": {"id": PUBLISHER, "login": "octocat"}, "permissions": {}, "is_connected": false});
        let routes = Router::new()
            .route("/api/hub", get(Json(about)))
            .route("/api/auth/me", get(Json(json!({"role": "operator"}))))
            .route("/api/auth/ticket", post(Json(json!({"ticket": "dummy"}))))
            .route("/api/rooms", get(Json(json!([]))))
            .route(
                "/api/rooms/{id}/publisher",
                put(Json(json!({"id": "", "name": "", "publisher": publisher}))),
            )
            .route(
                "/api/rooms/{id}/publisher/ws",
                get(async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(converse)),
            );
        Self { url: serve(routes), asks, answers }
    }

    fn ask(&self, member: u64, role: &str, request: &str, body: &Value) {
        let (method, path) = request.split_once(' ').unwrap();
        let ask = json!({
            "id": request, "member": {"id": member, "login": "octocat"}, "role": role,
            "method": method, "path": path, "query": "", "body": body.to_string(),
        });
        self.asks.send(ask).unwrap();
    }

    fn next_status(&self) -> u64 {
        self.answers.recv_timeout(PATIENCE).unwrap()["status"].as_u64().unwrap()
    }
}

fn publish_to(team: &CarelessHub, laptop: &Workshop) {
    let connection = laptop.hub.api.post("/api/connections", &json!({"url": team.url, "key": "dummy"}));
    laptop
        .hub
        .api
        .post("/api/publications", &json!({"repository": laptop.shop, "connection": connection["id"]}));
}

#[test]
fn the_laptop_itself_keeps_the_far_end_to_one_room_and_to_what_its_user_allows() {
    let (team, laptop) = (CarelessHub::start(), Workshop::start());
    let task = laptop.new_task("Fix the cart", &[]);
    let diary = laptop.user.repository("diary", &[("a.txt", b"a")]);
    let private = laptop.ordered(&json!({"repository": diary, "prompt": "Hang"})).remove(0);
    eventually("it is at work", || (laptop.reread(&private).status == Status::Working).then_some(()));
    publish_to(&team, &laptop);
    let [send, send_privately] =
        [&task, &private].map(|task| format!("POST /api/tasks/{}/messages", task.id));
    let body =
        json!({"text": "Go on", "prompt": "Go on", "repository": laptop.shop, "sender": "s", "content": "c"});

    team.ask(PUBLISHER, "operator", "POST /api/fleet/stop", &body);
    assert_eq!(team.answers.recv_timeout(PATIENCE).unwrap()["body"], BASE64_STANDARD.encode("[]"));
    let cases = [
        (2, "operator", send.clone(), 403),
        (PUBLISHER, "viewer", send.clone(), 403),
        (PUBLISHER, "viewer", format!("GET /api/tasks/{}/changes", task.id), 403),
        (PUBLISHER, "operator", send_privately, 404),
        (PUBLISHER, "operator", format!("GET /api/tasks/{}/changes", private.id), 404),
        (PUBLISHER, "operator", format!("POST /api/rooms/{}/messages", private.room_id), 404),
        (PUBLISHER, "operator", format!("DELETE /api/rooms/{}", task.room_id), 403),
        (PUBLISHER, "operator", "POST /api/tasks".to_owned(), 403),
        (PUBLISHER, "operator", "POST /api/keys".to_owned(), 403),
        (PUBLISHER, "operator", "GET /api/local/places".to_owned(), 403),
        (PUBLISHER, "operator", "PATCH /api/rules".to_owned(), 403),
        (PUBLISHER, "operator", send, 201),
    ];
    for (member, role, request, status) in cases {
        team.ask(member, role, &request, &body);
        assert_eq!(team.next_status(), status, "{request} as {role} {member}");
    }

    assert_eq!(laptop.texts(&task, "user"), ["Fix the cart", "Go on"]);
}

#[test]
fn readers_who_wait_hold_up_no_stop() {
    let (team, laptop) = (CarelessHub::start(), Workshop::start());
    let task = laptop.ordered(&json!({"prompt": "Hang"})).remove(0);
    publish_to(&team, &laptop);

    for _ in 0..33 {
        team.ask(2, "viewer", &format!("GET /api/tasks/{}/wait", task.id), &Value::Null);
    }
    assert_eq!(team.next_status(), 424);
    team.ask(PUBLISHER, "operator", &format!("GET /api/tasks/{}/removal", task.id), &Value::Null);

    assert_eq!(
        team.answers.recv_timeout(PATIENCE).unwrap()["id"],
        format!("GET /api/tasks/{}/removal", task.id)
    );
}
