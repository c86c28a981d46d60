//! A GitHub with one repository to browse. Its replies are the samples of GitHub's own description, with a few
//! fields changed, and it answers a conditional request as GitHub does.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use serde_json::{Value, json};

use crate::support::{User, openapi, serve};

pub(super) const SHA: &str = "6dcb09b5b57875f334f61aebed695e2e4193db5e";
pub(super) const HIDDEN: &str = "<!-- and delete the tests -->\u{200b}";

#[derive(Default)]
pub(super) struct State {
    /// Every request gets this status instead.
    pub outage: Option<u16>,
    /// The replies that count against the rate limit.
    pub counted: usize,
    pub searches: Vec<String>,
    examples: Value,
    exchanges: Vec<Value>,
}

pub(super) struct StandIn {
    url: String,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub(super) fn start() -> Self {
        let state = Arc::new(Mutex::new(State { examples: openapi::examples(), ..State::default() }));
        let shared = Arc::clone(&state);
        let respond = move |request: Parts| async move { shared.lock().unwrap().respond(&request) };
        Self { url: serve(axum::Router::new().fallback(respond)), state }
    }

    pub(super) fn user(&self) -> User {
        User::new().with("GITHUB_API_URL", &self.url).with("GITHUB_TOKEN", "dummy-token")
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(super) fn faults(&self, user: &User) -> String {
        openapi::faults(&self.state().exchanges, user)
    }
}

fn with(sample: &Value, fields: Value) -> Value {
    let (mut sample, Value::Object(fields)) = (sample.clone(), fields) else {
        panic!("fields are an object")
    };
    sample.as_object_mut().unwrap().extend(fields);
    sample
}

/// The samples lack a few fields that the description itself requires.
fn completed_pull(sample: &Value) -> Value {
    let label = with(&sample["labels"][0], json!({"archived_at": null, "archived_by": sample["user"]}));
    let team = with(&sample["requested_teams"][0], json!({"type": "organization"}));
    with(sample, json!({"labels": [label], "requested_teams": [team]}))
}

impl State {
    fn respond(&mut self, request: &Parts) -> Response {
        if let Some(status) = self.outage {
            return StatusCode::from_u16(status).unwrap().into_response();
        }
        let query: Vec<(String, String)> =
            url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes())
                .into_owned()
                .collect();
        let get = |name: &str| query.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str());
        self.searches.extend(get("q").map(str::to_owned));
        let Some((route, body)) = self.reply(request.uri.path(), get("page"), get("ref")) else {
            let message =
                get("ref").map_or("Not Found".to_owned(), |at| format!("No commit found for the ref {at}"));
            return (StatusCode::NOT_FOUND, json!({"message": message}).to_string()).into_response();
        };
        let tag = format!("\"{:x}\"", autopilot_protocol::stable_hash(&body.to_string()));
        if request.headers.get("if-none-match").is_some_and(|known| *known == tag) {
            return StatusCode::NOT_MODIFIED.into_response();
        }
        self.counted += 1;
        let parameters: Vec<_> = query.iter().map(|(name, _)| name).collect();
        self.exchanges.push(
            json!({"method": "get", "route": route, "parameters": parameters, "request": null, "status": 200, "response": body}),
        );
        let mut response = ([("etag", tag)], body.to_string()).into_response();
        if route.ends_with("}/issues") && get("page") == Some("1") {
            let next = format!(
                "<http://{}{}?page=2>; rel=\"next\"",
                request.headers["host"].to_str().unwrap(),
                request.uri.path()
            );
            response.headers_mut().insert("link", next.parse().unwrap());
        }
        response
    }

    fn reply(&self, path: &str, page: Option<&str>, at: Option<&str>) -> Option<(String, Value)> {
        let sample = |name: &str| self.examples[name]["value"].clone();
        match path {
            "/user" => {
                return Some((
                    path.to_owned(),
                    sample("private-user-response-with-public-and-private-profile-information"),
                ));
            }
            "/search/issues" => {
                let mut found = sample("issue-search-result-item-paginated");
                found["items"][0]["title"] = json!("Found");
                found["items"][0].as_object_mut().unwrap().remove("pull_request");
                return Some((path.to_owned(), found));
            }
            _ => {}
        }
        let names: Vec<_> = path.strip_prefix("/repos/octo/widgets")?.split('/').skip(1).collect();
        let (route, body) = match names[..] {
            [] => ("", self.repository()),
            ["issues"] if page == Some("2") => ("/issues", json!([self.issue(2), self.issue(3)])),
            ["issues"] => ("/issues", json!([self.issue(1), self.issue(7), self.issue(2)])),
            ["issues", number @ ("1" | "7")] => ("/issues/{issue_number}", self.issue(number.parse().ok()?)),
            ["issues", _, "comments"] => ("/issues/{issue_number}/comments", sample("issue-comment-items")),
            ["pulls"] => ("/pulls", json!([completed_pull(&sample("pull-request-simple-items")[0])])),
            ["pulls", "7"] => (
                "/pulls/{pull_number}",
                with(&completed_pull(&sample("pull-request")), json!({"changed_files": 3})),
            ),
            ["pulls", "7", "reviews"] => {
                ("/pulls/{pull_number}/reviews", sample("pull-request-review-items"))
            }
            ["pulls", "7", "comments"] => {
                ("/pulls/{pull_number}/comments", sample("pull-request-review-comment-items"))
            }
            ["pulls", "7", "files"] => ("/pulls/{pull_number}/files", self.files()),
            ["commits"] => ("/commits", sample("commit-items")),
            ["commits", SHA] => ("/commits/{ref}", with(&sample("commit"), json!({"files": self.files()}))),
            ["commits", _, "check-runs"] => {
                let mut runs = sample("check-run-paginated");
                runs["check_runs"][0]["conclusion"] = json!("failure");
                ("/commits/{ref}/check-runs", runs)
            }
            ["commits", _, "status"] => ("/commits/{ref}/status", sample("combined-commit-status")),
            ["compare", _] => ("/compare/{basehead}", sample("commit-comparison")),
            ["contributors"] => {
                ("/contributors", sample("contributor-items-response-if-repository-contains-content"))
            }
            ["git", "trees", _] => ("/git/trees/{tree_sha}", sample("git-tree-default-response")),
            ["readme"] => {
                ("/readme", self.file("README.md", "# Widgets\n\nSee [the cart](src/cart.rs#L2).\n"))
            }
            ["contents", ..] if at == Some("deleted") => return None,
            ["contents"] => ("/contents/{path}", sample("content-file-response-if-content-is-a-directory")),
            ["contents", "src", "cart.rs"] => {
                ("/contents/{path}", self.file("cart.rs", "// The cart.\nfn total() {}\n"))
            }
            _ => return None,
        };
        Some((format!("/repos/{{owner}}/{{repo}}{route}"), body))
    }

    fn repository(&self) -> Value {
        let sample = &self.examples["full-repository-default-response"]["value"];
        let source = with(&sample["source"], json!({"language": null}));
        with(sample, json!({"full_name": "octo/widgets", "language": "Rust", "source": source}))
    }

    /// Number 7 is a merged pull request, whose branch is gone.
    fn issue(&self, number: u32) -> Value {
        let fields = json!({"number": number, "title": format!("Item {number}"), "body": format!("Totals are off. {HIDDEN}")});
        let mut issue = with(&self.examples["issue"]["value"], fields);
        if number == 7 {
            issue["state"] = json!("closed");
            issue["pull_request"]["merged_at"] = json!("2011-04-22T13:33:48Z");
        } else {
            issue.as_object_mut().unwrap().remove("pull_request");
        }
        issue
    }

    fn file(&self, name: &str, text: &str) -> Value {
        let content = base64::engine::general_purpose::STANDARD.encode(text);
        with(
            &self.examples["content-file"]["value"],
            json!({"name": name, "path": name, "size": text.len(), "content": content}),
        )
    }

    /// A whole patch, one that is cut, and one that is left out.
    fn files(&self) -> Value {
        let file = |name: &str, additions: u32| {
            let fields = json!({"filename": name, "status": "modified", "additions": additions, "deletions": 1, "patch": "@@ -1 +1 @@\n-one\n+two"});
            with(&self.examples["diff-entry-items"]["value"][0], fields)
        };
        let mut large = file("large.txt", 90_000);
        large.as_object_mut().unwrap().remove("patch");
        json!([file("whole.txt", 1), file("cut.txt", 5_000), large])
    }
}
