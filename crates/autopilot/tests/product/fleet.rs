//! What is worked out from the log: the timeline, catch-up, collisions, stuck agents, cost and "stop all".

use autopilot_domain::attention::Need;
use autopilot_domain::status::assess;
use autopilot_domain::usage::BudgetStatus;
use autopilot_model::Action;
use autopilot_model::call::{BodyRow, Disclosure};
use autopilot_model::command::Command;
use autopilot_model::modals::stop_all::StopAll;
use autopilot_model::modals::{Modal, ModalMessage};
use autopilot_model::screens::ScreenKind;
use autopilot_model::screens::cost::{self, CostScreen};
use autopilot_model::screens::timeline::{self, TimelineScreen};
use autopilot_model::stores::rooms::Absence;
use autopilot_model::thread::{Body, Thread};
use autopilot_model::toast::ToastKind;
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::CallState;
use autopilot_protocol::room_state::Status;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::headless::Headless;
use crate::support::hub::{Api, Hub, Kind, on_both_hubs};
use crate::support::{Running, User};

/// A room into which scripts report.
struct Team {
    api: Api,
    room: String,
}

impl Team {
    fn new(hub: &Hub) -> Self {
        Self { api: hub.api.clone(), room: hub.api.room() }
    }

    fn id(&self) -> &str {
        self.room.rsplit('/').next().unwrap()
    }

    fn event(&self, agent: &str, kind: &str, data: &Value) -> Value {
        self.api.post(
            &format!("{}/events", self.room),
            &json!({"agent": agent, "event_type": kind, "data": data}),
        )
    }

    fn call(&self, agent: &str, id: &str, name: &str, input: &Value, state: &str) -> Value {
        let error = (state == "failed").then_some("it broke");
        let exit_code = (state == "completed").then_some(0);
        let call = json!({
            "agent": agent, "id": id, "name": name, "input": input, "state": state, "error": error,
            "exit_code": exit_code,
        });
        self.api.post(&format!("{}/tool-calls", self.room), &call)
    }

    fn run(&self, agent: &str, command: &str, state: &str) -> Value {
        self.call(agent, &autopilot_net::new_idempotency_key(), "Bash", &json!({"command": command}), state)
    }

    fn status(&self) -> Value {
        self.api.get(&format!("{}/agents", self.room))["agents"][0]["status"].take()
    }
}

fn edit(user: &User, session: &str, folder: &str, event: &str) {
    let input = json!({
        "file_path": user.path(folder).join("cart.rs"),
        "old_string": "ten\n",
        "new_string": "twelve ```\n",
    });
    let fields = json!({
        "session_id": session,
        "cwd": user.path(folder),
        "tool_name": "Edit",
        "tool_use_id": session,
        "tool_input": input,
    });
    hook(user, event, fields);
}

/// Each card's agent, and who it says else touched its file.
fn collisions(thread: &Thread) -> Vec<(String, Vec<String>)> {
    let cards = thread.entries().iter().filter_map(|entry| {
        let Body::Call(call) = &entry.body else { return None };
        let other = |row: &BodyRow| {
            if let BodyRow::Collision(collision) = row { Some(collision.agent.clone()) } else { None }
        };
        Some((call.author.clone()?.name, call.body().iter().filter_map(other).collect()))
    });
    cards.collect()
}

#[test]
fn a_report_says_what_changed_what_still_fails_and_what_was_edited_after_the_tests() {
    let user = User::new();
    let hub = Hub::start(&user);
    let team = Team::new(&hub);
    team.run("ada", "make old", "failed");
    let first = team.event("ada", "metric", &json!({"tokens_in": 1000, "cost_usd": 1.0}));
    std::thread::sleep(std::time::Duration::from_millis(5));
    team.run("ada", "make lint", "failed");
    team.run("ada", "make lint", "completed");
    let broken = team.run("ada", "echo `a` \u{1b}[2J<b>", "failed");
    team.run("ada", "cargo test", "completed");
    let late = team.event("bob", "tool_use", &json!({"tool": "Edit", "file": "./src/a.rs"}));
    team.event("ada", "task_update", &json!({"task_id": "1", "subject": "Ping @all", "status": "completed"}));
    team.event("ada", "metric", &json!({"tokens_in": 3500, "cost_usd": 1.5}));

    let since = first["created_at"].as_str().unwrap();
    let report = user.run(&["report", team.id(), "--since", since, "--json"]).json();
    let ada = &report["agents"][0];
    assert_eq!(
        (&ada["call_count"], ada["unfixed"].as_array().unwrap().len(), &ada["unfixed"][0]["call"]),
        (&json!(4), 1, &broken["seq"])
    );
    assert_eq!(ada["edited_after_test"], json!([{"path": "src/a.rs", "call": late["seq"]}]));
    let text = user.ok(&["report", team.id(), "--since", since]);
    let expected = "### ada\n\n- 4 calls, 2.5k tokens, $0.50\n\
        - Still failing: `` echo `a` <b> ``: it broke\n\
        - Last test passed: `cargo test`\n\
        - Edited after that test: `src/a.rs`\n- Finished: `Ping @all`\n\n\
        ### bob\n\n- 1 call\n- No test run was recognized\n\n\
        As the agent reported them, which may leave some out:\n\n- Changed `src/a.rs` (1 edit)";
    assert!(text.starts_with("## release\n\nWhat the agents reported since"), "{text}");
    assert!(text.ends_with(expected), "{text}");
    assert!(user.ok(&["report", team.id(), "--since", "2h"]).contains("`make old`"));
    assert!(user.ok(&["report", team.id(), "--since", "2999-01-01"]).contains("No calls, finished"));
    user.run(&["report", team.id(), "--since", "lunch"]).assert_fails(2, &["such as 90m"]);
    user.run(&["report", "nowhere"]).assert_fails(1, &["room not found"]);
    assert_eq!(user.ok(&["report", "release", "--since", since]), text);
    user.ok(&["create-room", "release"]);
    user.run(&["report", "release"]).assert_fails(1, &["several rooms", team.id()]);
}

#[test]
fn coming_back_shows_only_what_was_missed_also_after_a_restart() {
    let user = User::new();
    let hub = Hub::start(&user);
    let team = Team::new(&hub);
    let seen = team.run("ada", "make seen", "failed");
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("release");
    client.send(Command::Dismiss);
    client.send(Command::Show(ScreenKind::Inbox));
    let missed = team.run("ada", "make missed", "failed");

    let mut client = Headless::start(&hub, None, client.stored);
    client.open("release");
    let visit = client.conversation().visit;
    let unfixed = &visit.catch_up.as_ref().unwrap().digest.agents[0].unfixed;
    assert_eq!(
        (visit.absence.and_then(Absence::left_off), unfixed.len(), &*unfixed[0].command),
        (seen["seq"].as_u64().map(Seq), 1, "make missed")
    );
    client.send(Action::OpenCall(RoomId::local(team.id()), Seq(missed["seq"].as_u64().unwrap())));
    assert!(matches!(&client.conversation().thread.entries()[1].body, Body::Call(call)
            if call.disclosure() == Disclosure::Expanded));

    client.send(Command::Dismiss);
    client.send(Command::Show(ScreenKind::Inbox));
    client.open("release");
    assert!(client.conversation().visit.absence.is_none());
}

#[test]
fn live_agents_collide_in_one_checkout_and_not_across_worktrees_or_once_one_has_ended() {
    let user = User::new();
    let shop = user.repository("shop", &[("cart.rs", b"ten\n")]);
    user.git(&shop, &["worktree", "add", "../side"]);
    let hub = Hub::start(&user);
    edit(&user, "gone", "shop", "PostToolUse");
    hook(&user, "SessionEnd", json!({"session_id": "gone"}));
    for (session, folder) in [("one", "shop"), ("apart", "side"), ("two", "shop")] {
        edit(&user, session, folder, "PreToolUse");
        edit(&user, session, folder, "PostToolUse");
    }
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let expected = [
        ("claude", None),
        ("claude-2", Some("claude-4")),
        ("claude-3", None),
        ("claude-4", Some("claude-2")),
    ];
    assert_eq!(
        collisions(client.conversation().thread),
        expected.map(|(own, other)| (own.to_owned(), Vec::from_iter(other.map(str::to_owned))))
    );
    assert_eq!(client.outline().iter().filter(|line| *line == "Edit completed").count(), 4);
    let text = user.ok(&["report", &client.room().id.name]);
    assert!(text.contains("- Changed `cart.rs` (+1 −1)"), "{text}");
    assert!(text.contains("````diff\n-ten\n+twelve ```\n````"), "{text}");
}

fn the_same_failure_three_times_is_stuck_until_something_changes(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let team = Team::new(&hub);
    team.event("ada", "status_change", &json!({"status": "working"}));
    // Failing, editing and trying again is work.
    for _ in 0..3 {
        team.run("ada", "make", "failed");
        team.event("ada", "tool_use", &json!({"tool": "Edit", "file": "a"}));
    }
    for command in ["make", "other", "make"] {
        team.run("ada", command, "failed");
    }
    assert_eq!(team.status(), "working");
    team.run("ada", "make", "failed");
    team.run("ada", "ls", "completed");
    assert_eq!(team.status(), "stuck");
    let mut client = Headless::start(&hub, None, Vec::new());
    client.until("it is in the inbox", |client| !client.model.stores.inbox.items().is_empty());
    let item = client.model.stores.inbox.items()[0].clone();
    assert_eq!((item.need, &*item.summary), (Need::Stuck, "failed 3 times: Bash make"));
    team.run("ada", "make", "failed");
    client.until("it counts on", |client| client.model.stores.inbox.items()[0].summary.contains("4 times"));
    assert_eq!(client.model.stores.inbox.items()[0].id, item.id);
    team.run("ada", "make", "completed");
    assert_eq!(team.status(), "working");
}

fn the_playhead_shows_the_thread_and_the_agents_as_they_were(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let team = Team::new(&hub);
    let started = team.call("ada", "1", "Bash", &json!({"command": "make"}), "running");
    std::thread::sleep(std::time::Duration::from_millis(5));
    team.call("ada", "1", "Bash", &Value::Null, "failed");
    team.event("ada", "status_change", &json!({"status": "offline"}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.send(Command::Show(ScreenKind::Timeline));
    client.until("the calls are there", |client| client.model.is_settled());
    let mut look = |message: timeline::Message| {
        client.send(message);
        client.until("the snapshot is there", |client| client.model.is_settled());
        let snapshot = client.model.screens.get::<TimelineScreen>().unwrap().snapshot.as_ref().unwrap();
        let Body::Call(call) = &snapshot.conversation.thread.entries()[0].body else { panic!("no card") };
        (
            call.state(),
            call.disclosure(),
            assess(&snapshot.conversation.state.agents["ada"], snapshot.at).status,
        )
    };
    let then = started["created_at"].as_str().unwrap().parse().ok();
    assert_eq!(
        look(timeline::Message::Playhead(then)),
        (CallState::Running, Disclosure::Collapsed, Status::Working)
    );
    assert_eq!(
        look(timeline::Message::Playhead(Some(Timestamp::now()))),
        (CallState::Failed, Disclosure::Collapsed, Status::Offline)
    );
    assert_eq!(
        look(timeline::Message::PreviousFailure),
        (CallState::Failed, Disclosure::Expanded, Status::Idle)
    );
    team.run("bob", "ls", "completed");
    client.until("a new agent gets a lane", |client| {
        client.model.screens.get::<TimelineScreen>().unwrap().lanes.len() == 2
    });
}

fn cost_is_marked_where_it_is_estimated_or_unknown_and_the_budget_warns(kind: Kind) {
    let user = User::new();
    let hub = kind.start(&user);
    let team = Team::new(&hub);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.send(Command::Show(ScreenKind::Cost));
    client.send(cost::Message::BudgetChanged("$10".to_owned()));
    client.send(cost::Message::SetBudget);
    client.until("the budget is set", |client| client.model.stores.spending.daily_budget_usd() == Some(10.0));
    team.event("ada", "metric", &json!({"tokens_in": 1000, "cost_usd": 2}));
    // A total that falls has started again.
    team.event("ada", "metric", &json!({"tokens_in": 500, "cost_usd": 1}));
    team.event("bob", "metric", &json!({"tokens_in": 700}));
    team.event("ada-2", "metric", &json!({"tokens_in": 3000}));
    let shown = |client: &Headless| -> Option<Vec<String>> {
        let tasks = client.model.screens.get::<CostScreen>()?.usage.as_ref()?.report.tasks.iter();
        Some(
            tasks
                .map(|task| format!("{} {}", task.agent, autopilot_model::words::cost(task.cost.into())))
                .collect(),
        )
    };
    let expected = ["ada $3.00", "ada-2 cost unknown", "bob cost unknown"];
    client.until("each agent's cost shows", |client| shown(client).is_some_and(|shown| shown == expected));
    team.event("bob", "metric", &json!({"cost_usd": 5, "estimated": true}));
    client.until("the budget is near", |client| {
        client.model.stores.spending.warning(Timestamp::now()).is_some()
    });
    assert_eq!(client.model.stores.spending.warning(Timestamp::now()).unwrap().status, BudgetStatus::Near);
    client.until("the estimate shows", |client| {
        shown(client).is_some_and(|shown| shown[0] == "bob about $5.00")
    });
    client.send(Command::Show(ScreenKind::Start));
    team.event("ada-2", "metric", &json!({"cost_usd": 8}));
    let warning = "Over today's budget: about $16.00 of $10.00";
    client.until("it warns", |client| {
        client
            .model
            .stores
            .toast
            .as_ref()
            .is_some_and(|toast| toast.kind == ToastKind::Warning && toast.text == warning)
    });
}

#[test]
fn the_demo_needs_nothing_leaves_nothing_and_stop_all_names_who_is_left() {
    let user = User::new();
    let user = {
        let temporary = user.path("").display().to_string();
        user.with("TMPDIR", temporary)
    };
    let mut demo = Running::start(&mut user.autopilot(&["demo", "--serve"]));
    let link = demo.line();
    let claim: Value = crate::support::hub::http()
        .get(link.replace("/auth/", "/api/auth/claim/"))
        .send()
        .unwrap()
        .json()
        .unwrap();
    let api = Api::new(link.split_once("/auth/").unwrap().0, claim["api_key"].as_str().unwrap());
    let mut client = Headless::with_api(&api, None, Vec::new());
    client.open("Sample team (demo)");
    let request = client.request();
    client.until_status("migrator", Status::Stuck);
    assert_eq!(
        (request.rules.len(), collisions(client.conversation().thread).pop().unwrap().1),
        (1, vec!["builder".to_owned()])
    );
    assert_eq!(client.conversation().visit.catch_up.as_ref().unwrap().digest.agents.len(), 5);

    client.send(Command::StopAllAgents);
    client.send(ModalMessage::ConfirmStopAll);
    client.until("the hub has answered", |client| {
        matches!(client.model.modals.top(), Some(Modal::StopAll(StopAll::Finished(_))))
    });
    let Some(Modal::StopAll(StopAll::Finished(Ok(stop_results)))) = client.model.modals.top() else {
        panic!("{:?}", client.model.modals)
    };
    let left: Vec<_> = stop_results
        .iter()
        .filter(|stop_result| stop_result.obstacle.is_some())
        .map(|stop_result| &*stop_result.agent)
        .collect();
    assert_eq!((stop_results.len(), left), (4, vec!["terminal"]));
    for agent in ["builder", "reviewer", "migrator"] {
        client.until_status(agent, Status::Idle);
    }
    assert_eq!(demo.interrupt(), Some(0));
    assert_eq!(
        std::fs::read_dir(user.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(),
        [".gitconfig"]
    );
}

#[test]
fn a_database_from_before_the_ledger_gets_its_history_entered() {
    let user = User::new();
    std::fs::create_dir(user.path("data")).unwrap();
    std::fs::write(user.path("data/hub.db"), include_bytes!("../data/hub-v3.db")).unwrap();
    let hub = Hub::start(&user);
    let text = user.ok(&["report", hub.api.get("/api/rooms")[0]["id"].as_str().unwrap()]);
    let expected = "- 2 calls, 300 tokens, $0.75\n\
        - Last test failed: `cargo test`: 1 failed\n\n\
        As the agent reported them, which may leave some out:\n\n\
        - Changed `cart.rs` (+1 −1)";
    assert!(text.contains(expected), "{text}");
}

on_both_hubs!(
    the_same_failure_three_times_is_stuck_until_something_changes,
    the_playhead_shows_the_thread_and_the_agents_as_they_were,
    cost_is_marked_where_it_is_estimated_or_unknown_and_the_budget_warns,
);
