//! Past each limit the refusal is clear, and memory stays under a cap.

use std::io::{Read, Write};
use std::net::TcpStream;

use autopilot_model::ThreadMessage;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::room::MessageKind;
use autopilot_protocol::tunnel::Up;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::github::{GitHub, REPO};
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, Kind, Socket, answer, on_both_hubs};
use crate::support::{User, eventually, kilobytes};

#[test]
fn many_bodies_past_the_limit_at_once_are_refused_in_little_memory() {
    let user = User::new();
    let hub = Hub::start(&user);
    let room = hub.api.room();
    let body = vec![b' '; (12 << 20) + 1].leak() as &[u8];
    let before = kilobytes(&hub.process, "VmHWM");
    let post = || answer(hub.api.request(Method::POST, &format!("{room}/events")).body(body));
    std::thread::scope(|scope| {
        for _ in 0..40 {
            scope.spawn(|| assert_eq!(post(), (413, json!({"error": "body is larger than 12 MiB"}))));
        }
    });
    let growth = kilobytes(&hub.process, "VmHWM") - before;
    assert!(growth < 240_000, "480 MiB were sent, and memory grew by {growth} KB");
}

#[test]
fn a_result_of_millions_of_values_is_stored_whole_in_little_memory() {
    let user = User::new();
    let hub = Hub::start(&user);
    let before = kilobytes(&hub.process, "VmHWM");

    crate::support::hub::post_and_find_large_result(
        &hub.api,
        &format!("[\"needle\"{}]", ",0".repeat(11 << 19)),
    );

    let growth = kilobytes(&hub.process, "VmHWM") - before;
    assert!(growth < 200_000, "memory grew by {growth} KB");
}

#[test]
fn a_connection_past_the_limit_is_told_so_and_gets_in_once_there_is_room() {
    let user = User::new();
    let hub = Hub::start(&user);
    let held: Vec<_> =
        (0..512).map(|_| TcpStream::connect(hub.api.url.trim_start_matches("http://")).unwrap()).collect();
    let ask = || answer(Api::new(&hub.api.url, "").request(Method::GET, "/api/hub"));
    let (status, body) = ask();
    assert_eq!(status, 503, "{body}");
    assert!(body["error"].as_str().unwrap().contains("512 connections"), "{body}");
    drop(held);
    eventually("there is room", || (ask().0 == 200).then_some(()));
}

fn a_frame_past_the_limit_closes_its_socket_and_no_other(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let room = hub.api.room();
    let [mut loud, mut quiet] = [(); 2].map(|()| hub.api.socket(&room, ""));
    loud.0.send(tungstenite::Message::text("x".repeat(4097))).unwrap();
    assert_eq!(loud.next(), 1009);
    hub.api.post(&format!("{room}/messages"), &json!({"sender": "ada", "content": "Still here"}));
    assert_eq!(quiet.next()["content"], "Still here");
}

#[test]
fn a_line_with_no_end_is_refused_by_its_number() {
    let user = User::new();
    let mut file = std::fs::File::create(user.path("long.jsonl")).unwrap();
    file.write_all(b"{}\n").and_then(|()| file.set_len(900 << 20)).unwrap();
    user.run(&["replay", "long.jsonl", "--json"]).assert_fails(1, &["line 2 is longer than 64 MiB"]);
}

#[test]
fn an_agent_that_sends_a_line_with_no_end_is_ended() {
    let user = User::new().with("PATH", "/usr/bin:/bin");
    crate::agents::configure(&user, "endless", "cat /dev/zero");
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&user.repository("shop", &[("a.txt", b"a")]), AgentLaunch::Default);
    client.until_shown("The agent was ended, since it sent a line of over 64 MiB.");
}

fn a_room_that_stays_open_lets_old_records_go_and_loads_them_again(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = crate::approvals::Connector::start(&hub);
    connector.ask("r1", "make");
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("octo/widgets");
    crate::soak::flood(&mut connector, 0..10_500);
    client.until("all has arrived", |client| {
        client.room().state.agents["claude"].last_seen.unwrap().seq > 10_500
    });
    let count = |client: &Headless| client.conversation().thread.entries().len();
    let kept = count(&client);
    assert!(kept < 3_000, "{kept}");
    assert_eq!(client.request().id, "r1", "{kept}");
    client.in_thread(ThreadMessage::LoadOlder);
    client.until("an older page is back", |client| count(client) > kept);
}

on_both_hubs!(
    a_frame_past_the_limit_closes_its_socket_and_no_other,
    a_room_that_stays_open_lets_old_records_go_and_loads_them_again,
);

#[test]
fn a_long_history_is_sent_whole_in_little_memory() {
    let user = User::new();
    let mut hub = Hub::start(&user);
    let room = hub.api.room();
    let text = "-".repeat(1 << 20);
    for _ in 0..60 {
        hub.api.post(&format!("{room}/messages"), &json!({"sender": "ada", "content": text}));
        hub.api.post(
            &format!("{room}/events"),
            &json!({"agent": "ada", "event_type": "log", "data": {"text": text}}),
        );
    }
    hub.process.kill();
    hub.restart(&user);
    let before = kilobytes(&hub.process, "VmRSS");
    for (route, first_seq) in [("messages", 1), ("events", 2)] {
        let mut response = hub.api.request(Method::GET, &format!("{room}/{route}")).send().unwrap();
        // With the reply begun and not taken, all that the hub holds of it counts.
        let mut body = vec![0; 1 << 20];
        response.read_exact(&mut body).unwrap();
        let growth = kilobytes(&hub.process, "VmRSS").saturating_sub(before);
        response.read_to_end(&mut body).unwrap();
        let records: Vec<Value> = serde_json::from_slice(&body).unwrap();
        assert!(
            records.iter().map(|record| record["seq"].as_u64().unwrap()).eq((first_seq..=120).step_by(2))
        );
        assert!(growth < 55_000, "memory grew by {growth} KB for 60 MiB of {route}");
    }
}

#[test]
fn a_burst_of_chunks_closes_no_lobby_socket_and_fills_no_page() {
    let user = User::new();
    let hub = Hub::start(&user);
    let mut lobby = hub.api.socket("/api/lobby", "&tasks=true");
    let tunnel = hub.api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"}));
    let room = format!("/api/rooms/{}", tunnel["room_id"].as_str().unwrap());
    let mut connector = Socket(tungstenite::connect(tunnel["tunnel_url"].as_str().unwrap()).unwrap().0);
    connector.send(&json!({"type": "hello", "instance": "one"}));
    connector.next();
    let chunk = AgentUpdate::Text { id: "m".to_owned(), kind: MessageKind::Reply, text: "word ".to_owned() };
    connector.send(&json!(Up::Reports { first: 1, reports: vec![chunk; 10_000] }));
    connector.next();

    let page = hub.api.get(&format!("{room}/timeline?limit=10"));
    let chunks: Vec<_> =
        page["records"].as_array().unwrap().iter().filter_map(|record| record["text"].as_str()).collect();
    assert_eq!((chunks.len(), chunks.concat()), (11, "word ".repeat(10_000)));
    hub.api.request(Method::DELETE, &room).send().unwrap();
    while lobby.next()["type"] != "room_deleted" {}
}

#[test]
fn a_wrong_or_misspelt_setting_is_named() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    let diagnose = |settings: &str| {
        std::fs::write(user.path("data/settings.json"), settings).unwrap();
        user.run(&["doctor"]).stdout
    };
    let wrong = diagnose("{\n\"agents\": [{\"name\": 7}],\n\"editor\": \"vi\"\n}");
    assert!(wrong.contains("agents[0].name: invalid type") && wrong.contains("line 2"), "{wrong}");
    assert!(
        !diagnose(r#"{"version": 1, "$schema": "", "agents": [{"name": "codex", "_note": ""}]}"#)
            .contains("has a field")
    );
    let misspelt = diagnose(r#"{"editer": "vi"}"#);
    assert!(misspelt.contains(r#"has a field "editer""#) && misspelt.contains("ok      Hub"), "{misspelt}");
    Hub::start(&user).api.room();
}

#[test]
fn an_answer_from_github_past_the_limit_is_refused() {
    let github = GitHub::start();
    github.answer(REPO, 200, &[], json!({"description": "x".repeat(21 << 20)}));
    let ran = github.user().run(&["explore", "octo/widgets"]);
    assert!((ran.stdout + &ran.stderr).contains("larger than 20 MiB"));
}
