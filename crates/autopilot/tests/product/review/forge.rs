//! A stand-in for GitHub's pull requests. Its replies are the examples of GitHub's own OpenAPI description,
//! with a few fields changed, and all that passes through it is held to that description.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::Json;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde_json::{Value, json};

use crate::support::{User, openapi, serve};

pub(crate) const TOKEN: &str = "dummy-token";

#[derive(Default)]
pub(crate) struct State {
    /// The body of each pull request that was opened.
    pub opened: Vec<Value>,
    pub is_merged: bool,
    pub has_feedback: bool,
    pub refuses: bool,
    examples: Value,
    exchanges: Vec<Value>,
}

pub(crate) struct Forge {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Forge {
    pub(crate) fn start() -> Self {
        let examples = openapi::examples();
        let state = Arc::new(Mutex::new(State { examples, ..State::default() }));
        let shared = Arc::clone(&state);
        let respond = move |request: Parts, body: String| async move {
            shared.lock().unwrap().respond(&request, &body)
        };
        Self { url: serve(axum::Router::new().fallback(respond)), state }
    }

    pub(crate) fn user(&self) -> User {
        User::new().with("GITHUB_API_URL", &self.url).with("GITHUB_TOKEN", TOKEN)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How the requests and the replies so far depart from the description.
    pub(crate) fn faults(&self, user: &User) -> String {
        openapi::faults(&self.state().exchanges, user)
    }
}

impl State {
    fn respond(&mut self, request: &Parts, body: &str) -> (StatusCode, Json<Value>) {
        assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
        let method = request.method.as_str().to_lowercase();
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let path: Vec<_> =
            request.uri.path().strip_prefix("/repos/octo/widgets/").unwrap().split('/').collect();
        let (route, status, response) = match (method.as_str(), &path[..]) {
            ("post", ["pulls"]) if self.refuses => {
                let error = json!({"resource": "PullRequest", "field": "base", "code": "invalid"});
                (
                    "pulls",
                    422,
                    json!({"message": "Validation Failed", "documentation_url": "", "errors": [error]}),
                )
            }
            ("post", ["pulls"]) => {
                self.opened.push(body.clone());
                ("pulls", 201, self.pull(&self.examples["pull-request"]["value"]))
            }
            (_, ["pulls"]) => (
                "pulls",
                200,
                self.opened
                    .iter()
                    .map(|_| self.pull(&self.examples["pull-request-simple-items"]["value"][0]))
                    .collect(),
            ),
            (_, ["pulls", "7"]) => {
                ("pulls/{pull_number}", 200, self.pull(&self.examples["pull-request"]["value"]))
            }
            (_, ["pulls", "7", "reviews"]) => {
                let fields = json!({"state": "CHANGES_REQUESTED", "body": "Needs a test."});
                ("pulls/{pull_number}/reviews", 200, self.feedback("pull-request-review-items", "", &fields))
            }
            (_, ["pulls", "7", "comments"]) => {
                let fields = json!({"path": "cart.txt", "line": 1, "body": "Why twelve?"});
                (
                    "pulls/{pull_number}/comments",
                    200,
                    self.feedback("pull-request-review-comment-items", "", &fields),
                )
            }
            (_, ["issues", "7", "comments"]) => (
                "issues/{issue_number}/comments",
                200,
                self.feedback("issue-comment-items", "", &json!({"body": "Thanks.", "user": null})),
            ),
            (_, ["commits", _, "check-runs"]) => {
                let runs = self.feedback(
                    "check-run-paginated",
                    "/check_runs",
                    &json!({"name": "unit", "conclusion": "failure"}),
                );
                ("commits/{ref}/check-runs", 200, json!({"total_count": 1, "check_runs": runs}))
            }
            (_, ["commits", _, "status"]) => (
                "commits/{ref}/status",
                200,
                with(&self.examples["combined-commit-status"]["value"], &json!({"statuses": []})),
            ),
            _ => ("unknown", 404, json!({"message": "Not Found"})),
        };
        let query = request.uri.query().unwrap_or_default();
        let parameters: Vec<_> =
            url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name).collect();
        let route = format!("/repos/{{owner}}/{{repo}}/{route}");
        self.exchanges.push(json!({"method": method, "route": route, "parameters": parameters, "request": body, "status": status, "response": response}));
        (StatusCode::from_u16(status).unwrap(), Json(response))
    }

    fn pull(&self, example: &Value) -> Value {
        let fields = json!({
            "number": 7,
            "html_url": "https://github.com/octo/widgets/pull/7",
            "title": self.opened[0]["title"],
            "draft": self.opened[0]["draft"],
            "state": if self.is_merged { "closed" } else { "open" },
            "merged_at": self.is_merged.then_some("2026-01-01T00:00:00Z"),
            // In the examples, these two break the description's own schema.
            "labels": [],
            "requested_teams": [],
        });
        with(example, &fields)
    }

    /// A list with the example's first item, once there is feedback.
    fn feedback(&self, example: &str, list: &str, fields: &Value) -> Value {
        let item = with(&self.examples[example]["value"].pointer(list).unwrap()[0], fields);
        if self.has_feedback { json!([item]) } else { json!([]) }
    }
}

fn with(example: &Value, fields: &Value) -> Value {
    let mut changed = example.clone();
    changed.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    changed
}
