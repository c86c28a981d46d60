//! OAuth's two steps. They end in a one-time link, as every other way in does.

use std::time::Duration;

use autopilot_hub_api::error::{HttpResult, status_of};
use autopilot_hub_api::extract::Parameters;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_core::{Error, Result, keys};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Member;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use html_escape::encode_text;

use super::state::Front;
use crate::github::App;
use crate::host::TeamHost;

const CALLBACK: &str = "/api/auth/github/callback";
/// For a sign-in to be finished, and for its link to be used.
const LIFETIME: Duration = Duration::from_secs(600);
const NOT_BEGUN: &str =
    "This sign-in was not begun in this browser, or took over ten minutes. Sign in again.";
const RUN_THIS: &str =
    "Run this in a repository within ten minutes, while Autopilot runs there. It works once.";
const DECLINED: &str = "GitHub was not allowed to say who you are.";

/// What the link is for.
#[derive(Clone, Copy)]
enum Purpose {
    Browser,
    /// The user gives it to `autopilot publish`.
    Command,
}

/// What the browser's cookie holds between the steps.
struct Attempt {
    state: String,
    verifier: String,
    purpose: Purpose,
}

impl Attempt {
    /// With this prefix, no neighbouring site can set it. Browsers take that only over HTTPS.
    fn cookie_name(origin: &str) -> &'static str {
        if origin.starts_with("https:") { "__Host-sign-in" } else { "sign-in" }
    }

    fn cookie(origin: &str, value: &str, lifetime: Duration) -> String {
        let secure = if origin.starts_with("https:") { "; Secure" } else { "" };
        format!(
            "{}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
            Self::cookie_name(origin),
            lifetime.as_secs()
        )
    }

    fn to_cookie(&self, origin: &str) -> String {
        let purpose = match self.purpose {
            Purpose::Browser => "browser",
            Purpose::Command => "command",
        };
        Self::cookie(origin, &format!("{}.{}.{purpose}", self.state, self.verifier), LIFETIME)
    }

    fn from_cookies(origin: &str, headers: &HeaderMap) -> Option<Self> {
        let mut cookies =
            headers.get(COOKIE)?.to_str().ok()?.split(';').filter_map(|cookie| cookie.trim().split_once('='));
        let (_, value) = cookies.find(|(name, _)| *name == Self::cookie_name(origin))?;
        let [state, verifier, purpose] = value.split('.').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            state: state.to_owned(),
            verifier: verifier.to_owned(),
            purpose: Purpose::of(Some(purpose)),
        })
    }
}

impl Purpose {
    fn of(name: Option<&str>) -> Self {
        if name == Some("command") { Self::Command } else { Self::Browser }
    }
}

pub(super) async fn begin(State(front): State<Api<Front>>, parameters: Parameters) -> HttpResult<Response> {
    let token = || keys::new_token(&TeamHost);
    let attempt = Attempt {
        state: token(),
        verifier: token() + &token(),
        purpose: Purpose::of(parameters.text("for")),
    };
    let redirect_uri = format!("{}{CALLBACK}", front.origin);
    let url = App::of(&front.env)?.authorization_url(&redirect_uri, &attempt.state, &attempt.verifier)?;
    Ok(([(SET_COOKIE, attempt.to_cookie(&front.origin))], Redirect::to(url.as_str())).into_response())
}

/// A person reads its reply, so that is a page.
#[worker::send]
pub(super) async fn finish(
    State(front): State<Api<Front>>,
    parameters: Parameters,
    headers: HeaderMap,
) -> Response {
    let response = match make_link(&front, &parameters, &headers).await {
        Ok((link, Purpose::Browser)) => Redirect::to(&link).into_response(),
        Ok((link, Purpose::Command)) => {
            page("Publish from your computer", RUN_THIS, Some(&format!("autopilot publish --to {link}")))
                .into_response()
        }
        Err(error) => {
            (status_of(&error), page("You are not signed in", &error.to_string(), None)).into_response()
        }
    };
    ([(SET_COOKIE, Attempt::cookie(&front.origin, "", Duration::ZERO))], response).into_response()
}

fn page(title: &str, words: &str, command: Option<&str>) -> Html<String> {
    let command = command.map(|command| format!("<code>{}</code>", encode_text(command))).unwrap_or_default();
    Html(format!(include_str!("sign_in.html"), title = title, words = encode_text(words), command = command))
}

async fn make_link(front: &Front, parameters: &Parameters, headers: &HeaderMap) -> Result<(String, Purpose)> {
    let attempt = Attempt::from_cookies(&front.origin, headers);
    let attempt = attempt.filter(|attempt| parameters.text("state") == Some(&attempt.state));
    let attempt = attempt.ok_or_else(|| Error::Unusable(NOT_BEGUN.to_owned()))?;
    let code = parameters.text("code").ok_or_else(|| Error::Unusable(DECLINED.to_owned()))?;
    let row =
        App::of(&front.env)?.admit(code, &format!("{}{CALLBACK}", front.origin), &attempt.verifier).await?;
    let directory = front.directory()?;
    directory.put_member(&row).await?;
    let now = Timestamp::now();
    let link =
        directory.create_sign_in_link(&Member { id: row.id, login: row.login }, now + LIFETIME, now).await?;
    Ok((format!("{}/auth/{}", front.origin, link.secret), attempt.purpose))
}
