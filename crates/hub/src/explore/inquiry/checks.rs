//! `/ci`: the latest checks. A folder's are those of its branch on GitHub.

use std::path::Path;

use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::repo::RepoName;

use super::reporter::Reporter;
use super::source::{Location, Source, explain};
use crate::explore::github::{GitHub, GitHubError};
use autopilot_git::command::{current_branch, git_text};

const NO_REMOTE: &str = "This folder has no remote on GitHub, so it has no checks to read.";
const DEFAULT_BRANCH: &str = "HEAD";

pub(super) async fn run(source: &Source<'_>, reporter: &mut Reporter) -> Result<(), String> {
    let github = source.github;
    let (name, branch) = match &source.location {
        Location::GitHub(name) => ((*name).clone(), None),
        Location::Folder(root) => (remote_on_github(github, root).await?, current_branch(root).await),
    };
    let label = branch.as_deref().unwrap_or("its default branch");
    reporter.step(format!("Reading the checks of {name}, on {label}")).await;
    let outcome = github.checks(&name, branch.as_deref().unwrap_or(DEFAULT_BRANCH)).await;
    let mut checks = match (outcome, &branch) {
        (Err(GitHubError::Refused { status: 404 | 422, .. }), Some(branch)) => {
            let checks =
                github.checks(&name, DEFAULT_BRANCH).await.map_err(|error| explain(&name, &error))?;
            reporter
                .remark(format!("GitHub has no branch {branch}, so these are the default branch's."))
                .await;
            checks
        }
        // An empty repository has no commit to check.
        (Err(GitHubError::Refused { status: 409 | 422, .. }), None) => Vec::new(),
        (outcome, _) => outcome.map_err(|error| explain(&name, &error))?,
    };
    checks.sort_by_cached_key(|check| (check.state, check.name.to_lowercase()));
    for check in checks {
        reporter.send(InquiryEvent::Check(check)).await;
    }
    Ok(())
}

/// `origin` if that is on GitHub, and otherwise the first remote that is.
async fn remote_on_github(github: &GitHub, root: &Path) -> Result<RepoName, String> {
    let remotes = git_text(root, &["remote", "--verbose"]).await.map_err(|error| error.to_string())?;
    let on_github = remotes.lines().filter_map(|line| {
        let (remote, address) = line.rsplit_once(' ')?.0.split_once('\t')?;
        Some((remote, github.repository_at(address)?))
    });
    let (_, name) = on_github.min_by_key(|(remote, _)| *remote != "origin").ok_or(NO_REMOTE)?;
    Ok(name)
}
