//! Where the pane is, who may see it, and what has the keyboard.

use autopilot_app::samples::{REVIEWED_TASK, SampleHub, reviewed_task};
use autopilot_model::Launch;
use autopilot_model::screens::ScreenKind;
use autopilot_protocol::access::{Role, User};
use autopilot_protocol::client::{Reply, Request, ReviewRequest};
use autopilot_protocol::review::ReviewEdit;
use kittest::{NodeT, Queryable};
use wgpui::{Environment, Key};

use super::support::Reviewer;
use crate::requests;
use crate::tasks::{PHONE, WIDE, Workspace};

#[test]
fn a_closed_pane_runs_no_git_and_opening_it_looks_once() {
    let mut reviewer = Reviewer::start(reviewed_task(), Launch::default(), WIDE);
    assert!(reviewer.requests().iter().all(|request| matches!(request, ReviewRequest::Review(_))));

    reviewer.press_button("Changes");
    reviewer.app().wait(600 * crate::SECOND);

    assert!(reviewer.shows("File src/cart.js, 3 added, 2 removed"));
    let requests = reviewer.requests();
    let count =
        |is_such: fn(&ReviewRequest) -> bool| requests.iter().filter(|request| is_such(request)).count();
    assert_eq!(count(|request| matches!(request, ReviewRequest::Edit(_, ReviewEdit::Refresh))), 1);
    assert_eq!(count(|request| matches!(request, ReviewRequest::Changes(..))), 1);
    assert_eq!(
        count(|request| matches!(request, ReviewRequest::Diff(_))),
        2,
        "a folded file and a mode have none"
    );
    assert_eq!(requests.len(), 4);
}

#[test]
fn the_pane_its_layout_and_the_range_are_remembered() {
    let mut reviewer = Reviewer::start(reviewed_task(), Launch::default(), WIDE);
    reviewer.app().shortcut('g');
    reviewer.app().type_text("s3");
    let stored = reviewer.workspace.stored();

    let reviewer = Reviewer::start(reviewed_task(), Launch { stored, ..Launch::default() }, WIDE);

    assert!(reviewer.shows("You have not finished a review yet"));
    assert_eq!(reviewer.bounds_of("removed line 40").y, reviewer.bounds_of("added line 40").y);
}

#[test]
fn letters_are_commands_in_the_pane_and_text_in_the_composer() {
    let mut reviewer = Reviewer::open();
    reviewer.press(Key::Escape);
    reviewer.keys("vUq");
    assert_eq!(reviewer.field().as_deref(), Some("vUq"));
    assert_eq!(reviewer.edits(), []);

    reviewer.click("let sum = 0;");
    reviewer.keys("v");
    assert!(matches!(reviewer.edits()[..], [ReviewEdit::MarkViewed { .. }]));

    reviewer.keys("q");
    assert!(!reviewer.shows("Changes pane"));
    assert_eq!(reviewer.field().as_deref(), Some("vUq"), "the composer has the keyboard again");
}

#[test]
fn a_phone_has_tabs_and_every_button_is_large_enough_for_a_finger() {
    let mut reviewer = Reviewer::start(reviewed_task(), Launch::default(), PHONE);
    assert!(reviewer.shows("The total now rounds once") && !reviewer.shows("Changes pane"));

    reviewer.click("Changes tab");
    reviewer.click("Comment on line 38");

    assert!(!reviewer.shows("The total now rounds once"));
    let list = reviewer.list();
    for button in reviewer.app().root().get_all_by_role(wgpui::Role::Button) {
        let bounds = button.bounds();
        let is_cut_off = bounds.bottom() == list.bottom() || bounds.is_empty();
        // A line is not that tall, so its comment can be moved instead.
        let is_line = button.accesskit_node().label().is_some_and(|label| label.starts_with("Comment on"));
        assert!(
            is_cut_off || is_line || bounds.height >= 44.0 && bounds.width >= 44.0,
            "{button:?} has {bounds:?}"
        );
        assert!(bounds.right() <= PHONE.width);
    }
    reviewer.click("Back to tasks");
    assert_eq!(reviewer.workspace.model().screens.current().kind(), ScreenKind::Tasks);
}

#[test]
fn a_window_that_narrows_gives_the_conversation_the_room() {
    let mut reviewer = Reviewer::open();
    for (viewport, shows_pane) in [(PHONE, false), (WIDE, true)] {
        reviewer.app().ui.set_environment(Environment::new(viewport));
        reviewer.app().draw();
        assert!(reviewer.shows("The total now rounds once"));
        assert_eq!(reviewer.shows("Changes pane"), shows_pane);
    }
}

#[test]
fn a_task_with_no_checkout_and_a_viewer_are_told_why_and_ask_for_nothing() {
    let (hub, _) = reviewed_task();
    for (hub, role, words) in [
        (SampleHub::busy(), Role::Operator, "No checkout is known"),
        (hub, Role::Viewer, "Changes need an operator's key"),
    ] {
        let mut workspace = Workspace::open(hub, WIDE);
        workspace.app.send(Reply::User(User { role: Some(role), ..User::default() }).into());
        requests(&mut workspace.app);

        workspace.app.shortcut('g');

        assert!(workspace.app.shows(words));
        assert!(!requests(&mut workspace.app).iter().any(|request| matches!(request, Request::Review(..))));
    }
}

#[test]
fn each_task_keeps_its_range() {
    let mut reviewer = Reviewer::open();
    let review = reviewer.checkout.review.clone();
    reviewer.workspace.hub.track(1, &review);
    reviewer.workspace.sync();
    reviewer.click("Last turn");

    reviewer.open_task(1);
    assert!(reviewer.shows("File src/cart.js") && !reviewer.shows("Turn 1: Fix rounding"));
    reviewer.requests();
    reviewer.open_task(REVIEWED_TASK);

    assert!(reviewer.shows("Turn 1: Fix rounding"));
    assert!(matches!(reviewer.requests()[..], [ReviewRequest::Edit(_, ReviewEdit::Refresh)]));
}

#[test]
fn a_click_on_the_panes_own_controls_leaves_it_the_keyboard() {
    let mut reviewer = Reviewer::open();
    for control in ["Last turn", "Side by side", "Commit…"] {
        reviewer.click("Message");
        reviewer.click(control);
        if reviewer.shows("Commit message") {
            reviewer.press(Key::Escape);
        }
        assert_eq!(reviewer.field(), None, "after {control}");
    }
}
