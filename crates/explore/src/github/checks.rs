//! A commit's checks.

use autopilot_protocol::inquiry::{Check, CheckState, CheckedCommit};
use autopilot_protocol::items;
use autopilot_protocol::repo::RepoName;
use autopilot_text::plain::first_characters;
use serde_json::Value;

use super::GitHub;
use super::error::GitHubError;
use super::shapes::Commit;

const CHECK_PAGES: usize = 5;
const PAGE_LENGTH: usize = 100;
/// In characters.
const NAME_LENGTH: usize = 500;
const REPORT_LENGTH: usize = 2_000;

impl GitHub {
    /// The commit that `revision` names, or by default the default branch's. `None` if GitHub has no such commit.
    pub async fn checked_commit(
        &self,
        name: &RepoName,
        revision: Option<&str>,
    ) -> Result<Option<CheckedCommit>, GitHubError> {
        let query: Vec<_> = [("per_page", "1")].into_iter().chain(revision.map(|sha| ("sha", sha))).collect();
        let commits: Vec<Commit> = match self.get_in_repository(name, &["commits"], &query).await {
            Err(GitHubError::Refused { status: 404, .. }) if revision.is_none() => {
                return Err(GitHubError::NotFound(name.to_string()));
            }
            Err(GitHubError::Refused { status: 404 | 409 | 422, .. }) => Vec::new(),
            response => response?.json()?,
        };
        Ok(commits.first().map(|commit| CheckedCommit {
            sha: commit.sha.to_string(),
            title: commit.title(),
            committed_at: commit.committed_at(),
        }))
    }

    /// A commit's check runs, and the statuses that older services set instead. Failures come first. A token may
    /// be allowed to read only one of the two, and then a sentence says so.
    pub async fn checks(
        &self,
        name: &RepoName,
        sha: &str,
    ) -> Result<(Vec<Check>, Option<String>), GitHubError> {
        let (mut checks, remark) = match futures::join!(self.check_runs(name, sha), self.statuses(name, sha))
        {
            (Ok(runs), Ok(statuses)) => {
                let may_be_cut = runs.len() >= CHECK_PAGES * PAGE_LENGTH || statuses.len() >= PAGE_LENGTH;
                (
                    [runs, statuses].concat(),
                    may_be_cut.then(|| "It may have more checks than these.".to_owned()),
                )
            }
            (Ok(runs), Err(error)) => (runs, Some(format!("Its statuses are left out. {error}"))),
            (Err(error), Ok(statuses)) if !statuses.is_empty() => {
                (statuses, Some(format!("Its check runs are left out. {error}")))
            }
            (Err(error), _) => return Err(error),
        };
        checks.sort_by_cached_key(|check| (check.state, check.name.to_lowercase()));
        Ok((checks, remark))
    }

    async fn check_runs(&self, name: &RepoName, sha: &str) -> Result<Vec<Check>, GitHubError> {
        let mut checks = Vec::new();
        let mut next =
            Some(self.repository_url(name, &["commits", sha, "check-runs"], &[("per_page", "100")])?);
        for _ in 0..CHECK_PAGES {
            let Some(url) = next else { break };
            let response = self.get(url).await?;
            checks.extend(items(&response.json::<Value>()?["check_runs"]).map(check_run));
            next = response.link("next");
        }
        Ok(checks)
    }

    async fn statuses(&self, name: &RepoName, sha: &str) -> Result<Vec<Check>, GitHubError> {
        let response =
            self.get_in_repository(name, &["commits", sha, "status"], &[("per_page", "100")]).await?;
        let status = |status: &Value| {
            check(&status["context"], &status["state"], &status["description"], &status["target_url"])
        };
        Ok(items(&response.json::<Value>()?["statuses"]).map(status).collect())
    }
}

fn check_run(run: &Value) -> Check {
    let output = &run["output"];
    let check = check(&run["name"], &run["conclusion"], &output["title"], &run["html_url"]);
    let parts: Vec<_> = [&output["summary"], &output["text"]].into_iter().filter_map(Value::as_str).collect();
    let report = text(&parts.join("\n\n").trim().into(), REPORT_LENGTH);
    Check { report: report.filter(|_| check.state == CheckState::Failed), ..check }
}

fn check(name: &Value, outcome: &Value, summary: &Value, url: &Value) -> Check {
    let state = match outcome.as_str() {
        None | Some("pending") => CheckState::Running,
        Some("success") => CheckState::Passed,
        Some("skipped" | "neutral") => CheckState::Skipped,
        Some("cancelled" | "stale") => CheckState::Cancelled,
        Some(_) => CheckState::Failed,
    };
    Check {
        name: text(name, NAME_LENGTH).unwrap_or_default(),
        state,
        summary: text(summary, NAME_LENGTH),
        url: text(url, NAME_LENGTH),
        report: None,
    }
}

fn text(value: &Value, limit: usize) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(|text| first_characters(text, limit).to_owned())
}
