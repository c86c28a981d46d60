//! A folder's files and commits, read with real git.

use std::fs;
use std::os::unix::fs::symlink;

use autopilot_model::Message;
use autopilot_model::browser::{Content, InnerLink, Location, PageMessage};
use autopilot_model::screens::repository;
use autopilot_protocol::browse::{ListKind, Purpose};
use reqwest::Method;
use serde_json::json;

use super::{diff, explore, open, refusal, settle, titles};
use crate::support::hub::{Hub, answer};
use crate::support::{User, eventually};

#[test]
fn files_and_commits_open_and_lists_page_and_filter() {
    let user = User::new();
    let long: String = (1..=20_000).map(|line| format!("line {line}\r\n")).collect();
    let files: [(&str, &[u8]); 3] = [
        ("src/long é.txt", long.as_bytes()),
        ("cart.txt", b"\xef\xbb\xbfone\n"),
        (".github/README.md", b"[It](../cart.txt#L1)"),
    ];
    let folder = user.repository("shop", &files);
    for number in 1..=60 {
        user.git(&folder, &["commit", "--allow-empty", "-m", &format!("Step {number}")]);
    }
    fs::write(folder.join("cart.txt"), "two\n").unwrap();
    user.git(&folder, &["commit", "-am", "Count to two"]);
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());

    let names: Vec<_> =
        open(&mut client, Location::path("")).entries().iter().map(|entry| entry.name.clone()).collect();
    assert_eq!(names, [".github", "src", "cart.txt"]);
    let file = open(&mut client, Location::path("src/long é.txt")).file().unwrap();
    assert_eq!((file.line_count(), file.line(19_999), file.lines_styled()), (20_000, "line 20000", 0));
    let before = Location::Path { path: "cart.txt".to_owned(), at: Some("HEAD~1".to_owned()), lines: None };
    assert_eq!(open(&mut client, before).file().unwrap().text(), "one\n");

    let readme = client.model.repository.as_ref().unwrap().readme.as_ref().unwrap();
    let autopilot_model::markdown::Content::Paragraph(words) = &readme.blocks().next().unwrap().content
    else {
        panic!("the README opens with prose");
    };
    let link = InnerLink::parse(words.spans[0].1.link.as_deref().unwrap()).unwrap();
    client.send(Message::Link(link));
    assert_eq!(settle(&mut client).location, Location::line("cart.txt", Some(1)));

    assert_eq!(titles(open(&mut client, Location::list(ListKind::Commits))).len(), 50);
    client.send(PageMessage::ReadOn);
    assert_eq!(titles(settle(&mut client)).len(), 62);
    client.send(PageMessage::FilterChanged("TWO count".to_owned()));
    client.send(PageMessage::ApplyFilter);
    assert_eq!(titles(settle(&mut client)), ["Count to two"]);
    let commit = diff(open(&mut client, Location::Commit("HEAD".to_owned())));
    assert_eq!((commit[0].as_str(), commit[2].as_str()), ("cart.txt", "Added two"));

    client.send(repository::Message::Back);
    assert_eq!(titles(settle(&mut client)), ["Count to two"]);
    assert!(refusal(open(&mut client, Location::list(ListKind::Issues))).contains("no remote on GitHub"));
}

#[test]
fn what_cannot_open_gets_a_clear_line_and_nothing_outside_is_read() {
    let user = User::new();
    let folder = user.repository("shop", &[("a.bin", b"\x7fELF\0\0\0\x01\0\x02")]);
    fs::create_dir_all(user.path("outside")).unwrap();
    fs::write(user.path("outside/secret.txt"), "the secret").unwrap();
    symlink(user.path("outside/secret.txt"), folder.join("link")).unwrap();
    symlink(user.path("outside"), folder.join("door")).unwrap();
    fs::write(folder.join("huge.txt"), "123456789\n".repeat(5_000_000)).unwrap();
    fs::create_dir(folder.join("many")).unwrap();
    (0..10_000).for_each(|number| fs::write(folder.join(format!("many/{number}")), "").unwrap());
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());

    let whole = user.path("outside/secret.txt");
    for (path, words) in [
        ("a.bin", "binary"),
        ("huge.txt", "the most that opens here is 10 MiB"),
        ("link", "link"),
        ("door/secret.txt", "link"),
        ("../outside/secret.txt", "not a path inside"),
        ("many/../../outside/secret.txt", "not a path inside"),
        (whole.to_str().unwrap(), "not a path inside"),
        (".git/config", "git's own files"),
        ("gone.txt", "gone.txt"),
    ] {
        let line = refusal(open(&mut client, Location::path(path)));
        assert!(line.contains(words), "{path}: {line}");
    }
    let target = client.model.repository.as_ref().unwrap().target.clone();
    let editable =
        ["huge.txt", "link"].map(|path| open(&mut client, Location::path(path)).can_be_edited(&target));
    assert_eq!(editable, [true, false]);
    let deleted = Location::Path { path: "a.bin".to_owned(), at: Some("deleted".to_owned()), lines: None };
    assert!(refusal(open(&mut client, deleted)).contains("deleted"));
    let many = open(&mut client, Location::path("many")).entries();
    assert!(
        many.iter().map(|entry| entry.name.parse::<u32>().unwrap()).eq(0..10_000),
        "they are in order of number"
    );
    client.send(PageMessage::FilterChanged("9999".to_owned()));
    client.send(PageMessage::ApplyFilter);
    assert!(matches!(&settle(&mut client).content, Some(Content::File(file)) if file.line_count() == 0));

    let agent = hub.api.with_key(&hub.api.post("/api/keys", &json!({}))["key"]);
    let route = format!("/api/repository/path?repo={}&path=a.bin", folder.display());
    assert_eq!(answer(agent.request(Method::GET, &route)).0, 403);
}

#[test]
fn a_file_opens_in_the_editor_of_the_settings_at_its_line() {
    let user = User::new();
    let folder = user.repository("shop", &[("a $(b).txt", b"one\ntwo\n")]);
    let record = user.path("opened");
    let editor = format!(r#"sh -c 'printf %s "$0" > {}' {{file}}:{{line}}"#, record.display());
    fs::create_dir_all(user.path("data")).unwrap();
    fs::write(user.path("data/settings.json"), json!({"editor": editor}).to_string()).unwrap();
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());
    open(&mut client, Location::line("a $(b).txt", Some(2)));
    client.send(PageMessage::OpenInEditor);
    client.until("it says so", |client| client.model.stores.toast.is_some());
    let opened =
        eventually("the editor has run", || fs::read_to_string(&record).ok().filter(|text| !text.is_empty()));
    assert_eq!(opened, format!("{}/a $(b).txt:2", folder.display()));
}

#[test]
fn the_intro_ends_with_how_to_build_and_test_and_a_lead_starts_a_task() {
    let user = User::new();
    let workflow = "jobs:\n  test:\n    steps:\n      - run: npm ci\n      - run: npm run test -- --ci\n";
    let files: [(&str, &[u8]); 3] = [
        ("package.json", br#"{"scripts": {"build": "tsc", "test": "vitest"}}"#),
        (".github/workflows/ci.yml", workflow.as_bytes()),
        (
            "src/cart.js",
            b"let a = \"\\\" // FIXME: in a string\";\nf(\"\"); // FIXME: totals are not rounded\n",
        ),
    ];
    let folder = user.repository("shop", &files);
    let hub = Hub::start(&user);
    let mut client = explore(&hub, folder.to_str().unwrap());

    let briefing = client.model.repository.as_ref().unwrap().exploration.briefing.clone().unwrap();
    assert!(
        briefing
            .steps
            .iter()
            .any(|step| (step.purpose, step.command.as_str()) == (Purpose::Build, "npm run build"))
    );
    assert!(briefing.steps.iter().any(|step| step.command == "npm run test -- --ci"), "{briefing:?}");
    assert_eq!(briefing.check.map(|step| step.purpose), Some(Purpose::Test));
    assert_eq!(Vec::from_iter(briefing.leads.iter().filter_map(|lead| lead.line)), [2]);
    let lead = briefing.leads.iter().position(|lead| lead.line == Some(2)).unwrap();
    client.send(Message::Link(InnerLink::Lead(lead)));
    let draft = client.model.stores.task_draft.get();
    assert_eq!(draft.repository.as_deref(), folder.to_str());
    assert!(draft.context.as_ref().unwrap().text.contains("src/cart.js:2"));
    assert!(user.ok(&["explore", folder.to_str().unwrap()]).contains("npm run build"));
}

#[test]
fn a_repositorys_own_test_script_comes_before_what_is_usual_for_its_language() {
    let user = User::new();
    let files: [(&str, &[u8]); 3] = [
        ("Cargo.toml", b"[workspace.lints.clippy]\n"),
        ("scripts/test", b"#!/bin/sh\ncargo test\n"),
        ("scripts/build", b"Notes on building.\n"),
    ];
    let folder = user.repository("shop", &files);
    let hub = Hub::start(&user);
    let client = explore(&hub, folder.to_str().unwrap());

    let briefing = client.model.repository.as_ref().unwrap().exploration.briefing.as_ref().unwrap();
    let commands: Vec<_> = briefing.steps.iter().map(|step| step.command.as_str()).collect();
    assert_eq!(commands, ["cargo build --workspace", "scripts/test", "cargo clippy --workspace"]);
}
