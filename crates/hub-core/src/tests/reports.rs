use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Approval, Choice, Verdict};
use autopilot_protocol::digest::Since;
use autopilot_protocol::fleet::When;
use autopilot_protocol::inbox::Need;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::rule::Effect;
use autopilot_protocol::task::Cursor;
use serde_json::json;

use super::fixture::{BEGAN, Hub, INTERRUPTED};
use crate::history::EventFilter;
use crate::rooms::Listed;
use crate::tunnels::Launch;
use crate::{RoomNumber, approvals, fleet, history, reports, rules, steering, tasks};

/// Asserts that `read` does not cost ten times as much once `bulk` has posted ten times as many metrics.
#[track_caller]
fn assert_independent_of_history(read: impl Fn(&Hub, RoomNumber)) {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_event(room, "ada", "tool_use", &json!({"tool": "Bash", "command": "cargo test"}));
    let [short, long] = [300, 3_000].map(|count| {
        for _ in 0..count {
            hub.post_event(room, "bulk", "metric", &json!({}));
        }
        hub.db.count_steps(|| read(&hub, room))
    });
    assert!(long < short * 2, "{short} steps grew to {long}");
}

#[test]
fn the_latest_page_costs_the_same_however_long_the_history_is() {
    assert_independent_of_history(|hub, room| {
        assert_eq!(
            history::page(&hub.db, room, None, 200, Listed::All, Timestamp(0)).unwrap().records.len(),
            200
        );
    });
}

#[test]
fn a_report_has_all_calls_since_its_start_though_the_clock_stepped_back() {
    let hub = Hub::new();
    let room = hub.create_room();
    for (at, calls) in [(100, 3), (5_000, 5), (1_000, 7), (9_000, 3)] {
        hub.clock.set(Timestamp(at));
        for _ in 0..calls {
            hub.post_event(room, "ada", "tool_use", &json!({"tool": "Bash"}));
        }
    }
    let calls = |since| {
        reports::digest(&hub.db, room, Since::Time(Timestamp(since)), hub.clock.get()).unwrap().agents[0]
            .call_count
    };
    assert_eq!([calls(0), calls(500), calls(4_000), calls(8_000)], [18, 15, 15, 3]);
}

#[test]
fn a_report_and_the_timeline_do_not_scan_the_log() {
    assert_independent_of_history(|hub, room| {
        let digest = reports::digest(&hub.db, room, Since::Time(Timestamp(0)), hub.clock.get()).unwrap();
        assert_eq!(digest.agents[0].last_test.as_ref().unwrap().run.command, "cargo test");
        assert_eq!(fleet::calls(&hub.db, &hub.operator, 0, Timestamp(0)).unwrap().calls.len(), 1);
    });
}

#[test]
fn a_task_costs_the_same_however_much_else_is_in_its_room() {
    assert_independent_of_history(|hub, _| {
        let task = hub.tasks().remove(0);
        assert_eq!(hub.seqs(&task), [1]);
        assert_eq!(tasks::calls(&hub.db, hub.number(&task), Cursor::Latest, 10).unwrap().items.len(), 1);
    });
}

#[test]
fn spending_is_summed_by_whole_days() {
    let hub = Hub::new();
    let room = hub.create_room();
    for (hours, tokens) in [(1, 100), (2, 300), (25, 1_000)] {
        hub.clock.set(Timestamp(hours * 3_600_000));
        hub.post_event(
            room,
            "ada",
            "metric",
            &json!({"tokens_in": tokens, "cost_usd": f64::from(tokens) / 100.0}),
        );
    }
    hub.write(|tx, _| fleet::set_budget(tx, hub.operator.owner, Some(5.0)));

    let spending = fleet::spending(&hub.db, &hub.operator, 0, hub.clock.get()).unwrap();

    let days: Vec<_> =
        spending.expenses.iter().map(|expense| (expense.day.0, expense.spent.cost_usd)).collect();
    assert_eq!(days, [(0, 3.0), (Timestamp::DAY, 7.0)]);
    assert_eq!(spending.daily_budget_usd, Some(5.0));
    assert_eq!(hub.only_task().cost_usd, Some(10.0));
}

#[test]
fn a_snapshot_and_the_event_list_go_by_time() {
    let hub = Hub::new();
    let room = hub.create_room();
    hub.post_status(room, "ada", "working");
    let working_at = hub.clock.get();
    let call = hub.post_call(room, &json!({"agent": "ada", "id": "c", "state": "completed"}));
    let idle = hub.post_status(room, "ada", "idle");

    for when in [When::At(working_at), When::After(call)] {
        let page = reports::snapshot(&hub.db, room, when, Some("ada")).unwrap();
        assert_eq!(page.last_seq, call);
        assert_eq!(known(&page.board.agents["ada"].said), Some(&Status::Working));
    }
    let filter =
        EventFilter { agent: None, event_type: None, since: Some(working_at), since_seq: None, limit: 9 };
    let seqs = history::event_seqs(&hub.db, room, &filter).unwrap();
    assert_eq!(seqs, [idle]);
}

fn request(id: &str) -> AgentUpdate {
    let approval = Approval {
        id: id.to_owned(),
        input: json!({"command": "make"}),
        choices: vec![Choice::allow(), Choice::deny()],
        ..Approval::default()
    };
    let report = CallReport {
        name: Some("Bash".to_owned()),
        approval: Some(approval.into()),
        ..CallReport::default()
    };
    AgentUpdate::call("run", id, CallState::AwaitingApproval, report)
}

#[test]
fn a_call_whose_request_named_no_tool_takes_the_name_that_follows() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    let mut nameless = request("first");
    let AgentUpdate::Call(report) = &mut nameless else { unreachable!() };
    let named = CallReport { name: report.name.take(), ..CallReport::default() };
    hub.send(&tunnel, [nameless, AgentUpdate::call("run", "first", CallState::Running, named)]);

    assert_eq!(fleet::calls(&hub.db, &hub.operator, 0, Timestamp(0)).unwrap().calls[0].name, "Bash");
}

#[test]
fn a_request_waits_on_its_task_until_the_first_answer_or_a_stop() {
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    let room = tunnel.agent.room;
    hub.send(&tunnel, [BEGAN, request("first"), request("second")]);
    let needs = || hub.only_task().attention.iter().map(|item| item.need).collect::<Vec<_>>();
    let deny = || {
        let verdict = Verdict { choice: Choice::deny().id, ..Verdict::default() };
        hub.try_write(|tx, now| approvals::decide(tx, &hub.operator, room, "first", verdict, now))
    };
    assert_eq!(needs(), [Need::Approval; 2]);
    assert_eq!(history::page(&hub.db, room, None, 1, Listed::All, Timestamp(0)).unwrap().records.len(), 2);

    assert!(deny().is_ok());
    assert_eq!(deny().unwrap_err().http_status(), 409);
    assert_eq!(hub.only_task().attention[0].approval.as_deref(), Some("second"));

    assert_eq!(hub.write(|tx, now| steering::stop_all(tx, room, now)).len(), 1);
    hub.send(&tunnel, [INTERRUPTED]);
    assert_eq!(needs(), []);
    let preview = rules::preview(&hub.db, |_| true, |_| Some(Effect::Allow)).unwrap();
    assert_eq!(preview.contradicted.len(), 1);
    assert_eq!(preview.agreed.len(), 1);
}
