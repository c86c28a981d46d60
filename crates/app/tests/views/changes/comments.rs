//! Comments on lines.

use autopilot_app::samples::{REVIEWED_TASK, SampleFile, reviewed_task};
use autopilot_model::Launch;
use autopilot_protocol::review::{Comment, Feedback, NewComment, ReviewEdit, Side};
use wgpui::Key;

use super::support::Reviewer;
use crate::tasks::{PHONE, WIDE};

fn added(reviewer: &mut Reviewer) -> Vec<(Side, u32, String)> {
    let added = |edit| match edit {
        ReviewEdit::AddComment(NewComment { side, line, text, .. }) => Some((side, line, text)),
        _ => None,
    };
    reviewer.edits().into_iter().filter_map(added).collect()
}

#[test]
fn comments_are_written_edited_deleted_and_sent_by_keyboard() {
    let mut reviewer = Reviewer::open();
    reviewer.keys("nnjjjcWhy not?");
    reviewer.press(Key::Enter);
    assert_eq!(added(&mut reviewer), [(Side::Old, 40, "Why not?".to_owned())]);

    reviewer.keys("jc Say.");
    reviewer.press(Key::Enter);
    assert!(reviewer.shows("Why not? Say.") && reviewer.field().is_none());

    reviewer.keys("jcSecond");
    reviewer.press(Key::Enter);
    assert!(reviewer.shows("Send 2 comments"));
    reviewer.keys("j");
    reviewer.press(Key::Delete);
    assert!(!reviewer.shows("Second") && reviewer.shows("Send 1 comment"));
    reviewer.edits();

    reviewer.chord(Key::Character('s'));
    let tree = reviewer.checkout.standing().span.to.clone();
    assert_eq!(reviewer.edits(), [ReviewEdit::Send(Feedback::Comments { tree })]);
    assert!(!reviewer.shows("Why not?") && !reviewer.shows("Send 1 comment"));
}

#[test]
fn a_deleted_comment_can_be_brought_back() {
    let mut reviewer = Reviewer::open();
    reviewer.keys("nnjjjcWhy not?");
    reviewer.press(Key::Enter);
    reviewer.keys("j");
    reviewer.press(Key::Delete);
    reviewer.edits();

    reviewer.click("Bring it back");

    assert_eq!(added(&mut reviewer), [(Side::Old, 40, "Why not?".to_owned())]);
    assert!(!reviewer.shows("Bring it back"));
}

#[test]
fn a_double_click_sends_once() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on line 38");
    reviewer.keys("Hm");
    reviewer.click("Add comment");
    reviewer.edits();

    reviewer.app().click("Send 1 comment");
    reviewer.app().click("Send 1 comment");

    assert_eq!(reviewer.edits().len(), 1);
}

#[test]
fn a_half_written_comment_outlasts_a_refresh_another_task_a_refusal_and_a_restart() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on added line 43");
    reviewer.keys("Use the");

    reviewer.change_files(|files| {
        files[1] = SampleFile::new("src/cart.js", "@@ 1 1\n+first\n+  return round(sum, \"EUR\");\n+last\n");
    });
    reviewer.keys(" cart's");
    let field = reviewer.bounds_of("Your comment");
    assert!(reviewer.bounds_of("return round").y < field.y && field.y < reviewer.bounds_of("last").y);

    reviewer.open_task(1);
    reviewer.open_task(REVIEWED_TASK);
    reviewer.checkout.refusal = Some("This task has 200 comments. Send them first.".to_owned());
    reviewer.click("Add comment");
    assert!(reviewer.shows("Send them first.") && reviewer.shows("1 comment not added"));

    reviewer.click("Your comment");
    reviewer.app().type_text("!");
    let launch = Launch { stored: reviewer.workspace.stored(), ..Launch::default() };
    let mut reviewer = Reviewer::start(reviewed_task(), launch, WIDE).with_pane();
    reviewer.click("Add comment");
    assert_eq!(added(&mut reviewer), [(Side::New, 43, "Use the cart's!".to_owned())]);
}

#[test]
fn escape_keeps_what_was_written_and_drops_an_empty_field() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on line 38");
    reviewer.press(Key::Escape);
    assert!(!reviewer.shows("Your comment"));

    reviewer.keys("cLater");
    reviewer.press(Key::Escape);
    assert_eq!(reviewer.field(), None);
    reviewer.keys("c");
    assert_eq!(reviewer.field().as_deref(), Some("Later"));
}

#[test]
fn a_comment_whose_line_does_not_show_still_does_with_its_quote() {
    let mut reviewer = Reviewer::of_files(vec![SampleFile::new("a.js", "@@ 1 1\n+one\n")]);
    let comment = |id, path: &str, line, quote: &str| Comment {
        id,
        text: format!("Comment number {id}"),
        path: path.to_owned(),
        side: Side::New,
        line,
        quote: quote.to_owned(),
    };
    reviewer.checkout.comments = vec![
        comment(1, "a.js", None, "gone();"),
        comment(2, "a.js", Some(90), "far();"),
        comment(3, "b.js", Some(1), "other();"),
    ];
    reviewer.checkout.review.comment_count = 3;
    reviewer.publish();

    for words in [
        "On a line that is gone",
        "gone();",
        "On line 90",
        "far();",
        "not among these changes",
        "Comment number 3",
    ] {
        assert!(reviewer.shows(words), "{words}");
    }
}

#[test]
fn on_a_phone_a_comment_that_missed_its_line_is_moved() {
    let mut reviewer = Reviewer::open_in(PHONE);
    reviewer.click("Comment on line 39");
    reviewer.keys("Here");
    reviewer.click("Move down a line");
    reviewer.click("Move down a line");
    reviewer.click("Move up a line");
    reviewer.click("Add comment");
    assert_eq!(added(&mut reviewer), [(Side::Old, 40, "Here".to_owned())]);
}

#[test]
fn a_refresh_never_pushes_the_field_from_under_the_users_fingers() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on added line 43");
    reviewer.keys("Half");

    reviewer.change_files(|files| _ = files.splice(..0, (0..5).map(SampleFile::numbered)));
    reviewer.keys(" and half");

    assert_eq!(reviewer.field().as_deref(), Some("Half and half"));
}

#[test]
fn a_comment_keeps_the_keyboard_while_the_window_is_resized() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on line 38");
    for (viewport, typed) in [(wgpui::Size::new(900.0, 700.0), "Why"), (WIDE, " not?")] {
        reviewer.app().ui.set_environment(wgpui::Environment::new(viewport));
        reviewer.app().draw();
        reviewer.keys(typed);
    }
    reviewer.press(Key::Enter);
    assert_eq!(added(&mut reviewer)[0].2, "Why not?");
}

#[test]
fn a_comment_that_was_left_does_not_take_the_composers_place_in_a_narrower_window() {
    let mut reviewer = Reviewer::open();
    reviewer.click("Comment on line 38");
    reviewer.keys("Why");
    reviewer.click("Message");
    reviewer.keys("Go");
    reviewer.app().ui.set_environment(wgpui::Environment::new(wgpui::Size::new(900.0, 700.0)));
    reviewer.app().draw();
    reviewer.keys(" on");
    assert_eq!(reviewer.field().as_deref(), Some("Go on"));
}
