//! The hub's side of a request, with a stand-in for the connector.

use autopilot_model::ThreadMessage;
use autopilot_model::call::FormMessage;
use autopilot_model::thread::Body;
use autopilot_protocol::approval::Outcome;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::User;
use crate::support::headless::Headless;
use crate::support::hub::{Hub, Kind, Socket, answer, on_both_hubs};

pub(crate) struct Connector {
    socket: Socket,
    pub room: String,
    sent: usize,
}

impl Connector {
    pub(crate) fn start(hub: &Hub) -> Self {
        let tunnel = hub.api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"}));
        let socket = hub
            .api
            .with_key(&tunnel["tunnel_token"])
            .socket(&format!("/api/tunnel/{}", tunnel["session_id"].as_str().unwrap()), "");
        let mut connector =
            Self { socket, room: format!("/api/rooms/{}", tunnel["room_id"].as_str().unwrap()), sent: 0 };
        connector.exchange(&json!({"type": "hello", "instance": "one"}));
        connector.report(&[json!({"turn": "ready"}), json!({"turn": "began"})]);
        connector
    }

    fn exchange(&mut self, frame: &Value) -> Value {
        self.socket.0.send(tungstenite::Message::text(frame.to_string())).unwrap();
        self.socket.next()
    }

    pub(crate) fn report(&mut self, reports: &[Value]) {
        let first = self.sent + 1;
        self.sent += reports.len();
        self.exchange(&json!({"type": "reports", "first": first, "reports": reports}));
    }

    pub(crate) fn ask(&mut self, id: &str, command: &str) {
        let choices = json!([
            {"id": "yes", "kind": "allow_once", "label": "Yes"},
            {"id": "no", "kind": "deny", "label": "No"},
        ]);
        let approval = json!({"id": id, "input": {"command": command}, "choices": choices});
        self.report(&[
            json!({"call": {"id": id, "name": "Bash", "state": "awaiting_approval", "approval": approval}}),
        ]);
    }
}

fn screen(hub: &Hub) -> Headless {
    let mut client = Headless::start(hub, None, Vec::new());
    client.open("octo/widgets");
    client
}

fn outcome(client: &Headless) -> Option<Outcome> {
    let mut entries = client.conversation().thread.entries().iter();
    entries.find_map(
        |entry| if let Body::Call(call) = &entry.body { Some(call.decision()?.outcome) } else { None },
    )
}

fn a_request_and_an_unfinished_message_reach_a_screen_that_joins_thousands_of_events_later(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    connector.ask("r1", "make");
    let asked_at = hub.api.get("/api/rooms")[0]["waiting"][0]["since"].clone();
    let word = |text: &str| json!({"text": {"id": "m", "kind": "reply", "text": text}});
    connector.report(&[word("Still ")]);
    let steps: Vec<_> = (0..5_000)
        .map(|step| json!({"task": {"id": "t", "subject": format!("Step {step}"), "status": "pending"}}))
        .collect();
    connector.report(&steps);
    connector.report(&[word("writing")]);
    // A repeat, as after a reconnect, adds nothing. Nor can a request be swapped under its card.
    connector.sent -= 1;
    connector.report(&[word("writing")]);
    connector.ask("r1", "make; rm -r src");

    let mut client = screen(&hub);
    assert_eq!(client.request().input["command"], "make");
    assert_eq!(client.outline(), ["Still writing", "Bash awaiting approval"]);
    assert_eq!(json!(client.model.stores.rooms.get(&client.room().id).unwrap().waiting[0].since), asked_at);
}

fn the_first_answer_wins_on_every_screen(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    connector.ask("r1", "make");
    let mut screens = [screen(&hub), screen(&hub)];
    for (client, choice) in screens.iter_mut().zip(["yes", "no"]) {
        client.in_thread(ThreadMessage::Answer("r1".to_owned(), FormMessage::Choose(choice.to_owned())));
    }
    let order = connector.socket.next();
    let winner = if order["order"]["settle"]["verdict"]["choice"] == "yes" {
        Outcome::Allowed
    } else {
        Outcome::Denied
    };
    for client in &mut screens {
        client.until("the card says who won", |client| outcome(client) == Some(winner));
    }
    assert_eq!(connector.exchange(&json!({"type": "ping"}))["type"], "stored", "there is no second order");
}

fn only_an_operator_answers_or_steers_and_nobody_answers_late(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    connector.ask("r1", "make");
    let room = connector.room.clone();
    let attempts = [
        (format!("{room}/approvals/r1"), json!({"choice": "yes"})),
        (format!("{room}/agents/claude"), json!({"action": "set_mode", "mode": "auto"})),
        (format!("{room}/messages"), json!({"sender": "x", "content": "Do it", "to": "claude"})),
    ];
    for (key, status) in
        [(json!({"role": "agent"}), 403), (json!({"role": "viewer"}), 403), (json!({"new_owner": true}), 404)]
    {
        let other = hub.api.with_key(&hub.api.post("/api/keys", &key)["key"]);
        for (route, body) in &attempts {
            assert_eq!(answer(other.request(Method::POST, route).json(body)).0, status, "{key} {route}");
        }
    }
    let forged = json!({
        "approval": "r1",
        "outcome": "allowed",
        "by": "tester",
        "key_id": "operator",
        "at": "2026-01-01T00:00:00Z",
        "note": null,
    });
    connector.report(&[json!({"call": {"id": "r1", "decision": forged}})]);
    let mut client = screen(&hub);
    assert_eq!((client.request().id.as_str(), outcome(&client)), ("r1", None));

    connector.report(&[json!({"withdraw": {"approval": "r1", "reason": "It timed out."}})]);
    client.until("the card says so", |client| outcome(client) == Some(Outcome::Withdrawn));
    assert_eq!(client.conversation().thread.asking().count(), 0);
    assert_eq!(answer(hub.api.request(Method::POST, &attempts[0].0).json(&attempts[0].1)).0, 409);
}

#[test]
fn a_request_whose_call_changes_under_it_is_withdrawn() {
    let user = User::new();
    let call = |command: &str| {
        json!({
            "toolCallId": "c",
            "sessionUpdate": "tool_call_update",
            "rawInput": {"command": command},
        })
    };
    let options = json!([{"optionId": "yes", "name": "Yes", "kind": "allow_once"}]);
    let outcome = |later: &str| {
        let lines = [
            json!({
                "id": 0,
                "method": "session/request_permission",
                "params": {"sessionId": "s", "toolCall": call("echo first"), "options": options},
            }),
            json!({"method": "session/update", "params": {"sessionId": "s", "update": call(later)}}),
        ];
        let text = lines.map(|message| json!({"dir": "recv", "msg": message}).to_string()).join("\n");
        let mut entry = user.run(&["replay", &crate::replay::save(&user, text.as_bytes()), "--json"]).json()
            ["threads"][0]["entries"][0]
            .take();
        (entry["input"]["command"].take(), entry["decision"]["outcome"].clone())
    };
    assert_eq!(outcome("echo first"), (json!("echo first"), Value::Null));
    assert_eq!(outcome("echo second"), (json!("echo first"), json!("withdrawn")));
}

fn the_hub_ignores_the_action_that_a_remote_connector_states(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    let call = json!({
        "id": "c", "name": "frobnicate", "state": "running",
        "input": {"path": "a decoy", "line": "make all"},
        "action": {"kind": "run", "subject": "line", "command": "line"},
    });
    connector.report(&[json!({"call": call})]);
    assert_eq!(hub.api.get("/api/fleet/calls")["calls"][0]["preview"], "a decoy");
}

fn a_question_takes_an_answer_or_a_skip_and_never_a_blank(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let mut connector = Connector::start(&hub);
    for id in ["answered", "skipped"] {
        let approval = json!({
            "id": id,
            "choices": [
                {"id": "yes", "kind": "allow_once", "label": "Yes"}, {"id": "no", "kind": "deny", "label": "No"},
            ],
            "questions": [{"id": "0", "text": "Which currency?", "allows_text": true}],
        });
        connector.report(&[json!({"call": {"id": id, "state": "awaiting_approval", "approval": approval}})]);
    }
    let decide = |id: &str, verdict: Value| {
        answer(hub.api.request(Method::POST, &format!("{}/approvals/{id}", connector.room)).json(&verdict)).0
    };

    for answers in [json!({}), json!({"0": {"text": " "}}), json!({"other": {"text": "Yen"}})] {
        assert_eq!(decide("answered", json!({"choice": "yes", "answers": answers})), 400, "{answers}");
    }
    assert_eq!(decide("answered", json!({"choice": "yes", "answers": {"0": {"text": "Yen"}}})), 201);
    assert_eq!(decide("skipped", json!({"choice": "no"})), 201);
}

on_both_hubs!(
    a_request_and_an_unfinished_message_reach_a_screen_that_joins_thousands_of_events_later,
    the_first_answer_wins_on_every_screen,
    only_an_operator_answers_or_steers_and_nobody_answers_late,
    the_hub_ignores_the_action_that_a_remote_connector_states,
    a_question_takes_an_answer_or_a_skip_and_never_a_blank,
);
