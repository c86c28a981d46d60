use autopilot_protocol::checkout::{Snapshot, TakenCheckpoint};
use autopilot_protocol::review::{Coverage, ObjectId};
use autopilot_protocol::task::Turn;

use super::{Due, PromptMark, Taken, Timestamp, TurnRecord};

fn tree(digit: char) -> ObjectId {
    digit.to_string().repeat(40).parse().unwrap()
}

fn turn(number: u64, started_at: i64, ended_at: Option<i64>) -> Turn {
    Turn {
        number,
        prompt: None,
        prompt_seq: None,
        started_at: Timestamp(started_at),
        ended_at: ended_at.map(Timestamp),
        outcome: None,
        first_seq: 1,
        last_seq: ended_at.map(|_| 2),
    }
}

fn taken(at: i64, changed_at: Option<i64>) -> Taken {
    let quiet_ms = changed_at.map(|changed_at| at.abs_diff(changed_at));
    let checkpoint =
        TakenCheckpoint { snapshot: Snapshot::of_tree(tree('b')), previous: tree('a'), quiet_ms };
    Taken { checkpoint, asked_at: Timestamp(at), answered_at: Timestamp(at) }
}

fn prompt(sent_at: i64) -> PromptMark {
    PromptMark { sent_at: Timestamp(sent_at), files: None }
}

fn ending(turn: Turn, taken: &Taken, prompts: &[PromptMark]) -> TurnRecord {
    let record = TurnRecord::new(Some(Snapshot::of_tree(tree('a'))), Coverage::Exact);
    let due = Due { ending: Some((turn, record)), starting: None, previous: None, previous_changed_at: None };
    due.resolve(Some(taken), prompts).remove(0).1
}

fn starting(
    turn: Turn,
    taken: &Taken,
    prompts: &[PromptMark],
    previous_changed_at: Option<Timestamp>,
) -> Coverage {
    let due = Due { ending: None, starting: Some(turn), previous: None, previous_changed_at };
    due.resolve(Some(taken), prompts)[0].1.coverage
}

#[test]
fn a_first_checkpoint_is_late_if_a_file_changed_after_the_prompt_or_it_was_asked_for_long_after() {
    let open = || turn(1, 1_020, None);
    let prompts = [prompt(1_000)];
    assert_eq!(starting(open(), &taken(1_300, Some(900)), &prompts, None), Coverage::Exact);
    assert_eq!(starting(open(), &taken(1_300, Some(1_010)), &prompts, None), Coverage::LateStart);
    assert_eq!(starting(open(), &taken(20_000, None), &prompts, None), Coverage::LateStart);
    assert_eq!(
        starting(turn(1, 1_020, Some(2_000)), &taken(20_000, None), &prompts, None),
        Coverage::Missing
    );
}

#[test]
fn a_checkpoint_that_caught_the_next_turns_first_change_is_late_for_both_turns() {
    let prompts = [prompt(1_000), prompt(2_005)];
    let first = ending(turn(1, 1_020, Some(2_000)), &taken(2_050, Some(2_030)), &prompts);
    assert_eq!(first.coverage, Coverage::LateEnd);
    assert_eq!(
        starting(turn(2, 2_020, None), &taken(2_090, None), &prompts, first.changed_at),
        Coverage::LateStart
    );
}

#[test]
fn a_turn_whose_end_is_unknown_may_hold_later_changes() {
    let overtaken = Turn { ended_at: None, ..turn(1, 1_000, Some(0)) };
    assert_eq!(ending(overtaken, &taken(9_000, Some(5_000)), &[]).coverage, Coverage::LateEnd);
    assert_eq!(
        ending(turn(1, 1_000, Some(5_000)), &taken(9_000, Some(4_990)), &[]).coverage,
        Coverage::Exact
    );
}
