//! The calls behind `/search` and `/deps`.

use autopilot_protocol::items;
use autopilot_protocol::repo::RepoName;
use serde_json::Value;

use super::GitHub;
use super::error::GitHubError;
use super::lists::quoted;
use crate::content::FilesFound;

/// Each costs one more call, for its line numbers.
const SEARCHED_FILES: &str = "10";

fn path(entry: &Value) -> Option<String> {
    entry["path"].as_str().map(str::to_owned)
}

impl GitHub {
    /// Every file's path, and whether that is really all.
    pub async fn files(&self, name: &RepoName) -> Result<(Vec<String>, bool), GitHubError> {
        let tree = match self.get_in_repository(name, &["git", "trees", "HEAD"], &[("recursive", "1")]).await
        {
            Err(GitHubError::Refused { status: 409, .. }) => Value::Null,
            response => response?.json()?,
        };
        let files = items(&tree["tree"]).filter(|entry| entry["type"] == "blob").filter_map(path);
        Ok((files.collect(), tree["truncated"] != true))
    }

    pub async fn file(&self, name: &RepoName, path: &str) -> Result<Vec<u8>, GitHubError> {
        let route: Vec<_> = ["contents"].into_iter().chain(path.split('/')).collect();
        self.get_in_repository(name, &route, &[]).await?.file_content()
    }

    pub async fn files_with(&self, name: &RepoName, wanted: &str) -> Result<FilesFound, GitHubError> {
        self.token().await.ok_or(GitHubError::NoSearchToken)?;
        let query = format!("{} repo:{name}", quoted(wanted));
        let url = self.search_url(name, "code", &[("q", &query), ("per_page", SEARCHED_FILES)])?;
        let found: Value = self.get(url).await?.json()?;
        Ok(FilesFound {
            paths: items(&found["items"]).filter_map(path).collect(),
            file_count: found["total_count"].as_u64().unwrap_or(0) as usize,
            line_count: None,
            is_cut_short: found["incomplete_results"] == true,
        })
    }
}
