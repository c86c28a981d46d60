//! A stand-in for GitHub, with the traps of the real one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

pub(crate) const REPO: &str = "/repos/octo/widgets";
const OPEN_PULLS: u64 = 23;

#[derive(Clone)]
struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Value,
}

#[derive(Default)]
struct State {
    overrides: HashMap<String, Reply>,
    held: HashMap<String, Arc<Semaphore>>,
    /// Each request's path and its Authorization header.
    requests: Vec<(String, Option<String>)>,
}

pub(crate) struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

/// Its 500th character takes four bytes, and its 500th byte is inside a character.
pub(crate) fn readme() -> String {
    format!("# Widgets\n\nSmall parts. {}🚀 and the rest", "é".repeat(475).replacen('é', "e", 1))
}

impl GitHub {
    pub(crate) fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self {
            url: super::serve(
                axum::Router::new().fallback(move |request| respond(Arc::clone(&shared), request)),
            ),
            state,
        }
    }

    pub(crate) fn user(&self) -> super::User {
        super::User::new().with("GITHUB_API_URL", &self.url)
    }

    /// Answers this for `path`, or for every path if it is `*`.
    pub(crate) fn answer(&self, path: &str, status: u16, headers: &[(&'static str, &str)], body: Value) {
        let headers = headers.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
        self.state.lock().unwrap().overrides.insert(path.to_owned(), Reply { status, headers, body });
    }

    /// Keeps requests for `path` waiting until the result is closed.
    pub(crate) fn hold(&self, path: &str) -> Arc<Semaphore> {
        Arc::clone(
            self.state
                .lock()
                .unwrap()
                .held
                .entry(path.to_owned())
                .or_insert_with(|| Arc::new(Semaphore::new(0))),
        )
    }

    pub(crate) fn requests(&self) -> Vec<(String, Option<String>)> {
        self.state.lock().unwrap().requests.clone()
    }
}

async fn respond(state: Arc<Mutex<State>>, request: Parts) -> Response {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap().to_owned());
    let path = request.uri.path().to_owned();
    let query = request.uri.query().unwrap_or_default().to_owned();
    let host = header("host").unwrap();
    let has_agent = header("user-agent").is_some();
    let authorization = header("authorization");
    let (given, gate) = {
        let mut state = state.lock().unwrap();
        state.requests.push((path.clone(), authorization));
        (state.overrides.get(&path).or(state.overrides.get("*")).cloned(), state.held.get(&path).cloned())
    };
    if let Some(gate) = gate {
        let _ = gate.acquire().await;
    }
    let reply = given.unwrap_or_else(|| usual(&host, &path, &query));
    let status = StatusCode::from_u16(if has_agent { reply.status } else { 403 }).unwrap();
    let mut response =
        (status, if reply.body.is_null() { String::new() } else { reply.body.to_string() }).into_response();
    response.headers_mut().extend(
        reply.headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap())),
    );
    response
}

fn usual(host: &str, path: &str, query: &str) -> Reply {
    let ok = |body| Reply { status: 200, headers: Vec::new(), body };
    let paged = |body, last: u64| {
        let link = format!(
            r#"<http://{host}{path}?page=2>; rel="next", <http://{host}{path}?per_page=1&page={last}>; rel="last""#
        );
        Reply { headers: vec![("link", link)], ..ok(body) }
    };
    let issue = |number: u64| json!({"number": number, "title": format!("Issue {number}")});
    let pull = |number: u64| json!({"number": number, "title": format!("Pull {number}"), "pull_request": {}});
    match path.strip_prefix(REPO).or(path.strip_prefix("/repositories/1")).unwrap_or(path) {
        "/user" => ok(json!({"login": "octo", "name": null})),
        "/user/repos" => {
            ok(json!([{"full_name": "octo/widgets", "description": "Small parts", "private": true}]))
        }
        "" => ok(json!({
            "full_name": "octo/widgets",
            "description": "Small parts",
            "language": "Rust",
            "stargazers_count": 1204,
            "forks_count": 3,
            "open_issues_count": 40 + OPEN_PULLS,
            "default_branch": "release/v2",
        })),
        "/issues" if query == "page=2" => paged((2..=20).map(issue).collect(), 3),
        "/issues" => paged((100..120).map(pull).chain([issue(1)]).collect(), 3),
        "/pulls" if query.ends_with("per_page=1") => paged(json!([pull(100)]), OPEN_PULLS),
        "/pulls" => paged((100..110).map(pull).collect(), 3),
        "/git/trees/release/v2" | "/git/trees/HEAD" => ok(json!({
            "truncated": false,
            "tree": [
                {"path": "README.md", "type": "blob"},
                {"path": "src", "type": "tree"},
                {"path": "module", "type": "commit"},
            ],
        })),
        "/readme" => {
            let encoded = base64::engine::general_purpose::STANDARD.encode(readme());
            let lines: Vec<_> = encoded.as_bytes().chunks(60).map(String::from_utf8_lossy).collect();
            ok(json!({"encoding": "base64", "content": lines.join("\n") + "\n"}))
        }
        "/commits" => ok(json!([
            {
                "sha": "6dcb09b5b57875f334f61aebed695e2e4193db5e",
                "author": null,
                "commit": {"message": "Fix it\n\nAt length."},
            },
        ])),
        "/contributors" => ok(json!([{"login": "octo", "contributions": 32}])),
        _ => Reply { status: 404, ..ok(json!({"message": "Not Found"})) },
    }
}
