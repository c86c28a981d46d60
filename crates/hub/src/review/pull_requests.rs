//! Opens a task's pull request, and keeps up with it.

use std::time::Duration;

use autopilot_explore::NewPullRequest;
use autopilot_hub_core::review::{self, ReviewState};
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::checkout::{DescribeRemote, Push};
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::PullRequest;
use autopilot_protocol::room::Invalid;
use tokio::sync::watch;

use super::{Reviews, TaskReview};

/// These are GitHub's, in characters.
const TITLE_LIMIT: usize = 256;
const BODY_LIMIT: usize = 65_536;
/// Each refresh is six calls, of the 5,000 that a token has in an hour.
const POLL_INTERVAL: Duration = Duration::from_secs(120);

pub(super) async fn open(review: &TaskReview, title: &str, body: &str, is_draft: bool) -> Result<String> {
    if title.trim().is_empty() || title.chars().count() > TITLE_LIMIT {
        return Err(Invalid::new("title", format!("must have 1 to {TITLE_LIMIT} characters")).into());
    }
    if body.chars().count() > BODY_LIMIT {
        return Err(Invalid::new("body", format!("must be at most {BODY_LIMIT} characters")).into());
    }
    let github = review.reviews.explorer.github();
    let remote = review.ask(DescribeRemote {}).await?;
    let on_github = |url: &str| {
        github.repository_at(url).ok_or_else(|| {
            Error::Obstructed(format!(
                "Nothing was pushed, since the remote {url:?} is not on this hub's GitHub. Push with git, or set GITHUB_API_URL."
            ))
        })
    };
    let (source, repository) = (on_github(&remote.url)?, on_github(&remote.base_url)?);
    let full_head = format!("{}:{}", source.owner(), remote.branch);
    // Asking first shows a missing token before anything is pushed, and makes a second try harmless.
    let existing = github.open_pull_request_of(&repository, &full_head).await;
    let existing = existing.map_err(|error| Error::Upstream(format!("Nothing was pushed. {error}")))?;
    review.ask(Push {}).await?;
    let pushed = format!("Pushed {} to {}", remote.branch, remote.name);
    let (pull_request, deed) = match existing {
        Some(existing) => (existing, "which updates"),
        None => {
            let head = if source == repository { &remote.branch } else { &full_head };
            let new = NewPullRequest { title, body, head, base: &remote.base, draft: is_draft };
            let created = github.create_pull_request(&repository, &new).await;
            (
                created.map_err(|error| {
                    Error::Upstream(format!("{pushed}, but no pull request was opened. {error}"))
                })?,
                "and opened",
            )
        }
    };
    let summary = format!("{pushed}, {deed} pull request {}: {}", pull_request.number, pull_request.url);
    let stored = review.write(|tx, task| {
        review::update(tx, task, |state| {
            state.pull_request = state
                .pull_request
                .take()
                .filter(|known| known.url == pull_request.url)
                .or(Some(pull_request));
        })
    });
    stored.await?;
    refresh(review).await?;
    Ok(summary)
}

/// If GitHub fails, what is known stays, with the cause.
pub(crate) async fn refresh(review: &TaskReview) -> Result<()> {
    let known = review.state().await?.pull_request.ok_or(Error::NotFound("pull request"))?;
    let repository: RepoName = known.repository.parse().map_err(|_| Error::Bug)?;
    let fetched = review.reviews.explorer.github().pull_request(&repository, known.number).await;
    let fetched = fetched.unwrap_or_else(|error| PullRequest { problem: Some(error.to_string()), ..known });
    review.write(|tx, task| review::update(tx, task, |state| replace(state, fetched))).await
}

/// It keeps which comments have gone to the agent.
fn replace(state: &mut ReviewState, mut pull_request: PullRequest) {
    if let Some(known) = state.pull_request.take().filter(|known| known.url == pull_request.url) {
        for comment in &mut pull_request.comments {
            comment.is_sent = known
                .comments
                .iter()
                .any(|old| old.is_sent && old.id == comment.id && old.text == comment.text);
        }
    }
    state.pull_request = Some(pull_request);
}

/// Runs until the hub ends. GitHub is asked only while a window or a page is open.
pub(crate) async fn poll(reviews: Reviews, mut screens: watch::Receiver<usize>) {
    while screens.wait_for(|count| *count > 0).await.is_ok() {
        if let Err(error) = refresh_all(&reviews).await {
            tracing::warn!(%error, "pull requests may be out of date");
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn refresh_all(reviews: &Reviews) -> Result<()> {
    for task in reviews.store.read(review::with_open_pull_request).await? {
        refresh(&reviews.open(task).await?).await?;
    }
    Ok(())
}
