//! Signing in with GitHub.

use reqwest::Method;
use serde_json::json;

use super::support::{Team, run_nightly, token_of, visit};
use crate::approvals::Connector;
use crate::support::hub::{Api, answer};
use crate::support::workshop::files;

fn status(api: &Api) -> u16 {
    answer(api.request(Method::GET, "/api/rooms")).0
}

#[test]
fn each_member_has_their_own_name_and_token_and_no_token_is_stored_as_it_is() {
    let team = Team::start();
    let (named, in_organization) = (team.sign_in("octocat"), team.sign_in("monalisa"));
    assert_eq!(team.hub.api.get("/api/hub")["capabilities"], json!(["published_rooms", "github_sign_in"]));
    assert_eq!(named.get("/api/auth/me")["github_username"], "octocat");
    assert_eq!(in_organization.get("/api/repos")[0]["full_name"], "monalisa/notes");
    let explore = |api: &Api| answer(api.request(Method::GET, "/api/github/explore?repo=octocat/notes")).1;
    assert_eq!(explore(&named)["repo"]["language"], "Zig");
    assert!(explore(&in_organization)["repo"].is_null());

    let mut connector = Connector::start(&team.hub);
    connector.ask("r1", "make");
    let room = &connector.room;
    let message =
        named.post(&format!("{room}/messages"), &json!({"sender": "monalisa", "content": "Not me"}));
    let decision =
        in_organization.post(&format!("{room}/approvals/r1"), &json!({"choice": "yes", "by": "octocat"}));
    assert_eq!([&message["sender"], &decision["by"]], ["octocat", "monalisa"], "{decision}");

    let stored = files(&team.owner.path("data"));
    let holds = |text: &str| stored.values().any(|bytes| String::from_utf8_lossy(bytes).contains(text));
    assert!(holds("monalisa") && !holds(&token_of("monalisa")) && !holds(&named.key));
}

#[test]
fn a_stranger_another_browser_and_a_used_code_get_no_key() {
    let team = Team::start();
    let finish = |callback: &str, cookie: &str| {
        let reply = visit(callback, cookie);
        (reply.status().as_u16(), reply.text().unwrap())
    };
    let (callback, cookie) = team.begin_sign_in("stranger", "");
    let (status, said) = finish(&callback, &cookie);
    assert!(status == 403 && said.contains("stranger is not among"), "{status} {said}");

    let (callback, own_cookie) = team.begin_sign_in("octocat", "");
    for other in ["", &cookie] {
        assert!(finish(&callback, other).1.contains("not begun in this browser"));
    }
    assert_eq!(team.hub.api.get("/api/auth/links").as_array().unwrap().len(), 1, "only the owner's own");
    assert_eq!(finish(&callback, &own_cookie).0, 303);
    assert!(finish(&callback, &own_cookie).1.contains("The code is wrong."));
}

#[test]
fn whoever_leaves_the_organisation_or_the_list_loses_every_key() {
    let mut team = Team::start();
    let [stays, unlisted, leaves] = ["octocat", "hubot", "monalisa"].map(|login| team.sign_in(login));
    let handed_out = leaves.with_key(&leaves.post("/api/keys", &json!({}))["key"]);
    let mut socket = leaves.socket(&stays.room(), "");
    run_nightly(&stays, 0);
    assert_eq!([&leaves, &handed_out].map(status), [200, 200]);

    team.github.lock().unwrap().organization.clear();
    run_nightly(&stays, 0);
    assert_eq!(socket.next(), 4401);
    team.owner.variables.push(("AUTOPILOT_WORKER_GITHUB_USERS", "octocat".to_owned()));
    team.restart();

    assert_eq!([&stays, &unlisted, &leaves, &handed_out].map(status), [200, 401, 401, 401]);
}
