//! Opens a pull request, and reads how it stands.

use autopilot_protocol::Timestamp;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{PullRequest, PullRequestComment, PullRequestState};
use autopilot_text::plain::first_characters;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::GitHub;
use super::error::GitHubError;
use super::inquiries::repository_on;

/// Of each kind of comment.
const COMMENT_PAGES: usize = 3;
/// Only the latest are kept, so that the pull request fits in a row of any hub's database.
const COMMENT_LIMIT: usize = 100;
/// In characters.
const COMMENT_LENGTH: usize = 4_000;

#[derive(Serialize)]
pub(crate) struct NewPullRequest<'a> {
    pub title: &'a str,
    pub body: &'a str,
    pub head: &'a str,
    pub base: &'a str,
    pub draft: bool,
}

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    title: String,
    state: PullState,
    #[serde(default)]
    draft: bool,
    merged_at: Option<String>,
    head: Head,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PullState {
    Open,
    Closed,
}

#[derive(Deserialize)]
struct Head {
    sha: String,
}

/// A review, a comment on a line, or a comment on the whole.
#[derive(Deserialize)]
struct Remark {
    id: u64,
    /// `None` for an account that was deleted.
    user: Option<Account>,
    body: Option<String>,
    path: Option<String>,
    line: Option<u32>,
    state: Option<Verdict>,
    #[serde(alias = "submitted_at")]
    created_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Account {
    login: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Verdict {
    Approved,
    ChangesRequested,
    /// Its author has yet to submit it.
    Pending,
    #[serde(other)]
    Other,
}

impl GitHub {
    /// An API on loopback is a proxy, whose address says nothing of the host behind it.
    pub(crate) fn pull_request_repository(&self, remote: &str) -> Option<RepoName> {
        let is_proxy = matches!(self.web_host()?, "localhost" | "127.0.0.1" | "[::1]");
        self.repository_at(remote).or_else(|| repository_on("github.com", remote).filter(|_| is_proxy))
    }

    pub(crate) async fn open_pull_request_of(
        &self,
        name: &RepoName,
        branch: &str,
    ) -> Result<Option<PullRequest>, GitHubError> {
        self.token().await.ok_or(GitHubError::NoPullRequestToken)?;
        let head = format!("{}:{branch}", name.owner());
        let pulls: Vec<Pull> =
            match self.get_in_repository(name, &["pulls"], &[("head", &head), ("state", "open")]).await {
                Err(GitHubError::Refused { status: 404, .. }) => {
                    return Err(GitHubError::NotFound(name.to_string()));
                }
                response => response?.json()?,
            };
        Ok(pulls.first().map(|pull| pull.describe(name)))
    }

    pub(crate) async fn create_pull_request(
        &self,
        name: &RepoName,
        new: &NewPullRequest<'_>,
    ) -> Result<PullRequest, GitHubError> {
        let pull: Pull =
            self.call(self.repository_url(name, &["pulls"], &[])?, Some(&json!(new))).await?.json()?;
        Ok(pull.describe(name))
    }

    /// With its checks and comments. A token that may not read the checks still gives the rest.
    pub(crate) async fn pull_request(
        &self,
        name: &RepoName,
        number: u64,
    ) -> Result<PullRequest, GitHubError> {
        let number = number.to_string();
        let pull: Pull = self.get_in_repository(name, &["pulls", &number], &[]).await?.json()?;
        let routes =
            [["pulls", &number, "reviews"], ["pulls", &number, "comments"], ["issues", &number, "comments"]];
        let mut comments = Vec::new();
        for (kind, route) in (0..).zip(&routes) {
            for remark in self.remarks(name, route).await? {
                // Each kind counts its ids by itself.
                let id = remark.id.saturating_mul(routes.len() as u64).saturating_add(kind);
                comments.extend(remark.created_at.zip(remark.into_comment(id)));
            }
        }
        comments.sort_by_key(|(time, _)| *time);
        let skipped = comments.len().saturating_sub(COMMENT_LIMIT);
        let mut described = pull.describe(name);
        described.comments = comments.into_iter().skip(skipped).map(|(_, comment)| comment).collect();
        match self.checks(name, &pull.head.sha).await {
            Ok(checks) => described.checks = checks,
            Err(error) => described.problem = Some(format!("Its checks cannot be read. {error}")),
        }
        if skipped > 0 {
            described.problem.get_or_insert(format!(
                "Only {COMMENT_LIMIT} of its comments are shown. GitHub has them all."
            ));
        }
        Ok(described)
    }

    async fn remarks(&self, name: &RepoName, route: &[&str]) -> Result<Vec<Remark>, GitHubError> {
        let mut next = Some(self.repository_url(name, route, &[("per_page", "100")])?);
        let mut remarks = Vec::new();
        for _ in 0..COMMENT_PAGES {
            let Some(url) = next else { break };
            let response = self.get(url).await?;
            remarks.extend(response.json::<Vec<Remark>>()?);
            next = response.link("next");
        }
        Ok(remarks)
    }
}

impl Pull {
    fn describe(&self, repository: &RepoName) -> PullRequest {
        let state = match self.state {
            PullState::Open if self.draft => PullRequestState::Draft,
            PullState::Open => PullRequestState::Open,
            PullState::Closed if self.merged_at.is_some() => PullRequestState::Merged,
            PullState::Closed => PullRequestState::Closed,
        };
        PullRequest {
            repository: repository.to_string(),
            number: self.number,
            url: self.html_url.clone(),
            title: self.title.clone(),
            state,
            checks: Vec::new(),
            comments: Vec::new(),
            fetched_at: Timestamp::now(),
            problem: None,
        }
    }
}

impl Remark {
    /// Comments on lines come with a review that has no text of its own.
    fn into_comment(self, id: u64) -> Option<PullRequestComment> {
        let verdict = match self.state {
            Some(Verdict::Pending) => return None,
            Some(Verdict::Approved) => Some("approved"),
            Some(Verdict::ChangesRequested) => Some("requested changes"),
            Some(Verdict::Other) | None => None,
        };
        let body = self.body.unwrap_or_default();
        if verdict.is_none() && body.trim().is_empty() {
            return None;
        }
        let start = first_characters(&body, COMMENT_LENGTH);
        Some(PullRequestComment {
            id,
            author: self.user.map_or_else(|| "ghost".to_owned(), |user| user.login),
            verdict: verdict.map(str::to_owned),
            path: self.path,
            line: self.line,
            text: format!("{start}{}", if start.len() < body.len() { "…" } else { "" }),
            is_sent: false,
        })
    }
}
