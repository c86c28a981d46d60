//! Approval rules, from the card to the file and back to the agent.

use autopilot_model::ThreadMessage;
use autopilot_model::modals::{Modal, ModalMessage, rule_editor};
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::rule::{Preview, Rule};
use serde_json::{Value, json};

use crate::hooks::{payload, printed, start_hook};
use crate::support::agents::{Model, bash, say};
use crate::support::headless::Headless;
use crate::support::hub::{Hub, answer};
use crate::support::{User, eventually};

fn ask(user: &User, command: &str) -> std::process::Child {
    start_hook(
        user,
        &payload(user, "PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": command}})),
    )
}

/// What the hook told its agent, if anything.
fn behavior(hook: std::process::Child) -> Value {
    let output: Value = serde_json::from_str(&printed(hook)).unwrap_or_default();
    output["hookSpecificOutput"]["decision"]["behavior"].clone()
}

fn rule(repository: &std::path::Path, effect: &str, tool: &str, pattern: &str) -> Value {
    json!({"effect": effect, "tool": tool, "pattern": pattern, "repository": repository})
}

fn change(hub: &Hub, body: &Value) -> (u16, Value) {
    answer(hub.api.request(reqwest::Method::PATCH, "/api/rules").json(body))
}

fn preview(client: &mut Headless) -> Preview {
    let arrived = |client: &Headless| match client.model.modals.top() {
        Some(Modal::RuleEditor(editor)) => editor.preview.clone(),
        other => panic!("the editor is not on top: {other:?}"),
    };
    client.until("the preview is there", |client| arrived(client).is_some());
    arrived(client).unwrap().unwrap()
}

#[test]
fn a_rule_is_previewed_against_history_and_then_answers_with_no_screen_open() {
    let user = User::new();
    user.repository("shop", &[]);
    let hub = Hub::start(&user);
    crate::hooks::hook(&user, "SessionStart", json!({}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let hook = ask(&user, "rm -r src");
    client.answer([], ChoiceKind::Deny);
    assert_eq!(behavior(hook), "deny");

    let hook = ask(&user, "ls && rm out.tmp");
    let request = client.request();
    assert_eq!(
        request.rules.iter().map(Rule::to_string).collect::<Vec<_>>(),
        ["Bash(ls)", "Bash(rm out.tmp)"]
    );
    client.in_thread(ThreadMessage::ProposeRule(request.id));
    client.send(ModalMessage::RuleEditor(rule_editor::Message::Change(
        1,
        Rule { pattern: "rm *".to_owned(), ..request.rules[1].clone() },
    )));
    client.send(ModalMessage::RuleEditor(rule_editor::Message::Save));
    let broad = preview(&mut client);
    assert!(!user.path("data/rules.json").exists(), "nothing is saved before its preview");
    assert_eq!(
        (broad.agreed.len(), broad.contradicted.len(), &*broad.contradicted[0].preview),
        (1, 1, "rm -r src")
    );
    client.send(ModalMessage::RuleEditor(rule_editor::Message::Change(1, request.rules[1].clone())));
    assert!(preview(&mut client).contradicted.is_empty());
    client.send(ModalMessage::RuleEditor(rule_editor::Message::Save));
    assert_eq!(behavior(hook), "allow");
    drop((client, hub));

    let _hub = Hub::start(&user);
    let answers = ["rm out.tmp; ls", "rm -r src", "ls; touch x", "ls $(touch x)"]
        .map(|command| behavior(ask(&user, command)));
    assert_eq!(answers, [json!("allow"), Value::Null, Value::Null, Value::Null]);
}

#[test]
fn the_file_holds_as_edited_matches_real_secrets_and_allows_nothing_when_damaged() {
    let user = User::new();
    let shop = user.repository("shop", &[]);
    let hub = Hub::start(&user);
    let rule = |effect, pattern| rule(&shop, effect, "Bash", pattern);
    let rules =
        [rule("allow", "deploy --password=hunter2222"), rule("allow", "git *"), rule("deny", "git push *")];
    let file = format!("\u{feff}{:#}", json!({"version": 1, "rules": rules})).replace('\n', "\r\n");
    std::fs::write(user.path("data/rules.json"), &file).unwrap();
    let answers = ["deploy --password=hunter2222", "deploy --password=other22222", "git log", "git push"]
        .map(|command| behavior(ask(&user, command)));
    assert_eq!(answers, [json!("allow"), Value::Null, json!("allow"), json!("deny")]);
    assert!(
        !user.ok(&["export", hub.api.get("/api/rooms")[0]["id"].as_str().unwrap()]).contains("hunter2222")
    );

    let damaged = &file[..file.len() - 1];
    std::fs::write(user.path("data/rules.json"), damaged).unwrap();
    assert_eq!(behavior(ask(&user, "git log")), Value::Null);
    let (status, reply) = change(&hub, &json!({"add": [rule("allow", "ls")]}));
    assert_eq!(status, 500, "{reply}");
    assert!(reply["error"].as_str().unwrap().contains("rules.json"), "{reply}");
    assert_eq!(std::fs::read_to_string(user.path("data/rules.json")).unwrap(), damaged);
}

#[test]
fn a_rule_that_never_matches_is_refused_or_flagged_and_the_others_apply() {
    let user = User::new();
    let shop = user.repository("shop", &[]);
    let hub = Hub::start(&user);
    let rule = |effect, tool, pattern| rule(&shop, effect, tool, pattern);
    let slip = rule("deny", "Bsh", "git push *");
    let (status, reply) = change(&hub, &json!({"add": [slip]}));
    assert_eq!(
        (status, &reply["error"]),
        (400, &json!("tool \"Bsh\" is not the name of a tool. Did you mean Bash?"))
    );

    let unread = rule("denny", "Bash", "git gc *");
    let file = json!({"version": 1, "rules": [rule("allow", "Bash", "git *"), slip, unread]});
    std::fs::write(user.path("data/rules.json"), file.to_string()).unwrap();
    let answers = ["git log", "git push", "git gc"].map(|command| behavior(ask(&user, command)));
    assert_eq!(answers, [json!("allow"), Value::Null, Value::Null]);
    let flagged = &hub.api.get("/api/rules")["flagged"];
    assert_eq!((&flagged[0]["rule"], &flagged[1]["position"]), (&slip, &json!(3)));
    assert!(flagged[1]["problem"].as_str().unwrap().contains("denny"), "{flagged}");

    let added = rule("deny", "Bash", "git push *");
    assert_eq!(change(&hub, &json!({"add": [added], "remove": [slip]})).0, 200);
    let saved: Value = serde_json::from_slice(&std::fs::read(user.path("data/rules.json")).unwrap()).unwrap();
    assert_eq!(saved["rules"], json!([file["rules"][0], unread, added]));
}

#[test]
fn a_request_with_no_rule_on_offer_says_why() {
    let user = User::new();
    user.repository("shop", &[]);
    let hub = Hub::start(&user);
    crate::hooks::hook(&user, "SessionStart", json!({}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let hook = ask(&user, "npm test 2>&1 | tail");
    assert_eq!(
        client.request().why_no_rule.as_deref(),
        Some("No rule can allow this, because it has a pipe.")
    );
    client.answer([], ChoiceKind::Deny);
    assert_eq!(behavior(hook), "deny");
}

#[test]
fn a_new_rule_answers_the_waiting_requests_that_it_covers() {
    let user = User::new();
    let shop = user.repository("shop", &[]);
    let hub = Hub::start(&user);
    crate::hooks::hook(&user, "SessionStart", json!({}));
    let mut client = Headless::start(&hub, None, Vec::new());
    client.open("shop");
    let room = || hub.api.get("/api/rooms")[0].take();
    let waiting = || room()["waiting"].as_array().map_or(0, Vec::len);
    let [first, second, other] =
        [("a", "npm test 2>&1"), ("b", "npm test 2>&1"), ("c", "git push")].map(|(session, command)| {
            let before = waiting();
            let fields =
                json!({"session_id": session, "tool_name": "Bash", "tool_input": {"command": command}});
            let hook = start_hook(&user, &payload(&user, "PermissionRequest", fields));
            eventually("it waits", || (waiting() > before).then_some(()));
            hook
        });
    let rule = |effect, pattern| rule(&shop, effect, "Bash", pattern);

    let listed = room();
    let request =
        listed["waiting"].as_array().unwrap().iter().find(|request| request["agent"] == "claude-2").unwrap();
    let path = format!(
        "/api/rooms/{}/approvals/{}",
        listed["id"].as_str().unwrap(),
        request["approval"].as_str().unwrap()
    );
    hub.api.post(&path, &json!({"choice": "allow", "rules": [rule("allow", "npm test 2>&1")]}));
    assert_eq!([behavior(first), behavior(second)], ["allow", "allow"]);
    assert_eq!(waiting(), 1);

    assert_eq!(change(&hub, &json!({"add": [rule("deny", "git push *")]})).0, 200);
    assert_eq!(behavior(other), "deny");
}

#[test]
fn claude_is_not_asked_again_for_what_a_rule_allows() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("a", b"")]);
    model.script(
        "Make files",
        [
            vec![bash("touch made")],
            vec![bash("touch made")],
            vec![bash("touch made other")],
            vec![say("Done.")],
        ],
    );
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Default);
    client.write("Make files");
    let first = client.request();
    client.in_thread(ThreadMessage::ProposeRule(first.id));
    preview(&mut client);
    client.send(ModalMessage::RuleEditor(rule_editor::Message::Save));
    client.until("two calls ran", |client| {
        client.outline().iter().filter(|line| *line == "Bash completed").count() == 2
    });
    assert_eq!(client.request().input["command"], "touch made other");
    assert!(folder.join("made").exists());
    assert!(!folder.join("other").exists());
}
