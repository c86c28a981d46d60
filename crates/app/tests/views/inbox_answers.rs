//! Answering in the inbox, beside its list.

use autopilot_app::samples::SampleHub;
use autopilot_protocol::client::Request;
use autopilot_protocol::room_state::Status;
use wgpui::{Key, KeyPress, Modifiers, Size};

use crate::tasks::{WIDE, Workspace};
use crate::{SECOND, requests};

const ACCEPT: KeyPress =
    KeyPress { key: Key::Enter, modifiers: Modifiers { command: true, shift: false, word: false } };

impl Workspace {
    fn in_inbox(hub: SampleHub) -> Self {
        let mut workspace = Self::open(hub, WIDE);
        workspace.app.shortcut('i');
        workspace.sync();
        workspace.app.wait(SECOND);
        workspace
    }

    /// Each request that was answered, with the choice.
    fn verdicts(&mut self) -> Vec<(String, String)> {
        let verdict = |request| match request {
            Request::Decide { approval, verdict, .. } => Some((approval, verdict.choice)),
            _ => None,
        };
        requests(&mut self.app).into_iter().filter_map(verdict).collect()
    }
}

/// Two to a task, with their ids.
fn asking(count: usize) -> (SampleHub, Vec<String>) {
    let mut hub = SampleHub::default();
    let ask = |number: usize| {
        if number.is_multiple_of(2) {
            hub.start(&format!("Task {number}"), "claude");
        }
        hub.ask(number / 2, &format!("echo {number}"))
    };
    let requests = (0..count).map(ask).collect();
    (hub, requests)
}

#[test]
fn ten_requests_take_ten_chords_and_none_is_answered_before_it_has_been_seen() {
    let (hub, ids) = asking(10);
    let mut workspace = Workspace::in_inbox(hub);
    for id in ids {
        workspace.app.press(ACCEPT);
        assert_eq!(workspace.verdicts(), [(id.clone(), "yes".to_owned())]);
        workspace.hub.settle(&id);
        workspace.receive(workspace.hub.lobby());
        workspace.app.press(ACCEPT);
        assert_eq!(workspace.verdicts(), [], "the next has only just come up");
        workspace.app.wait(SECOND);
    }
    assert_eq!(workspace.model().stores.inbox.items().len(), 0);
}

#[test]
fn typing_never_answers_and_a_written_reason_never_allows() {
    let (hub, ids) = asking(1);
    let mut workspace = Workspace::in_inbox(hub);
    workspace.app.type_text("y d ");
    workspace.app.type_text("a");
    workspace.app.type_text("not now");
    assert_eq!(workspace.verdicts(), []);
    workspace.app.press(ACCEPT);
    assert_eq!(workspace.verdicts(), [(ids[0].clone(), "no".to_owned())]);
}

#[test]
fn no_chord_answers_a_request_that_the_window_has_no_room_to_show() {
    let mut workspace = Workspace::open(asking(1).0, Size::new(900.0, 700.0));
    workspace.app.shortcut('i');
    workspace.sync();
    workspace.app.wait(SECOND);
    workspace.app.press(ACCEPT);
    assert_eq!(workspace.verdicts(), []);
}

#[test]
fn keys_meant_for_a_request_that_has_gone_reach_no_other() {
    let (hub, ids) = asking(2);
    let mut workspace = Workspace::in_inbox(hub);
    workspace.app.type_text("a");
    workspace.app.type_text("not ");
    workspace.hub.settle(&ids[0]);
    workspace.receive(workspace.hub.lobby());
    workspace.app.type_text("just like this");
    workspace.app.wait(SECOND);
    workspace.app.press(ACCEPT);
    assert_eq!(workspace.verdicts(), []);
    assert_eq!(workspace.model().stores.inbox.items().len(), 1, "it was not snoozed either");

    workspace.app.press(Key::Escape);
    workspace.app.wait(SECOND);
    workspace.app.press(ACCEPT);
    assert_eq!(workspace.verdicts(), [(ids[1].clone(), "yes".to_owned())]);
}

#[test]
fn a_chord_denies_the_selected_request_and_not_its_neighbour_in_the_same_task() {
    let (hub, ids) = asking(2);
    let mut workspace = Workspace::in_inbox(hub);
    workspace.app.press(Key::Down);
    workspace.app.wait(SECOND);
    workspace.app.shortcut('d');
    assert_eq!(workspace.verdicts(), [(ids[1].clone(), "no".to_owned())]);
}

#[test]
fn finished_work_shows_its_last_reply_and_takes_an_answer_without_being_cleared() {
    let mut hub = SampleHub::default();
    for title in ["First", "Second"] {
        let task = hub.start(title, "claude");
        hub.say(task, &format!("{title} is done."));
        hub.set_status(task, Status::Idle);
    }
    hub.start("Busy", "codex");
    let mut workspace = Workspace::in_inbox(hub);
    assert!(workspace.app.shows("First is done."));
    assert_eq!(workspace.model().stores.inbox.items().len(), 2);

    workspace.app.type_text("a");
    workspace.app.type_text("Add a test");
    workspace.app.press(Key::Enter);
    let sent = |request| {
        if let Request::Send { message, .. } = request { Some((message.to?, message.content)) } else { None }
    };
    let sent = Vec::from_iter(requests(&mut workspace.app).into_iter().filter_map(sent));
    assert_eq!(sent, [("claude-0".to_owned(), "Add a test".to_owned())]);
}
