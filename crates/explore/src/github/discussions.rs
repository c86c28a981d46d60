//! An issue or a pull request, and what was said about it.

use autopilot_protocol::Timestamp;
use autopilot_protocol::browse::{Branches, Comment, Discussion, State};
use autopilot_protocol::repo::RepoName;
use serde::Deserialize;

use super::GitHub;
use super::error::GitHubError;
use super::shapes::{Account, End, Ends, Issue, login};

/// Of 100 each, for each kind of comment.
const COMMENT_PAGES: usize = 3;
const MORE_COMMENTS: &str = "It has more comments than these. GitHub has them all.";

/// A review, a comment on a line, or a comment on the whole.
#[derive(Deserialize)]
struct Remark {
    id: u64,
    user: Option<Account>,
    body: Option<String>,
    path: Option<String>,
    line: Option<u32>,
    state: Option<Verdict>,
    #[serde(alias = "submitted_at")]
    created_at: Option<Timestamp>,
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

/// Oldest first, each with an id that is unique among them.
pub(super) struct Comments {
    pub all: Vec<(u64, Comment)>,
    pub has_more: bool,
}

impl GitHub {
    /// Issues and pull requests share their numbers, so this gives whichever has `number`.
    pub async fn discussion(&self, name: &RepoName, number: u32) -> Result<Discussion, GitHubError> {
        let number = number.to_string();
        let missing = || format!("{name} has no issue or pull request {number}. It may have been deleted.");
        let response = self.get_in_repository(name, &["issues", &number], &[]).await;
        let issue: Issue = response.map_err(|error| error.or_missing(missing))?.json()?;
        let is_pull = issue.pull_request.is_some();
        let mut discussion = describe(issue);
        let comments = if is_pull {
            self.pull_comments(name, &number).await
        } else {
            self.issue_comments(name, &number).await
        };
        match comments {
            Ok(Comments { all, has_more }) => {
                discussion.comments.extend(all.into_iter().map(|(_, comment)| comment));
                discussion.remarks.extend(has_more.then(|| MORE_COMMENTS.to_owned()));
            }
            Err(error) => discussion.remarks.push(format!("Its comments cannot be read. {error}")),
        }
        if is_pull {
            let Ends { head, base, .. } =
                self.get_in_repository(name, &["pulls", &number], &[]).await?.json()?;
            match self.checks(name, head.sha.as_str()).await {
                Ok((checks, remark)) => {
                    discussion.checks = checks;
                    discussion.remarks.extend(remark);
                }
                Err(error) => discussion.remarks.push(format!("Its checks cannot be read. {error}")),
            }
            // GitHub closes a pull request whose branch is deleted.
            let is_over = matches!(discussion.state, State::Merged | State::Closed);
            let is_head_deleted = is_over && self.is_deleted(&head).await;
            discussion.branches =
                Some(Branches { head: head.name_beside(&base), base: base.branch, is_head_deleted });
        }
        Ok(discussion)
    }

    async fn is_deleted(&self, end: &End) -> bool {
        let Some(name) = end.repo.as_ref().and_then(|repo| repo.full_name.parse().ok()) else { return true };
        let branch = self.get_in_repository(&name, &["branches", &end.branch], &[]).await;
        matches!(branch, Err(GitHubError::Refused { status: 404, .. }))
    }

    async fn issue_comments(&self, name: &RepoName, number: &str) -> Result<Comments, GitHubError> {
        self.comments(name, &[["issues", number, "comments"]]).await
    }

    pub(super) async fn pull_comments(&self, name: &RepoName, number: &str) -> Result<Comments, GitHubError> {
        let routes =
            [["pulls", number, "reviews"], ["pulls", number, "comments"], ["issues", number, "comments"]];
        self.comments(name, &routes).await
    }

    async fn comments(&self, name: &RepoName, routes: &[[&str; 3]]) -> Result<Comments, GitHubError> {
        let mut comments = Comments { all: Vec::new(), has_more: false };
        for (kind, route) in (0..).zip(routes) {
            let url = self.repository_url(name, route, &[("per_page", "100")])?;
            let (remarks, has_more) = self.get_pages::<Remark>(url, COMMENT_PAGES).await?;
            comments.has_more |= has_more;
            for remark in remarks {
                // Each kind counts its ids by itself.
                let id = remark.id.saturating_mul(routes.len() as u64).saturating_add(kind);
                comments.all.extend(remark.into_comment().map(|comment| (id, comment)));
            }
        }
        comments.all.sort_by_key(|(_, comment)| comment.at);
        Ok(comments)
    }
}

fn describe(issue: Issue) -> Discussion {
    let (state, labels) = (issue.state(), issue.labels());
    let description = Comment {
        author: login(issue.user),
        at: issue.created_at,
        text: issue.body.unwrap_or_default(),
        verdict: None,
        path: None,
        line: None,
    };
    Discussion {
        number: issue.number,
        title: issue.title,
        url: issue.html_url,
        state,
        labels,
        comments: vec![description],
        branches: None,
        checks: Vec::new(),
        remarks: Vec::new(),
    }
}

impl Remark {
    /// Comments on lines come with a review that has no text of its own.
    fn into_comment(self) -> Option<Comment> {
        let verdict = match self.state {
            Some(Verdict::Pending) => return None,
            Some(Verdict::Approved) => Some("approved"),
            Some(Verdict::ChangesRequested) => Some("requested changes"),
            Some(Verdict::Other) | None => None,
        };
        let text = self.body.unwrap_or_default();
        (verdict.is_some() || !text.trim().is_empty()).then(|| Comment {
            author: login(self.user),
            at: self.created_at,
            text,
            verdict: verdict.map(str::to_owned),
            path: self.path,
            line: self.line,
        })
    }
}
