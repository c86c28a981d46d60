//! Agents that the hub starts: the real Claude adapter with a scripted model, and ACP's example agent.

use autopilot_model::call::FormMessage;
use autopilot_model::screens::repository::{self, RepositoryScreen};
use autopilot_model::stores::launcher::{AgentLaunch, Progress};
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::{Action, ConversationId};
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::{Status, known};
use autopilot_protocol::session::{Link, Steering};
use serde_json::{Value, json};

use crate::support::agents::{Model, bash, call, example_agent, hang, is_running, say, think};
use crate::support::headless::Headless;
use crate::support::hub::Hub;
use crate::support::{User, eventually};

const START: AgentLaunch = AgentLaunch::Default;

pub(crate) fn configure(user: &User, name: &str, command: &str) {
    std::fs::create_dir_all(user.path("data")).unwrap();
    std::fs::write(
        user.path("data/settings.json"),
        json!({"version": 1, "agents": [{"name": name, "command": command}]}).to_string(),
    )
    .unwrap();
}

#[test]
fn claude_works_in_a_folder_and_only_what_is_allowed_happens() {
    let model = Model::start();
    let user = model.user();
    let folder =
        user.repository("café shop", &[("price.txt", b"ten\n"), ("README.md", b"Sells widgets daily.")]);
    let file = folder.join("price.txt");
    let edit = call("Edit", &json!({"file_path": file, "old_string": "ten", "new_string": "twelve"}));
    model.script(
        "Raise the price",
        [
            vec![think("Read it first."), call("Read", &json!({"file_path": file}))],
            vec![say("Now the edit."), edit],
            vec![bash("rm README.md")],
        ],
    );
    model.script("It is published", [vec![say("I will keep it.")]]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    client.write("Raise the price");

    let request = client.request();
    assert_eq!((request.diffs[0].old.as_deref(), request.diffs[0].new.as_str()), (Some("ten\n"), "twelve\n"));
    assert_eq!(
        (request.folder.as_deref(), client.session().mode.as_deref()),
        (folder.to_str(), Some("default"))
    );
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "ten\n");
    assert!(model.last_conversation().contains("Sells widgets daily."), "the findings went first");
    client.answer([], ChoiceKind::AllowOnce);
    assert_eq!(
        client.answer([FormMessage::Reason("It is published".to_owned())], ChoiceKind::Deny).input["command"],
        "rm README.md"
    );
    client.until_shown("I will keep it.");
    client.until_status("claude", Status::Idle);

    assert_eq!(std::fs::read_to_string(&file).unwrap(), "twelve\n");
    assert!(folder.join("README.md").exists());
    assert_eq!(
        client.outline()[..6],
        [
            "Raise the price",
            "Read it first.",
            "Read completed",
            "Now the edit.",
            "Edit completed",
            "Bash denied"
        ]
    );
    client.until("the tokens are counted", |client| {
        known(&client.room().state.agents["claude"].tokens_out).is_some_and(|tokens| *tokens >= 30)
    });
    std::fs::write(user.path("room.jsonl"), user.ok(&["export", &client.room().id.name])).unwrap();
    let denial = user.run(&["replay", "room.jsonl", "--json"]).json()["threads"][0]["entries"]
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["name"] == "Bash")
        .unwrap()["decision"]
        .clone();
    assert_eq!(
        (&denial["by"], &denial["key_id"], &denial["note"]),
        (&json!("tester"), &json!("operator"), &json!("It is published"))
    );
}

#[test]
fn a_question_and_a_plan_are_answered_on_the_same_card() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let options = json!([{"label": "Euro", "description": "€"}, {"label": "Yen", "description": "¥"}]);
    let question = json!({
        "questions": [
            {"question": "Which currency?", "header": "Currency", "options": options, "multiSelect": false},
        ],
    });
    model.script(
        "Plan it",
        [
            vec![call("AskUserQuestion", &question)],
            vec![call("ExitPlanMode", &json!({"plan": "1. Convert"}))],
            vec![say("Under way.")],
        ],
    );
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    client.until_status("claude", Status::Idle);
    client.in_conversation(ConversationMessage::Steer(Steering::SetMode { mode: "plan".to_owned() }));
    client.until("it plans", |client| client.session().mode.as_deref() == Some("plan"));
    client.write("Plan it");

    assert_eq!(
        client.answer([FormMessage::Pick { question: 0, option: 1 }], ChoiceKind::AllowOnce).questions[0]
            .text,
        "Which currency?"
    );
    assert_eq!(client.answer([], ChoiceKind::AllowOnce).input["plan"], "1. Convert");
    client.until_shown("Under way.");
    assert!(
        model.last_conversation().contains(r#"Which currency?\"=\"Yen"#),
        "{}",
        model.last_conversation()
    );
}

#[test]
fn follow_ups_outlast_the_client_and_a_conversation_outlasts_the_hub() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    model.script("Think long", [vec![say("One moment please."), hang()]]);
    model.script("add tests", [vec![say("Tests added.")]]);
    model.script("update docs", [vec![say("Docs updated.")]]);
    model.script("Run the server", [vec![bash("echo $$ > pid; exec sleep 600")]]);
    model.script("Where were we", [vec![say("At the server.")]]);
    let mut hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    client.write("Think long");
    client.until_shown("One moment");
    client.write("add tests");
    client.write("update docs");
    client.until_shown("update docs");
    let room = client.room().id.clone();
    let stored = client.stored.clone();
    drop(client);

    let steer = hub
        .api
        .request(reqwest::Method::POST, &format!("/api/rooms/{room}/agents/claude"))
        .json(&json!({"action": "stop"}));
    assert_eq!(steer.send().unwrap().status(), 200);
    let mut client = Headless::start(&hub, None, stored);
    client.until_shown("Docs updated.");
    assert_eq!(
        client.outline(),
        [
            "Think long",
            "One moment please.",
            "Stopped.",
            "add tests",
            "Tests added.",
            "update docs",
            "Docs updated."
        ]
    );
    assert!(client.model.screens.get::<RepositoryScreen>().unwrap().workbench.is_visible);

    client.write("Run the server");
    client.answer([], ChoiceKind::AllowOnce);
    let pid = eventually("the command runs", || {
        std::fs::read_to_string(folder.join("pid")).ok().filter(|pid| pid.ends_with('\n'))
    });
    assert!(is_running(&pid));
    hub.process.kill();
    eventually("the agent's command ends with the hub", || (!is_running(&pid)).then_some(()));
    hub.restart(&user);
    client.until_shown("The agent ended with the hub");
    client.until("it is in the inbox", |client| {
        client.model.stores.inbox.items().iter().any(|item| item.summary.contains("in the middle of a turn"))
    });
    assert!(client.outline().contains(&"Bash outcome lost".to_owned()));
    client.write("Where were we");
    client.until_shown("At the server.");
    assert!(model.last_conversation().contains("Docs updated."), "it has the earlier turns");
}

#[test]
fn a_missing_login_gets_its_remedy() {
    let model = Model::start();
    let user = model.signed_out_user();
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&user.repository("shop", &[("a.txt", b"a")]), START);
    client.write("Hello");
    client.until_shown("The agent is not signed in. Run it once in a terminal");
}

#[test]
fn two_agents_that_are_not_claude_run_at_once() {
    let user = User::new();
    configure(&user, "example", &example_agent().map(|word| format!("'{word}'")).join(" "));
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    client.write("First");
    client.send(repository::Message::BackToOverlay);
    client.send(Action::StartAgent(START));
    client.until("the second is chosen", |client| {
        client.model.is_settled()
            && client.open_conversation().is_some_and(|open| open.id.agent.as_deref() == Some("example-2"))
    });
    client.write("Second");
    client.until_status("example", Status::Waiting);
    client.until_status("example-2", Status::Waiting);

    client.answer([], ChoiceKind::Deny);
    client.until_status("example-2", Status::Idle);
    assert!(client.outline().contains(&"edit denied".to_owned()));
    assert!(!client.outline().contains(&"First".to_owned()));
    // Free text in the first overlay goes to the agent that is connected.
    client.send(repository::Message::BackToOverlay);
    client.send(repository::Message::QuestionChanged("Third".to_owned()));
    client.send(repository::Message::Ask);
    client.until_shown("Third");
    client.send(Action::ChooseConversation(ConversationId::with_agent(client.room().id.clone(), "example")));
    client.answer([], ChoiceKind::AllowOnce);
    client.until_shown("edit completed");
    client.in_conversation(ConversationMessage::Steer(Steering::End));
    client.until("it has ended", |client| client.session().link == Link::Ended);
}

#[test]
fn a_missing_program_and_a_crash_get_their_remedies_and_no_key_is_inherited() {
    let user = User::new()
        .with("PATH", "/usr/bin:/bin")
        .with("AUTOPILOT_KEY", "a-worker-key")
        .with("MY_COPY", "Bearer apk_0123456789abcdef0123456789abcdef");
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    assert!(matches!(&client.model.stores.launcher.progress, Progress::Failed(error)
            if error.message.contains("npm install -g @agentclientprotocol/claude-agent-acp")));

    configure(&user, "broken", "sh -c 'env > seen; echo Out of memory >&2; exit 7'");
    client.send(Action::StartAgent(START));
    client.until_shown("The agent ended unexpectedly (exit status: 7). Start it again");
    assert!(client.outline().iter().any(|line| line.ends_with("\nOut of memory")));
    let seen = std::fs::read_to_string(folder.join("seen")).unwrap();
    assert!(seen.contains("HOME="), "{seen}");
    assert!(!seen.contains("a-worker-key"), "{seen}");
    assert!(!seen.contains("apk_"), "{seen}");
}

#[test]
fn an_agent_is_sent_these_messages_and_no_others() {
    let user = User::new();
    let [node, agent] = example_agent();
    configure(&user, "example", &format!(r#"sh -c 'tee sent.jsonl | "$0" "$1"' '{node}' '{agent}'"#));
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, START);
    client.write("Hello");
    client.answer([], ChoiceKind::AllowOnce);
    client.until_shown("edit completed");

    let sent = std::fs::read_to_string(folder.join("sent.jsonl")).unwrap();
    let sent: Vec<Value> = sent.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [initialize, new_session, prompt, answer] = &sent[..] else { panic!("{sent:?}") };
    for (request, method) in
        [(initialize, "initialize"), (new_session, "session/new"), (prompt, "session/prompt")]
    {
        assert_eq!(request["jsonrpc"], "2.0");
        assert_eq!(request["method"], method);
        assert!(request["id"].is_string(), "{request}");
    }
    let capabilities = json!({
        "fs": {"readTextFile": false, "writeTextFile": false},
        "terminal": false,
        "auth": {"terminal": false},
        "elicitation": {"form": {}},
    });
    let info = json!({"name": "autopilot", "version": env!("CARGO_PKG_VERSION")});
    assert_eq!(
        initialize["params"],
        json!({"protocolVersion": 1, "clientCapabilities": capabilities, "clientInfo": info})
    );
    assert_eq!(new_session["params"], json!({"cwd": folder, "mcpServers": []}));
    let blocks = prompt["params"]["prompt"].as_array().unwrap();
    assert_eq!(blocks.last(), Some(&json!({"type": "text", "text": "Hello"})));
    assert_eq!(answer["result"], json!({"outcome": {"outcome": "selected", "optionId": "allow"}}));
}
