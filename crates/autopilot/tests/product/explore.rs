use std::io::{BufRead, BufReader};

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::github::{GitHub, REPO, readme};
use crate::support::hub::{Hub, answer};
use crate::support::{User, eventually};

const EXPLORE: [&str; 3] = ["explore", "octo/widgets", "--json"];

fn numbers(items: &Value) -> Vec<u64> {
    items.as_array().unwrap().iter().map(|item| item["number"].as_u64().unwrap()).collect()
}

#[test]
fn a_github_repository_gives_the_whole_reply_past_every_trap() {
    let github = GitHub::start();
    let user = github.user();
    let reply = user.run(&EXPLORE).json();
    assert_eq!(
        (&reply["repo"]["open_issues_count"], &reply["repo"]["open_prs_count"]),
        (&json!(40), &json!(23))
    );
    assert_eq!(
        (&reply["repo"]["language"], &reply["repo"]["stargazers_count"]),
        (&json!("Rust"), &json!(1204))
    );
    assert_eq!(
        (numbers(&reply["issues"]), numbers(&reply["pull_requests"])),
        ((1..=10).collect(), (100..110).collect())
    );
    assert_eq!(
        reply["tree"],
        json!([
            {"path": "module", "type": "tree"},
            {"path": "src", "type": "tree"},
            {"path": "README.md", "type": "blob"},
        ])
    );
    assert_eq!(reply["readme_excerpt"], readme().strip_suffix(" and the rest").unwrap());
    assert_eq!(reply["commits"], json!([{"sha": "6dcb09b", "message": "Fix it"}]));
    assert_eq!(reply["contributors"], json!([{"login": "octo", "contributions": 32}]));
    assert_eq!(reply.get("error"), None);

    assert_eq!(Hub::start(&user).api.get("/api/github/explore?repo=octo/widgets"), reply);
    assert!(
        user.ok(&["explore", "https://github.com/octo/widgets.git"])
            .contains("Issues (40 open)\n  #1 Issue 1\n")
    );
}

#[test]
fn calls_are_made_side_by_side_and_each_finding_is_streamed_as_it_arrives() {
    let github = GitHub::start();
    let gates = ["", "/issues", "/pulls", "/readme", "/commits", "/contributors"]
        .map(|route| github.hold(&format!("{REPO}{route}")));
    let user = github.user();
    let hub = Hub::start(&user);
    let response = hub
        .api
        .request(Method::GET, "/api/github/explore?repo=octo/widgets")
        .header("Accept", "text/event-stream")
        .send()
        .unwrap();
    let mut kinds = BufReader::new(response).lines().filter_map(|line| {
        let finding: Value = serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap();
        finding["kind"].as_str().map(str::to_owned)
    });

    eventually("six calls are open at once", || (github.requests().len() == 6).then_some(()));
    for (gate, kind) in [(4, "commits"), (1, "issues"), (3, "readme")] {
        gates[gate].close();
        assert_eq!(kinds.next().unwrap(), kind);
    }
    for gate in &gates {
        gate.close();
    }
    assert_eq!(kinds.last().unwrap(), "done");
}

#[test]
fn each_failure_names_its_cause_and_its_remedy() {
    let limit = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "4102492200")];
    let cases: [(_, &[_], &[_]); 5] = [
        (404, &[], &["no repository octo/widgets", "private", "GITHUB_TOKEN"]),
        (401, &[], &["refused the token", "GITHUB_TOKEN"]),
        (403, &limit, &["rate limit", "13:10 UTC", "set GITHUB_TOKEN"]),
        (429, &[("retry-after", "120")], &["rate limit", "in 2 min"]),
        (403, &[], &["403: No", "what the token may do"]),
    ];
    for (status, headers, words) in cases {
        let github = GitHub::start();
        github.answer("*", status, headers, json!({"message": "No"}));
        let ran = github.user().run(&EXPLORE);
        ran.assert_fails(1, words);
        assert!(ran.json()["error"].as_str().unwrap().contains(words[0]));
        assert!(ran.json()["repo"].is_null());
    }
    User::new()
        .run(&EXPLORE)
        .assert_fails(1, &["Cannot reach GitHub", "connection refused", "Check the network"]);
    User::new().run(&["explore", "widgets"]).assert_fails(2, &["is not a repository", "owner/name"]);
}

#[test]
fn no_call_is_made_before_a_rate_limit_lifts() {
    let github = GitHub::start();
    github.answer("/user/repos", 429, &[("retry-after", "600")], Value::Null);
    let user = github.user().with("GH_TOKEN", "token");
    let hub = Hub::start(&user);
    assert_eq!(answer(hub.api.request(Method::GET, "/api/repos")).0, 502);
    assert!(
        hub.api.get("/api/github/explore?repo=octo/widgets")["error"].as_str().unwrap().contains("in 10 min")
    );
    assert_eq!(github.requests().len(), 1);
}

#[test]
fn an_empty_repository_and_a_failing_phase_leave_the_other_findings() {
    let github = GitHub::start();
    for (route, status) in [
        ("/git/trees/release/v2", 409),
        ("/commits", 409),
        ("/readme", 404),
        ("/contributors", 204),
        ("/pulls", 502),
    ] {
        github.answer(&format!("{REPO}{route}"), status, &[], Value::Null);
    }
    let ran = github.user().run(&EXPLORE);
    ran.assert_fails(0, &["Pull requests", "502"]);
    let reply = ran.json();
    assert_eq!(
        [&reply["tree"], &reply["commits"], &reply["contributors"], &reply["readme_excerpt"]],
        [&json!([]), &json!([]), &json!([]), &Value::Null]
    );
    assert_eq!(reply["failed"].as_object().unwrap().keys().collect::<Vec<_>>(), ["pull_requests"]);
    assert_eq!(numbers(&reply["issues"]).len(), 10);
    assert!(
        reply["repo"]["open_issues_count"].is_null(),
        "GitHub's own count includes pull requests, so it is not passed on"
    );
}

#[test]
fn what_github_will_not_send_is_unavailable_rather_than_absent() {
    let github = GitHub::start();
    github.answer(&format!("{REPO}/readme"), 200, &[], json!({"encoding": "none", "content": ""}));
    github.answer(
        &format!("{REPO}/contributors"),
        403,
        &[],
        json!({"message": "The history or contributor list is too large to list"}),
    );
    assert_eq!(
        github.user().run(&EXPLORE).json()["unavailable"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["readme", "contributors"]
    );
}

#[test]
fn a_renamed_repository_is_followed_and_the_token_goes_to_no_other_server() {
    let github = GitHub::start();
    let elsewhere = GitHub::start();
    github.answer("/repos/octo/old", 301, &[("location", "/repositories/1")], Value::Null);
    github.answer(
        "/repos/octo/old/commits",
        301,
        &[("location", &format!("{}/repositories/1/commits", elsewhere.url))],
        Value::Null,
    );
    github.answer(
        "/repos/octo/old/issues",
        200,
        &[("link", &format!(r#"<{}{REPO}/issues?page=2>; rel="next""#, elsewhere.url))],
        json!([]),
    );
    let reply = github.user().with("GITHUB_TOKEN", "secret").run(&["explore", "octo/old", "--json"]).json();
    assert_eq!(
        (&reply["repo"]["full_name"], &reply["commits"][0]["sha"]),
        (&json!("octo/widgets"), &json!("6dcb09b"))
    );
    assert!(github.requests().iter().all(|(_, token)| token.as_deref() == Some("Bearer secret")));
    assert_eq!(elsewhere.requests().into_iter().map(|(_, token)| token).collect::<Vec<_>>(), [None, None]);
}

#[test]
fn a_local_folder_explores_with_no_network() {
    let github = GitHub::start();
    let user = github.user();
    user.repository(
        "my répo",
        &[
            ("README.md", "\u{feff}# Título\r\n\r\nText\r\n".as_bytes()),
            ("src/main.rs", b"fn main() {}"),
            ("a.py", b"1"),
        ],
    );
    let reply = user.run(&["explore", "my répo/src", "--json"]).json();
    assert_eq!(
        (&reply["repo"]["language"], &reply["repo"]["default_branch"]),
        (&json!("Rust"), &json!("main"))
    );
    assert_eq!(
        reply["tree"],
        json!([
            {"path": "src", "type": "tree"},
            {"path": "a.py", "type": "blob"},
            {"path": "README.md", "type": "blob"},
        ])
    );
    assert_eq!(
        (&reply["readme_excerpt"], &reply["commits"][0]["message"]),
        (&json!("# Título\n\nText\n"), &json!("First commit"))
    );
    assert_eq!(reply["contributors"], json!([{"login": "tester", "contributions": 1}]));
    assert_eq!(github.requests(), []);
}

#[test]
fn a_folder_that_is_empty_plain_or_missing_says_so() {
    let user = User::new();
    user.repository("empty", &[]);
    let reply = user.run(&["explore", "empty", "--json"]).json();
    assert_eq!((&reply["commits"], reply.get("error"), reply.get("failed")), (&json!([]), None, None));

    std::fs::create_dir(user.path("plain")).unwrap();
    user.run(&["explore", "plain"]).assert_fails(1, &["is not a git repository", "git init"]);
    user.run(&["explore", "./missing"]).assert_fails(1, &["no folder at", "missing"]);
}

#[test]
fn a_readme_is_found_before_the_first_commit_and_through_a_link_that_stays_inside() {
    let user = User::new();
    let excerpt = |folder| user.run(&["explore", folder, "--json"]).json()["readme_excerpt"].take();
    std::fs::write(user.repository("new", &[]).join("README.md"), "Not yet committed").unwrap();
    assert_eq!(excerpt("new"), "Not yet committed");

    for (name, target, expected) in
        [("inside", "docs/intro.md", json!("Linked")), ("outside", "../.gitconfig", Value::Null)]
    {
        let root = user.repository(name, &[("docs/intro.md", b"Linked")]);
        std::os::unix::fs::symlink(target, root.join("README.md")).unwrap();
        user.git(&root, &["add", "."]);
        user.git(&root, &["commit", "-m", "Link"]);
        assert_eq!(excerpt(name), expected);
    }
}

#[test]
fn a_repository_cannot_drive_the_terminal() {
    let user = User::new();
    user.repository("sly", &[("README.md", b"\x1b]0;title\x07\x1b[2Jplain")]);
    let printed = user.ok(&["explore", "sly"]);
    assert!(printed.contains("  plain"));
    assert!(!printed.contains('\x1b'));
}
