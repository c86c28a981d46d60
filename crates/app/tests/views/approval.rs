//! Requests must be answered on purpose, and only after all of them could be read.

use std::time::Duration;

use autopilot_app::theme::DARK;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::client::{Request, RoomEvent};
use kittest::{NodeT, Queryable};
use serde_json::{Value, json};
use wgpui::{Input, Key, KeyPress, Modifiers, PointerKind, Size};

use crate::room::Team;
use crate::{SECOND, hub_unreachable, requests};

const KEYSTROKE: Duration = Duration::from_millis(60);

impl Team {
    fn call(&mut self, call_seq: u64, mut call: Value) {
        self.seq += 1;
        let frame = json!({
            "room_id": "r", "seq": self.seq, "call_seq": call_seq, "agent": "claude",
            "created_at": Timestamp(0), "open_calls": {"total": 1, "awaiting_approval": 1},
            "id": call_seq.to_string(), "name": "Bash",
        });
        call.as_object_mut().unwrap().extend(frame.as_object().unwrap().clone());
        self.receive(RoomEvent::Record(
            serde_json::from_value(json!({"type": "tool_call", "call": call})).unwrap(),
        ));
    }

    fn ask(&mut self, call_seq: u64, input: &Value) {
        let choices = json!([
            {"id": "yes", "kind": "allow_once", "label": "Yes"},
            {"id": "no", "kind": "deny", "label": "No"},
            {"id": "ever", "kind": "allow_always", "label": "Do not ask again for make"},
        ]);
        self.call(
            call_seq,
            json!({
                "state": "awaiting_approval",
                "approval": {
                    "id": format!("r{call_seq}"), "input": input, "folder": "/work/shop",
                    "choices": choices,
                },
            }),
        );
    }

    fn verdicts(&mut self) -> Vec<(String, Verdict)> {
        let decided = |request| {
            if let Request::Decide { approval, verdict, .. } = request {
                Some((approval, verdict))
            } else {
                None
            }
        };
        requests(&mut self.app).into_iter().filter_map(decided).collect()
    }
}

#[test]
fn a_request_that_no_rule_can_allow_says_why() {
    let mut team = Team::wide();
    let why = "No rule can allow this, because it has a pipe.";
    let approval = json!({
        "id": "r1", "input": {"command": "make | tail"}, "why_no_rule": why,
        "choices": [{"id": "yes", "kind": "allow_once", "label": "Yes"}],
    });
    team.call(1, json!({"state": "awaiting_approval", "approval": approval}));
    assert!(team.app.shows(why));
    assert!(!team.app.shows("Always allow"));
}

#[test]
fn a_request_that_appears_mid_sentence_takes_no_key() {
    let mut team = Team::wide();
    for (index, letter) in "try 1 more".chars().enumerate() {
        if index == 3 {
            team.ask(1, &json!({"command": "make"}));
        }
        team.app.type_text(&letter.to_string());
        team.app.wait(KEYSTROKE);
    }
    team.app.press(Key::Enter);
    let sent = requests(&mut team.app);
    assert!(
        matches!(&sent[..], [.., Request::Send { message, .. }] if message.content == "try 1 more"),
        "{sent:?}"
    );
    assert!(team.app.shows("Allow once"));
    assert!(!sent.iter().any(|request| matches!(request, Request::Decide { .. })));
}

#[test]
fn typing_on_after_a_stray_tab_answers_nothing_but_the_keyboard_alone_can() {
    let mut team = Team::wide();
    team.ask(1, &json!({"command": "make"}));
    team.app.wait(SECOND);
    let back = KeyPress { key: Key::Tab, modifiers: Modifiers { shift: true, ..Modifiers::default() } };
    team.app.press(back);
    team.app.type_text(" yes");
    assert_eq!(team.app.ui.field_state().unwrap().value, " yes");
    assert_eq!(team.verdicts(), []);

    team.app.press(back);
    for _ in 0..3 {
        team.app.press(Key::Enter);
    }
    assert_eq!(
        team.verdicts().iter().map(|(_, verdict)| verdict.choice.as_str()).collect::<Vec<_>>(),
        ["yes"]
    );
}

#[test]
fn a_click_counts_only_on_a_button_that_has_stood_still() {
    let mut team = Team::wide();
    team.ask(1, &json!({"command": "make"}));
    team.app.click("Allow once");
    let spot = team.app.bounds_of("Allow once").center();
    team.app.input(Input::PointerPressed(spot, PointerKind::Mouse, Modifiers::default()));
    team.app.wait(SECOND);
    team.app.input(Input::PointerReleased(spot));
    assert_eq!(team.verdicts(), [], "it had only just appeared");

    team.event("lead", "error", &json!({"message": "a line above the card"}));
    team.app.click("Allow once");
    assert_eq!(team.verdicts(), [], "it had only just moved");

    // Another screen answers, and the next request takes exactly its place.
    team.ask(2, &json!({"command": "rm -r src"}));
    team.app.wait(SECOND);
    team.call(
        1,
        json!({
            "state": "denied",
            "decision": {
                "approval": "r1", "outcome": "denied", "by": "phone", "at": Timestamp(1_000),
                "note": "Not yet",
            },
        }),
    );
    team.app.click("Allow once");
    assert_eq!(team.verdicts(), []);
    assert!(team.app.shows("Denied by phone at"));
    assert!(team.app.shows("Not yet"));
    team.app.wait(SECOND);
    team.app.click("Always allow…");
    team.app.wait(SECOND);
    team.app.click("Do not ask again for make");
    assert!(
        matches!(&team.verdicts()[..], [(approval, verdict)] if approval == "r2" && verdict.choice == "ever")
    );
}

#[test]
fn all_of_a_long_command_shows_on_a_phone_with_the_buttons_in_view() {
    let mut team = Team::new(Size::new(360.0, 740.0));
    let command = format!("echo {} && rm -r build", "a".repeat(400));
    team.ask(1, &json!({"command": command}));
    let shown = team.app.ui.scene().texts().find(|text| text.paragraph.content() == command).unwrap();
    assert!(shown.origin.x + shown.paragraph.size().width <= 360.0);
    assert!(shown.origin.y > shown.clip.y);
    assert!(team.app.shows("/work/shop"));
    assert!(team.app.bounds_of("Allow once").right() <= 360.0);

    let heredoc: String = (1..=200).map(|line| format!("line {line}\n")).collect();
    team.ask(2, &json!({"command": format!("cat <<EOF\n{heredoc}EOF")}));
    assert!(team.app.shows("It is long (203 lines)"));
    assert!(team.app.shows("line 200\nEOF"));
    assert!(team.app.shows("Allow once"));
    for _ in 0..8 {
        team.app.scroll_at(wgpui::Point::new(180.0, 300.0), -470.0);
    }
    assert!(team.app.shows("cat <<EOF\nline 1\n"));
}

#[test]
fn hidden_characters_are_spelled_out_and_accents_are_not() {
    let mut team = Team::wide();
    team.ask(1, &json!({"command": "ls\u{202e}\u{200b}\u{a0}\u{e0041}\u{fe0f}\u{3164}\x1b[2K\re\u{301} 検"}));
    assert!(
        team.app.shows("ls\\u{202e}\\u{200b}\\u{a0}\\u{e0041}\\u{fe0f}\\u{3164}\\u{1b}[2K\\re\u{301} 検")
    );
    assert!(team.app.shows("It has 8 hidden characters"));
}

#[test]
fn a_denial_carries_its_reason_and_a_lost_answer_can_be_given_again() {
    let mut team = Team::wide();
    team.ask(1, &json!({"command": "make"}));
    team.app.wait(SECOND);
    team.app.click_at(team.app.root().get_by_label("Reason for denying").bounds().center());
    team.app.press(Key::Enter);
    team.app.type_text("too slow");
    assert_eq!(team.verdicts(), []);
    team.app.press(Key::Enter);
    assert!(
        matches!(&team.verdicts()[..], [(_, verdict)] if verdict.choice == "no" && verdict.reason == "too slow")
    );

    team.receive(RoomEvent::Undecided("r1".to_owned(), hub_unreachable()));
    assert!(team.app.shows("Your answer may not have arrived. Cannot reach the hub."));
    team.app.wait(SECOND);
    team.app.click("Deny");
    assert_eq!(team.verdicts().len(), 1);
}

#[test]
fn a_shortcut_never_answers_even_on_the_focused_button() {
    let mut team = Team::wide();
    team.ask(1, &json!({"command": "make"}));
    team.app.wait(SECOND);
    let is_on_allow = |team: &Team| team.app.root().get_by_label("Allow once").accesskit_node().is_focused();
    for _ in 0..30 {
        if is_on_allow(&team) {
            break;
        }
        team.app
            .press(KeyPress { key: Key::Tab, modifiers: Modifiers { shift: true, ..Modifiers::default() } });
    }
    assert!(is_on_allow(&team));
    team.app.shortcut(' ');
    assert!(team.verdicts().is_empty());
    team.app.press(Key::Enter);
    assert_eq!(team.verdicts().len(), 1);
}

#[test]
fn what_a_request_leaves_out_is_said_above_its_buttons() {
    let write = json!([{"path": "a.md", "old": null, "new": "TODO", "line": 1}]);
    let edit = json!([{"path": "a.md", "old": "ten", "new": "twelve"}]);
    for (diffs, omissions, caution) in [
        (&write, json!([]), "what it holds now is lost"),
        (&edit, json!([]), "The lines around this edit"),
        (&write, json!(["a\u{202e}.md is too large."]), "a\\u{202e}.md is too large."),
    ] {
        let mut team = Team::wide();
        let choices = json!([{"id": "yes", "kind": "allow_once", "label": "Yes"}]);
        let approval =
            json!({"id": "r", "input": {}, "diffs": diffs, "omissions": omissions, "choices": choices});
        team.call(1, json!({"state": "awaiting_approval", "approval": approval}));
        assert!(team.app.bounds_of(caution).y < team.app.bounds_of("Allow once").y, "{caution}");
    }
}

#[test]
fn a_diff_does_not_stand_in_for_a_command_that_reads_the_same() {
    let mut team = Team::wide();
    let diffs = json!([{"path": "a.sh", "old": "rm -r src", "new": "rm -r src", "line": 1}]);
    let approval = json!({"id": "r", "input": {"command": "rm -r src"}, "diffs": diffs});
    team.call(1, json!({"state": "awaiting_approval", "approval": approval}));
    assert!(team.app.shows("rm -r src"));
}

fn is_filled(team: &Team, button: &str) -> bool {
    let bounds = team.app.bounds_of(button);
    let mut quads = team.app.ui.scene().layers.iter().flat_map(|layer| &layer.quads);
    quads.any(|quad| quad.fill == DARK.accent && quad.rect.contains(bounds.center()))
}

#[test]
fn an_answer_is_sent_only_once_every_question_has_one() {
    let mut team = Team::wide();
    let approval = json!({
        "id": "r",
        "choices": [
            {"id": "yes", "kind": "allow_once", "label": "Yes"}, {"id": "no", "kind": "deny", "label": "No"},
        ],
        "questions": [
            {"id": "0", "text": "Which currency?", "options": [{"value": "eur", "label": "Euro"}]},
            {"id": "1", "text": "Which size?", "options": [{"value": "l", "label": "Large"}]},
            {"id": "2", "text": "Anything else?", "allows_text": true, "is_optional": true},
        ],
    });
    team.call(1, json!({"state": "awaiting_approval", "approval": approval}));
    for (question, option) in [("Which currency?", "Euro"), ("Which size?", "Large")] {
        team.app.wait(SECOND);
        assert!(!is_filled(&team, "Send answer"));
        team.app.click("Send answer");
        assert_eq!(team.verdicts(), []);
        assert!(team.app.shows(&format!("Nothing was sent. Answer “{question}” first")));
        team.app.click(option);
    }
    assert!(!team.app.shows("Nothing was sent"));
    assert!(is_filled(&team, "Send answer"));
    team.app.wait(SECOND);
    team.app.click("Send answer");
    assert!(matches!(&team.verdicts()[..], [(_, verdict)] if verdict.answers.len() == 2));
}
