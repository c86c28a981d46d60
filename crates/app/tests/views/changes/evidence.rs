//! Checks, conflicts and the base, in the pane and in the task list.

use autopilot_protocol::review::{
    CheckOffer, CheckOrder, CheckOutcome, Conflict, Feedback, OperationOrder, ReviewEdit,
};
use wgpui::Key;

use super::support::Reviewer;

fn end_check(reviewer: &mut Reviewer, outcome: CheckOutcome) {
    reviewer.checkout.review.check.as_mut().unwrap().outcome = Some(outcome);
    reviewer.publish();
}

#[test]
fn the_repositorys_check_runs_only_once_its_exact_text_is_accepted() {
    let mut reviewer = Reviewer::open();
    let file_text = "check = \"npm test\" # \u{202e}\n".to_owned();
    let offer =
        CheckOffer { command: "npm test".to_owned(), file_text: file_text.clone(), is_accepted: false };
    reviewer.checkout.offer = Some(offer);

    reviewer.chord(Key::Character('o'));
    reviewer.press(Key::Enter);
    assert_eq!(reviewer.edits(), [], "Enter accepts nothing");
    assert!(reviewer.shows(r#"check = "npm test" # \u{202e}"#));

    reviewer.press_button("Accept this text and run its check");
    assert_eq!(
        reviewer.edits(),
        [ReviewEdit::StartCheck(CheckOrder { command: None, accepted_text: Some(file_text) })]
    );
}

#[test]
fn a_typed_check_shows_its_output_while_it_runs_and_can_be_stopped() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.output = "10%\r\x1b[32m99%\x1b[0m\n".to_owned();
    reviewer.chord(Key::Character('o'));
    reviewer.keys("make test");
    reviewer.press(Key::Enter);
    assert_eq!(
        reviewer.edits(),
        [ReviewEdit::StartCheck(CheckOrder { command: Some("make test".to_owned()), accepted_text: None })]
    );
    assert!(reviewer.shows("make test is running") && reviewer.shows("99%") && !reviewer.shows("10%"));

    reviewer.press_button("Copy the output");
    assert_eq!(reviewer.clipboard(), "99%");
    reviewer.press_button("Stop");
    assert_eq!(reviewer.edits(), [ReviewEdit::StopCheck]);
}

#[test]
fn a_result_belongs_to_its_files_and_a_failure_goes_to_the_agent_with_one_click() {
    let mut reviewer = Reviewer::open();
    reviewer
        .checkout
        .edit(ReviewEdit::StartCheck(CheckOrder { command: Some("make".to_owned()), accepted_text: None }));
    end_check(&mut reviewer, CheckOutcome::Failed { exit_code: Some(2) });
    assert!(
        reviewer.shows("make failed on these files") && reviewer.shows("5 added, 3 removed, check failed")
    );
    reviewer.click("Send to the agent");
    assert_eq!(reviewer.edits(), [ReviewEdit::Send(Feedback::Check)]);

    reviewer.checkout.review.check.as_mut().unwrap().is_stale = true;
    end_check(&mut reviewer, CheckOutcome::Passed);
    assert!(reviewer.shows("Stale: make passed, but files have changed") && reviewer.shows("check stale"));
    assert!(!reviewer.shows("on these files"));
}

#[test]
fn a_base_that_moved_is_one_click_away_unless_it_conflicts() {
    let mut reviewer = Reviewer::open();
    reviewer.checkout.standing().base.as_mut().unwrap().behind = 2;
    reviewer.publish();
    reviewer.click("Update from main");
    assert_eq!(reviewer.edits(), [ReviewEdit::Start { operation: OperationOrder::Update }]);

    reviewer.checkout.review.conflicts =
        vec![Conflict { task: None, name: "main".to_owned(), files: vec!["src/cart.js".to_owned()] }];
    reviewer.publish();
    assert!(reviewer.shows("Conflicts with main in src/cart.js") && reviewer.shows("3 removed, conflicts"));
    assert!(!reviewer.shows("Update from main"));
    reviewer.click("Ask the agent to resolve");
    assert_eq!(reviewer.edits(), [ReviewEdit::Send(Feedback::Conflict { task: None })]);
}
