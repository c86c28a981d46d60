//! The calls behind the overlay's commands.

use autopilot_protocol::inquiry::{Check, CheckState};
use autopilot_protocol::items;
use autopilot_protocol::repo::RepoName;
use autopilot_text::plain::first_characters;
use serde_json::Value;

use super::GitHub;
use super::error::GitHubError;

/// Each costs one more call, for its line numbers.
const SEARCHED_FILES: &str = "10";
const CHECK_PAGES: usize = 5;

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(|text| first_characters(text, 500).to_owned())
}

/// The repository that a git remote's address names, if it is on the host `wanted`.
pub(super) fn repository_on(wanted: &str, remote: &str) -> Option<RepoName> {
    let rest = remote.split_once("://").map_or(remote, |(_, rest)| rest);
    let (host, path) = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once([':', '/'])?;
    let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let name = parts.next()?;
    let owner = parts.next()?;
    format!("{owner}/{name}").parse().ok().filter(|_| host.eq_ignore_ascii_case(wanted))
}

impl GitHub {
    /// The repository that a git remote's address names, if it is on this GitHub.
    pub(in crate::explore) fn repository_at(&self, remote: &str) -> Option<RepoName> {
        repository_on(self.web_host()?, remote)
    }

    pub(in crate::explore) async fn files(
        &self,
        name: &RepoName,
    ) -> Result<(Vec<String>, bool), GitHubError> {
        let tree = match self.get_in_repository(name, &["git", "trees", "HEAD"], &[("recursive", "1")]).await
        {
            Err(GitHubError::Refused { status: 409, .. }) => Value::Null,
            response => response?.json()?,
        };
        let files = items(&tree["tree"])
            .filter(|entry| entry["type"] == "blob")
            .filter_map(|entry| text(&entry["path"]));
        Ok((files.collect(), tree["truncated"] != true))
    }

    pub(in crate::explore) async fn file(&self, name: &RepoName, path: &str) -> Result<Vec<u8>, GitHubError> {
        let route: Vec<_> = ["contents"].into_iter().chain(path.split('/')).collect();
        self.get_in_repository(name, &route, &[]).await?.file_content()
    }

    pub(in crate::explore) async fn files_with(
        &self,
        name: &RepoName,
        wanted: &str,
    ) -> Result<(Vec<String>, usize), GitHubError> {
        self.token().await.ok_or(GitHubError::NoSearchToken)?;
        // In quotes it stays text, and cannot add a qualifier. GitHub ignores both of these characters anyway.
        let query = format!("\"{}\" repo:{name}", wanted.replace(['"', '\\'], " "));
        let url = self.url(&["search", "code"], &[("q", &query), ("per_page", SEARCHED_FILES)])?;
        let found: Value = self.get(url).await?.json()?;
        let paths = items(&found["items"]).filter_map(|item| text(&item["path"])).collect();
        Ok((paths, found["total_count"].as_u64().unwrap_or(0) as usize))
    }

    /// A commit's check runs, and the statuses that older services set instead.
    pub(in crate::explore) async fn checks(
        &self,
        name: &RepoName,
        reference: &str,
    ) -> Result<Vec<Check>, GitHubError> {
        let mut checks = Vec::new();
        let mut next =
            Some(self.repository_url(name, &["commits", reference, "check-runs"], &[("per_page", "100")])?);
        for _ in 0..CHECK_PAGES {
            let Some(url) = next else { break };
            let response = self.get(url).await?;
            checks.extend(items(&response.json::<Value>()?["check_runs"]).map(|run| {
                check(&run["name"], &run["conclusion"], &run["output"]["title"], &run["html_url"])
            }));
            next = response.link("next");
        }
        let combined: Value = self
            .get_in_repository(name, &["commits", reference, "status"], &[("per_page", "100")])
            .await?
            .json()?;
        checks.extend(items(&combined["statuses"]).map(|status| {
            check(&status["context"], &status["state"], &status["description"], &status["target_url"])
        }));
        Ok(checks)
    }
}

fn check(name: &Value, outcome: &Value, summary: &Value, url: &Value) -> Check {
    let state = match outcome.as_str() {
        None | Some("pending") => CheckState::Running,
        Some("success") => CheckState::Passed,
        Some("skipped" | "neutral") => CheckState::Skipped,
        Some("cancelled" | "stale") => CheckState::Cancelled,
        Some(_) => CheckState::Failed,
    };
    Check { name: text(name).unwrap_or_default(), state, summary: text(summary), url: text(url) }
}
