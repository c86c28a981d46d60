//! The scenario. Each turn has at most one request, since a denial ends the turn in some programs.

use autopilot_model::call::Call;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::op::{CallState, Diff};
use autopilot_protocol::room_state::{Status, known};
use serde_json::{Value, json};

use super::exceptions::Exception;
use super::stage::{ROOM, Stage, Subject, Way};
use crate::support::agents::{Model, Program, bash, edit, hang, read, say};
use crate::support::eventually;
use crate::support::hub::answer;

const FILES: [(&str, &[u8]); 7] = [
    ("motto.txt", b"Widgets for all\n"),
    ("price.txt", b"ten\n"),
    ("stock.js", b"console.log(6 * 7 + ' in stock')\n"),
    ("test.js", b"console.log('The sum is wrong'); process.exit(3)\n"),
    ("keep.txt", b"kept\n"),
    ("ledger/sales.txt", b"none\n"),
    ("docs/hours.txt", b"nine\n"),
];

pub(super) fn run(program: Program, way: Way) {
    let model = Model::start();
    let user = model.user_of(program);
    user.repository(ROOM, &FILES);
    let stage = &mut Stage::start(program, way, &model, &user);

    a_read_needs_no_answer(stage);
    an_edit_shows_its_diff_before_and_after(stage);
    a_command_shows_its_output(stage);
    a_failing_command_shows_its_exit_status(stage);
    a_denied_command_does_not_run(stage);
    tokens_are_counted_once(stage);
    a_resumed_conversation_goes_on(stage);
    tokens_are_counted_once(stage);
    // Tokens come first: a rule's reason or a stop can cut off a request, which a program may or may not count.
    deny_rules_hold(stage);
    allow_rules_hold(stage);
    a_stopped_turn_ends_and_another_can_follow(stage);
    the_export_replays_each_prompt_and_command_once(stage);
}

fn a_read_needs_no_answer(stage: &mut Stage) {
    let motto = stage.folder.join("motto.txt");
    stage.model.script("Read the motto", [vec![read(&motto)], vec![say("A fine motto.")]]);
    stage.prompt("Read the motto");
    stage.until_replied("A fine motto.");
    stage.card(Subject::File("motto.txt"), CallState::Completed);
    assert!(stage.model.last_conversation().contains("Widgets for all"));
}

fn an_edit_shows_its_diff_before_and_after(stage: &mut Stage) {
    const PRICE: Subject = Subject::Change("price.txt");
    script_edit(stage, "Raise the price", "price.txt", ["ten", "twelve"], "The price is up.");
    stage.prompt("Raise the price");
    let asking = stage.card(PRICE, CallState::AwaitingApproval);
    assert_eq!(changes(asking.diffs()), [("ten", "twelve")]);
    assert_eq!(stage.file("price.txt").unwrap(), "ten\n");

    stage.answer(ChoiceKind::AllowOnce);
    stage.until_replied("The price is up.");
    let done = stage.card(PRICE, CallState::Completed);
    assert_eq!(changes(done.diffs()), [("ten", "twelve")]);
    assert_answered_by_the_user(stage, &done);
    assert_eq!(stage.file("price.txt").unwrap(), "twelve\n");
    stage.until_reported("- Changed `price.txt`");
}

fn a_command_shows_its_output(stage: &mut Stage) {
    const COUNT: Subject = Subject::Command("node stock.js");
    stage.model.script("Count the stock", [vec![bash("node stock.js")], vec![say("There is plenty.")]]);
    stage.prompt("Count the stock");
    stage.card(COUNT, CallState::AwaitingApproval);
    stage.answer(ChoiceKind::AllowOnce);
    stage.until_replied("There is plenty.");
    stage.card(COUNT, CallState::Completed);
    stage.card_where(COUNT, "it has its output", |call| output(call).contains("42 in stock"));
}

fn a_failing_command_shows_its_exit_status(stage: &mut Stage) {
    const TEST: Subject = Subject::Command("node test.js");
    stage.model.script("Run the tests", [vec![bash("node test.js")], vec![say("They need work.")]]);
    stage.prompt("Run the tests");
    stage.answer(ChoiceKind::AllowOnce);
    stage.until_replied("They need work.");
    let ran = stage.card_where(TEST, "it has its output", |call| output(call).contains("The sum is wrong"));
    if stage.has(Exception::NoExitStatus) {
        assert_eq!(ran.output().exit_code, None);
        stage.client.until_shown("Gemini CLI gives no exit status");
        stage.until_reported("- Last test result unknown: `node test.js`");
    } else {
        stage.card(TEST, CallState::Failed);
        stage.card_where(TEST, "its exit status is 3", |call| call.output().exit_code == Some(3));
        stage.until_reported("- Last test failed: `node test.js`");
    }
}

fn a_denied_command_does_not_run(stage: &mut Stage) {
    const REMOVAL: Subject = Subject::Command("rm keep.txt");
    stage.model.script("Tidy up", [vec![bash("rm keep.txt")]]);
    stage.prompt("Tidy up");
    stage.answer(ChoiceKind::Deny);
    stage.until_status(Status::Idle);
    let denied = stage.card(REMOVAL, CallState::Denied);
    assert_answered_by_the_user(stage, &denied);
    assert_eq!(stage.file("keep.txt").unwrap(), "kept\n");
}

fn tokens_are_counted_once(stage: &mut Stage) {
    let counted = stage.model.requests();
    let [read, written] = [Model::TOKENS_IN, Model::TOKENS_OUT].map(|each| each * counted.len() as u64);
    let name = stage.program.name();
    stage.client.until(&format!("{written} tokens are counted"), |client| {
        known(&client.room().state.agents[name].tokens_out).is_some_and(|tokens| *tokens >= written)
    });
    // A report reads the ledger, which may take in the last request a moment later.
    let spent = eventually("the report has them", || {
        let spent = stage.user.run(&["report", ROOM, "--json"]).json()["agents"][0]["spent"].take();
        (spent["tokens_out"].as_u64()? >= written).then_some(spent)
    });
    assert_eq!([&spent["tokens_in"], &spent["tokens_out"]], [read, written]);
}

fn a_resumed_conversation_goes_on(stage: &mut Stage) {
    stage.model.script("Where were we", [vec![say("At the tidying.")]]);
    stage.end_and_resume();
    stage.prompt("Where were we");
    stage.until_replied("At the tidying.");
    assert!(stage.model.last_conversation().contains("A fine motto."), "it has the earlier turns");
    assert_eq!(Vec::from_iter(stage.client.room().state.agents.keys()), [stage.program.name()]);
}

fn deny_rules_hold(stage: &mut Stage) {
    add_rule(stage, "deny", "Bash", "mkdir *");
    stage.model.script("Build an annex", [vec![bash("mkdir annex")]]);
    stage.prompt("Build an annex");
    stage.card(Subject::Command("mkdir annex"), CallState::Denied);
    stage.until_status(Status::Idle);
    assert!(!stage.folder.join("annex").exists());

    add_rule(stage, "deny", "Edit", "ledger/**");
    script_edit(stage, "Inflate the sales", "ledger/sales.txt", ["none", "many"], "I may not.");
    stage.prompt("Inflate the sales");
    stage.card(Subject::File("sales.txt"), CallState::Denied);
    stage.until_status(Status::Idle);
    assert_eq!(stage.file("ledger/sales.txt").unwrap(), "none\n");
}

fn allow_rules_hold(stage: &mut Stage) {
    add_rule(stage, "allow", "Bash", "touch *");
    stage.model.script("Hang a sign", [vec![bash("touch sign")], vec![say("The sign is up.")]]);
    stage.prompt("Hang a sign");
    until_allowed_by_rule(stage, Subject::Command("touch sign"), "The sign is up.");
    assert!(stage.folder.join("sign").exists());

    add_rule(stage, "allow", "Edit", "docs/**");
    script_edit(stage, "Open earlier", "docs/hours.txt", ["nine", "eight"], "We open at eight.");
    stage.prompt("Open earlier");
    until_allowed_by_rule(stage, Subject::Change("hours.txt"), "We open at eight.");
    assert_eq!(stage.file("docs/hours.txt").unwrap(), "eight\n");
}

fn a_stopped_turn_ends_and_another_can_follow(stage: &mut Stage) {
    stage.model.script("Think long", [vec![say("One moment please.\n\n"), hang()]]);
    stage.model.script("Be brief", [vec![say("In short, yes.")]]);
    stage.prompt("Think long");
    eventually("the reply is under way", || stage.model.is_hanging().then_some(()));
    stage.until_status(Status::Working);
    stage.stop();
    eventually("the program hangs up", || (!stage.model.is_hanging()).then_some(()));
    stage.prompt("Be brief");
    stage.until_replied("In short, yes.");
}

fn the_export_replays_each_prompt_and_command_once(stage: &Stage) {
    let export = stage.user.ok(&["export", &stage.client.room().id.name]);
    std::fs::write(stage.user.path("room.jsonl"), export).unwrap();
    let replay = stage.user.run(&["replay", "room.jsonl", "--json"]).json();
    let entries = replay["threads"][0]["entries"].as_array().unwrap();

    let prompts = entries.iter().filter(|entry| entry["kind"] == "user").map(|entry| &entry["text"]);
    assert_eq!(Vec::from_iter(prompts), stage.prompts);
    let replies = entries.iter().filter(|entry| entry["text"] == "A fine motto.");
    assert_eq!(replies.count(), 1);
    for command in ["node stock.js", "node test.js", "rm keep.txt", "mkdir annex", "touch sign"] {
        let cards = entries.iter().filter(|entry| entry["input"]["command"] == command);
        assert_eq!(cards.count(), 1, "{command}");
    }
    let denied: Vec<&Value> = entries.iter().filter(|entry| entry["state"] == "denied").collect();
    assert_eq!(denied.len(), 3, "{denied:#?}");
}

/// The model reads the file first, as Claude demands.
fn script_edit(stage: &Stage, prompt: &str, path: &str, [old, new]: [&str; 2], reply: &str) {
    let path = stage.folder.join(path);
    stage.model.script(prompt, [vec![read(&path)], vec![edit(&path, old, new)], vec![say(reply)]]);
}

fn add_rule(stage: &Stage, effect: &str, tool: &str, pattern: &str) {
    let rule = json!({"effect": effect, "tool": tool, "pattern": pattern, "repository": stage.folder});
    let request = stage.hub.api.request(reqwest::Method::PATCH, "/api/rules").json(&json!({"add": [rule]}));
    let (status, reply) = answer(request);
    assert_eq!(status, 200, "{reply}");
}

#[track_caller]
fn until_allowed_by_rule(stage: &mut Stage, subject: Subject, reply: &str) {
    // No rule can close such a dialog, so the user must be told that the agent waits.
    if stage.has(Exception::AnsweredInTerminal) {
        stage.answer(ChoiceKind::AllowOnce);
    }
    stage.until_replied(reply);
    let call = stage.card(subject, CallState::Completed);
    assert!(call.decision().is_some(), "the program did ask");
}

#[track_caller]
fn assert_answered_by_the_user(stage: &Stage, call: &Call) {
    let decision = call.decision().expect("the card says who answered");
    let in_terminal = stage.has(Exception::AnsweredInTerminal);
    assert_eq!(decision.in_terminal, in_terminal);
    assert_eq!(decision.by.as_deref(), (!in_terminal).then_some("tester"));
}

/// The old and new text of each diff. Some programs give whole lines, and some only what they replace.
fn changes(diffs: &[Diff]) -> Vec<(&str, &str)> {
    diffs
        .iter()
        .map(|diff| (diff.old.as_deref().unwrap_or_default().trim_end(), diff.new.trim_end()))
        .collect()
}

/// All that a card shows of what its command printed.
fn output(call: &Call) -> String {
    let logs = call.logs().map(|line| line.message.clone());
    logs.chain(call.output().text()).chain(call.error.clone()).collect()
}
