//! Connections, the proxy to them, and `doctor`.

use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::json;

use crate::support::github::GitHub;
use crate::support::hub::{Hub, answer};
use crate::support::recorded::{KEY, NEW_ROOMS, OLD_ROOMS, Recorded, SUPERVISOR};
use crate::support::{User, graphics_turn, serve};

#[test]
fn each_kind_is_recognised_stored_privately_and_can_be_removed() {
    let user = User::new();
    let other = User::new();
    let mut hub = Hub::start(&user);
    let other_hub = Hub::start(&other);
    let rooms = Recorded::start(OLD_ROOMS);
    let supervisor = Recorded::start(SUPERVISOR);
    for (url, key) in [
        (&rooms.url, KEY),
        (&supervisor.url, KEY),
        (&crate::worker::start(), "good"),
        (&other_hub.api.url, &other_hub.api.key),
    ] {
        hub.api.post("/api/connections", &json!({"url": url, "key": key}));
    }
    hub.process.kill();
    hub.restart(&user);
    let listed = hub.api.get("/api/connections");
    assert_eq!(
        [0, 1, 2, 3].map(|index| &listed[index]["kind"]),
        ["rooms_worker", "supervisor", "autopilot_worker", "hub"]
    );
    assert!(!listed.to_string().contains(KEY));
    assert_eq!(user.path("data/connections.json").metadata().unwrap().permissions().mode() & 0o077, 0);

    let route = format!("/api/connections/{}", listed[2]["id"].as_str().unwrap());
    assert_eq!(hub.api.get(&format!("{route}/api/auth/me"))["github_username"], "octo");
    assert_eq!(answer(hub.api.request(Method::DELETE, &route)).0, 204);
    assert_eq!(answer(hub.api.request(Method::GET, &format!("{route}/api/auth/me"))).0, 404);
}

#[test]
fn a_backend_that_does_not_work_is_not_stored_and_says_why() {
    let user = User::new();
    let hub = Hub::start(&user);
    let proxy_page = serve(
        axum::Router::new().fallback((axum::http::StatusCode::BAD_GATEWAY, "<html>Bad gateway</html>")),
    );
    let cases = [
        (Recorded::start(OLD_ROOMS).url, "key was refused"),
        (Recorded::start(SUPERVISOR).url, "token is wrong or has expired"),
        (crate::worker::start(), "not signed in"),
        (proxy_page, "error page (status 502)"),
        (serve(axum::Router::new()), "something unexpected"),
        ("worker.example.com".to_owned(), "not an http or https address"),
    ];
    for (url, words) in cases {
        let (_, reply) = answer(
            hub.api.request(Method::POST, "/api/connections").json(&json!({"url": url, "key": "wrong"})),
        );
        assert!(reply["error"].as_str().unwrap().contains(words), "{reply}");
    }
    assert_eq!(hub.api.get("/api/connections"), json!([]));
}

#[test]
fn the_proxy_serves_only_an_operator_only_the_workers_api_and_never_a_key() {
    let worker = Recorded::start(OLD_ROOMS);
    let elsewhere = Recorded::start(OLD_ROOMS);
    let user = User::new();
    let hub = Hub::start_with(&user, &["--port", "0", "--url", &worker.url, "--key", KEY]);
    let base = format!("/api/connections/{}/api", hub.api.get("/api/connections")[0]["id"].as_str().unwrap());
    assert_eq!(hub.api.get(&format!("{base}/rooms")).as_array().unwrap().len(), 2);
    let agent = hub.api.with_key(&hub.api.post("/api/keys", &json!({}))["key"]);
    assert_eq!(answer(agent.request(Method::GET, &format!("{base}/rooms"))).0, 403);

    let before = worker.requests("").len();
    for path in ["keys", "auth/claim/token", "rooms%2F..%2F..%2Fadmin", "/auth/claim/token"] {
        assert_eq!(answer(hub.api.request(Method::GET, &format!("{base}/{path}"))).0, 404, "{path}");
    }
    assert_eq!(worker.requests("").len(), before);

    let target = format!("{}/api/rooms", elsewhere.url);
    let redirecting =
        serve(axum::Router::new().fallback(async move || axum::response::Redirect::temporary(&target)));
    user.run(&["poll", "r", "--url", &redirecting, "--key", KEY]).assert_fails(1, &["redirects elsewhere"]);
    assert_eq!(elsewhere.requests(""), [""; 0]);
}

#[test]
fn doctor_reports_what_each_offers_and_what_is_wrong() {
    let _turn = graphics_turn();
    let github = GitHub::start();
    let worker = Recorded::start(NEW_ROOMS);
    let supervisor = Recorded::start(SUPERVISOR);
    let user = github.user();
    let hub = Hub::start(&user);
    hub.api.post("/api/connections", &json!({"name": "Team", "url": worker.url, "key": KEY}));
    let report = user.ok(&["doctor"]);
    for expected in [
        "ok      GPU: ",
        "ok      GitHub: public repositories only",
        "ok      Hub: at http",
        "Team: Rooms worker",
        "no agent events, logs, a roster, tasks",
    ] {
        assert!(report.contains(expected), "{expected} is not in {report}");
    }
    let ran = user.run(&["doctor", "--url", &supervisor.url, "--key", "expired"]);
    ran.assert_fails(1, &["1 of the checks failed"]);
    assert!(ran.stdout.contains("FAILED  --url: The Supervisor's token"));
}
