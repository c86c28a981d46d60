//! GitHub's REST API: the token, the rate limit, paging, and errors with their remedies.

mod cache;
mod changes;
mod checks;
mod contents;
mod discussions;
mod error;
mod inquiries;
mod lists;
mod phases;
mod pull_requests;
mod remedies;
mod response;
mod shapes;
mod token;

use std::time::Duration;

use autopilot_net::runtime::{sendable, timeout};
use autopilot_net::{http_client, root_cause};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::explore::OwnRepo;
use autopilot_protocol::repo::{RepoName, site};
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, IF_NONE_MATCH, USER_AGENT};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use cache::Cache;
pub use error::GitHubError;
pub use pull_requests::NewPullRequest;
use response::Response;

const PUBLIC_API: &str = "https://api.github.com";
const TIMEOUT: Duration = Duration::from_secs(20);
/// The greeting waits for the user's name, so it may not wait long.
const USER_TIMEOUT: Duration = Duration::from_secs(3);
const OWN_REPO_PAGES: usize = 3;

/// A client for GitHub, or for GitHub Enterprise.
pub struct GitHub {
    base: Result<Url, GitHubError>,
    http: OnceCell<reqwest::Client>,
    token: OnceCell<Option<String>>,
    user: OnceCell<User>,
    limited_until: Mutex<Option<Timestamp>>,
    cache: Mutex<Cache>,
}

impl GitHub {
    /// The client that `GITHUB_API_URL` and the variables for tokens describe. Nothing is
    /// run or opened until it is used, so a local folder explores whatever they hold.
    pub fn from_environment() -> Self {
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let mut github = Self::new(variable("GITHUB_API_URL"), None);
        let host = github.base.as_ref().ok().and_then(Url::host_str).unwrap_or_default();
        let token = token::variables(host).iter().find_map(|name| variable(name));
        // With none, `gh` is asked on first use.
        github.token = OnceCell::new_with(token.map(Some));
        github
    }

    /// A client for the API at `address`, or else for github.com's, that has this token or none.
    pub fn new(address: Option<String>, token: Option<String>) -> Self {
        let address = address.unwrap_or_else(|| PUBLIC_API.to_owned());
        let base = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Self {
            base: base.ok_or(GitHubError::BadAddress(address)),
            http: OnceCell::new(),
            token: OnceCell::new_with(Some(token)),
            user: OnceCell::new(),
            limited_until: Mutex::default(),
            cache: Mutex::default(),
        }
    }

    /// Says how GitHub is reached, or why it is not.
    pub async fn check(&self) -> Result<String, GitHubError> {
        let limits: Value = match self.get(self.url(&["rate_limit"], &[])?).await {
            // GitHub Enterprise can have its limits turned off.
            Err(GitHubError::Refused { status: 404, .. }) => Value::Null,
            response => response?.json()?,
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

    pub async fn user(&self) -> Option<User> {
        self.token().await?;
        let fetch = async || {
            let account: Value = self.get(self.url(&["user"], &[])?).await?.json()?;
            let text =
                |field: &str| account[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
            Ok::<_, GitHubError>(User {
                github_username: text("login"),
                name: text("name"),
                ..User::default()
            })
        };
        timeout(USER_TIMEOUT, self.user.get_or_try_init(fetch)).await?.ok().cloned()
    }

    pub async fn own_repos(&self) -> Result<Vec<OwnRepo>, GitHubError> {
        self.token().await.ok_or(GitHubError::NoToken)?;
        let url = self.url(&["user", "repos"], &[("sort", "pushed"), ("per_page", "100")])?;
        Ok(self.get_pages(url, OWN_REPO_PAGES).await?.0)
    }

    async fn token(&self) -> Option<&str> {
        self.token.get_or_init(async || token::from_gh(self.web_host()?).await).await.as_deref()
    }

    /// `github.com` for `api.github.com`.
    fn web_host(&self) -> Option<&str> {
        Some(self.base.as_ref().ok()?.host_str()?.trim_start_matches("api."))
    }

    /// Whether this is the GitHub of `host`. An API on loopback is a proxy, which is taken to stand for github.com.
    fn serves(&self, host: &str) -> bool {
        self.web_host().is_some_and(|own| {
            own.eq_ignore_ascii_case(host)
                || (host == "github.com" && matches!(own, "localhost" | "127.0.0.1" | "[::1]"))
        })
    }

    /// The repository that a git remote's address names, if it is on this GitHub.
    pub fn repository_at(&self, remote: &str) -> Option<RepoName> {
        let rest = remote.split_once("://").map_or(remote, |(_, rest)| rest);
        let (host, path) = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once([':', '/'])?;
        let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
        let name = parts.next()?;
        let owner = parts.next()?;
        let is_served = self.serves(&host.to_ascii_lowercase()) || self.serves(&site(host));
        format!("{owner}/{name}").parse().ok().filter(|_| is_served)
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
        self.require_own(name)?;
        self.url(&[&["repos", name.owner(), name.name()], route].concat(), query)
    }

    fn search_url(&self, name: &RepoName, route: &str, query: &[(&str, &str)]) -> Result<Url, GitHubError> {
        self.require_own(name)?;
        self.url(&["search", route], query)
    }

    /// Another site's repository must not be taken for the one of the same name here.
    fn require_own(&self, name: &RepoName) -> Result<(), GitHubError> {
        match name.host().filter(|host| !self.serves(host)).zip(self.web_host()) {
            Some((named, own)) => {
                Err(GitHubError::OtherHost { named: named.to_owned(), own: own.to_owned() })
            }
            None => Ok(()),
        }
    }

    async fn get_in_repository(
        &self,
        name: &RepoName,
        route: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Response, GitHubError> {
        self.get(self.repository_url(name, route, query)?).await
    }

    async fn get(&self, url: Url) -> Result<Response, GitHubError> {
        self.call(url, None).await
    }

    /// The items of a list's first `pages`, and whether more follow.
    async fn get_pages<T: DeserializeOwned>(
        &self,
        first: Url,
        pages: usize,
    ) -> Result<(Vec<T>, bool), GitHubError> {
        let mut next = Some(first);
        let mut items = Vec::new();
        for _ in 0..pages {
            let Some(url) = next.take() else { break };
            let response = self.get(url).await?;
            items.extend(response.json::<Vec<T>>()?);
            next = response.link("next");
        }
        Ok((items, next.is_some()))
    }

    /// With a `body`, it is a `POST`.
    async fn call(&self, url: Url, body: Option<&Value>) -> Result<Response, GitHubError> {
        let base = self.base.clone()?;
        let token = self.token().await;
        let has_token = token.is_some();
        if let Some(until) = *self.limited_until.lock()
            && Timestamp::now() < until
        {
            return Err(GitHubError::RateLimited { until, has_token });
        }
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(GitHubError::BadToken);
        }
        let response = sendable(self.send(&base, &url, token, body)).await.map_err(|error| {
            GitHubError::Unreachable {
                host: base.host_str().unwrap_or_default().to_owned(),
                cause: root_cause(&error.without_url()),
            }
        })?;
        let response = response.ok_or(GitHubError::AnswerTooLarge)?;
        if response.status.is_success() {
            return Ok(response);
        }
        let error = response.to_error(has_token);
        // Searching has a limit of its own, which must not hold up the other calls.
        if let GitHubError::RateLimited { until, .. } = error
            && url.path().rsplit('/').nth(1) != Some("search")
        {
            *self.limited_until.lock() = Some(until);
        }
        Err(error)
    }

    async fn send(
        &self,
        base: &Url,
        url: &Url,
        token: Option<&str>,
        body: Option<&Value>,
    ) -> reqwest::Result<Option<Response>> {
        let http = self.http.get_or_try_init(async || http_client(base).build()).await?;
        let request = body.map_or_else(|| http.get(url.clone()), |body| http.post(url.clone()).json(body));
        let mut request = request
            .timeout(TIMEOUT)
            // GitHub refuses a request without one, and a Worker adds none.
            .header(USER_AGENT, concat!("autopilot/", env!("CARGO_PKG_VERSION")))
            .header(ACCEPT, "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        // A link to another origin gets no token. reqwest does the same for redirects.
        if let Some(token) = token
            && url.origin() == base.origin()
        {
            request = request.bearer_auth(token);
        }
        // GitHub does not count a request against the limit if its answer is that nothing has changed.
        let cached = self.cache.lock().get(url).filter(|_| body.is_none());
        if let Some(tag) = cached.as_ref().and_then(Response::tag) {
            request = request.header(IF_NONE_MATCH, tag);
        }
        let Some(response) = Response::read(request.send().await?).await? else { return Ok(None) };
        if response.status == StatusCode::OK && body.is_none() {
            self.cache.lock().insert(url, &response);
        }
        Ok(cached.filter(|_| response.status == StatusCode::NOT_MODIFIED).or(Some(response)))
    }
}

#[cfg(test)]
mod tests {
    use super::GitHub;

    #[test]
    fn a_remote_is_known_on_each_of_githubs_hosts_and_on_no_other() {
        let github = GitHub::new(None, None);
        let named = |remote| github.repository_at(remote).map(|name| name.to_string());
        for remote in [
            "git@github.com:octo/shop.git",
            "ssh://git@ssh.github.com:443/octo/shop.git",
            "https://www.GitHub.com/octo/shop/",
        ] {
            assert_eq!(named(remote).as_deref(), Some("octo/shop"), "{remote}");
        }
        assert_eq!(named("https://github.com.example.com/octo/shop"), None);
    }
}
