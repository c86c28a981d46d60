//! The real Codex, Gemini CLI and opencode in terminals, beyond the conformance scenario.

use std::fs;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;

use autopilot_model::call::FormMessage;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::thread::Body;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::{Status, known};
use reqwest::Method;
use serde_json::json;

use crate::replay::{outline, save};
use crate::support::agents::{
    Model, Program, Tui, bash, call, codex_daemon, for_each_program, read, say, todos,
};
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{User, binary, finish};

for_each_program!(
    [codex Codex, gemini Gemini, opencode Opencode]:
    hooks_whose_executable_is_gone_do_no_harm,
    a_session_whose_hub_hangs_goes_on_and_arrives_whole_and_is_listed,
    plans_answers_in_the_terminal_and_a_killed_process_show,
    a_session_over_acp_is_not_reported_again
);

/// A model whose script reads a file, and a user of `program` with a repository.
fn set_up(program: Program) -> (Model, User, PathBuf) {
    let model = Model::start();
    let user = model.user_of(program);
    let folder = user.repository("shop", &[("motto.txt", b"Widgets for all\n")]);
    let reading = vec![say("I will look."), read(&folder.join("motto.txt"))];
    model.script("Read the motto", [reading, vec![say("A fine motto.")]]);
    (model, user, folder)
}

/// The thread of that script.
fn reading(program: Program) -> [&'static str; 4] {
    let card = match program {
        Program::Codex => "Bash completed",
        Program::Gemini => "read_file completed",
        Program::Claude | Program::Opencode => "read completed",
    };
    ["Read the motto", "I will look.", card, "A fine motto."]
}

fn hooks_whose_executable_is_gone_do_no_harm(program: Program) {
    let (model, user, folder) = set_up(program);
    let copy = user.path("autopilot");
    fs::copy(binary(), &copy).unwrap();
    // Through a shell, which waits if another test's child still holds the copy open.
    let install = "for try in 1 2 3 4 5; do ./autopilot hooks install && exit; sleep 1; done; exit 1";
    assert_eq!(finish(user.program("sh").args(["-c", install])).code, 0);
    fs::remove_file(copy).unwrap();

    let tui = Tui::start(program, &model, &user, &folder);
    tui.prompt("Read the motto");
    tui.pane.wait_for("A fine motto.");
    assert!(model.last_conversation().contains("Widgets for all"));
}

fn a_session_whose_hub_hangs_goes_on_and_arrives_whole_and_is_listed(program: Program) {
    let (model, user, folder) = set_up(program);
    fs::create_dir(user.path("data")).unwrap();
    // It accepts, and then says nothing.
    let _mute = UnixListener::bind(user.path("data/hooks.sock")).unwrap();
    user.ok(&["hooks", "install"]);
    let tui = Tui::start(program, &model, &user, &folder);
    tui.prompt("Read the motto");
    tui.pane.wait_for("A fine motto.");

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("A fine motto.");
    client.until_status(program.name(), Status::Idle);
    assert_eq!(client.outline(), reading(program));
    client.until("both requests are counted", |client| {
        known(&client.room().state.agents[program.name()].tokens_out) == Some(&(2 * Model::TOKENS_OUT))
    });

    let listed = hub.api.get("/api/local/terminals")["transcripts"].take();
    assert_eq!(listed[0]["program"], program.name());
    let path =
        format!("/api/local/terminals/{}/transcripts/{}", program.name(), listed[0]["id"].as_str().unwrap());
    let file = hub.api.request(Method::GET, &path).send().unwrap().bytes().unwrap();
    let replayed = user.run(&["replay", &save(&user, &file), "--json"]).json();
    let expected = ["user Read the", "assistant I will l", reading(program)[2], "assistant A fine m"];
    assert_eq!(outline(&replayed["threads"][0]), expected);
}

fn plans_answers_in_the_terminal_and_a_killed_process_show(program: Program) {
    let (model, user, folder) = set_up(program);
    model.script("Plan a sign", [vec![todos(&["Paint", "Hang"])], vec![say("It is planned.")]]);
    model.script("Hang a sign", [vec![bash("touch sign")], vec![say("It hangs.")]]);
    model.script("Take it down", [vec![bash("rm sign")]]);
    user.ok(&["hooks", "install"]);
    let hub = Hub::start(&user);
    let tui = Tui::start(program, &model, &user, &folder);
    tui.prompt("Plan a sign");
    if program == Program::Gemini {
        tui.allow();
    }
    tui.pane.wait_for("It is planned.");
    // With no screen open, even Codex asks at once.
    tui.prompt("Hang a sign");
    tui.allow();
    tui.pane.wait_for("It hangs.");
    tui.prompt("Take it down");
    tui.deny();

    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_shown("Take it down");
    client.until_status(program.name(), Status::Idle);
    let answers = client.conversation().thread.entries().iter().filter_map(|entry| match &entry.body {
        Body::Call(call) if call.preview().ends_with(" sign") => {
            Some((call.state().describe(), call.decision()?.in_terminal))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(answers), [("completed", true), ("denied", true)]);
    assert_eq!(client.room().state.todos.len(), 2);

    // Codex's session runs in its daemon, and survives its terminal.
    if program == Program::Codex {
        codex_daemon::kill(&user);
    } else {
        tui.pane.kill();
    }
    client.until_shown("Its process ended without a word.");
    client.until_status(program.name(), Status::Offline);
}

fn a_session_over_acp_is_not_reported_again(program: Program) {
    let (model, user, folder) = set_up(program);
    user.ok(&["hooks", "install"]);
    // Codex runs no hook that was not trusted in a terminal.
    drop((program == Program::Codex).then(|| Tui::start(program, &model, &user, &folder)));
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Program(program.name().to_owned()));
    client.write("Read the motto");
    client.until_shown("A fine motto.");
    client.until_status(program.name(), Status::Idle);
    assert_eq!(Vec::from_iter(client.room().state.agents.keys()), [program.name()]);
}

#[test]
fn opencodes_questions_and_its_subagents_requests_are_answered_here() {
    let (model, user, folder) = set_up(Program::Opencode);
    let options = json!([{"label": "Red", "description": "Loud"}, {"label": "Blue", "description": "Calm"}]);
    let question =
        json!({"questions": [{"question": "Which colour?", "header": "Colour", "options": options}]});
    let task = json!({"description": "Paint", "prompt": "Paint the sign", "subagent_type": "general"});
    model.script(
        "Make a sign",
        [vec![call("question", &question)], vec![call("task", &task)], vec![say("It is made.")]],
    );
    model.script("Paint the sign", [vec![bash("touch sign")], vec![say("Painted.")]]);
    user.ok(&["hooks", "install"]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    let tui = Tui::start(Program::Opencode, &model, &user, &folder);
    tui.prompt("Make a sign");
    client.open("shop");

    client.answer([FormMessage::Pick { question: 0, option: 1 }], ChoiceKind::AllowOnce);
    let request = client.answer([], ChoiceKind::AllowAlways);
    assert_eq!(request.choices[2].label, "bash(touch *), until opencode exits");
    client.until_shown("It is made.");
    assert_eq!(
        client.outline(),
        ["Make a sign", "question completed", "task completed", "bash completed", "It is made."]
    );
    assert!(model.last_conversation().contains(r#"=\"Blue\""#), "{}", model.last_conversation());
    assert_eq!(Vec::from_iter(client.room().state.agents.keys()), ["opencode"]);
}

#[test]
fn opencode_run_reports_to_its_last_word() {
    let (_model, user, folder) = set_up(Program::Opencode);
    user.ok(&["hooks", "install"]);
    let hub = Hub::start(&user);
    assert_eq!(
        finish(user.program("opencode").current_dir(&folder).args(["run", "Read", "the", "motto"])).code,
        0
    );
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    client.until_status("opencode", Status::Offline);
    assert_eq!(client.outline(), reading(Program::Opencode));
}
