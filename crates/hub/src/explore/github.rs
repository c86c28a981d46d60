//! GitHub's REST API: the token, the rate limit, paging, and errors with their remedies.

mod inquiries;
mod phases;

use std::process::Stdio;
use std::time::Duration;

use autopilot_net::{http_client, root_cause};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::OwnRepo;
use autopilot_protocol::repo::RepoName;
use autopilot_text::plain::first_characters;
use base64::Engine;
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, HeaderMap, LINK};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

const PUBLIC_API: &str = "https://api.github.com";
const TIMEOUT: Duration = Duration::from_secs(20);
/// The greeting waits for the user's name, so it may not wait long.
const USER_TIMEOUT: Duration = Duration::from_secs(3);
/// The token belongs to the process that runs the hub, which may not be the one that shows the error.
const RESTART: &str = "A running hub needs a restart to see it.";
const OWN_REPO_PAGES: usize = 3;

/// Why GitHub gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GitHubError {
    /// `GITHUB_API_URL` is no address.
    #[error("GITHUB_API_URL is {0:?}, which is not an http or https address. Correct it, or unset it.")]
    BadAddress(String),
    /// Listing the user's repositories needs a token.
    #[error("To list your repositories, set GITHUB_TOKEN or run \"gh auth login\". {RESTART}")]
    NoToken,
    /// So does searching code.
    #[error(
        "GitHub searches code only for signed-in users. Set GITHUB_TOKEN or run \"gh auth login\". {RESTART}"
    )]
    NoSearchToken,
    /// A file over 1 MB.
    #[error("It is too large for GitHub to send.")]
    TooLarge,
    /// A 401.
    #[error(
        "GitHub refused the token. Set GITHUB_TOKEN to a valid one, or unset it to explore public repositories. {RESTART}"
    )]
    BadToken,
    /// A 404.
    #[error(
        "GitHub has no repository {0}, or it is private. Check the name; for a private one, set GITHUB_TOKEN to a token that can read it. {RESTART}"
    )]
    NotFound(String),
    /// No calls are left.
    #[error("GitHub's rate limit is used up, and lifts at {}. {}", clock_time(*.until),
        if *.has_token { "Try again then." } else { "Wait, or set GITHUB_TOKEN for a higher limit and restart any running hub." })]
    RateLimited {
        /// When calls work again.
        until: Timestamp,
        /// Whether a token was sent.
        has_token: bool,
    },
    /// There was no answer.
    #[error("Cannot reach GitHub at {host} ({cause}). Check the network, or explore a local folder.")]
    Unreachable {
        /// Who did not answer.
        host: String,
        /// What happened instead.
        cause: String,
    },
    /// Any other refusal.
    #[error("GitHub answered {status}: {message}. {}", if *.status == 403 { "Check what the token may read." } else { "Try again later." })]
    Refused {
        /// The HTTP status.
        status: u16,
        /// What GitHub said.
        message: String,
    },
    /// The answer was not what the route gives.
    #[error("GitHub's answer could not be read. Check GITHUB_API_URL and any proxy, or try again later.")]
    Malformed,
}

fn clock_time(moment: Timestamp) -> String {
    let zoned = jiff::Timestamp::from_millisecond(moment.0)
        .unwrap_or_default()
        .to_zoned_datetime(jiff::tz::TimeZone::system());
    format!(
        "{} (in {} min)",
        zoned.strftime("%H:%M %Z"),
        moment.since(Timestamp::now()).as_secs().div_ceil(60)
    )
}

/// A client for GitHub, or for GitHub Enterprise.
pub struct GitHub {
    base: Result<Url, GitHubError>,
    http: OnceCell<reqwest::Client>,
    token: OnceCell<Option<String>>,
    user: OnceCell<User>,
    limited_until: Mutex<Timestamp>,
}

/// A successful answer.
struct Answer {
    body: Vec<u8>,
    links: String,
}

impl Answer {
    fn json<T: DeserializeOwned>(&self) -> Result<T, GitHubError> {
        serde_json::from_slice(&self.body).map_err(|_| GitHubError::Malformed)
    }

    /// The address with this relation in the `Link` header.
    fn link(&self, relation: &str) -> Option<Url> {
        let wanted = format!("rel=\"{relation}\"");
        let mut links = self.links.split('<').filter_map(|link| link.split_once('>'));
        Url::parse(links.find(|(_, parameters)| parameters.contains(&wanted))?.0).ok()
    }
}

impl GitHub {
    /// The client that `GITHUB_API_URL`, `GITHUB_TOKEN` and `GH_TOKEN` describe. Nothing is
    /// run or opened until it is used, so a local folder explores whatever they hold.
    pub fn from_environment() -> Self {
        let variable = |name| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let address = variable("GITHUB_API_URL").unwrap_or_else(|| PUBLIC_API.to_owned());
        let base = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Self {
            base: base.ok_or(GitHubError::BadAddress(address)),
            http: OnceCell::new(),
            token: OnceCell::new_with(variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN")).map(Some)),
            user: OnceCell::new(),
            limited_until: Mutex::default(),
        }
    }

    /// Says how GitHub is reached, or why it is not.
    pub async fn check(&self) -> Result<String, GitHubError> {
        let limits: Value = match self.get(self.url(&["rate_limit"], &[])?).await {
            // GitHub Enterprise can have its limits turned off.
            Err(GitHubError::Refused { status: 404, .. }) => Value::Null,
            answer => answer?.json()?,
        };
        let calls = limits["rate"]["remaining"]
            .as_u64()
            .map(|left| format!(", {left} calls left this hour"))
            .unwrap_or_default();
        Ok(if self.token().await.is_some() {
            format!("with a token{calls}")
        } else {
            format!("public repositories only{calls}; set GITHUB_TOKEN for more")
        })
    }

    pub(super) async fn user(&self) -> Option<User> {
        self.token().await?;
        let fetch = async || {
            let account: Value = self.get(self.url(&["user"], &[])?).await?.json()?;
            let text =
                |field: &str| account[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
            Ok::<_, GitHubError>(User { github_username: text("login"), name: text("name"), role: None })
        };
        tokio::time::timeout(USER_TIMEOUT, self.user.get_or_try_init(fetch)).await.ok()?.ok().cloned()
    }

    pub(super) async fn own_repos(&self) -> Result<Vec<OwnRepo>, GitHubError> {
        self.token().await.ok_or(GitHubError::NoToken)?;
        let mut next = Some(self.url(&["user", "repos"], &[("sort", "pushed"), ("per_page", "100")])?);
        let mut repos = Vec::new();
        for _ in 0..OWN_REPO_PAGES {
            let Some(url) = next else { break };
            let answer = self.get(url).await?;
            repos.extend(answer.json::<Vec<OwnRepo>>()?);
            next = answer.link("next");
        }
        Ok(repos)
    }

    async fn token(&self) -> Option<&str> {
        let from_gh = async || {
            // Asked by host, so that one host's token never goes to another.
            let host = self.base.as_ref().ok()?.host_str()?.trim_start_matches("api.");
            let mut command = tokio::process::Command::new("gh");
            command.args(["auth", "token", "--hostname", host]).stdin(Stdio::null()).kill_on_drop(true);
            let output = tokio::time::timeout(USER_TIMEOUT, command.output()).await.ok()?.ok()?;
            Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
                .filter(|token| output.status.success() && !token.is_empty())
        };
        self.token.get_or_init(from_gh).await.as_deref()
    }

    fn url(&self, segments: &[&str], query: &[(&str, &str)]) -> Result<Url, GitHubError> {
        let mut url = self.base.clone()?;
        url.path_segments_mut().expect("an http address has a path").pop_if_empty().extend(segments);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Ok(url)
    }

    fn repository_url(
        &self,
        name: &RepoName,
        route: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Url, GitHubError> {
        self.url(&[&["repos", name.owner(), name.name()], route].concat(), query)
    }

    async fn get(&self, url: Url) -> Result<Answer, GitHubError> {
        let (base, token) = (self.base.clone()?, self.token().await);
        let until = *self.limited_until.lock();
        if Timestamp::now() < until {
            return Err(GitHubError::RateLimited { until, has_token: token.is_some() });
        }
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(GitHubError::BadToken);
        }
        let unreachable = |error: reqwest::Error| GitHubError::Unreachable {
            host: base.host_str().unwrap_or_default().to_owned(),
            cause: root_cause(&error.without_url()),
        };
        let http = self
            .http
            .get_or_try_init(async || http_client(&base).timeout(TIMEOUT).build())
            .await
            .map_err(unreachable)?;
        // reqwest does the same for redirects, such as a renamed repository's.
        let credential = token.filter(|_| url.origin() == base.origin());
        let request = http
            .get(url.clone())
            .header(ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        let response = credential
            .into_iter()
            .fold(request, reqwest::RequestBuilder::bearer_auth)
            .send()
            .await
            .map_err(unreachable)?;

        let (status, headers) = (response.status(), response.headers().clone());
        let links = headers.get(LINK).and_then(|links| links.to_str().ok()).unwrap_or_default().to_owned();
        let answer = Answer { body: response.bytes().await.map_err(unreachable)?.into(), links };
        if status.is_success() {
            return Ok(answer);
        }
        let said = answer
            .json::<Value>()
            .ok()
            .and_then(|body| Some(first_characters(body["message"].as_str()?, 300).to_owned()));
        let message = said.unwrap_or_else(|| status.canonical_reason().unwrap_or("no reason").to_owned());
        if let Some(until) = rate_limit_end(status, &headers, &message) {
            // Searching has a limit of its own, which must not hold up the other calls.
            if !url.path().ends_with("/search/code") {
                *self.limited_until.lock() = until;
            }
            return Err(GitHubError::RateLimited { until, has_token: token.is_some() });
        }
        Err(match status {
            StatusCode::UNAUTHORIZED => GitHubError::BadToken,
            _ => GitHubError::Refused {
                status: status.as_u16(),
                message: message.trim_end_matches('.').to_owned(),
            },
        })
    }
}

/// A file's bytes, unless GitHub left them out for their size.
fn file_content(file: &Value) -> Result<Option<Vec<u8>>, GitHubError> {
    if file["encoding"] == "none" {
        return Ok(None);
    }
    let encoded: String =
        file["content"].as_str().ok_or(GitHubError::Malformed)?.split_whitespace().collect();
    base64::engine::general_purpose::STANDARD.decode(encoded).map(Some).map_err(|_| GitHubError::Malformed)
}

/// A 403 is a rate limit only if it says so. Otherwise it is about permission.
fn rate_limit_end(status: StatusCode, headers: &HeaderMap, message: &str) -> Option<Timestamp> {
    if !matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
        return None;
    }
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
    let after = |seconds: u32| Timestamp::now() + Duration::from_secs(seconds.into());
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let is_unexplained = status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit");
    (number("retry-after").map(after))
        .or(reset.map(|seconds| Timestamp(i64::from(seconds) * 1000)))
        .or(is_unexplained.then(|| after(60)))
}
