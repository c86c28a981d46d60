//! The client against the Supervisor.

use autopilot_model::command::Command;
use autopilot_model::modals::{ModalMessage, connections};
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_protocol::client::Connection;
use serde_json::{Value, json};

use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::recorded::{KEY, Recorded, SUPERVISOR};
use crate::support::{Running, User, eventually};

const ACTIVE: &str = "GET /api/jarvis/runs/active";
const EXPORT: &str = "Export every order from last year.";
const BUILDS: &str = "Are the latest builds green, and what is deployed?";

struct Talk {
    client: Headless,
    server: Recorded,
    hub: Hub,
    _user: User,
}

/// A new conversation, through the hub's proxy.
fn talk() -> Talk {
    let user = User::new();
    let server = Recorded::start(SUPERVISOR);
    server.answer(ACTIVE, Value::Null);
    server.answer("GET /api/jarvis/history", json!({"messages": [], "total": 0}));
    server.answer("GET /api/jarvis/runs/4", json!({"status": "success", "result": "Another run's answer."}));
    let hub = Hub::start(&user);
    assert_eq!(
        hub.api.post("/api/connections", &json!({"url": server.url, "key": KEY}))["kind"],
        "supervisor"
    );
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("Conversation");
    Talk { client, server, hub, _user: user }
}

fn starts(client: &Headless) -> Vec<String> {
    client.outline().iter().map(|line| line.chars().take(22).collect()).collect()
}

#[test]
fn runs_go_one_at_a_time_with_their_cards_before_their_replies() {
    let Talk { client, server, .. } = &mut talk();
    client.write("Hello! What can you do?");
    client.write("Have a worker check the disk on the build box.");
    client.write("Summarise the whole conversation.");
    client.until_shown("Error code: 400");
    let expected = [
        "Hello! What can you do",
        "Hi Maya 👋 I can look t",
        "Have a worker check th",
        "spawn_worker completed",
        "http_request completed",
        "http_request failed",
        "A worker is checking t",
        "Summarise the whole co",
        "Error code: 400 - {'er",
    ];
    assert_eq!(starts(client), expected);
    assert_eq!(server.requests("POST /api/jarvis/chat").len(), 3);
}

#[test]
fn stop_cancels_the_run_and_its_open_call_and_a_restart_brings_the_cards_back() {
    let mut talk = talk();
    talk.client.write(EXPORT);
    talk.client.until_shown("get_current_time completed");
    talk.client.in_conversation(ConversationMessage::CancelRun);
    talk.client.until("the run is over", |client| client.room().active_run.is_none());
    assert_eq!(
        talk.client.outline(),
        [EXPORT, "http_request outcome lost", "get_current_time completed", "Run cancelled."]
    );
    assert_eq!(talk.server.requests("/cancel"), ["POST /api/jarvis/supervisor/3/cancel {}"]);

    let row = |role, content, second| {
        json!({
            "role": role,
            "content": content,
            "timestamp": format!("2026-12-25T11:27:{second}"),
        })
    };
    let rows = [
        row("user", "Before", 10),
        row("assistant", "", 11),
        row("assistant", "Yes", 12),
        row("user", EXPORT, 46),
        row("user", "After", 59),
    ];
    talk.server.answer("GET /api/jarvis/history", json!({"messages": rows, "total": 1205}));
    let mut client = Headless::start(&talk.hub, None, talk.client.stored.clone());
    client.until_shown("After");
    assert_eq!(
        client.outline(),
        [
            "Before",
            "Yes",
            EXPORT,
            "http_request completed",
            "get_current_time completed",
            "Run cancelled.",
            "After"
        ]
    );
    assert_eq!(
        talk.server.requests("offset=1005").len(),
        1,
        "history is oldest first, so its end is asked for"
    );
}

#[test]
fn a_dropped_stream_is_resumed_and_replayed_but_never_posted_again() {
    let mut talk = talk();
    talk.client.write(BUILDS);
    talk.client.until_shown("All **40**");
    talk.client.until("the run is over", |client| client.room().active_run.is_none());
    assert_eq!(
        starts(&talk.client),
        [
            "Are the latest builds ",
            "http_request completed",
            "http_request completed",
            "All **40** builds pass"
        ]
    );
    assert_eq!(
        ["POST /api/jarvis/chat", "runs/4?after_event_id=27"].map(|part| talk.server.requests(part).len()),
        [1, 2]
    );
}

#[test]
fn a_run_that_is_under_way_is_joined() {
    let talk = talk();
    talk.server.answer(ACTIVE, json!({"run_id": 3, "status": "running"}));
    talk.server.first_give_part("GET /api/stream/runs/3", 3);
    let mut client = Headless::start(&talk.hub, None, Vec::new());
    client.open("Conversation");
    client.until_shown("http_request completed");
    assert_eq!((&*client.outline()[0], talk.server.requests("POST").len()), (EXPORT, 0));
    assert!(!talk.server.requests("runs/3?after_event_id=19").is_empty());
}

#[test]
fn ask_prints_the_answer_or_fails_with_the_cause() {
    let server = Recorded::start(SUPERVISOR);
    server.answer(ACTIVE, Value::Null);
    server.answer("GET /api/jarvis/runs/4", json!({"status": "success"}));
    let user = User::new().with("AUTOPILOT_URL", &server.url).with("AUTOPILOT_KEY", KEY);
    assert_eq!(user.ok(&["ask", "Think hard: what is six times seven?"]), "Forty-two.");
    assert_eq!(
        user.run(&["ask", BUILDS, "--json"]).json()["threads"][0]["entries"][2]["id"],
        "call_deploys_08"
    );
    user.run(&["ask", "Summarise the whole conversation."]).assert_fails(1, &["too long for this model"]);
    user.run(&["poll", "r"]).assert_fails(1, &["Supervisor", "has no rooms"]);
}

#[test]
fn interrupting_ask_cancels_its_run() {
    let server = Recorded::start(SUPERVISOR);
    server.answer(ACTIVE, Value::Null);
    let user = User::new().with("AUTOPILOT_URL", &server.url).with("AUTOPILOT_KEY", KEY);
    let notes = user.path("notes");
    let mut ask =
        Running::start(user.autopilot(&["ask", EXPORT]).stderr(std::fs::File::create(&notes).unwrap()));
    eventually("a call runs", || std::fs::read_to_string(&notes).unwrap().contains("running").then_some(()));
    assert_eq!(ask.interrupt(), Some(1));
    assert_eq!(server.requests("/cancel"), ["POST /api/jarvis/supervisor/3/cancel {}"]);
}

#[test]
fn a_run_that_cannot_be_resumed_ends_as_cancelled() {
    let cut = SUPERVISOR
        .lines()
        .filter(|line| !line.contains("after_event_id"))
        .take_while(|line| !line.contains("Live stream started"));
    let user = User::new();
    let server = Recorded::start(&cut.collect::<Vec<_>>().join("\n"));
    server.answer(ACTIVE, Value::Null);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, Some((&server.url, KEY)), Vec::new());
    client.open("Conversation");
    client.write(BUILDS);
    client.until_shown("http_request outcome lost");
    assert!(matches!(client.room().connection, Connection::Closed(_)));
}

#[test]
fn an_expired_token_keeps_the_draft_until_a_new_one_is_given() {
    let user = User::new();
    let server = Recorded::start(SUPERVISOR);
    server.answer(ACTIVE, Value::Null);
    std::fs::create_dir(user.path("data")).unwrap();
    let stored = json!({
        "version": 1,
        "connections": [
            {"id": "s", "name": "Home", "url": server.url, "key": "expired", "kind": "supervisor"},
        ],
    });
    std::fs::write(user.path("data/connections.json"), stored.to_string()).unwrap();
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("Conversation");
    client.write("Not lost");
    client.until("it is refused", |client| {
        client.room().refusal.as_ref().is_some_and(|refusal| refusal.message.contains("has expired"))
    });

    client.send(Command::ShowConnections);
    for message in [
        connections::Message::UrlChanged(server.url.clone()),
        connections::Message::KeyChanged(KEY.to_owned()),
        connections::Message::Connect,
    ] {
        client.send(ModalMessage::Connections(message));
    }
    client.until("it is live", |client| client.room().connection == Connection::Live);
    assert_eq!(
        (client.conversation().draft(), hub.api.get("/api/connections")[0]["name"].as_str()),
        ("Not lost", Some("Home"))
    );
}
