//! The overlay's commands, and an exploration that resumes.

use autopilot_model::Action;
use autopilot_model::markdown::Content;
use autopilot_model::screens::repository;
use autopilot_model::thread::Body;
use base64::Engine;
use serde_json::json;

use crate::support::github::{GitHub, REPO};
use crate::support::headless::Headless;
use crate::support::hub::Hub;

const SHA: &str = "6dcb09b5b57875f334f61aebed695e2e4193db5e";

fn explore(hub: &Hub, target: &str) -> Headless {
    let mut client = Headless::start(hub, None, Vec::new());
    client.send(Action::Explore(target.parse().unwrap()));
    client.until("the intro has ended", |client| client.model.is_settled());
    client
}

/// The overlay's thread as it reads, one line for each card and each block.
fn shown(client: &Headless) -> Vec<String> {
    let words = |content: &Content| match content {
        Content::Paragraph(inline) => inline.text.clone(),
        Content::Code(lines, _) => lines.text().to_owned(),
        other => format!("{other:?}"),
    };
    let lines = |body: &Body| match body {
        Body::Said(said) => said.document().blocks().map(|block| words(&block.content)).collect(),
        Body::Call(call) => vec![format!("{} {}", call.name(), call.state().describe())],
    };
    client
        .model
        .repository
        .as_ref()
        .unwrap()
        .overlay
        .thread()
        .entries()
        .iter()
        .flat_map(|entry| lines(&entry.body))
        .collect()
}

fn ask(client: &mut Headless, question: &str) -> Vec<String> {
    let before = shown(client).len();
    client.send(repository::Message::QuestionChanged(question.to_owned()));
    client.send(repository::Message::Ask);
    client.until("it is answered", |client| client.model.is_settled());
    shown(client).split_off(before + 1)
}

#[test]
fn a_folder_is_searched_as_it_is_now_and_the_conversation_resumes() {
    let github = GitHub::start();
    let user = github.user();
    let files: [(&str, &[u8]); 4] = [
        ("src/prix é.rs", b"fn a() {\r\n    // CAF\xc3\x89 (x*)\r\n}\r\n"),
        ("Cargo.toml", b"\xef\xbb\xbf[dependencies]\nserde = \"1\"\n[dev-dependencies]\ninsta = \"2\"\n"),
        ("web/package.json", b"{ broken"),
        (".gitignore", b"ignored.txt\n"),
    ];
    let folder = user.repository("shop", &files);
    for name in ["new.txt", "ignored.txt"] {
        std::fs::write(folder.join(name), "café (x*)").unwrap();
    }
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());

    let found = [
        "search completed",
        "I found café (x*) on 2 lines:",
        "new.txt:1",
        "café (x*)",
        "src/prix é.rs:2",
        "fn a() {\n    // CAFÉ (x*)\n}",
    ];
    assert_eq!(ask(&mut client, "/search café (x*)"), found);
    assert_eq!(ask(&mut client, "/search --help"), ["search completed", "Nothing has --help."]);
    let dependencies = ask(&mut client, "/deps");
    assert_eq!(
        dependencies[..5],
        ["list_dependencies completed", "I read 2 manifests:", "Cargo.toml", "serde 1", "dev: insta 2"]
    );
    assert!(dependencies[5].starts_with("web/package.json: It is not valid JSON"));
    assert_eq!(
        ask(&mut client, "/ci"),
        ["list_checks failed", "This folder has no remote on GitHub, so it has no checks to read."]
    );
    user.git(&folder, &["remote", "add", "origin", "git@127.0.0.1:octo/widgets.git"]);
    github.answer(
        &format!("{REPO}/commits/{SHA}/check-runs"),
        200,
        &[],
        json!({"check_runs": [{"name": "test", "conclusion": "success"}]}),
    );
    github.answer(&format!("{REPO}/commits/{SHA}/status"), 200, &[], json!({"statuses": []}));
    assert_eq!(ask(&mut client, "/ci")[2], "test passed");
    assert!(ask(&mut client, "What does it sell?")[0].contains("Start Claude"));

    client.send(repository::Message::QuestionChanged("half a thou".to_owned()));
    std::fs::write(folder.join("a.txt"), "a").unwrap();
    user.git(&folder, &["add", "a.txt"]);
    user.git(&folder, &["commit", "-m", "Second commit"]);
    let mut resumed = Headless::start(&hub, None, client.stored.clone());
    assert_eq!(shown(&resumed), shown(&client));
    let state = |client: &Headless| {
        client
            .model
            .repository
            .as_ref()
            .map(|repository| (repository.explored_at(), repository.draft.clone()))
    };
    assert_eq!(state(&resumed), state(&client));
    resumed.send(repository::Message::Refresh);
    resumed.until("it is fresh", |client| client.model.is_settled());
    assert!(shown(&resumed).iter().any(|line| line.ends_with("Second commit")));
    assert_eq!(shown(&resumed).last(), shown(&client).last());
}

#[test]
fn github_is_searched_and_its_failed_checks_come_first() {
    let github = GitHub::start();
    let file = |text: &str| {
        json!({
            "encoding": "base64",
            "content": base64::engine::general_purpose::STANDARD.encode(text),
        })
    };
    github.answer("/search/code", 200, &[], json!({"total_count": 1, "items": [{"path": "src/go.mod"}]}));
    github.answer(
        &format!("{REPO}/contents/src/go.mod"),
        200,
        &[],
        file("module m\n\nrequire a.io/b v1.0.0\n"),
    );
    let runs = json!([
        {"name": "build", "conclusion": "success"},
        {"name": "lint", "conclusion": null},
        {"name": "test", "conclusion": "timed_out", "output": {"title": "2 *hung*"}},
    ]);
    github.answer(&format!("{REPO}/commits/{SHA}/check-runs"), 200, &[], json!({"check_runs": runs}));
    github.answer(
        &format!("{REPO}/commits/{SHA}/status"),
        200,
        &[],
        json!({"statuses": [{"context": "deploy", "state": "error"}]}),
    );
    github.answer(
        &format!("{REPO}/git/trees/HEAD"),
        200,
        &[],
        json!({"tree": [{"path": "src/go.mod", "type": "blob"}]}),
    );

    let user = github.user().with("GITHUB_TOKEN", "token");
    let hub = Hub::start(&user);
    let mut client = explore(&hub, "octo/widgets");
    assert_eq!(ask(&mut client, "/search A.io")[2..], ["src/go.mod:3", "\nrequire a.io/b v1.0.0"]);
    assert_eq!(ask(&mut client, "/d")[2..], ["src/go.mod", "a.io/b v1.0.0"]);
    let checks = [
        "The commit 6dcb09b (Fix it) has 4 checks: 2 failed, 1 running, 1 passed.",
        "deploy failed · Details",
        "test failed: 2 *hung* · Details",
        "lint running",
        "build passed",
    ];
    assert_eq!(ask(&mut client, "/ci")[1..], checks);

    let anonymous = github.user();
    let hub = Hub::start(&anonymous);
    assert!(ask(&mut explore(&hub, "octo/widgets"), "/search x")[1].contains("set GITHUB_TOKEN"));
}
