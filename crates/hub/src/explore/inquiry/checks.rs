//! The latest checks. A folder's are those of its branch on GitHub.

use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::repo::RepoName;

use super::Teller;
use super::source::{Location, Source, explain};
use crate::explore::GitHubError;
use crate::git::git_text;

const NO_REMOTE: &str = "This folder has no remote on GitHub, so it has no checks to read.";
const DEFAULT_BRANCH: &str = "HEAD";

pub(super) async fn tell(source: &Source<'_>, teller: &mut Teller) -> Result<(), String> {
    let (name, branch) = match &source.home {
        Location::GitHub(name) => ((*name).clone(), None),
        Location::Folder(root) => {
            let remotes =
                git_text(root, &["remote", "--verbose"]).await.map_err(|error| error.to_string())?;
            let on_github = |line: &str| -> Option<(bool, RepoName)> {
                let (remote, address) = line.rsplit_once(' ')?.0.split_once('\t')?;
                Some((remote != "origin", source.github.repository_at(address)?))
            };
            let (_, name) = remotes
                .lines()
                .filter_map(on_github)
                .min_by_key(|(is_other, _)| *is_other)
                .ok_or(NO_REMOTE)?;
            (name, git_text(root, &["symbolic-ref", "--short", "--quiet", "HEAD"]).await.ok())
        }
    };
    teller
        .tell(InquiryEvent::Step(format!(
            "Reading the checks of {name}, on {}",
            branch.as_deref().unwrap_or("its default branch")
        )))
        .await;
    let mut checks =
        match (source.github.checks(&name, branch.as_deref().unwrap_or(DEFAULT_BRANCH)).await, &branch) {
            (Err(GitHubError::Refused { status: 404 | 422, .. }), Some(branch)) => {
                let checks = source
                    .github
                    .checks(&name, DEFAULT_BRANCH)
                    .await
                    .map_err(|error| explain(&name, &error))?;
                teller
                    .tell(InquiryEvent::Remark(format!(
                        "GitHub has no branch {branch}, so these are the default branch's."
                    )))
                    .await;
                checks
            }
            // An empty repository has no commit to check.
            (Err(GitHubError::Refused { status: 409 | 422, .. }), None) => Vec::new(),
            (checks, _) => checks.map_err(|error| explain(&name, &error))?,
        };
    checks.sort_by_cached_key(|check| (check.state, check.name.to_lowercase()));
    for check in checks {
        teller.tell(InquiryEvent::Check(check)).await;
    }
    Ok(())
}
