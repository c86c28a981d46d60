use autopilot_domain::status::assess;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room_state::{Latest, OpenCalls, Status};
use autopilot_protocol::session::{Link, Origin};
use fastrand::Rng;
use serde_json::json;

use crate::support::{Event, MINUTE, agent_after, event, fold, says, state_after, with_session};

#[test]
fn the_first_rule_that_applies_decides() {
    let error = ("error", json!({"message": "boom"}));
    let beat = ("heartbeat", json!({"uptime_s": 5}));
    let cases = [
        (vec![says("working"), says("offline")], 0, Status::Offline, None),
        (vec![says("offline"), beat.clone()], 0, Status::Idle, None),
        (vec![says("stuck")], 10 * MINUTE, Status::Stuck, None),
        (vec![says("working"), error.clone(), beat.clone()], 0, Status::Stuck, Some("boom")),
        (vec![says("working"), error, ("tool_use", json!({}))], 0, Status::Working, None),
        (vec![says("working"), beat.clone()], 2 * MINUTE - 1, Status::Working, Some("quiet for 1 min")),
        (vec![says("working")], 2 * MINUTE, Status::Offline, Some("no signal for 2 min")),
        (vec![says("idle")], 119 * MINUTE, Status::Offline, Some("no signal for 119 min")),
        (vec![says("idle")], 120 * MINUTE, Status::Offline, Some("no signal for 2 h")),
        (vec![says("idle")], 48 * 60 * MINUTE, Status::Offline, Some("no signal for 2 days")),
        (vec![("heartbeat", json!({"status": "working"}))], 0, Status::Working, None),
        (vec![beat], 0, Status::Idle, None),
    ];
    for (events, now, status, note) in cases {
        let assessment = assess(&agent_after(&events), Timestamp(now));
        assert_eq!(assessment.status, status, "{events:?} at {now}");
        assert_eq!(assessment.note.as_deref(), note, "{events:?} at {now}");
    }
}

#[test]
fn an_open_approval_outranks_silence_and_errors() {
    let mut agent = agent_after(&[("error", json!({}))]);
    agent.open_calls = Some(Latest { seq: 2, value: OpenCalls { total: 1, awaiting_approval: 1 } });
    assert_eq!(assess(&agent, Timestamp(60 * MINUTE)).status, Status::Waiting);
}

#[test]
fn a_todo_keeps_its_subject_through_updates_that_leave_it_out() {
    let started = ("task_update", json!({"task_id": 7, "subject": "Fix login", "status": "in_progress"}));
    let progress = ("task_update", json!({"task_id": 7, "progress": 0.5}));
    assert_eq!(state_after(&[started.clone(), progress]).current_todo("a"), Some("Fix login"));
    for status in ["completed", "cancelled"] {
        let end = ("task_update", json!({"task_id": 7, "status": status}));
        assert_eq!(state_after(&[started.clone(), end]).current_todo("a"), None);
    }
}

#[test]
fn a_terminal_that_falls_silent_in_a_turn_has_no_signal_though_its_process_lives() {
    let note = |origin, minutes| {
        let agent = with_session(agent_after(&[says("working")]), origin, Link::Live);
        assess(&agent, Timestamp(minutes * MINUTE)).note
    };
    assert_eq!(note(Origin::Terminal, 10).as_deref(), Some("no signal for 10 min"));
    assert_eq!(note(Origin::Local, 10).as_deref(), Some("silent for over 10 min in a turn"));
    assert_eq!(note(Origin::Local, 9).as_deref(), Some("quiet for 9 min"));
}

fn random_events(random: &mut Rng) -> Vec<Event> {
    let one = |random: &mut Rng| match random.u8(..8) {
        0 => says("working"),
        1 => says("idle"),
        2 => says("stuck"),
        3 => says("offline"),
        4 => ("error", json!({"message": random.u8(..)})),
        5 => ("metric", json!({"tokens_in": random.u8(..)})),
        6 => ("task_update", json!({"task_id": random.u8(..2), "subject": random.u8(..)})),
        _ => ("heartbeat", json!({})),
    };
    (0..random.usize(1..10)).map(|_| one(random)).collect()
}

#[test]
fn records_in_any_order_and_with_repeats_give_one_state() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let events = random_events(&mut random);
        let mut shuffled: Vec<_> = events.iter().zip(1..).map(|(data, seq)| event(seq, data)).collect();
        shuffled.extend_from_within(..random.usize(..=events.len()));
        random.shuffle(&mut shuffled);
        assert_eq!(fold(shuffled), state_after(&events), "seed {seed}");
    }
}

#[test]
fn an_assessment_holds_until_the_time_that_it_names() {
    const YEAR: i64 = 365 * Timestamp::DAY;
    for seed in 0..1_000 {
        let mut random = Rng::with_seed(seed);
        let origin = random.choice([Origin::Local, Origin::Terminal]).unwrap();
        let link = random.choice([Link::Live, Link::Unknown]).unwrap();
        let agent = with_session(agent_after(&random_events(&mut random)), origin, link);
        let horizon = random.choice([15 * MINUTE, 3 * Timestamp::DAY]).unwrap();
        let now = random.i64(0..horizon);

        let assessment = assess(&agent, Timestamp(now));
        let until = assessment.changes_at.map_or(YEAR, |at| at.0);
        assert!(until > now, "seed {seed}: a wake-up in the past would spin");
        let later = assess(&agent, Timestamp(until - 1));
        assert_eq!(later.status, assessment.status, "seed {seed}");
        assert_eq!(later.note, assessment.note, "seed {seed}");
    }
}
