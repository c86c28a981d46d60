//! Pages of issues, pull requests and commits.

use autopilot_protocol::browse::{ItemId, ListItem, ListKind, ListPage, ListQuery, PAGE_LENGTH};
use autopilot_protocol::repo::RepoName;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::GitHub;
use super::error::GitHubError;
use super::shapes::{Commit, Issue, login};

const CUT_SHORT: &str = "GitHub stopped searching before it had finished, so there may be more.";

#[derive(Deserialize)]
struct Found<T> {
    items: Vec<T>,
    incomplete_results: bool,
}

impl GitHub {
    pub async fn list(&self, name: &RepoName, query: &ListQuery, page: u32) -> Result<ListPage, GitHubError> {
        let listed = match query.kind {
            ListKind::Commits => self.page(name, query, page, |commit| Some(commit_item(&commit))).await,
            ListKind::Pulls => {
                self.page(name, query, page, |pull| Some(issue_item(pull, ItemId::Pull))).await
            }
            ListKind::Issues => {
                let item =
                    |issue: Issue| issue.pull_request.is_none().then(|| issue_item(issue, ItemId::Issue));
                self.page(name, query, page, item).await
            }
        };
        match listed {
            // An empty repository has no commits to list.
            Err(GitHubError::Refused { status: 409, .. }) => Ok(ListPage::default()),
            Err(GitHubError::Refused { status: 404, .. }) => Err(GitHubError::NotFound(name.to_string())),
            listed => listed,
        }
    }

    async fn page<T: DeserializeOwned>(
        &self,
        name: &RepoName,
        query: &ListQuery,
        page: u32,
        item: impl Fn(T) -> Option<ListItem>,
    ) -> Result<ListPage, GitHubError> {
        let (page, length) = (page.to_string(), PAGE_LENGTH.to_string());
        let mut parameters = vec![("page", page.as_str()), ("per_page", length.as_str())];
        let state = if query.closed { "closed" } else { "open" };
        let (response, found) = if query.filter.trim().is_empty() {
            if query.kind != ListKind::Commits {
                parameters.extend([("state", state), ("sort", "updated"), ("direction", "desc")]);
            }
            let response = self.get_in_repository(name, &[query.kind.name()], &parameters).await?;
            let found = Found { items: response.json()?, incomplete_results: false };
            (response, found)
        } else {
            let (route, qualifiers, order) = match query.kind {
                ListKind::Issues => ("issues", format!("is:issue state:{state}"), "updated"),
                ListKind::Pulls => ("issues", format!("is:pr state:{state}"), "updated"),
                ListKind::Commits => ("commits", String::new(), "committer-date"),
            };
            let words: Vec<_> = query.filter.split_whitespace().map(quoted).collect();
            let search = format!("{} repo:{name} {qualifiers}", words.join(" "));
            parameters.extend([("q", search.trim_end()), ("sort", order)]);
            let response = self.get(self.search_url(name, route, &parameters)?).await?;
            let found = response.json()?;
            (response, found)
        };
        Ok(ListPage {
            items: found.items.into_iter().filter_map(item).collect(),
            has_more: response.link("next").is_some(),
            remark: found.incomplete_results.then(|| CUT_SHORT.to_owned()),
        })
    }
}

/// In quotes it stays text, and cannot add a qualifier. GitHub ignores both of these characters anyway.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace(['"', '\\'], " "))
}

fn issue_item(issue: Issue, id: fn(u32) -> ItemId) -> ListItem {
    ListItem {
        id: id(issue.number),
        state: Some(issue.state()),
        labels: issue.labels(),
        at: issue.updated_at,
        title: issue.title,
        author: Some(login(issue.user)),
    }
}

fn commit_item(commit: &Commit) -> ListItem {
    ListItem {
        id: ItemId::Commit(commit.sha.to_string()),
        title: commit.title(),
        author: commit.author(),
        at: commit.committed_at(),
        state: None,
        labels: Vec::new(),
    }
}
