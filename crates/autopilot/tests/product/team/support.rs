//! A team hub, with a stand-in for GitHub's OAuth.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use axum::extract::{Form, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reqwest::Method;
use reqwest::blocking::{Client, Response};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::hub::{Api, Hub, Kind, answer};
use crate::support::{User, serve};

/// The rest of a Worker's 128 MB is for the copies that JavaScript has of a body, a row and a frame.
pub(super) const MODULE_MEMORY: u64 = 90_000_000;
const CLIENT_SECRET: &str = "dummy-client-secret";
/// The first two are named in the settings, and the third is in the organisation.
const LOGINS: [&str; 4] = ["octocat", "hubot", "monalisa", "stranger"];

type Fields = HashMap<String, String>;

#[derive(Default)]
pub(super) struct GitHubState {
    /// Whose browser comes next.
    pub login: &'static str,
    pub organization: BTreeSet<&'static str>,
    /// The login and the PKCE challenge of each code that has not been used.
    codes: HashMap<String, (&'static str, String)>,
}

pub(super) struct Team {
    pub hub: Hub,
    pub owner: User,
    pub github: Arc<Mutex<GitHubState>>,
}

pub(super) fn token_of(login: &str) -> String {
    format!("token-of-{login}")
}

fn login_of(headers: &HeaderMap) -> Option<&'static str> {
    let given = headers.get("authorization")?.to_str().unwrap();
    LOGINS.into_iter().find(|login| given.ends_with(&token_of(login)))
}

fn github(state: &Arc<Mutex<GitHubState>>) -> Router {
    let [for_authorize, for_token, for_membership] = [(); 3].map(|()| Arc::clone(state));
    let authorize = async move |Query(query): Query<Fields>| {
        let mut state = for_authorize.lock().unwrap();
        let (code, login) = (autopilot_net::new_idempotency_key(), state.login);
        state.codes.insert(code.clone(), (login, query["code_challenge"].clone()));
        Redirect::to(&format!("{}?code={code}&state={}", query["redirect_uri"], query["state"]))
    };
    let token = async move |Form(form): Form<Fields>| {
        let proof = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
        // GitHub refuses with status 200.
        Json(match for_token.lock().unwrap().codes.remove(&form["code"]) {
            Some((login, challenge)) if challenge == proof && form["client_secret"] == CLIENT_SECRET => {
                json!({"access_token": token_of(login), "token_type": "bearer"})
            }
            _ => json!({"error": "bad_verification_code", "error_description": "The code is wrong."}),
        })
    };
    let user = async |headers: HeaderMap| {
        let login = login_of(&headers).unwrap();
        Json(json!({"id": 1 + LOGINS.iter().position(|known| *known == login).unwrap(), "login": login}))
    };
    let membership = async move |headers: HeaderMap| {
        if for_membership.lock().unwrap().organization.contains(login_of(&headers).unwrap()) {
            Json(json!({"state": "active"})).into_response()
        } else {
            StatusCode::NOT_FOUND.into_response()
        }
    };
    let repos = async |headers: HeaderMap| {
        Json(json!([{"full_name": format!("{}/notes", login_of(&headers).unwrap()), "private": true}]))
    };
    let repo = async |headers: HeaderMap| match login_of(&headers) {
        Some("octocat") => Json(json!({"full_name": "octocat/notes", "language": "Zig"})).into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    };
    Router::new()
        .route("/login/oauth/authorize", get(authorize))
        .route("/login/oauth/access_token", post(token))
        .route("/user", get(user))
        .route("/user/memberships/orgs/octo-org", get(membership))
        .route("/user/repos", get(repos))
        .route("/repos/octocat/notes", get(repo))
}

pub(super) fn visit(url: &str, cookie: &str) -> Response {
    let browser = Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    browser.build().unwrap().get(url).header("cookie", cookie).send().unwrap()
}

pub(super) fn header(response: &Response, name: &str) -> String {
    response.headers()[name].to_str().unwrap().to_owned()
}

impl Team {
    pub(super) fn start() -> Self {
        let state =
            Arc::new(Mutex::new(GitHubState { organization: ["monalisa"].into(), ..GitHubState::default() }));
        let url = serve(github(&state));
        let owner = User::new()
            .with("GITHUB_API_URL", &url)
            .with("AUTOPILOT_WORKER_GITHUB_URL", &url)
            .with("AUTOPILOT_WORKER_GITHUB_CLIENT_ID", "dummy-client")
            .with("AUTOPILOT_WORKER_GITHUB_CLIENT_SECRET", CLIENT_SECRET)
            .with("AUTOPILOT_WORKER_GITHUB_USERS", "OctoCat, hubot")
            .with("AUTOPILOT_WORKER_GITHUB_ORGANIZATION", "octo-org")
            .with("AUTOPILOT_WORKER_TOKEN_SECRET", "a dummy secret that is long enough to be taken");
        Self { hub: Kind::Team.start(&owner), owner, github: state }
    }

    /// Goes to GitHub as `login`. It gives the address that GitHub sends the browser back to, and the cookie.
    pub(super) fn begin_sign_in(&self, login: &'static str, query: &str) -> (String, String) {
        self.github.lock().unwrap().login = login;
        let begun = visit(&format!("{}/api/auth/github{query}", self.hub.api.url), "");
        let cookie = header(&begun, "set-cookie").split(';').next().unwrap().to_owned();
        (header(&visit(&header(&begun, "location"), ""), "location"), cookie)
    }

    /// The link that `autopilot publish --to` takes.
    pub(super) fn link_for_command(&self, login: &'static str) -> String {
        let (callback, cookie) = self.begin_sign_in(login, "?for=command");
        let page = visit(&callback, &cookie).text().unwrap();
        page.split_once("publish --to ").unwrap().1.split_once('<').unwrap().0.to_owned()
    }

    pub(super) fn sign_in(&self, login: &'static str) -> Api {
        let (callback, cookie) = self.begin_sign_in(login, "");
        let claim = header(&visit(&callback, &cookie), "location").replace("/auth/", "/api/auth/claim/");
        self.hub.api.with_key(&visit(&claim, "").json::<Value>().unwrap()["api_key"])
    }

    /// As a crash of workerd and its return would.
    pub(super) fn restart(&mut self) {
        self.hub.process.kill();
        self.hub.restart(&self.owner);
    }
}

/// Runs the nightly clean-up as if it were this many days from now.
pub(super) fn run_nightly(api: &Api, days_ahead: i64) {
    let time = autopilot_protocol::Timestamp::now().0 + days_ahead * autopilot_protocol::Timestamp::DAY;
    let (status, said) = answer(api.request(Method::GET, &format!("/cdn-cgi/local/scheduled?time={time}")));
    assert_eq!(status, 200, "{said}");
}
