//! Exploring through an existing Autopilot worker.

use std::collections::HashMap;

use axum::Json;
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;

use crate::support::hub::Hub;
use crate::support::{User, serve};

pub(crate) fn start() -> String {
    let is_signed_in =
        |headers: &HeaderMap| headers.get("cookie").is_some_and(|cookie| cookie == "oa_session=good");
    let me = async move |headers: HeaderMap| {
        Json(if is_signed_in(&headers) {
            json!({"user_id": "1", "github_username": "octo"})
        } else {
            json!({"user": null})
        })
    };
    let explore =
        async move |headers: HeaderMap, Query(query): Query<HashMap<String, String>>| match query["repo"]
            .as_str()
        {
            "octo/widgets" if is_signed_in(&headers) => Json(json!({
                "repo": {
                    "description": null,
                    "language": "Zig",
                    "stargazers_count": 7,
                    "open_issues_count": 1,
                    "forks_count": null,
                    "default_branch": "main",
                },
                "issues": [{"number": 4, "title": "From the worker", "state": "open"}],
                "pull_requests": (1..=10)
                    .map(|number| json!({"number": number, "title": "Pull", "state": "open"}))
                    .collect::<Vec<_>>(),
                "tree": [{"path": "module", "type": "commit"}],
                "readme_excerpt": null,
                "commits": [],
                "contributors": [],
            }))
            .into_response(),
            "octo/missing" => Json(json!({
                "repo": null,
                "issues": [],
                "error": "Repository not found",
            }))
            .into_response(),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "Internal error").into_response(),
        };
    let repos = async || {
        Json(json!([
            {
                "id": 1,
                "name": "widgets",
                "full_name": "octo/widgets",
                "private": false,
                "description": null,
            },
        ]))
    };
    serve(
        axum::Router::new()
            .route("/api/auth/me", get(me))
            .route("/api/github/explore", get(explore))
            .route("/api/repos", get(repos)),
    )
}

#[test]
fn its_one_reply_is_told_without_claiming_what_it_does_not_know() {
    let printed = User::new().ok(&["explore", "octo/widgets", "--url", &start(), "--key", "good"]);
    for expected in
        ["#4 From the worker", "Pull requests (10+ open)", "module/", "Contributors are not available"]
    {
        assert!(printed.contains(expected), "{expected} is not in {printed}");
    }
}

#[test]
fn its_failures_are_told_apart() {
    let user = User::new().with("AUTOPILOT_URL", start());
    user.run(&["explore", "octo/missing", "--key", "good"])
        .assert_fails(1, &["Repository not found", "Check the name"]);
    user.run(&["explore", "octo/widgets", "--key", "expired"])
        .assert_fails(1, &["not signed in", "oa_session"]);
    user.run(&["explore", "octo/broken", "--key", "good"])
        .assert_fails(1, &["The worker failed", "Try again"]);
}

#[test]
fn the_hub_stands_between_it_and_the_browser() {
    let user = User::new().with("AUTOPILOT_URL", start()).with("AUTOPILOT_KEY", "good");
    let hub = Hub::start(&user);
    let names = ["offline=true&remembered=true", "", "offline=true&remembered=true", "offline=true"]
        .map(|query| hub.api.get(&format!("/api/auth/me?{query}"))["github_username"].take());
    assert_eq!(names, [json!(null), json!("octo"), json!("octo"), json!(null)]);
    assert_eq!(hub.api.get("/api/repos")[0]["full_name"], "octo/widgets");
    assert_eq!(hub.api.get("/api/github/explore?repo=octo/widgets")["repo"]["language"], "Zig");
}
