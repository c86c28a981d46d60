//! What the product says of a call, a test or a stop is no more than it knows.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::Stdio;

use autopilot_model::call::FormMessage;
use autopilot_model::command::Command;
use autopilot_model::modals::stop_all::{StopAll, StopState};
use autopilot_model::modals::{Modal, ModalMessage};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::thread::Body;
use autopilot_protocol::approval::{ChoiceKind, Outcome};
use serde_json::{Value, json};

use crate::agents::configure;
use crate::hooks::{hook, payload, printed, start_hook};
use crate::support::agents::{Model, call, installation, say};
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{User, eventually};

const SPOOL_LIMIT: u64 = 64 << 20;
const EVENTS_LOST: &str =
    "Some events of this session were lost, as the spool or the disk was full. Its transcript has them.";

/// The fields of a hook about a call of `session`, which works in a folder of the same name.
fn command(user: &User, session: &str, command: &str) -> Value {
    json!({
        "session_id": session,
        "cwd": user.path(session),
        "tool_name": "Bash",
        "tool_use_id": format!("toolu_{command}"),
        "tool_input": {"command": command},
    })
}

fn with(mut fields: Value, name: &str, value: Value) -> Value {
    fields[name] = value;
    fields
}

#[track_caller]
fn assert_thread(client: &mut Headless, room: &str, expected: &[&str]) {
    client.open(room);
    client.until(&format!("{room} shows {expected:?}"), |client| client.outline() == expected);
}

#[test]
fn each_session_that_a_full_spool_cost_something_says_so_and_no_other() {
    let user = User::new();
    for session in ["first", "second", "whole"] {
        hook(&user, "PreToolUse", command(&user, session, "make"));
    }
    hook(&user, "PostToolUse", command(&user, "whole", "make"));
    let spool = OpenOptions::new().append(true).open(user.path("data/spool.jsonl")).unwrap();
    spool.set_len(SPOOL_LIMIT - 2_000).unwrap();
    for session in ["first", "second", "unseen"] {
        let response = json!({"stdout": "built ".repeat(1_000)});
        hook(&user, "PostToolUse", with(command(&user, session, "make"), "tool_response", response));
    }
    // This still fits. A call that ends only in its batch was denied, unless its own hook is missing.
    let call = command(&user, "second", "make");
    hook(&user, "PostToolBatch", with(call.clone(), "tool_calls", json!([call])));

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    assert_thread(&mut client, "first", &["Bash outcome lost", EVENTS_LOST]);
    assert_thread(&mut client, "second", &["Bash outcome lost", EVENTS_LOST]);
    assert_thread(&mut client, "unseen", &[EVENTS_LOST]);
    assert_thread(&mut client, "whole", &["Bash completed"]);
}

#[test]
fn a_hook_that_cannot_write_a_byte_still_leaves_word_of_its_loss() {
    let user = User::new();
    for id in ["make", "lint"] {
        hook(&user, "PreToolUse", command(&user, "shop", id));
    }
    let spooled = fs::read(user.path("data/spool.jsonl")).unwrap();
    // As on a full disk, a file can be made and no write succeeds.
    let mut starved = user.program("sh");
    starved.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" hook"#]).arg(crate::support::binary());
    let mut starved =
        starved.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = payload(&user, "PostToolUse", command(&user, "shop", "make"));
    starved.stdin.take().unwrap().write_all(&input).unwrap();
    assert_eq!(printed(starved), "");
    assert_eq!(fs::read(user.path("data/spool.jsonl")).unwrap(), spooled);

    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    assert_thread(&mut client, "shop", &["Bash outcome lost", "Bash outcome lost", EVENTS_LOST]);
    hook(&user, "PostToolUse", command(&user, "shop", "lint"));
    assert_thread(&mut client, "shop", &["Bash outcome lost", "Bash completed", EVENTS_LOST]);
}

#[test]
fn a_report_says_that_a_test_passed_only_on_the_runners_own_status() {
    let user = User::new();
    let hub = Hub::start(&user);
    let ended = json!({"stdout": "1 failing", "interrupted": false});
    let moved = json!({"stdout": "", "interrupted": false, "backgroundTaskId": "b1"});
    let cases = [
        ("node --test", &ended, "Last test passed: `node --test`"),
        ("npm test 2>&1 | tail -20", &ended, "tail -20`: its exit status may not come from the tests"),
        ("cargo test --no-run", &ended, "Last test result unknown: `cargo test --no-run`"),
        ("npm test", &moved, "Last test result unknown: `npm test`: no exit status was reported"),
    ];
    for (script, response, expected) in cases {
        hook(&user, "PostToolUse", with(command(&user, "shop", script), "tool_response", response.clone()));
        eventually(expected, || user.run(&["report", "shop"]).stdout.contains(expected).then_some(()));
    }

    let room = hub.api.room();
    for (exit_code, expected) in [(None, "result unknown"), (Some(0), "passed"), (Some(1), "failed")] {
        let data = json!({"tool": "Bash", "command": "cargo test", "exit_code": exit_code});
        let event = json!({"agent": "ada", "event_type": "tool_use", "data": data});
        hub.api.post(&format!("{room}/events"), &event);
        let report = user.ok(&["report", "release"]);
        assert!(report.contains(&format!("- Last test {expected}: `cargo test`")), "{report}");
    }
}

#[test]
fn claudes_own_commands_give_a_test_its_result() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("test.js", b"process.exit(Number(process.argv[2]))")]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Default);
    let cases = [
        (json!({"command": "node test.js 0"}), "passed"),
        (json!({"command": "node test.js 1"}), "failed"),
        (json!({"command": "node test.js 2", "run_in_background": true}), "result unknown"),
    ];
    for (number, (input, expected)) in cases.into_iter().enumerate() {
        let (prompt, reply) = (format!("Run suite {number}"), format!("Ran suite {number}."));
        model.script(&prompt, [vec![call("Bash", &input)], vec![say(&reply)]]);
        client.write(&prompt);
        client.answer([], ChoiceKind::AllowOnce);
        let expected = format!("- Last test {expected}: `node test.js {number}`");
        eventually(&expected, || user.ok(&["report", "shop"]).contains(&expected).then_some(()));
    }
}

#[test]
fn a_quick_yes_in_the_terminal_shows_as_allowed_there() {
    let user = User::new();
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    let call = command(&user, "shop", "make");
    hook(&user, "PreToolUse", call.clone());
    client.open("shop");
    let asking = start_hook(&user, &payload(&user, "PermissionRequest", call.clone()));
    client.request();

    hook(&user, "PostToolUse", call);

    assert_eq!(printed(asking), "");
    client.until_shown("Bash completed");
    let Body::Call(card) = &client.conversation().thread.entries()[0].body else { panic!("no card") };
    let decision = card.decision().unwrap();
    assert_eq!((decision.outcome, decision.in_terminal), (Outcome::Allowed, true));
}

/// An agent with no steering. It asks once in its first turn, which lasts until it is cancelled, and ends
/// each later turn by listing the prompts that it has had.
const PLAIN_AGENT: &str = r#"
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const prompts = [];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
  if (method === "session/new") send({ id, result: { sessionId: "s" } });
  if (method === "session/cancel") send({ id: prompts[0].id, result: { stopReason: "cancelled" } });
  if (method !== "session/prompt") return;
  if (prompts.push({ id, text: params.prompt.at(-1).text }) === 1) {
    const options = [{ optionId: "no", name: "No", kind: "reject_once" }];
    const toolCall = { toolCallId: "1", title: "Deploy" };
    return send({ id: 0, method: "session/request_permission", params: { sessionId: "s", toolCall, options } });
  }
  const content = { type: "text", text: `I was told: ${prompts.map(({ text }) => text).join(", ")}.` };
  const update = { sessionUpdate: "agent_message_chunk", content };
  send({ method: "session/update", params: { sessionId: "s", update } });
  send({ id, result: { stopReason: "end_turn" } });
});
"#;

#[test]
fn a_reason_for_denying_does_not_restart_an_agent_that_was_stopped() {
    let user = User::new();
    fs::write(user.path("agent.js"), PLAIN_AGENT).unwrap();
    let node = installation().join("node/bin/node");
    configure(&user, "plain", &format!("'{}' '{}'", node.display(), user.path("agent.js").display()));
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&user.repository("shop", &[("a.txt", b"a")]), AgentLaunch::Default);
    client.write("Ship it");
    client.answer([FormMessage::Reason("Not today".to_owned())], ChoiceKind::Deny);

    client.send(Command::StopAllAgents);
    client.send(ModalMessage::ConfirmStopAll);

    client.until_shown("Your reason for denying was not sent");
    client.until("the dialog says that it has stopped", |client| {
        let Some(Modal::StopAll(StopAll::Finished(Ok(outcomes)))) = client.model.modals.top() else {
            return false;
        };
        outcomes[0].state(&client.model.stores) == StopState::Stopped
    });
    client.send(ModalMessage::Close);
    client.write("Again");
    client.until_shown("I was told: Ship it, Again.");
}
