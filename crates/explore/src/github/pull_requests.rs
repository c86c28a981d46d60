//! Opens a pull request, and reads how it stands.

use autopilot_protocol::Timestamp;
use autopilot_protocol::browse::Comment;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{PullRequest, PullRequestComment, PullRequestState};
use autopilot_text::plain::abridged;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::GitHub;
use super::error::GitHubError;

/// Only the latest are kept, so that the pull request fits in a row of any hub's database.
const COMMENT_LIMIT: usize = 100;
/// In characters.
const COMMENT_LENGTH: usize = 4_000;

#[derive(Serialize)]
pub struct NewPullRequest<'a> {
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

impl GitHub {
    /// `head` is a branch, after its owner and a colon.
    pub async fn open_pull_request_of(
        &self,
        name: &RepoName,
        head: &str,
    ) -> Result<Option<PullRequest>, GitHubError> {
        self.token().await.ok_or(GitHubError::NoPullRequestToken)?;
        let pulls: Vec<Pull> =
            match self.get_in_repository(name, &["pulls"], &[("head", head), ("state", "open")]).await {
                Err(GitHubError::Refused { status: 404, .. }) => {
                    return Err(GitHubError::NotFound(name.to_string()));
                }
                response => response?.json()?,
            };
        Ok(pulls.first().map(|pull| pull.describe(name)))
    }

    pub async fn create_pull_request(
        &self,
        name: &RepoName,
        new: &NewPullRequest<'_>,
    ) -> Result<PullRequest, GitHubError> {
        let pull: Pull =
            self.call(self.repository_url(name, &["pulls"], &[])?, Some(&json!(new))).await?.json()?;
        Ok(pull.describe(name))
    }

    /// With its checks and comments. A token that may not read the checks still gives the rest.
    pub async fn pull_request(&self, name: &RepoName, number: u64) -> Result<PullRequest, GitHubError> {
        let number = number.to_string();
        let pull: Pull = self.get_in_repository(name, &["pulls", &number], &[]).await?.json()?;
        let comments = self.pull_comments(name, &number).await?.all;
        let skipped = comments.len().saturating_sub(COMMENT_LIMIT);
        let mut described = pull.describe(name);
        described.comments = comments.into_iter().skip(skipped).map(for_review).collect();
        match self.checks(name, &pull.head.sha).await {
            Ok((checks, remark)) => {
                described.checks = checks;
                described.problem = remark;
            }
            Err(error) => described.problem = Some(format!("Its checks cannot be read. {error}")),
        }
        if skipped > 0 {
            described.problem.get_or_insert(format!(
                "Only {COMMENT_LIMIT} of its comments are shown. GitHub has them all."
            ));
        }
        Ok(described)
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

fn for_review((id, comment): (u64, Comment)) -> PullRequestComment {
    let Comment { author, text, verdict, path, line, .. } = comment;
    let text = abridged(&text, COMMENT_LENGTH);
    PullRequestComment { id, author, verdict, path, line, text, is_sent: false }
}
