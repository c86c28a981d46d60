//! The client against both versions of the Rooms worker.

use std::time::Duration;

use autopilot_domain::status::assess;
use autopilot_model::ThreadMessage;
use autopilot_model::call::FormMessage;
use autopilot_model::command::Command;
use autopilot_model::modals::share::{self, LinkState};
use autopilot_model::modals::{Modal, ModalMessage};
use autopilot_net::{Client, Feed, KeepAlive};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Role;
use autopilot_protocol::client::Connection;
use autopilot_protocol::room_state::Status;
use serde_json::{Value, json};

use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::recorded::{KEY, NEW_ROOMS, OLD_ROOMS, Recorded};
use crate::support::{PATIENCE, Running, User, eventually};

/// Runs `test` in the recorded room: directly, as `--url` does, and through the hub's proxy.
fn in_room(recording: &str, test: impl Fn(&mut Headless, &Recorded, &str)) {
    for is_proxied in [false, true] {
        let user = User::new();
        let worker = Recorded::start(recording);
        let hub = Hub::start(&user);
        if is_proxied {
            hub.api.post("/api/connections", &json!({"url": worker.url, "key": KEY}));
        }
        let mut client = Headless::start(&hub, (!is_proxied).then_some((&worker.url, KEY)), Vec::new());
        client.open("dogfooding-session");
        let room = client.room().id.name.to_string();
        test(&mut client, &worker, &room);
        assert_eq!(worker.requests(&hub.api.key), [""; 0], "the hub's key goes no further");
    }
}

fn count(client: &Headless, line: &str) -> usize {
    client.outline().iter().filter(|shown| *shown == line).count()
}

#[test]
fn frames_out_of_order_and_a_dropped_socket_leave_every_message_there_once() {
    for recording in [OLD_ROOMS, NEW_ROOMS] {
        in_room(recording, |client, worker, room| {
            assert!(client.outline()[0].starts_with("Morning!"));
            let [missed, overtaking] = ["missed", "overtaking"]
                .map(|content| worker.store(room, &json!({"sender": "a", "content": content})));
            worker.push(&overtaking.to_string());
            client.until_shown("overtaking");
            worker.drop_sockets();
            client.until_shown("missed");
            client.until("it is live again", |client| client.room().connection == Connection::Live);

            assert_eq!((count(client, "missed"), count(client, "overtaking")), (1, 1));
            assert_eq!(
                worker.requests(&format!("since_seq={}", missed["seq"].as_u64().unwrap() - 1)).len(),
                1,
                "from below the gap"
            );
            assert_eq!(worker.requests("/events").len(), 1, "a 404 is found out once");
            assert!(client.room().remark.as_ref().unwrap().contains("status is derived"));
        });
    }
}

#[test]
fn a_post_whose_outcome_is_unknown_is_looked_for_before_it_is_sent_again() {
    for recording in [OLD_ROOMS, NEW_ROOMS] {
        in_room(recording, |client, worker, _| {
            worker.fail_next_posts(&[429, 502]);
            client.write("exactly once");
            client.until_shown("exactly once");
            assert_eq!(
                worker.requests("exactly once").len(),
                2,
                "again after the 429, but not after the 502 that stored it"
            );
        });
    }
}

#[test]
fn a_review_shows_its_fields_and_warns_that_its_hook_cut_one() {
    in_room(NEW_ROOMS, |client, worker, room| {
        let command = format!("{:.200}...", format!("make all {}", "target ".repeat(40)));
        let review = json!({
            "sender": "hook",
            "sender_type": "agent",
            "content": format!("**Permission request: Bash**\n\n**command:** `{command}`\n**timeout:** `5`"),
            "permission_review_id": "long",
        });
        worker.push(&worker.store(room, &review).to_string());
        let request = |client: &Headless| {
            let mut waiting =
                client.conversation().thread.asking().filter_map(|(_, call)| call.pending_approval());
            waiting.find(|approval| approval.id == "long").cloned()
        };
        client.until("the review waits", |client| request(client).is_some());

        let approval = request(client).unwrap();
        assert_eq!(approval.input, json!({"command": command, "timeout": "5"}));
        assert!(approval.omissions[0].contains("The rest cannot be seen"));
    });
}

#[test]
fn logs_the_team_tasks_and_reviews_become_cards_status_tasks_and_approvals() {
    in_room(NEW_ROOMS, |client, worker, room| {
        let state = |client: &Headless| client.room().state.clone();
        client.until("the roster and tasks", |client| {
            state(client).todos.len() == 2 && state(client).agents["tester"].color.is_some()
        });
        assert_eq!(assess(&state(client).agents["researcher"], Timestamp::now()).status, Status::Offline);
        for line in ["Grep completed", "Edit completed", "Bash denied", "Write cancelled", "Plan completed"] {
            assert!(count(client, line) > 0, "{line} is not in {:#?}", client.outline());
        }

        let review = json!({
            "sender": "hook",
            "sender_type": "agent",
            "content": "**Permission request: Deploy**\n\nnow",
            "permission_review_id": "p",
        });
        worker.push(&worker.store(room, &review).to_string());
        client.until_shown("Deploy awaiting approval");
        client.in_thread(ThreadMessage::Answer("p".to_owned(), FormMessage::Choose("deny".to_owned())));
        let decision =
            eventually("the decision is posted", || worker.requests("/permission-reviews/p/decide").pop());
        assert!(decision.ends_with(r#"{"approved":false,"decided_by":"tester"}"#), "{decision}");

        // Someone else was first, and the frame that said so was lost with the socket.
        worker.answer(
            &format!("GET /api/rooms/{room}/permission-reviews/p"),
            json!({"id": "p", "status": "approved", "decided_by": "other"}),
        );
        worker.drop_sockets();
        client.until_shown("Deploy completed");
        let decision = client.conversation().thread.entries().iter().find_map(|entry| match &entry.body {
            autopilot_model::thread::Body::Call(call) if call.id == "p" => call.decision(),
            _ => None,
        });
        assert!(decision.unwrap().note.as_ref().unwrap().contains("does not say whether the call then ran"));
    });
}

#[test]
fn a_plan_and_a_question_are_answered_each_by_its_own_route() {
    in_room(NEW_ROOMS, |client, worker, room| {
        let review = json!({"sender": "lead", "sender_type": "agent", "content": "Rewrite it.", "plan_review_id": "r"});
        worker.push(&worker.store(room, &review).to_string());
        client.until_shown("Plan awaiting approval");
        for step in [FormMessage::Reason("Too much.".to_owned()), FormMessage::SubmitReason] {
            client.in_thread(ThreadMessage::Answer("plan:r".to_owned(), step));
        }
        let decision =
            eventually("the decision is posted", || worker.requests("/plan-reviews/r/decide").pop());
        assert!(decision.contains(r#""approved":false"#) && decision.contains(r#""feedback":"Too much.""#));
    });
    in_room(NEW_ROOMS, |client, worker, room| {
        let review = json!({
            "sender": "lead",
            "sender_type": "agent",
            "content": "**Ship today?**\n\n1. Yes\n2. No",
            "question_review_id": "r",
        });
        worker.push(&worker.store(room, &review).to_string());
        client.until_shown("Question awaiting approval");
        for step in [FormMessage::Pick { question: 0, option: 1 }, FormMessage::Choose("allow".to_owned())] {
            client.in_thread(ThreadMessage::Answer("question:r".to_owned(), step));
        }
        let answer =
            eventually("the answer is posted", || worker.requests("/question-reviews/r/answer").pop());
        assert!(answer.contains(r#""answers":{"Ship today?":"No"}"#), "{answer}");
    });
}

#[test]
fn event_routes_are_used_where_a_worker_has_them() {
    let user = User::new();
    let worker = Recorded::start(OLD_ROOMS);
    let hub = Hub::start(&user);
    let room =
        user.run(&["replay", &crate::replay::save(&user, OLD_ROOMS.as_bytes()), "--json"]).json()["threads"]
            [0]["id"]
            .take();
    let event = json!({
        "id": "e",
        "room_id": room,
        "agent": "coder",
        "event_type": "status_change",
        "data": {"status": "stuck"},
        "created_at": Timestamp::now(),
    });
    worker.answer(&format!("GET /api/rooms/{}/events", room.as_str().unwrap()), json!([event]));
    let mut client = Headless::start(&hub, Some((&worker.url, KEY)), Vec::new());
    client.open("dogfooding-session");
    assert_eq!(
        (assess(&client.room().state.agents["coder"], Timestamp::now()).status, &client.room().remark),
        (Status::Stuck, &None)
    );
}

#[test]
fn a_frame_that_is_not_understood_is_counted_and_shown_and_ends_nothing() {
    in_room(OLD_ROOMS, |client, worker, room| {
        for frame in [r#"{"type": "from_the_future"}"#, r#"{"id": "cut"#] {
            worker.push(frame);
        }
        worker.push(&worker.store(room, &json!({"sender": "a", "content": "still here"})).to_string());
        client.until_shown("still here");
        let shown = [0, 1].map(|index| client.room().activity.shown(index).summary.clone());
        assert_eq!(
            shown,
            [
                r#"Frame 1 not understood: {"type":"from_the_future"}"#,
                r#"Frame 2 not understood: {"id": "cut"#
            ]
        );
    });
}

fn link(client: &Headless) -> &LinkState {
    let Some(Modal::Share(dialog)) = client.model.modals.top() else { panic!("the dialog is not open") };
    &dialog.link
}

#[test]
fn a_link_is_never_called_read_only_since_it_grants_the_whole_key() {
    in_room(OLD_ROOMS, |client, worker, room| {
        worker
            .answer("POST /api/auth/share", json!({"token": "t", "url": "https://rooms.example.com/auth/t"}));
        client.send(Command::ShareRoom);
        client.until("it is refused", |client| matches!(link(client), LinkState::Failed(_)));
        assert!(matches!(link(client), LinkState::Failed(error) if error.message.contains("whole key")));

        client.send(ModalMessage::Share(share::Message::MakeLink(Role::Operator)));
        client.until("a link is made", |client| matches!(link(client), LinkState::Made(_)));
        assert!(matches!(link(client), LinkState::Made(made) if made.token == "t"));
        assert!(matches!(&worker.requests("/auth/share")[..], [request] if request.contains(room)));
    });
}

#[tokio::test]
async fn a_socket_is_pinged_with_the_exact_bytes_even_while_it_is_busy() {
    let worker = Recorded::start(OLD_ROOMS);
    let keep_alive = KeepAlive { ping_after: Duration::from_millis(100), answer_within: PATIENCE };
    let mut feed =
        Feed::room(Client::new(&worker.url, Some(KEY)).unwrap(), "r", None).with_keep_alive(keep_alive);
    feed.next().await.unwrap();
    for _ in 0..200 {
        worker.push(r#"{"type": "log"}"#);
        tokio::time::sleep(Duration::from_millis(5)).await;
        feed.next().await.unwrap();
    }
    assert_eq!(worker.requests("WS ")[0], r#"WS {"type":"ping"}"#);
}

#[test]
fn the_room_commands_work_against_it() {
    let worker = Recorded::start(OLD_ROOMS);
    let user = User::new().with("AUTOPILOT_URL", &worker.url).with("AUTOPILOT_KEY", KEY);
    let room =
        user.run(&["replay", &crate::replay::save(&user, OLD_ROOMS.as_bytes()), "--json"]).json()["threads"]
            [0]["id"]
            .take();
    let room = room.as_str().unwrap();
    let listener = Running::start(&mut user.autopilot(&["listen", room]));
    eventually("it has caught up", || worker.requests("since_seq").pop());

    worker.fail_next_posts(&[502]);
    user.ok(&["send-message", room, "lead", "only once"]);
    assert_eq!(user.ok(&["poll", room]).matches("only once").count(), 1);
    let export = crate::replay::save(&user, user.ok(&["export", room]).as_bytes());
    assert!(user.ok(&["replay", &export, "--json"]).contains("only once"));
    worker.drop_sockets();
    assert_eq!(serde_json::from_str::<Value>(&listener.line()).unwrap()["content"], "only once");
    user.run(&["push-event", room, "lead", "heartbeat"]).assert_fails(1, &["does not offer this"]);
}
