use std::time::Duration;

use autopilot_domain::call::Lifecycle;
use autopilot_domain::journal::Journal;
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::{Decision, Outcome};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::Record;
use autopilot_protocol::room_state::OpenCalls;
use fastrand::Rng;
use serde_json::json;

fn report(state: CallState) -> CallReport {
    CallReport { state: Some(state), ..CallReport::default() }
}

fn request() -> CallReport {
    CallReport { approval: Some(Box::default()), ..report(CallState::AwaitingApproval) }
}

fn allowed() -> CallReport {
    let decision = Decision::new("request", Outcome::Allowed, Timestamp(0));
    CallReport { decision: Some(decision), ..report(CallState::Running) }
}

/// Each report comes a second after the one before.
fn at(order: u64) -> Timestamp {
    Timestamp(0) + Duration::from_secs(order)
}

fn fold(reports: &[CallReport]) -> Lifecycle {
    let mut lifecycle = Lifecycle::default();
    for (report, order) in reports.iter().zip(1..) {
        lifecycle.apply(order, at(order), report);
    }
    lifecycle
}

#[test]
fn the_first_outcome_stands_and_else_a_cancellation_and_else_the_latest_state() {
    use CallState::{AwaitingApproval, Cancelled, Completed, Denied, Failed, Lost, Pending, Running};
    let cases: [(&[CallState], CallState); 9] = [
        (&[], Running),
        (&[Pending, Running, AwaitingApproval], AwaitingApproval),
        (&[Running, Cancelled, Running], Cancelled),
        (&[Cancelled, Completed], Completed),
        (&[Failed, Completed, Running], Failed),
        (&[Denied, Cancelled], Denied),
        (&[Running, Lost, Running], Lost),
        (&[Lost, Cancelled, Lost], Cancelled),
        (&[Lost, Completed, Lost], Completed),
    ];
    for (states, expected) in cases {
        let reports: Vec<_> = states.iter().copied().map(report).collect();
        assert_eq!(fold(&reports).state(), expected, "{states:?}");
    }
}

#[test]
fn the_end_of_a_run_leaves_a_call_lost_until_its_outcome_comes() {
    let mut lifecycle = fold(&[report(CallState::Running)]);
    assert!(lifecycle.end_with_run());
    lifecycle.apply(2, at(2), &report(CallState::Running));
    assert_eq!(lifecycle.state(), CallState::Lost);

    lifecycle.apply(3, at(3), &report(CallState::Completed));
    assert!(!lifecycle.end_with_run());
    assert_eq!(lifecycle.state(), CallState::Completed);
}

#[test]
fn a_later_report_changes_neither_the_name_nor_the_arguments_that_were_asked_for() {
    let name = Some("tool".to_owned());
    let asked = fold(&[CallReport { name: name.clone(), ..request() }]);
    let stored = Lifecycle::resume(asked.state(), 1, asked.approval_order());
    let later = CallReport { name, input: Some(json!({})), ..report(CallState::Running) };
    for mut lifecycle in [asked, stored] {
        let accepted = lifecycle.apply(2, at(2), &later);
        assert!(!accepted.name);
        assert!(!accepted.input);
        assert!(accepted.state);
    }
}

#[test]
fn a_duration_leaves_out_the_wait_for_a_person() {
    let reports = [report(CallState::Running), request(), allowed(), report(CallState::Completed)];
    assert_eq!(fold(&reports[..3]).running_since(), Some(at(3)));
    assert_eq!(fold(&reports[..3]).duration(), None);
    assert_eq!(fold(&reports).duration(), Some(Duration::from_secs(1)));
}

#[test]
fn the_duration_that_the_runner_measured_stands() {
    let completed = CallReport { duration_ms: Some(7), ..report(CallState::Completed) };
    assert_eq!(fold(&[report(CallState::Running), completed]).duration(), Some(Duration::from_millis(7)));
}

#[test]
fn open_calls_include_those_that_wait() {
    let mut journal = Journal::new("room", "agent", Masking::On);
    let mut open_after = |id: String, state| {
        journal.append(AgentUpdate::Call(Box::new(CallReport { id, ..report(state) })), Timestamp(0));
        let Some(Record::ToolCall { call }) = journal.take().pop() else { panic!("no call was recorded") };
        call.open_calls
    };

    let counts = CallState::ALL.map(|state| open_after(format!("{state:?}"), state));
    assert_eq!(counts.last(), Some(&OpenCalls { total: 3, awaiting_approval: 1 }));
    let answered = open_after(format!("{:?}", CallState::AwaitingApproval), CallState::Completed);
    assert_eq!(answered, OpenCalls { total: 2, awaiting_approval: 0 });
}

fn random_reports(random: &mut Rng) -> Vec<CallReport> {
    let one = |random: &mut Rng| CallReport {
        state: random.choice(CallState::ALL).filter(|_| random.u8(..4) > 0),
        name: random.bool().then(String::new),
        input: random.bool().then(|| json!({})),
        diffs: random.bool().then(Vec::new),
        duration_ms: random.bool().then(|| random.u64(..100)),
        ..random.choice([request(), allowed(), CallReport::default()]).expect("there are three")
    };
    (0..random.usize(1..8)).map(|_| one(random)).collect()
}

#[test]
fn reports_in_any_order_and_with_repeats_give_one_lifecycle() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let reports = random_reports(&mut random);
        let mut shuffled: Vec<_> = reports.iter().zip(1..).collect();
        shuffled.extend_from_within(..random.usize(..=reports.len()));
        random.shuffle(&mut shuffled);

        let mut lifecycle = Lifecycle::default();
        for (report, order) in shuffled {
            lifecycle.apply(order, at(order), report);
        }
        assert_eq!(lifecycle, fold(&reports), "seed {seed}");
    }
}

#[test]
fn a_stored_row_accepts_what_a_card_accepts() {
    for seed in 0..500 {
        let mut card = Lifecycle::default();
        let mut state_order = 0;
        for (report, order) in random_reports(&mut Rng::with_seed(seed)).iter().zip(1..) {
            let mut row = Lifecycle::resume(card.state(), state_order, card.approval_order());
            let by_row = row.apply(order, at(order), report);
            let by_card = card.apply(order, at(order), report);
            assert_eq!(by_row.input, by_card.input, "seed {seed}");
            assert_eq!(by_row.state, by_card.state, "seed {seed}");
            if by_card.state {
                state_order = order;
            }
        }
    }
}
