//! The hub's room routes and frames.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::hub::{Api, Hub, Kind, answer, on_both_hubs};
use crate::support::workshop::files;
use crate::support::{User, eventually};

fn in_room(kind: Kind, test: impl FnOnce(&Api, &str)) {
    let user = User::new();
    let hub = kind.start(&user);
    test(&hub.api, &hub.api.room());
}

fn event(agent: &str, event_type: &str, data: &Value) -> Value {
    json!({"agent": agent, "event_type": event_type, "data": data})
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

fn a_script_for_the_rooms_worker_finds_its_routes_and_frames(kind: Kind) {
    in_room(kind, |api, room| {
        let mut socket = api.socket(room, "");
        let mut lobby = api.socket("/api/lobby", "");
        let messages = format!("{room}/messages");
        let first = api.post(&messages, &json!({"sender": "you", "content": "one"}));
        api.post(
            &messages,
            &json!({"sender": "lead", "content": "two", "sender_type": "agent", "color": "junk"}),
        );
        assert_eq!(
            (&first["type"], &first["seq"], &first["sender_type"], &first["color"]),
            (&json!("message"), &json!(1), &json!("human"), &Value::Null)
        );
        assert_eq!((socket.next(), socket.next()["color"].take()), (first.clone(), json!("junk")));

        for query in [
            "since_seq=1".to_owned(),
            format!("after={}", first["id"].as_str().unwrap()),
            "exclude=you".to_owned(),
            "sender_type=agent".to_owned(),
        ] {
            assert_eq!(
                column(&api.get(&format!("{messages}?{query}")), "content"),
                json!(["two"]),
                "{query}"
            );
        }
        let page = api.get(&format!("{messages}/pages?limit=1&before_seq=2"));
        assert_eq!(page, json!({"messages": [first], "hasMore": true}));

        for (sent, reply) in [
            (r#"{"type":"ping"}"#, json!({"type": "pong"})),
            ("junk", json!({"type": "error", "error": "invalid_json"})),
        ] {
            socket.0.send(sent.into()).unwrap();
            assert_eq!(socket.next(), reply);
        }
        assert_eq!(answer(api.request(Method::GET, "/api/nothing")), (404, json!("404 Not Found")));
        answer(api.request(Method::DELETE, room));
        assert_eq!([socket.next(), socket.next()], [json!({"type": "room_deleted"}), json!(4040)]);
        eventually("the lobby hears of it", || (lobby.next()["type"] == "room_deleted").then_some(()));
    });
}

/// Every request that a real client made of a real Rooms worker gets the same status,
/// and a reply with all its fields.
fn recorded_traffic_of_a_rooms_worker_plays_against_the_hub(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let lines =
        crate::support::recorded::OLD_ROOMS.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let http: Vec<_> = lines.filter(|line| line["via"] == "http").collect();
    let mut renamed = Vec::<(String, String)>::new();
    let mut played = 0;
    for [request, reply] in http.as_chunks().0 {
        let path = request["path"].as_str().unwrap();
        let status = reply["status"].as_u64().unwrap();
        // Left out: sockets, refusals that headers or unrecorded posts caused, and routes that only
        // the hub has.
        if matches!(status, 101 | 401 | 429) || reply["body"] == "404 Not Found" {
            continue;
        }
        let ours = |text: &str| {
            renamed.iter().fold(text.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours))
        };
        let call = hub.api.request(request["method"].as_str().unwrap().parse().unwrap(), &ours(path));
        let (our_status, body) = answer(if request["body"].is_null() {
            call
        } else {
            call.body(ours(&request["body"].to_string()))
        });
        assert_eq!(u64::from(our_status), status, "{request}");
        let rows = |body: &Value| body.as_array().cloned().unwrap_or_else(|| vec![body.clone()]);
        assert_eq!(rows(&body).len(), rows(&reply["body"]).len(), "{request}");
        for (row, recorded) in rows(&body).iter().zip(rows(&reply["body"])) {
            for (field, value) in recorded.as_object().unwrap() {
                let is_the_same = !["sender", "sender_type", "content", "color", "seq"]
                    .contains(&field.as_str())
                    || row[field] == *value;
                assert!(row.get(field).is_some(), "{field} of {request}");
                assert!(is_the_same, "{field} of {request}");
                if request["method"] == "POST" && ["id", "token"].contains(&field.as_str()) {
                    renamed
                        .push((value.as_str().unwrap().to_owned(), row[field].as_str().unwrap().to_owned()));
                }
            }
        }
        played += 1;
    }
    assert_eq!(played, 25);
}

fn events_are_stored_broadcast_filtered_and_summed_up(kind: Kind) {
    in_room(kind, |api, room| {
        let mut socket = api.socket(room, "");
        let events = format!("{room}/events");
        let first = api.post(&events, &event("coder", "status_change", &json!({"status": "working"})));
        assert_eq!(socket.next(), json!({"type": "agent_event", "event": first}));
        std::thread::sleep(std::time::Duration::from_millis(2));
        api.post(
            &events,
            &event(
                "coder",
                "task_update",
                &json!({"task_id": "1", "subject": "Fix login", "status": "in_progress"}),
            ),
        );
        api.post(&events, &event("tester", "deployed", &Value::Null));
        api.post(&events, &event("tester", "error", &json!({"message": "boom"})));

        let since = format!("since={}", first["created_at"].as_str().unwrap().replace('Z', "+00:00"));
        for (query, seqs) in [
            ("", json!([1, 2, 3, 4])),
            ("agent=tester", json!([3, 4])),
            ("event_type=deployed", json!([3])),
            ("limit=1", json!([4])),
            (&since, json!([2, 3, 4])),
        ] {
            assert_eq!(column(&api.get(&format!("{events}?{query}")), "seq"), seqs, "{query}");
        }
        let agents = api.get(&format!("{room}/agents"))["agents"].take();
        assert_eq!(
            ["status", "current_task", "connected"].map(|field| column(&agents, field)),
            [json!(["working", "stuck"]), json!(["Fix login", null]), json!([true, true])]
        );
    });
}

fn bad_input_is_refused_by_the_name_of_its_field(kind: Kind) {
    in_room(kind, |api, room| {
        let posts = [
            ("events", json!({"event_type": "t"}), "agent is required"),
            ("events", json!({"agent": "a"}), "event_type is required"),
            ("events", json!({"agent": 5, "event_type": "t"}), "agent must be a string"),
            ("events", event("a", "t", &json!([1])), "data must be an object"),
            ("events", event("a", "status_change", &json!({"status": "busy"})), "data.status must be"),
            (
                "events",
                event("a", "t", &(0..65).fold(json!(1), |inner, _| json!({"a": inner}))),
                "body must nest",
            ),
            ("events", json!("text"), "body must be a JSON object"),
            ("messages", json!({"sender": "a", "content": " "}), "content is required"),
            (
                "messages",
                json!({"sender": "a", "content": "c", "sender_type": "robot"}),
                "sender_type must be",
            ),
            ("tool-calls", json!({"agent": "a", "id": "c", "state": "done"}), "state must be"),
        ];
        for (route, body, error) in posts {
            let (status, reply) = answer(api.request(Method::POST, &format!("{room}/{route}")).json(&body));
            assert_eq!(status, 400, "{body}: {status} {reply}");
            assert!(reply["error"].as_str().unwrap().starts_with(error), "{body}: {status} {reply}");
        }
        for field in ["since", "limit"] {
            let (status, reply) = answer(api.request(Method::GET, &format!("{room}/events?{field}=soon")));
            assert_eq!(status, 400);
            assert!(reply["error"].as_str().unwrap().starts_with(field));
        }
        let oversized = api
            .request(Method::POST, &format!("{room}/messages"))
            .json(&json!({"sender": "a", "content": "x".repeat(12 << 20)}));
        assert_eq!(answer(oversized), (413, json!({"error": "body is larger than 12 MiB"})));
        assert_eq!(api.get(&format!("{room}/records")), json!([]));
    });
}

fn a_repeated_idempotency_key_gives_the_first_again(kind: Kind) {
    in_room(kind, |api, room| {
        let post = |n: u8| {
            answer(
                api.request(Method::POST, &format!("{room}/events"))
                    .header("Idempotency-Key", "k")
                    .json(&event("a", "t", &json!({"n": n}))),
            )
        };
        assert_eq!(post(1), post(2));
        assert_eq!(column(&api.get(&format!("{room}/events")), "data"), json!([{"n": 1}]));
    });
}

fn the_event_rate_is_limited_for_each_key(kind: Kind) {
    let user = User::new().with("AUTOPILOT_WORKER_EVENT_RATE", "2");
    let hub = match kind {
        Kind::Native => Hub::start_with(&user, &["--port", "0", "--event-rate", "2"]),
        Kind::Team => kind.start(&user),
    };
    let events = format!("{}/events", hub.api.room());
    let post =
        |api: &Api| api.request(Method::POST, &events).json(&event("a", "t", &json!({}))).send().unwrap();
    let [_, second, third] = [(); 3].map(|()| post(&hub.api));
    assert_eq!(
        (second.status().as_u16(), third.status().as_u16(), third.headers().contains_key("retry-after")),
        (201, 429, true)
    );
    assert_eq!(post(&hub.api.with_key(&hub.api.post("/api/keys", &json!({}))["key"])).status(), 201);
}

fn secrets_never_reach_the_disk_or_a_listener(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let api = &hub.api;
    let room = hub.api.room();
    let command = "DEPLOY_TOKEN=hunter2 make && rm -r build";
    let mut socket = api.socket(&room, "");
    api.post(&format!("{room}/messages"), &json!({"sender": "a", "content": command}));
    api.post(&format!("{room}/events"), &event("a", "error", &json!({"message": command})));
    api.post(
        &format!("{room}/tool-calls"),
        &json!({
            "agent": "a",
            "id": "c",
            "state": "failed",
            "input": {"command": command, "password": "hunter2"},
            "error": command,
            "log": {"message": command},
        }),
    );
    for frame in [(); 3].map(|()| socket.next().to_string()) {
        assert!(frame.contains("DEPLOY_TOKEN=[REDACTED] make && rm -r build"), "{frame}");
        assert!(!frame.contains("hunter2"), "{frame}");
    }
    let stored = files(&user.path("data"));
    let holds = |text: &str| stored.values().any(|bytes| String::from_utf8_lossy(bytes).contains(text));
    assert!(holds("rm -r build") && !holds("hunter2"));
}

fn tool_calls_come_back_with_the_history_and_a_runs_end_closes_them(kind: Kind) {
    in_room(kind, |api, room| {
        let calls = format!("{room}/tool-calls");
        let status = || api.get(&format!("{room}/agents"))["agents"][0]["status"].take();
        api.post(&calls, &json!({"agent": "a", "id": "1", "name": "Bash", "state": "running"}));
        api.post(&calls, &json!({"agent": "a", "id": "1", "log": {"message": "compiling"}}));
        assert_eq!(status(), "working");
        api.post(&calls, &json!({"agent": "a", "id": "1", "run_id": "other", "state": "awaiting_approval"}));
        assert_eq!(status(), "waiting");
        api.post(&calls, &json!({"agent": "a", "id": "1", "state": "completed"}));
        api.post(&format!("{room}/events"), &event("a", "status_change", &json!({"status": "idle"})));
        assert_eq!(status(), "idle");

        let page = api.get(&format!("{room}/timeline?limit=4&before_seq=6"));
        let records = column(&page["records"], "call");
        assert_eq!(
            ["call_seq", "state", "name"].map(|field| column(&records, field)),
            [
                json!([1, 3, 1, 3]),
                json!([null, "awaiting_approval", "completed", "cancelled"]),
                json!(["Bash", null, "Bash", null])
            ]
        );
        assert_eq!(
            (&page["older"], &api.get(&format!("{room}/timeline?before_seq=2"))["older"]),
            (&json!(2), &Value::Null)
        );
    });
}

fn a_slow_client_holds_nobody_up_and_it_or_a_returning_one_gets_exactly_what_it_missed(kind: Kind) {
    in_room(kind, |api, room| {
        let mut slow = api.socket(room, "");
        let mut quick = api.socket(room, "");
        // Far more than the sockets' buffers and the hub's own backlog hold.
        let count = 2_000;
        let content = "x ".repeat(5_000);
        for seq in 1..=count {
            api.post(&format!("{room}/messages"), &json!({"sender": "a", "content": content}));
            assert_eq!(quick.next()["seq"], seq);
            if seq == 1 {
                assert_eq!(slow.next()["seq"], 1);
            }
        }
        for seq in 2..=count {
            // On a busy machine it has kept the hub waiting for so long that it is dropped.
            let frame = slow.try_next().unwrap_or_else(|| {
                slow = api.socket(room, &format!("&since_seq={}", seq - 1));
                slow.next()
            });
            assert_eq!(frame["seq"], seq);
        }

        let mut returning = api.socket(room, &format!("&since_seq={}", count - 2));
        api.post(&format!("{room}/events"), &event("a", "t", &json!({})));
        assert_eq!(
            [
                returning.next()["seq"].take(),
                returning.next()["seq"].take(),
                returning.next()["event"]["seq"].take()
            ],
            [count - 1, count, count + 1]
        );
    });
}

#[test]
fn a_database_of_the_first_format_opens_whole() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    std::fs::write(user.path("data/hub.db"), include_bytes!("../data/hub-v1.db")).unwrap();
    std::fs::write(
        user.path("data/settings.json"),
        "\u{feff}{\"version\": 1, \"event_retention_days\": 0}\r\n",
    )
    .unwrap();
    let hub = Hub::start(&user);
    let room = hub.api.get("/api/rooms")[0].take();
    assert_eq!(
        user.ok(&["export", room["id"].as_str().unwrap()]),
        include_str!("../data/export-v1.jsonl").trim_end()
    );
    assert_eq!(room["agents"]["lead"]["said"]["value"], "working");
}

#[test]
fn rooms_are_renamed_and_deleted_and_go_by_their_names() {
    let user = User::new();
    let hub = Hub::start(&user);
    let id = user.ok(&["create-room", "Plans é"]).trim().to_owned();
    user.ok(&["send-message", "Plans é", "a", "hello"]);
    user.ok(&["rename-room", "Plans é", "launch"]);
    assert_eq!(user.run(&["poll", "launch"]).json()[0]["room_id"], id);

    user.ok(&["create-room", "launch"]);
    user.run(&["poll", "launch"]).assert_fails(1, &["launch", &id]);
    assert_ne!(user.run(&["delete-room", &id]).code, 0, "with no terminal to ask on, it needs --yes");
    user.ok(&["delete-room", &id, "--yes"]);
    assert_eq!(hub.api.get("/api/rooms").as_array().unwrap().len(), 1);
}

on_both_hubs!(
    a_script_for_the_rooms_worker_finds_its_routes_and_frames,
    recorded_traffic_of_a_rooms_worker_plays_against_the_hub,
    events_are_stored_broadcast_filtered_and_summed_up,
    bad_input_is_refused_by_the_name_of_its_field,
    a_repeated_idempotency_key_gives_the_first_again,
    the_event_rate_is_limited_for_each_key,
    secrets_never_reach_the_disk_or_a_listener,
    tool_calls_come_back_with_the_history_and_a_runs_end_closes_them,
    a_slow_client_holds_nobody_up_and_it_or_a_returning_one_gets_exactly_what_it_missed,
);
