//! An agent behind an Autopilot worker's relay, which here is a stand-in with the connector's habits.

use std::sync::{Arc, Mutex};

use autopilot_model::Action;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Steering;
use axum::extract::ws::{self, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{User, serve};

type Heard = Arc<Mutex<Vec<Value>>>;

async fn connector(mut socket: WebSocket, heard: Heard) {
    while let Some(Ok(ws::Message::Text(text))) = socket.recv().await {
        let frame: Value = serde_json::from_str(&text).unwrap();
        let session = &frame["session_id"];
        let chunk = |kind: &str, delta: &str| {
            json!({
                "type": "claude_chunk",
                "chunk": {
                    "session_id": session,
                    "chunk_type": kind,
                    "delta": delta,
                    "tool": {"name": "Bash"},
                },
            })
        };
        let answers = match frame["type"].as_str().unwrap() {
            "ping" => vec![json!({"type": "pong", "timestamp": frame["timestamp"].as_i64().unwrap()})],
            "claude_create_session" => vec![
                json!({"type": "claude_session_created", "session_id": session}),
                chunk("text", "Let me "),
                chunk("text", "check."),
                chunk("text", "Let me check."),
                json!({
                    "type": "claude_tool_approval",
                    "session_id": session,
                    "tool": "Bash",
                    "params": {"command": "make test"},
                }),
            ],
            "claude_tool_approval_response" if frame["approved"] == true => {
                vec![
                    chunk("tool_start", ""),
                    chunk("tool_start", ""),
                    chunk("text", "All "),
                    chunk("text", "pass."),
                    chunk("text", "All pass."),
                    chunk("done", "All pass."),
                ]
            }
            "claude_stop" => vec![json!({"type": "claude_error", "session_id": session, "error": "stopped"})],
            _ => Vec::new(),
        };
        heard.lock().unwrap().push(frame);
        for answer in answers {
            socket.send(ws::Message::text(answer.to_string())).await.unwrap();
        }
    }
}

/// A client that has explored through the worker, and clicked Start Claude.
fn start(hub: &Hub, relay: axum::routing::MethodRouter) -> Headless {
    let register = async |headers: HeaderMap| {
        assert_eq!(headers["cookie"], "oa_session=cookie");
        let origin = format!("ws://{}", headers["host"].to_str().unwrap());
        Json(json!({
            "session_id": "s",
            "tunnel_token": "t",
            "tunnel_url": format!("{origin}/api/tunnel/ws/tunnel?session_id=s&token=t"),
            "browser_url": format!("{origin}/relay"),
        }))
    };
    let worker = serve(
        Router::new()
            .route("/api/auth/me", get(Json(json!({"user": null, "github_username": "octo"}))))
            .route("/api/github/explore", get(Json(json!({"repo": {"description": "Small parts"}}))))
            .route("/api/tunnel/register", post(register))
            .route("/relay", relay),
    );
    let mut client = Headless::start(hub, Some((&worker, "cookie")), Vec::new());
    client.send(Action::Explore("octo/widgets".parse().unwrap()));
    client.until("the intro has ended", |client| client.model.is_settled());
    client.send(Action::StartAgent(AgentLaunch::Default));
    client.until("the hub has answered", |client| client.model.is_settled());
    client
}

#[test]
fn each_turn_is_a_session_of_the_workers_own_frames_and_its_answer_shows_once() {
    let user = User::new();
    let heard = Heard::default();
    let hub = Hub::start(&user);
    let shared = Arc::clone(&heard);
    let mut client = start(
        &hub,
        get(async move |upgrade: WebSocketUpgrade| upgrade.on_upgrade(|socket| connector(socket, shared))),
    );
    let command = client.model.stores.launcher.command(client.conversation().id).unwrap();
    assert!(command.starts_with("openagents pylon connect --tunnel-url 'ws://"));
    assert!(command.ends_with("&token=t'"));

    client.write("Run the tests");
    assert_eq!(client.answer([], ChoiceKind::AllowOnce).input["command"], "make test");
    client.until_status("claude", Status::Idle);
    assert_eq!(client.outline(), ["Run the tests", "Let me check.", "Bash outcome lost", "All pass."]);
    client.write("Once more");
    client.request();
    client.in_conversation(ConversationMessage::Steer(Steering::Stop));
    client.until_shown("Stopped.");

    let heard = heard.lock().unwrap();
    let sessions: Vec<_> = heard.iter().filter(|frame| frame["type"] == "claude_create_session").collect();
    assert_ne!(sessions[0]["session_id"], sessions[1]["session_id"]);
    assert!(
        sessions[1]["request"]["initial_prompt"].as_str().unwrap().ends_with("All pass.\n\nUser: Once more")
    );
    assert_eq!(heard.iter().filter(|frame| frame["approved"] == true).count(), 1);
}

#[test]
fn a_relay_that_fails_is_named_as_the_cause() {
    let user = User::new();
    let hub = Hub::start(&user);
    start(&hub, get(StatusCode::INTERNAL_SERVER_ERROR))
        .until_shown("The worker's relay did not open a socket");
}
