//! Messages and stops for the real programs, started plainly in terminals.

mod desk;
mod in_daemon;

use autopilot_protocol::queue::QueueState;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Origin, Steering};
use reqwest::Method;
use serde_json::json;

use self::desk::{Desk, OUTSIDE_TMUX, set_up};
use crate::support::agents::{Program, Tui, bash, for_each_program, say};
use crate::support::eventually;
use crate::support::hub::answer;

const STOPPED: &str = "Stopped from Autopilot.";
const BEHIND_REQUEST: &str = "It cannot be stopped while its terminal asks. Refuse the request there.";

for_each_program!(in_tmux, outside_tmux);

fn in_tmux(program: Program) {
    let (model, user) = set_up(program);
    let desk = &mut Desk::start(program, &model, &user, &[]);
    assert_eq!(desk.access().name.unwrap(), "tmux, pane 0:0.0");
    messages_and_stops_arrive(desk);
}

fn messages_and_stops_arrive(desk: &mut Desk) {
    an_idle_session_takes_several_lines_as_one_prompt(desk);
    text_stays_text(desk);
    half_typed_text_is_left_alone(desk);
    a_message_waits_for_the_turn_unless_it_is_sent_now(desk);
    a_stop_holds_the_queue_and_a_message_can_follow(desk);
    a_stop_approves_nothing(desk);
    a_second_session_gets_only_its_own_messages(desk);
}

fn an_idle_session_takes_several_lines_as_one_prompt(desk: &mut Desk) {
    let list = "Stock these:\n\n1. bolts\n2. nuts\n3. “washers”\n4. nails\n5. screws";
    desk.ask(list, "All stocked.");
    assert!(desk.model.last_conversation().contains(r"1. bolts\n2. nuts\n3. “washers”"));
    assert_eq!(desk.client.outline(), ["Hello", "Good day.", list, "All stocked."]);
}

fn text_stays_text(desk: &mut Desk) {
    desk.ask("/quit", "No quitting.");
    desk.ask("!touch bang", "No shell.");
    desk.ask("--help $(touch bang); see @motto.txt", "No option.");
    desk.model.script("Paste ends", [vec![say("No keys.")]]);
    desk.client.write("Paste ends\u{1b}[201~\r!touch  bang\u{3}\u{9b}201~");
    desk.until_replied("No keys.");
    assert!(!desk.folder.join("bang").exists());
    assert_eq!(desk.client.outline().len(), 12, "it has the earlier turns");
}

fn half_typed_text_is_left_alone(desk: &mut Desk) {
    desk.tui.pane.type_text("my own draft");
    desk.tui.pane.wait_for("my own draft");
    desk.model.script("Sweep", [vec![say("It is swept.")]]);
    desk.client.write("Sweep");
    if desk.program == Program::Gemini {
        desk.until_queued(QueueState::Waiting, Some("Something is half typed in its terminal."));
    } else {
        desk.until_replied("It is swept.");
    }
    assert!(desk.tui.pane.shows("my own draft"));
    desk.tui.pane.press("C-u");
    desk.until_replied("It is swept.");
    assert!(!desk.model.last_conversation().contains("my own draft"));
}

fn a_message_waits_for_the_turn_unless_it_is_sent_now(desk: &mut Desk) {
    desk.model.script("Hang a sign", [vec![bash("touch sign")]]);
    desk.model.script("Make it red", [vec![say("Red it is.")]]);
    desk.model.script("Then rest", [vec![say("Resting.")]]);
    desk.client.write("Hang a sign");
    desk.until_asking();
    desk.client.write("Then rest");
    desk.until_queued(QueueState::Waiting, None);
    desk.send_now("Make it red");
    desk.client.until("it is on its way", |client| {
        client
            .session()
            .queue
            .get(1)
            .is_none_or(|message| message.state == QueueState::Sent || message.remark.is_some())
    });
    // A program accepts a message a moment before its turn can see it, and not each gives a sign of that.
    if desk.program == Program::Opencode {
        eventually("it is in the session", || desk.tui.pane.shows("Make it red").then_some(()));
    }
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert!(!desk.folder.join("sign").exists());

    desk.allow();
    desk.until_replied("Resting.");
    let thread = desk.client.outline();
    let said = ["Make it red", "Red it is.", "Then rest"]
        .map(|text| thread.iter().filter(|line| *line == text).count());
    assert_eq!(said, [1, 1, 1], "{thread:#?}");
    assert!(thread.iter().any(|line| line.ends_with(" completed")), "{thread:#?}");
    let first_with = |text| desk.model.requests().iter().position(|request| request.text().contains(text));
    assert_eq!(first_with("Make it red"), first_with("touch sign"), "it came with the call's result");
}

fn a_stop_holds_the_queue_and_a_message_can_follow(desk: &mut Desk) {
    desk.think_long();
    desk.model.script("Be brief", [vec![say("In short, yes.")]]);
    desk.client.write("Be brief");
    desk.until_queued(QueueState::Waiting, None);
    desk.steer(Steering::Pause);
    desk.until_replied_with_queue(STOPPED);
    eventually("the program hangs up", || (!desk.model.is_hanging()).then_some(()));
    desk.until_queued(QueueState::Held, Some("You stopped the agent."));
    desk.steer(Steering::Resume);
    desk.until_replied("In short, yes.");
}

fn a_stop_approves_nothing(desk: &mut Desk) {
    desk.model.script("Take it down", [vec![bash("rm sign")]]);
    desk.client.write("Take it down");
    desk.until_asking();
    desk.steer(Steering::Stop);
    if desk.program == Program::Gemini {
        desk.client.until_shown(BEHIND_REQUEST);
        desk.tui.deny();
    }
    desk.client.until_status(desk.program.name(), Status::Idle);
    eventually("no dialog is left", || (!desk.tui.is_asking()).then_some(()));
    desk.ask("Leave it up", "It stays.");
    assert!(desk.folder.join("sign").exists());
}

fn a_second_session_gets_only_its_own_messages(desk: &mut Desk) {
    let second = Tui::start(desk.program, desk.model, desk.user, &desk.folder);
    second.prompt("Hello");
    let name = format!("{}-2", desk.program.name());
    desk.model.script("For the second", [vec![say("Second here.")]]);
    let message = json!({"sender": "tester", "to": name, "content": "For the second"});
    let path = format!("{}/messages", desk.room_path());
    eventually("the second takes messages", || {
        (answer(desk.hub.api.request(Method::POST, &path).json(&message)).0 == 201).then_some(())
    });
    second.pane.wait_for("Second here.");
    assert!(!desk.tui.pane.shows("For the second"));
}

fn outside_tmux(program: Program) {
    let (model, user) = set_up(program);
    let desk = &mut Desk::start(program, &model, &user, &OUTSIDE_TMUX);
    let tty = desk.tui.pane.tmux(&["display-message", "-p", "#{pane_tty}"]);
    assert_eq!(desk.access().name.unwrap(), format!("kitty on {}", tty.trim().trim_start_matches("/dev/")));
    match program {
        Program::Claude => {
            desk.until_told("Claude is told that your messages come from another session, and stops only");
            desk.ask("Sweep", "It is swept.");
            a_hook_stops_the_next_call(desk);
        }
        Program::Codex => {
            assert!(!user.run(&["doctor"]).stdout.contains("until you trust them"));
            desk.until_told("Outside tmux and without its daemon, Codex can be stopped only there.");
            desk.think_long();
            let stopped = desk.hub.api.request(Method::POST, "/api/fleet/stop").json(&json!({}));
            assert!(answer(stopped).1.to_string().contains("It runs in a terminal. Press Esc there."));
            desk.tui.stop();
            desk.until_told("After an interruption, Codex takes its next message only there");
            assert!(!desk.access().takes_messages);
        }
        Program::Gemini => {
            desk.until_told("Outside tmux, Gemini CLI takes messages only while it works.");
            assert!(!desk.access().takes_messages);
            the_hook_that_ends_a_turn_takes_a_message(desk);
            a_hook_stops_the_next_call(desk);
        }
        Program::Opencode => {
            desk.think_long();
            answer(desk.hub.api.request(Method::POST, "/api/fleet/stop").json(&json!({})));
            desk.until_replied(STOPPED);
        }
    }
    it_can_be_continued_here(desk);
}

fn the_hook_that_ends_a_turn_takes_a_message(desk: &mut Desk) {
    desk.model.script("Hang a sign", [vec![bash("touch sign")], vec![say("It hangs.")]]);
    desk.model.script("Then rest", [vec![say("Resting.")]]);
    desk.tui.prompt("Hang a sign");
    desk.until_asking();
    desk.client.until("it takes messages", |client| client.session().takes_messages());
    desk.client.write("Then rest");
    desk.until_queued(QueueState::Waiting, None);
    desk.allow();
    desk.until_replied("Resting.");
    assert_eq!(desk.client.outline().iter().filter(|line| line.contains("Then rest")).count(), 1);
}

fn a_hook_stops_the_next_call(desk: &mut Desk) {
    let gate = "touch waits; until test -e go; do sleep 0.1; done";
    std::fs::write(desk.folder.join("gate.sh"), gate).unwrap();
    desk.model.script(
        "Work on",
        [vec![bash("sh gate.sh")], vec![bash("touch more"), bash("touch most")], vec![say("All done.")]],
    );
    desk.tui.prompt("Work on");
    desk.until_asking();
    desk.allow();
    eventually("the command runs", || desk.folder.join("waits").exists().then_some(()));
    desk.steer(Steering::Stop);
    desk.client.until_shown("It stops at its next tool call.");
    std::fs::write(desk.folder.join("go"), "").unwrap();
    desk.until_replied(STOPPED);
    desk.tui.pane.wait_for("Stopped from Autopilot");
    assert_eq!(["more", "most"].map(|name| desk.folder.join(name).exists()), [false; 2]);
    assert_eq!(desk.client.outline().iter().filter(|line| *line == STOPPED).count(), 1);
}

fn it_can_be_continued_here(desk: &mut Desk) {
    desk.steer(Steering::ContinueHere);
    desk.client.until("the hub runs it", |client| {
        let session = client.session();
        (session.origin, session.link) == (Origin::Local, Link::Live)
    });
    desk.ask("Where were we", "At the greeting.");
    assert!(desk.model.last_conversation().contains("Good day."), "{:#?}", desk.client.outline());
    assert_eq!(desk.client.outline().iter().filter(|line| *line == "Good day.").count(), 1);
    assert_eq!(Vec::from_iter(desk.client.room().state.agents.keys()), [desk.program.name()]);
    rules_still_hold_in_the_terminal_that_was_left(desk);
    let records = answer(desk.hub.api.request(Method::GET, &format!("{}/messages", desk.room_path()))).1;
    assert_eq!(records.to_string().matches("Good day.").count(), 1, "its past is not told again: {records}");
}

fn rules_still_hold_in_the_terminal_that_was_left(desk: &mut Desk) {
    let rule = json!({"effect": "deny", "tool": "Bash", "pattern": "rm *", "repository": desk.folder});
    assert_eq!(
        answer(desk.hub.api.request(Method::PATCH, "/api/rules").json(&json!({"add": [rule]}))).0,
        200
    );
    desk.model.script("Clear out", [vec![bash("rm motto.txt")], vec![say("I may not.")]]);
    desk.tui.prompt("Clear out");
    desk.tui.pane.wait_for("I may not.");
    assert!(desk.folder.join("motto.txt").exists());
    desk.ask("Are you there", "Still here.");
}

#[test]
fn a_yes_in_the_terminal_overtakes_a_stop_that_waited_for_its_dialog() {
    let (model, user) = set_up(Program::Gemini);
    let desk = &mut Desk::start(Program::Gemini, &model, &user, &[]);
    model
        .script("Wait", [vec![bash("until test -e go; do sleep 0.1; done; touch done")], vec![say("Done.")]]);
    desk.client.write("Wait");
    desk.until_asking();
    desk.steer(Steering::Stop);
    desk.client.until_shown(BEHIND_REQUEST);
    desk.tui.allow();
    desk.client.until_shown("The stop was dropped, as the request was answered in the terminal.");

    std::fs::write(desk.folder.join("go"), "").unwrap();
    desk.until_replied("Done.");
    assert!(desk.folder.join("done").exists());
}

#[test]
fn typing_waits_for_a_dialog_that_no_hook_reports_and_for_a_hub_that_restarts() {
    let (model, user) = set_up(Program::Gemini);
    let desk = &mut Desk::start(Program::Gemini, &model, &user, &[]);
    desk.enter("/theme", |pane| pane.shows("Select Theme"));
    model.script("Sweep", [vec![say("It is swept.")]]);
    desk.client.write("Sweep");
    desk.until_queued(
        QueueState::Waiting,
        Some("Its terminal shows a dialog, or a screen that Autopilot cannot read."),
    );

    desk.hub.process.kill();
    desk.hub.restart(&user);
    desk.tui.pane.press("Escape");
    desk.until_replied("It is swept.");
    assert_eq!(model.last_conversation().matches("Sweep").count(), 1);
}

#[test]
fn a_conversation_that_has_taken_over_the_terminal_is_not_typed_to() {
    let (model, user) = set_up(Program::Codex);
    let desk = &mut Desk::start(Program::Codex, &model, &user, &[]);
    desk.think_long();
    desk.steer(Steering::Stop);
    desk.until_replied(STOPPED);
    desk.enter("/new", |pane| !pane.shows("Conversation interrupted"));
    desk.client.write("Sweep");
    desk.until_queued(QueueState::Waiting, Some("Its terminal seems to show another conversation."));
}

#[test]
fn a_message_is_taken_back_from_a_conversation_that_gemini_has_resumed() {
    let (model, user) = set_up(Program::Gemini);
    let desk = &mut Desk::start(Program::Gemini, &model, &user, &[]);
    desk.enter("/clear", |pane| !pane.shows("Good day."));
    desk.tui.prompt("Another topic");
    desk.tui.pane.wait_for("Nothing more.");
    desk.turn_to("gemini-2", "Nothing more.");
    desk.enter("/resume", |pane| pane.shows("Another topic (current)"));
    desk.tui.pane.press_until("Down", "the first is chosen", || desk.tui.pane.shows("❯ #2"));
    desk.tui.pane.press_until("Enter", "the first conversation shows", || desk.tui.pane.shows("Good day."));
    desk.client.write("Sweep");
    desk.until_queued(QueueState::Held, Some("Its terminal seems to show another conversation."));
    desk.tui.pane.wait_for("Autopilot took this back");
    assert!(!model.last_conversation().contains("Sweep"));
}

#[test]
fn a_message_does_not_take_opencode_out_of_planning() {
    let (model, user) = set_up(Program::Opencode);
    let desk = &mut Desk::start(Program::Opencode, &model, &user, &[]);
    desk.tui.pane.press_until("Tab", "it plans", || desk.tui.pane.shows("Plan · big"));
    desk.tui.prompt("Look around");
    desk.until_replied("Nothing more.");
    desk.ask("Sweep", "I would sweep.");
    eventually("both replies are the planner's", || {
        (desk.tui.pane.screen().matches("▣  Plan").count() == 2).then_some(())
    });
}

#[test]
fn only_an_operator_sends_or_stops() {
    let (model, user) = set_up(Program::Claude);
    let desk = &mut Desk::start(Program::Claude, &model, &user, &[]);
    desk.think_long();
    let room = desk.room_path();
    let requests = [
        (format!("{room}/messages"), json!({"sender": "tester", "to": "claude", "content": "Sweep"})),
        (format!("{room}/agents/claude"), json!({"action": "stop"})),
        (format!("{room}/agents/claude"), json!({"action": "pause"})),
        (format!("{room}/agents/claude/queue/1"), json!({})),
        ("/api/fleet/stop".to_owned(), json!({})),
    ];
    for role in ["viewer", "agent"] {
        let api = desk
            .hub
            .api
            .with_key(&desk.hub.api.post("/api/keys", &json!({"role": role, "name": role}))["key"]);
        for (path, body) in &requests {
            assert_eq!(answer(api.request(Method::POST, path).json(body)).0, 403, "{role} {path}");
        }
    }
    assert!(model.is_hanging());
}
