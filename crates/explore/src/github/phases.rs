//! The calls of one exploration, made side by side.

use std::ops::ControlFlow;

use autopilot_protocol::explore::{
    Commit, Contributor, Finding, Item, LISTED_COMMITS, LISTED_ITEMS, Phase, Repo, TreeEntry,
};
use autopilot_protocol::repo::RepoName;
use futures::channel::mpsc::Sender;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;

use super::GitHub;
use super::error::GitHubError;
use super::response::Response;
use crate::readme;

/// The issue list holds pull requests too, so ten issues may take several pages.
const ISSUE_PAGES: usize = 4;
const BY_ACTIVITY: [(&str, &str); 3] = [("state", "open"), ("sort", "updated"), ("direction", "desc")];

type Outcome<T> = Result<T, GitHubError>;

/// A list, and its full length if it was read to the end.
#[derive(Clone)]
struct Listing {
    items: Vec<Item>,
    total: Option<u64>,
}

#[derive(Deserialize)]
struct Issue {
    #[serde(flatten)]
    item: Item,
    pull_request: Option<Value>,
}

impl GitHub {
    /// Sends the findings of the `wanted` phases, and then the counts. It breaks if the whole has failed.
    pub async fn explore(
        &self,
        name: &RepoName,
        wanted: &[Phase],
        mut findings: Sender<Finding>,
    ) -> ControlFlow<()> {
        let calls = Calls { github: self, name };
        let metadata = calls.metadata().shared();
        let issues = calls.issues().shared();
        let pulls = calls.pulls().shared();
        let pull_total = async {
            match pulls.clone().await.ok()?.total {
                Some(total) => Some(total),
                None => calls.pull_total().await.ok(),
            }
        };
        let tree =
            async { calls.tree(metadata.clone().await.ok().and_then(|repo| repo.default_branch)).await };
        // GitHub's own count includes pull requests, so it is held back until they are known.
        let facts = |repo| Finding::Metadata(Repo { open_issues_count: None, ..repo });
        let phases = [
            (Phase::Metadata, metadata.clone().map(|outcome| outcome.map(facts)).boxed()),
            (Phase::Issues, issues.clone().map(|outcome| Ok(Finding::Issues(outcome?.items))).boxed()),
            (
                Phase::PullRequests,
                pulls.clone().map(|outcome| Ok(Finding::PullRequests(outcome?.items))).boxed(),
            ),
            (Phase::Tree, tree.boxed()),
            (Phase::Readme, calls.readme(findings.clone()).boxed()),
            (Phase::Commits, calls.commits().boxed()),
            (Phase::Contributors, calls.contributors().boxed()),
        ];
        let mut pending: FuturesUnordered<_> = phases
            .into_iter()
            .filter(|(phase, _)| wanted.contains(phase))
            .map(|(phase, call)| {
                let metadata = metadata.clone();
                async move {
                    match call.await {
                        Ok(finding) => finding,
                        // A 404 means "no README" only if there is a repository.
                        Err(error) => interpret(name, phase, &error, metadata.await.err()),
                    }
                }
            })
            .collect();
        let send_phases = async {
            while let Some(finding) = pending.next().await {
                let is_last = finding.is_last();
                if findings.send(finding).await.is_err() || is_last {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        };
        let (flow, open_prs) = futures::join!(send_phases, pull_total);
        flow?;
        let with_pulls = metadata.clone().await.ok().and_then(|repo| repo.open_issues_count);
        let counted = issues.await.ok().and_then(|issues| issues.total);
        let open_issues =
            with_pulls.zip(open_prs).and_then(|(all, pulls)| all.checked_sub(pulls)).or(counted);
        // This fails only if nobody listens any more.
        let _ = findings.send(Finding::Counts { open_issues, open_prs }).await;
        ControlFlow::Continue(())
    }
}

/// What a failed call means, given how the repository itself answered.
fn interpret(
    name: &RepoName,
    phase: Phase,
    error: &GitHubError,
    metadata_error: Option<GitHubError>,
) -> Finding {
    match metadata_error {
        Some(cause) if cause.status() == Some(404) => {
            return Finding::Failed(GitHubError::NotFound(name.to_string()).to_string());
        }
        // After a server error the other phases may still work.
        Some(cause) if !matches!(cause.status(), Some(500..)) => return Finding::Failed(cause.to_string()),
        _ => {}
    }
    match (phase, error.status()) {
        (Phase::Readme, Some(404)) => Finding::Readme(None),
        (Phase::Tree, Some(404 | 409)) => Finding::Tree(Vec::new()),
        (Phase::Commits, Some(409)) => Finding::Commits(Vec::new()),
        (Phase::Issues | Phase::PullRequests, Some(404 | 410)) => {
            Finding::Unavailable(phase, format!("{} are turned off in this repository.", phase.title()))
        }
        (Phase::Contributors, Some(403)) if error.to_string().contains("too large") => Finding::Unavailable(
            phase,
            "Contributors are not available: GitHub does not count a history this large.".to_owned(),
        ),
        _ => Finding::PhaseFailed(phase, error.to_string()),
    }
}

struct Calls<'a> {
    github: &'a GitHub,
    name: &'a RepoName,
}

impl Calls<'_> {
    async fn get(&self, route: &[&str], query: &[(&str, &str)]) -> Outcome<Response> {
        self.github.get_in_repository(self.name, route, query).await
    }

    async fn open_items(&self, route: &str, per_page: usize) -> Outcome<Response> {
        self.get(&[route], &[&BY_ACTIVITY[..], &[("per_page", &per_page.to_string())]].concat()).await
    }

    async fn metadata(&self) -> Outcome<Repo> {
        self.get(&[], &[]).await?.json()
    }

    async fn issues(&self) -> Outcome<Listing> {
        let mut response = self.open_items("issues", 50).await?;
        let mut items = Vec::new();
        for page in 1.. {
            let issues: Vec<Issue> = response.json()?;
            items.extend(
                issues.into_iter().filter(|issue| issue.pull_request.is_none()).map(|issue| issue.item),
            );
            match response.link("next") {
                Some(next) if items.len() < LISTED_ITEMS && page < ISSUE_PAGES => {
                    response = self.github.get(next).await?
                }
                _ => break,
            }
        }
        Ok(listing(items, &response))
    }

    async fn pulls(&self) -> Outcome<Listing> {
        let response = self.open_items("pulls", LISTED_ITEMS).await?;
        Ok(listing(response.json()?, &response))
    }

    /// There is no total, but with one to a page it is the number of the last page.
    async fn pull_total(&self) -> Outcome<u64> {
        let response = self.open_items("pulls", 1).await?;
        match response.link("last") {
            Some(last) => last
                .query_pairs()
                .find(|(name, _)| name == "page")
                .and_then(|(_, page)| page.parse().ok())
                .ok_or(GitHubError::Malformed),
            None if response.link("next").is_some() => Err(GitHubError::Malformed),
            None => Ok(response.json::<Vec<Value>>()?.len() as u64),
        }
    }

    /// Only the top level: a recursive tree can be truncated, and is megabytes long.
    async fn tree(&self, branch: Option<String>) -> Outcome<Finding> {
        #[derive(Deserialize)]
        struct Tree {
            tree: Vec<TreeEntry>,
        }
        let route: Vec<_> =
            ["git", "trees"].into_iter().chain(branch.as_deref().unwrap_or("HEAD").split('/')).collect();
        Ok(Finding::Tree(self.get(&route, &[]).await?.json::<Tree>()?.tree))
    }

    async fn readme(&self, mut findings: Sender<Finding>) -> Outcome<Finding> {
        let response = self.get(&["readme"], &[]).await?;
        readme::send_folder(response.json::<Value>()?["path"].as_str().unwrap_or_default(), &mut findings)
            .await;
        match response.file_content() {
            Ok(bytes) => Ok(Finding::Readme(Some(readme::decode(&bytes)))),
            Err(GitHubError::TooLarge) => Ok(Finding::Unavailable(
                Phase::Readme,
                "The README is too large for GitHub to send.".to_owned(),
            )),
            Err(error) => Err(error),
        }
    }

    async fn commits(&self) -> Outcome<Finding> {
        let commits: Vec<Value> =
            self.get(&["commits"], &[("per_page", &LISTED_COMMITS.to_string())]).await?.json()?;
        let commit = |entry: &Value| {
            Some(Commit::new(entry["sha"].as_str()?, entry["commit"]["message"].as_str().unwrap_or_default()))
        };
        Ok(Finding::Commits(commits.iter().filter_map(commit).take(LISTED_COMMITS).collect()))
    }

    async fn contributors(&self) -> Outcome<Finding> {
        let response = self.get(&["contributors"], &[("per_page", &LISTED_COMMITS.to_string())]).await?;
        // An empty repository answers 204, with no body.
        let people: Vec<Value> = if response.body.is_empty() { Vec::new() } else { response.json()? };
        let contributors = people.iter().filter_map(|person| Contributor::deserialize(person).ok());
        Ok(Finding::Contributors(contributors.take(LISTED_COMMITS).collect()))
    }
}

fn listing(mut items: Vec<Item>, last_page: &Response) -> Listing {
    let total = last_page.link("next").is_none().then_some(items.len() as u64);
    items.truncate(LISTED_ITEMS);
    Listing { items, total }
}
