//! What exploring asks of a folder, answered by git.

use std::path::Path;

use async_trait::async_trait;
use autopilot_explore::content::{Content, FilesFound};
use autopilot_explore::{GitHub, Head};
use autopilot_git::command::{GitError, current_branch, git_text};
use autopilot_git::history;
use autopilot_hub_core::{Error, Result};
use autopilot_protocol::browse::{Change, ListPage, PAGE_LENGTH};
use autopilot_protocol::explore::Finding;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{DiffQuery, FileDiff};
use futures::channel::mpsc::Sender;

use super::files::refusal;
use super::folder::Folder;
use super::{grep, local};

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn git_failure(error: GitError) -> Error {
    Error::Unavailable(error.to_string())
}

#[async_trait]
impl autopilot_explore::Folder for Folder {
    fn root(&self) -> &Path {
        &self.root
    }

    async fn remote(&self, github: &GitHub) -> Option<RepoName> {
        self.on_github(github).await
    }

    async fn head(&self) -> Option<Head> {
        let commit = git_text(&self.root, &["rev-parse", "--verify", "--quiet", "HEAD"]).await.ok()?;
        Some(Head { commit, branch: current_branch(&self.root).await })
    }

    async fn explore(&self, github: &GitHub, findings: Sender<Finding>) {
        local::explore(self, github, findings).await;
    }

    async fn content(&self, path: &str, at: Option<&str>, wants_start: bool) -> Result<Content> {
        self.read(path, at, wants_start).await
    }

    async fn files(&self) -> Result<Vec<String>> {
        let arguments: &[&str] = if self.is_bare {
            &["ls-tree", "-r", "-z", "--name-only", "HEAD"]
        } else {
            &["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"]
        };
        let output = git_text(&self.root, arguments).await.map_err(git_failure)?;
        Ok(output.split_terminator('\0').map(str::to_owned).collect())
    }

    async fn files_with(&self, text: &str) -> Result<FilesFound> {
        grep::files_with(&self.root, text).await.map_err(git_failure)
    }

    async fn grep(&self, arguments: &[&str]) -> Result<String> {
        grep::run(&self.root, arguments).await.map_err(git_failure)
    }

    async fn commits(&self, filter: &str, page: u32) -> Result<ListPage> {
        let skipped = (page.saturating_sub(1) as usize).saturating_mul(PAGE_LENGTH);
        let log = history::log(&self.objects().await?, filter, skipped, PAGE_LENGTH + 1).await;
        let mut items = log.map_err(refusal)?;
        let has_more = items.len() > PAGE_LENGTH;
        items.truncate(PAGE_LENGTH);
        let is_cut = !has_more && self.is_shallow().await;
        let remark = is_cut
            .then(|| "This is a shallow clone. Run git fetch --unshallow for the older commits.".to_owned());
        Ok(ListPage { items, has_more, remark })
    }

    async fn commit(&self, revision: &str) -> Result<Change> {
        history::show(&self.objects().await?, revision).await.map_err(refusal)
    }

    async fn diff(&self, query: &DiffQuery) -> Result<FileDiff> {
        autopilot_git::file_diff(&self.objects().await?, query).await.map_err(refusal)
    }
}
