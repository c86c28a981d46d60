//! What the hub says of calls, tests and stops is no more than it knows.

use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, Outcome, Verdict};
use autopilot_protocol::digest::{Since, TestResult};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room::Record;
use serde_json::json;

use super::fixture::{BEGAN, FINISHED, Hub, checkout};
use crate::tunnels::Launch;
use crate::{AgentRef, approvals, fleet, reports, tables};

fn enter(id: &str, state: CallState) -> AgentUpdate {
    AgentUpdate::call("run", id, state, CallReport::default())
}

fn request(id: &str) -> AgentUpdate {
    let approval =
        Approval { id: id.to_owned(), choices: vec![Choice::allow(), Choice::deny()], ..Approval::default() };
    let report = CallReport { approval: Some(approval.into()), ..CallReport::default() };
    AgentUpdate::call("run", id, CallState::AwaitingApproval, report)
}

/// The state of each call, oldest first.
fn states(hub: &Hub) -> Vec<CallState> {
    let mut calls = fleet::calls(&hub.db, &hub.operator, 0, Timestamp(0)).unwrap().calls;
    calls.sort_by_key(|call| call.seq);
    calls.iter().map(|call| call.state).collect()
}

#[test]
fn a_call_that_outlasts_its_turn_is_cancelled_only_if_it_cannot_have_run() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    hub.send(&tunnel, [BEGAN, enter("running", CallState::Running), request("asking"), FINISHED]);
    assert_eq!(states(&hub), [CallState::Lost, CallState::Cancelled]);

    hub.send(&tunnel, [enter("running", CallState::Completed)]);
    assert_eq!(states(&hub), [CallState::Completed, CallState::Cancelled]);
}

#[test]
fn a_posted_call_may_have_been_allowed_where_it_runs() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_call(room, &json!({"agent": "ada", "id": "1", "state": "awaiting_approval"}));
    hub.post_status(room, "ada", "idle");
    assert_eq!(states(&hub), [CallState::Lost]);
}

#[test]
fn a_tests_result_takes_an_exit_status_and_the_whole_command() {
    use TestResult::{Failed, Passed, Unknown};
    let long = format!("cargo test {} | tail", "name ".repeat(200));
    let late = format!("echo {} && cargo test", "word ".repeat(200));
    let cases = [
        (json!({"command": "cargo test"}), "completed", Some(0), Passed),
        (json!({"command": late}), "completed", Some(0), Passed),
        (json!({"command": "cargo test"}), "completed", Some(101), Failed),
        (json!({"command": "cargo test"}), "failed", None, Failed),
        (json!({"command": "cargo test"}), "completed", None, Unknown),
        (json!({"command": "cargo test"}), "cancelled", Some(0), Unknown),
        (json!({"command": "cargo test", "run_in_background": true}), "completed", Some(0), Unknown),
        (json!({"command": "cargo test | grep FAILED"}), "failed", Some(1), Unknown),
        (json!({"command": long}), "completed", Some(0), Unknown),
    ];
    let hub = Hub::new();
    for (input, state, exit_code, expected) in cases {
        let room = hub.create_room();
        let call = json!({
            "agent": "ada", "id": "1", "name": "Bash", "input": input, "state": state, "exit_code": exit_code,
        });
        hub.post_call(room, &call);
        let digest = reports::digest(&hub.db, room, Since::Seq(0), hub.clock.get()).unwrap();
        assert_eq!(digest.agents[0].last_test.as_ref().unwrap().result, expected, "{call}");
    }
}

/// The outcome of each decision in the hub's only room, and whether it was made in the terminal.
fn decisions(hub: &Hub) -> Vec<(Outcome, bool)> {
    let records = hub.records(tables::rooms::all(&hub.db).unwrap()[0]);
    let decisions = records.into_iter().filter_map(|record| match record {
        Record::ToolCall { call } => call.report.decision,
        _ => None,
    });
    decisions.map(|decision| (decision.outcome, decision.in_terminal)).collect()
}

/// A hub on which a terminal's call waits.
fn asked_in_terminal() -> (Hub, AgentRef) {
    let hub = Hub::new();
    hub.hook("s", &checkout("/shop", "/shop", "main"), [BEGAN, request("a")]);
    let agent = AgentRef::new(tables::rooms::all(&hub.db).unwrap()[0], "bot");
    (hub, agent)
}

fn go_on_in_terminal(hub: &Hub, state: CallState) {
    hub.hook("s", &checkout("/shop", "/shop", "main"), [enter("a", state)]);
}

#[test]
fn a_terminals_call_that_goes_on_unanswered_was_answered_there() {
    for (state, expected) in [
        (CallState::Running, (Outcome::Allowed, true)),
        (CallState::Completed, (Outcome::Allowed, true)),
        (CallState::Failed, (Outcome::Withdrawn, false)),
        (CallState::Denied, (Outcome::Denied, true)),
        (CallState::Lost, (Outcome::Withdrawn, false)),
    ] {
        let (hub, _) = asked_in_terminal();
        go_on_in_terminal(&hub, state);
        assert_eq!((decisions(&hub), states(&hub)), (vec![expected], vec![state]));
    }
}

#[test]
fn a_terminals_call_that_exits_with_a_failure_was_allowed_there() {
    let (hub, _) = asked_in_terminal();
    let report = CallReport { exit_code: Some(1), ..CallReport::default() };
    hub.hook(
        "s",
        &checkout("/shop", "/shop", "main"),
        [AgentUpdate::call("run", "a", CallState::Failed, report)],
    );
    assert_eq!(decisions(&hub), [(Outcome::Allowed, true)]);
}

#[test]
fn the_terminal_gets_the_credit_after_a_withdrawal_but_not_after_an_answer() {
    let (hub, agent) = asked_in_terminal();
    hub.write(|tx, now| approvals::withdraw(tx, &agent, "a", "Nobody answered.", now));
    go_on_in_terminal(&hub, CallState::Completed);
    assert_eq!(decisions(&hub), [(Outcome::Withdrawn, false), (Outcome::Allowed, true)]);

    let (hub, agent) = asked_in_terminal();
    let verdict = Verdict { choice: Choice::allow().id, ..Verdict::default() };
    hub.write(|tx, now| approvals::decide(tx, &hub.operator, agent.room, "a", verdict, now));
    go_on_in_terminal(&hub, CallState::Completed);
    assert_eq!(decisions(&hub), [(Outcome::Allowed, false)]);
}

#[test]
fn an_agent_with_no_terminal_that_goes_on_unanswered_was_not_allowed() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    hub.send(&tunnel, [BEGAN, request("a"), enter("a", CallState::Completed)]);
    assert_eq!(decisions(&hub), [(Outcome::Withdrawn, false)]);
}
