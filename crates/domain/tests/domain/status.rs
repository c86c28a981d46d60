//! The rules for an agent's status, first to last.

use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room::Record;
use autopilot_protocol::room_state::{Latest, OpenCalls, RoomState, Status};
use serde_json::{Value, json};

const MINUTE: i64 = 60_000;

/// The board after these events of one agent, all at time zero.
fn board(events: &[(&str, Value)]) -> RoomState {
    let mut board = RoomState::default();
    for ((event_type, data), seq) in events.iter().zip(1..) {
        let event = json!({"id": "e", "room_id": "r", "agent": "a", "event_type": event_type, "data": data, "created_at": Timestamp(0), "seq": seq});
        let record: Record =
            serde_json::from_value(json!({"type": "agent_event", "event": event})).expect("a record");
        board.merge(autopilot_domain::status::delta(&record).expect("an event tells of its agent"));
    }
    board
}

fn says(status: &str) -> (&'static str, Value) {
    ("status_change", json!({"status": status}))
}

#[test]
fn the_first_rule_that_applies_decides() {
    let (error, beat) = (("error", json!({"message": "boom"})), ("heartbeat", json!({"uptime_s": 5})));
    let cases = [
        (vec![says("working"), says("offline")], 0, Status::Offline, None),
        (vec![says("offline"), beat.clone()], 0, Status::Idle, None),
        (vec![says("stuck")], 10 * MINUTE, Status::Stuck, None),
        (vec![says("working"), error.clone(), beat.clone()], 0, Status::Stuck, Some("boom")),
        (vec![says("working"), error, ("tool_use", json!({}))], 0, Status::Working, None),
        (vec![says("working"), beat.clone()], 2 * MINUTE - 1, Status::Working, Some("quiet for 1 min")),
        (vec![says("working")], 2 * MINUTE, Status::Offline, Some("no signal for 2 min")),
        (vec![says("idle")], 10 * MINUTE, Status::Offline, Some("no signal for 10 min")),
        (vec![("heartbeat", json!({"status": "working"}))], 0, Status::Working, None),
        (vec![beat], 0, Status::Idle, None),
    ];
    for (events, now, status, note) in cases {
        let standing = assess(&board(&events).agents["a"], Timestamp(now));
        assert_eq!((standing.status, standing.note.as_deref()), (status, note), "{events:?} at {now}");
        assert!(standing.changes_at.is_none_or(|at| at.0 > now), "a wake-up in the past would spin");
    }
}

#[test]
fn an_open_approval_outranks_silence_and_errors() {
    let mut agent = board(&[("error", json!({}))]).agents["a"].clone();
    agent.open_calls = Some(Latest { seq: 2, value: OpenCalls { total: 1, awaiting_approval: 1 } });
    assert_eq!(assess(&agent, Timestamp(60 * MINUTE)).status, Status::Waiting);
}

#[test]
fn a_task_keeps_its_subject_through_updates_that_leave_it_out() {
    let started = ("task_update", json!({"task_id": 7, "subject": "Fix login", "status": "in_progress"}));
    let progress = ("task_update", json!({"task_id": 7, "progress": 0.5}));
    let finished = ("task_update", json!({"task_id": 7, "status": "completed"}));
    assert_eq!(board(&[started.clone(), progress]).current_task("a"), Some("Fix login"));
    let cancelled = ("task_update", json!({"task_id": 7, "status": "cancelled"}));
    for end in [finished, cancelled] {
        assert_eq!(board(&[started.clone(), end]).current_task("a"), None);
    }
}

#[test]
fn a_terminal_that_falls_silent_in_a_turn_has_no_signal_though_its_process_lives() {
    let agent = |origin: &str| -> autopilot_protocol::room_state::Agent {
        let fact = |value| serde_json::json!({"seq": 1, "value": value});
        let session = fact(serde_json::json!({"origin": origin, "link": "live"}));
        serde_json::from_value(serde_json::json!({"said": fact("working".into()), "last_seen": fact("1970-01-01T00:00:00Z".into()), "session": session})).unwrap()
    };
    let note = |origin| assess(&agent(origin), Timestamp(10 * 60_000)).note;
    assert_eq!(note("terminal").as_deref(), Some("no signal for 10 min"));
    assert_eq!(note("local").as_deref(), Some("silent for over 10 min in a turn"));
    assert_eq!(assess(&agent("local"), Timestamp(9 * 60_000)).note.as_deref(), Some("quiet for 9 min"));
}
