//! Taking back a turn, a file or a hunk.

use autopilot_app::samples::reviewed_task;
use autopilot_model::Launch;
use autopilot_protocol::review::{Access, Coverage, Lines, OperationOrder, OperationState, ReviewEdit};
use wgpui::Key;

use super::support::Reviewer;
use crate::tasks::WIDE;

fn start(operation: OperationOrder) -> ReviewEdit {
    ReviewEdit::Start { operation }
}

#[test]
fn a_turns_line_leads_to_its_changes() {
    let mut reviewer = Reviewer::start(reviewed_task(), Launch::default(), WIDE);
    reviewer.click("4 files changed in turn 1");
    assert!(reviewer.shows("Turn 1: Fix rounding in the cart") && reviewer.shows("File src/cart.js"));
}

#[test]
fn undoing_a_turn_lists_its_files_waits_for_the_agent_and_can_be_redone() {
    let mut reviewer = Reviewer::start(reviewed_task(), Launch::default(), WIDE);
    reviewer.press_button("Undo turn 1");
    reviewer.click("Include package-lock.json");
    reviewer.click("Include tools/release.sh");
    reviewer.click("Undo 2 files");
    let paths = Some(vec!["src/cart.js".to_owned(), "src/money/round.js".to_owned()]);
    assert_eq!(reviewer.edits(), [start(OperationOrder::UndoTurn { turn: Some(1), paths })]);

    reviewer.end_operation(OperationState::Waiting { task: "Tax table".to_owned() });
    assert!(reviewer.shows("The undo waits for “Tax table”"));
    reviewer.press_button("Cancel");
    assert_eq!(reviewer.edits(), [ReviewEdit::CancelOperation]);

    reviewer.checkout.review.redo = Some("turn 1".to_owned());
    reviewer.checkout.review.turns[0].is_undone = true;
    reviewer.end_operation(OperationState::Done { summary: "Undid turn 1.".to_owned() });
    assert!(reviewer.shows("Undid turn 1.") && !reviewer.shows("Undo turn 1"));
    reviewer.press_button("Redo");
    assert_eq!(reviewer.edits(), [start(OperationOrder::Redo)]);
}

#[test]
fn an_undo_names_the_files_even_when_all_are_ticked() {
    let mut reviewer = Reviewer::open();
    reviewer.run("Undo the last turn");
    reviewer.click("Undo 4 files");
    let edits = reviewer.edits();
    let [ReviewEdit::Start { operation: OperationOrder::UndoTurn { paths, .. } }] = &edits[..] else {
        panic!("{edits:?}")
    };
    assert_eq!(paths.as_ref().map(Vec::len), Some(4));
}

#[test]
fn prose_that_misses_its_field_sends_runs_and_changes_nothing() {
    for sentence in ["Use it", "Should it", "Could it", "remove it"] {
        let mut reviewer = Reviewer::open();
        reviewer.keys("nnj");
        reviewer.keys(sentence);
        let is_harmless = |edit: &ReviewEdit| matches!(edit, ReviewEdit::MarkViewed { .. });
        assert!(reviewer.edits().iter().all(is_harmless), "{sentence}");
        assert!(!reviewer.shows("Commit message"), "{sentence}");
    }
}

#[test]
fn a_turn_with_a_late_checkpoint_says_so_and_offers_no_undo() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.review.turns[0].coverage = Coverage::LateStart;
    reviewer.publish();
    assert!(reviewer.shows("Its first checkpoint was late") && !reviewer.shows("Undo turn"));

    reviewer.keys("2nn");
    reviewer.chord(Key::Backspace);
    assert!(!reviewer.shows("Undo"));
    assert_eq!(reviewer.edits(), []);
}

#[test]
fn the_key_takes_back_only_what_the_cursor_is_on() {
    let mut reviewer = Reviewer::open();
    reviewer.chord(Key::Backspace);
    assert_eq!(reviewer.edits(), [], "there is no cursor yet");

    reviewer.keys("nnj");
    reviewer.chord(Key::Backspace);
    let edits = reviewer.edits();
    let [ReviewEdit::Start { operation: OperationOrder::UndoHunk(hunk) }] = &edits[..] else {
        panic!("{edits:?}")
    };
    assert_eq!((hunk.path.as_str(), hunk.new), ("src/cart.js", Lines { start: 38, count: 7 }));

    reviewer.chord(Key::Backspace);
    assert_eq!(reviewer.edits(), [], "the cursor went with the hunk");

    reviewer.keys("]]]");
    reviewer.chord(Key::Backspace);
    let span = reviewer.checkout.standing().span.clone();
    assert_eq!(
        reviewer.edits(),
        [start(OperationOrder::UndoFiles { span, paths: vec!["src/money/round.js".to_owned()] })]
    );
}

#[test]
fn a_connector_that_allows_less_is_named_with_the_remedy() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.review.access = Some(Access::Read);
    reviewer.publish();
    assert!(reviewer.shows("--loosest-mode edits") && !reviewer.shows("Undo") && !reviewer.shows("Commit…"));

    reviewer.checkout.review.access = Some(Access::Edit);
    reviewer.publish();
    assert!(reviewer.shows("--loosest-mode any") && reviewer.shows("Undo turn 1"));
    reviewer.chord(Key::Character('p'));
    reviewer.press(Key::Enter);
    assert_eq!(reviewer.edits(), []);
}

#[test]
fn a_second_click_on_a_files_undo_is_sent_only_if_the_first_failed() {
    let mut reviewer = Reviewer::open();
    reviewer.press_button("Undo the changes to src/cart.js");
    assert_eq!(reviewer.edits().len(), 1);
    reviewer.end_operation(OperationState::Done { summary: "Undid it.".to_owned() });
    reviewer.press_button("Undo the changes to src/cart.js");
    assert_eq!(reviewer.edits(), []);

    reviewer.end_operation(OperationState::Failed { cause: "It is locked.".to_owned() });
    reviewer.press_button("Undo the changes to src/cart.js");
    assert_eq!(reviewer.edits().len(), 1);
}
