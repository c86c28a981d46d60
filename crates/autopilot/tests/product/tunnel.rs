//! `autopilot connect`, and the tunnel between it and the hub.

use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_protocol::approval::ChoiceKind;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::{Link, Steering};
use reqwest::Method;
use serde_json::json;

use crate::support::agents::{Model, bash, call, example_agent, hang, is_running, say};
use crate::support::browser::ENTER;
use crate::support::github::GitHub;
use crate::support::headless::Headless;
use crate::support::hub::{Hub, answer};
use crate::support::{Running, User, eventually, graphics_turn};

#[test]
fn in_the_browser_a_prompt_is_approved_denied_and_stopped_through_the_tunnel() {
    let _turn = graphics_turn();
    let github = GitHub::start();
    let model = Model::start();
    let host = github.user();
    let remote = model.user();
    let folder = remote.repository("widgets", &[("keep.txt", b"kept")]);
    model.script(
        "Add a note",
        [
            vec![call(
                "Write",
                &json!({"file_path": folder.join("note.txt"), "content": "Remember the milk\n"}),
            )],
            vec![say("The note is there.")],
        ],
    );
    model.script("Clean up", [vec![bash("rm keep.txt")], vec![say("Left as it is.")]]);
    model.script("Go on and on", [vec![say("Once upon a time"), hang()]]);
    let hub = Hub::start(&host);
    let browser = host.browser(&[]);
    browser.open(&hub.open);
    browser.wait_for("Explore a repository");
    browser.type_text(&format!("octo/widgets{ENTER}"));
    browser.click("Start Claude");
    browser.wait_for("autopilot connect --tunnel-url");
    let url = browser.script("return document.body.innerHTML.match(/--tunnel-url '(ws:[^']*)'/)[1]");
    // What is sent before the other end is there waits for it.
    browser.type_text(&format!("Add a note{ENTER}"));
    browser.wait_for("Queued");
    let _connector = Running::start(
        remote.autopilot(&["connect", "--tunnel-url", url.as_str().unwrap()]).current_dir(&folder),
    );
    // A click counts only once the button has stood still.
    let press = |label: &str, outcome: &str| {
        browser.wait_for(label);
        eventually(outcome, || {
            browser.find(label).inspect(|bounds| browser.click_at(bounds.center()));
            browser.find(outcome)
        });
    };

    browser.wait_for("Remember the milk");
    browser.open(&hub.api.url);
    browser.wait_for("Remember the milk");
    assert!(!folder.join("note.txt").exists());
    press("Allow once", "Allowed by tester");
    browser.wait_for("The note is there.");
    assert_eq!(std::fs::read_to_string(folder.join("note.txt")).unwrap(), "Remember the milk\n");

    browser.type_text(&format!("Clean up{ENTER}"));
    browser.wait_for("rm keep.txt");
    press("Deny", "Denied by tester");
    browser.wait_for("Left as it is.");
    assert!(folder.join("keep.txt").exists());

    browser.type_text(&format!("Go on and on{ENTER}"));
    browser.wait_for("Once upon a");
    browser.click("Stop");
    browser.wait_for("Stopped.");
    browser.wait_for("claude: idle");
}

#[test]
fn the_hub_may_go_away_in_the_middle_of_a_turn() {
    let user = User::new();
    let mut hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&user.repository("shop", &[("a.txt", b"a")]), AgentLaunch::Tunnel);
    let connect = |url: &str| {
        Running::start(user.autopilot(&["connect", "--tunnel-url", url, "--"]).args(example_agent()))
    };
    let mut connector = connect(&client.tunnel_url());
    client.write("Go");
    client.until_shown("I'll help you");
    user.run(&[&["connect", "--tunnel-url", &client.tunnel_url(), "--"][..], &["sh"]].concat())
        .assert_fails(1, &["Another connector"]);

    hub.process.kill();
    hub.restart(&user);
    let request = client.request();
    hub.process.kill();
    hub.restart(&user);
    let mut late = Headless::start(&hub, None, client.stored.clone());
    late.until("it has caught up", |client| client.model.is_settled());
    assert_eq!(late.answer([], ChoiceKind::AllowOnce), request);
    late.until_status("claude", Status::Idle);
    let turn: Vec<_> = late
        .outline()
        .into_iter()
        .skip_while(|line| !line.starts_with("I'll"))
        .map(|line| line.trim().chars().take(14).collect::<String>())
        .collect();
    assert_eq!(
        turn,
        ["I'll help you ", "read completed", "Now I understa", "edit completed", "Perfect! I've "]
    );

    // A request of a connector that died is never passed on to the next one.
    late.write("Again");
    late.request();
    connector.kill();
    late.until("the tunnel shows as dropped", |client| client.session().link == Link::Lost);
    late.answer([], ChoiceKind::AllowOnce);
    let mut connector = connect(&client.tunnel_url());
    late.until_shown("edit outcome lost");
    late.until_status("claude", Status::Idle);
    assert_eq!(connector.interrupt(), Some(0));
    late.until("it has ended", |client| client.session().link == Link::Ended);
}

#[test]
fn the_far_end_cannot_loosen_what_connect_has_fixed() {
    let model = Model::start();
    let user = model.user();
    let folder = user.repository("shop", &[("a.txt", b"a")]);
    model.script(
        "Write it",
        [vec![call("Write", &json!({"file_path": folder.join("b.txt"), "content": "b"}))]],
    );
    let hub = Hub::start(&user);
    let mut client = Headless::start(&hub, None, Vec::new());
    client.start_agent_in(&folder, AgentLaunch::Tunnel);
    let _connector = Running::start(
        user.autopilot(&["connect", "--tunnel-url", &client.tunnel_url()]).current_dir(&folder),
    );
    client.until_status("claude", Status::Idle);
    assert_eq!(
        client.session().modes.iter().map(|mode| mode.id.as_str()).collect::<Vec<_>>(),
        ["default", "plan"]
    );

    client.in_conversation(ConversationMessage::Steer(Steering::SetMode { mode: "acceptEdits".to_owned() }));
    client.until_shown("The mode \"acceptEdits\" is looser");
    client.write("Write it");
    let request = client.request();
    assert!(request.choices.iter().all(|choice| choice.kind != ChoiceKind::AllowAlways));
    let route = format!("/api/rooms/{}/approvals/{}", client.room().id, request.id);
    assert_eq!(
        answer(hub.api.request(Method::POST, &route).json(&json!({"choice": "allow-with-updates"}))).0,
        400
    );

    client.in_conversation(ConversationMessage::Steer(Steering::Stop));
    client.until_shown("Stopped.");
    assert!(!folder.join("b.txt").exists());
    assert_eq!(answer(hub.api.request(Method::POST, &route).json(&json!({"choice": "allow-once"}))).0, 409);
}

#[test]
fn a_token_opens_its_own_tunnel_only_and_an_agent_ends_with_its_connector() {
    let user = User::new();
    let hub = Hub::start(&user);
    let [own, other] =
        [(); 2].map(|()| hub.api.post("/api/tunnel/register", &json!({"repo": "octo/widgets"})));
    let text = |tunnel: &serde_json::Value, field: &str| tunnel[field].as_str().unwrap().to_owned();
    let crossed =
        text(&other, "tunnel_url").replace(&text(&other, "tunnel_token"), &text(&own, "tunnel_token"));
    user.run(&["connect", "--tunnel-url", &crossed, "--", "sh"])
        .assert_fails(1, &["does not know this tunnel's token"]);
    assert_eq!(answer(hub.api.with_key(&own["tunnel_token"]).request(Method::GET, "/api/rooms")).0, 401);
    user.run(&["connect", "--tunnel-url", "https://example.com"])
        .assert_fails(1, &["Copy the whole command"]);
    user.run(&["connect", "--tunnel-url", &text(&own, "tunnel_url"), "--", "no-such-agent"])
        .assert_fails(1, &["no-such-agent", "Install it"]);

    // It ignores both a closed input and a polite signal.
    let stubborn = "trap '' TERM; sleep 600 & echo $$ $! > pids; wait";
    let mut connector = Running::start(&mut user.autopilot(&[
        "connect",
        "--tunnel-url",
        &text(&own, "tunnel_url"),
        "--",
        "sh",
        "-c",
        stubborn,
    ]));
    let pids = eventually("it runs", || {
        std::fs::read_to_string(user.path("pids")).ok().filter(|pids| pids.ends_with('\n'))
    });
    assert!(pids.split_whitespace().all(is_running));
    assert_eq!(
        hub.api.get(&format!("/api/tunnel/status/{}", text(&own, "session_id")))["tunnel_connected"],
        true
    );
    connector.kill();
    eventually("it ends too", || (!pids.split_whitespace().any(is_running)).then_some(()));

    let mut connector = Running::start(
        user.autopilot(&["connect", "--tunnel-url", &text(&other, "tunnel_url"), "--"]).args(example_agent()),
    );
    eventually("it connects", || {
        (hub.api.get(&format!("/api/tunnel/status/{}", text(&other, "session_id")))["tunnel_connected"]
            == true)
            .then_some(())
    });
    hub.api.request(Method::DELETE, &format!("/api/rooms/{}", text(&other, "room_id"))).send().unwrap();
    assert_eq!(connector.wait(), Some(1));
}
