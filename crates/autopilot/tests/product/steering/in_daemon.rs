//! Codex as it starts by default, with the sessions of all its terminals in one daemon.

use autopilot_protocol::queue::QueueState;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Steering;
use reqwest::Method;
use serde_json::{Value, json};

use super::desk::{Desk, OUTSIDE_TMUX, set_up_plainly};
use super::{STOPPED, it_can_be_continued_here, messages_and_stops_arrive};
use crate::support::agents::Program::Codex;
use crate::support::agents::{Tui, bash, codex_daemon, hang, say};
use crate::support::eventually;
use crate::support::hub::answer;
use crate::support::tmux::Pane;

const DAEMON: &str = "Codex's daemon";

/// With no hub to ask, the dialog for the request that follows `prompt` opens at once.
fn ask_only_in_the_terminal(desk: &mut Desk, prompt: &str) {
    desk.hub.process.kill();
    desk.tui.prompt(prompt);
    eventually("the dialog opens", || desk.tui.is_asking().then_some(()));
    desk.hub.restart(desk.user);
    desk.client.until_status("codex", Status::Waiting);
}

#[test]
fn it_takes_messages_and_stops_and_names_no_terminal() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    assert_eq!(desk.access().name.unwrap(), DAEMON);
    desk.until_told("Codex does not say which terminal shows it, and it goes on if that closes.");
    messages_and_stops_arrive(desk);
}

#[test]
fn it_needs_no_tmux_and_keeps_the_terminals_mode() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &OUTSIDE_TMUX);
    assert_eq!(desk.access().name.unwrap(), DAEMON);
    desk.think_long();
    answer(desk.hub.api.request(Method::POST, "/api/fleet/stop").json(&json!({})));
    desk.until_replied(STOPPED);
    desk.tui.pane.wait_for("Conversation interrupted");

    assert!(!model.last_conversation().contains("# Plan Mode"));
    desk.tui.pane.press_until("BTab", "it plans", || desk.tui.pane.shows("Plan mode"));
    desk.ask("Sweep", "I would sweep.");
    assert!(model.last_conversation().contains("# Plan Mode"));
    it_can_be_continued_here(desk);
}

#[test]
fn a_stop_closes_its_own_dialog_and_approves_nothing() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    model.script("Hang a sign", [vec![bash("touch sign")]]);
    ask_only_in_the_terminal(desk, "Hang a sign");

    desk.steer(Steering::Stop);
    desk.until_replied(STOPPED);
    eventually("the dialog closes", || (!desk.tui.is_asking()).then_some(()));
    desk.ask("Never mind", "No sign.");
    assert!(!desk.folder.join("sign").exists());
}

#[test]
fn the_terminal_that_started_it_gets_nothing_of_another_session() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    desk.think_long();
    let second = Tui::start(Codex, &model, &user, &desk.folder);
    second.prompt("Hello");
    desk.turn_to("codex-2", "Good day.");
    assert_eq!(desk.access().name.unwrap(), DAEMON);

    model.script("Ponder", [vec![say("Pondering.\n\n"), hang()]]);
    desk.client.write("Ponder");
    second.pane.wait_for("Pondering.");
    desk.client.until_status("codex-2", Status::Working);
    desk.steer(Steering::Stop);
    desk.client.until_shown(STOPPED);
    second.pane.wait_for("Conversation interrupted");
    model.script("Sweep", [vec![say("It is swept.")]]);
    desk.client.write("Sweep");
    second.pane.wait_for("It is swept.");

    assert!(model.is_hanging(), "the first goes on");
    let first = desk.tui.pane.screen();
    assert!(
        !["Ponder", "Sweep", "Conversation interrupted"].iter().any(|text| first.contains(text)),
        "{first}"
    );
}

#[test]
fn a_session_that_keeps_out_of_it_is_reached_in_its_own_terminal() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    let alone = Tui::start_codex_alone(&model, &user, &desk.folder);
    alone.prompt("Hello");
    desk.turn_to("codex-2", "Good day.");
    assert_eq!(desk.access().name.unwrap(), "tmux, pane 0:0.0");
    model.script("Sweep", [vec![say("It is swept.")]]);
    desk.client.write("Sweep");
    alone.pane.wait_for("It is swept.");

    alone.pane.kill();
    desk.client.until_shown("Its process ended without a word.");
    desk.client.until_status("codex-2", Status::Offline);
    desk.turn_to("codex", "Good day.");
    desk.ask("Are you there", "Still here.");
}

#[test]
fn a_turn_outlives_its_terminal_and_the_session_ends_once_it_is_idle() {
    let (model, user) = set_up_plainly(Codex);
    codex_daemon::shorten_its_wait(&user);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    model.script("Hang a sign", [vec![bash("touch sign")], vec![say("It hangs.\n\n"), hang()]]);
    desk.client.write("Hang a sign");
    desk.until_asking();
    desk.tui.pane.kill();

    desk.allow();
    eventually("the turn goes on", || model.is_hanging().then_some(()));
    assert!(desk.folder.join("sign").exists());
    desk.client.until_status("codex", Status::Working);
    desk.steer(Steering::Stop);
    desk.client.until_shown(STOPPED);
    desk.client.until_status("codex", Status::Offline);

    let resumed = Tui::resume(Codex, &model, &user, &desk.folder);
    resumed.prompt("Back again");
    desk.until_replied("Nothing more.");
    desk.ask("Sweep", "It is swept.");
    resumed.pane.wait_for("It is swept.");
}

#[test]
fn a_request_that_no_terminal_shows_waits_for_one_that_resumes_it() {
    let (model, user) = set_up_plainly(Codex);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    model.script("Hang a sign", [vec![bash("touch sign")], vec![say("It hangs.")]]);
    ask_only_in_the_terminal(desk, "Hang a sign");
    desk.tui.pane.kill();

    let resumed = Pane::start(&user, &desk.folder, &["codex", "resume", "--last"]);
    resumed.wait_for("Yes, proceed");
    resumed.press_until("Enter", "the dialog closes", || !resumed.shows("Yes, proceed"));
    desk.until_replied("It hangs.");
    assert!(desk.folder.join("sign").exists());
}

#[test]
fn a_message_waits_for_a_turn_that_another_hook_holds_open() {
    let (model, user) = set_up_plainly(Codex);
    let file = user.path(".codex/hooks.json");
    let mut settings: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let gate = json!({"type": "command", "command": "until test -e go; do sleep 0.1; done"});
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [gate]}));
    std::fs::write(file, settings.to_string()).unwrap();
    let desk = &mut Desk::start(Codex, &model, &user, &[]);

    model.script("Sweep", [vec![say("It is swept.")]]);
    desk.client.write("Sweep");
    desk.until_queued(QueueState::Waiting, Some("Its daemon has yet to end the last turn."));
    std::fs::write(desk.folder.join("go"), "").unwrap();
    desk.until_replied("It is swept.");
}

#[test]
fn hooks_that_are_installed_while_it_runs_hold_for_the_next_terminal() {
    let (model, user) = set_up_plainly(Codex);
    user.ok(&["hooks", "uninstall"]);
    drop(Tui::start(Codex, &model, &user, &user.path("shop")));
    user.ok(&["hooks", "install"]);
    let desk = &mut Desk::start(Codex, &model, &user, &[]);
    desk.ask("Sweep", "It is swept.");
}
