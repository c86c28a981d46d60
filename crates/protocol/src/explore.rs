//! What exploring a repository finds: one by one as [`Finding`]s, or all together as an [`Exploration`].

use std::collections::BTreeMap;

use autopilot_text::plain::first_characters;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::browse::Briefing;
use crate::repo::Target;

/// The most issues or pull requests listed.
pub const LISTED_ITEMS: usize = 10;
/// The most commits or contributors listed.
pub const LISTED_COMMITS: usize = 5;
/// The length of the README's excerpt, in characters.
const EXCERPT_LENGTH: usize = 500;

/// One part of an exploration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Metadata,
    Issues,
    PullRequests,
    Tree,
    Readme,
    Commits,
    Contributors,
}

impl Phase {
    /// Every phase, in the order of telling.
    pub const ALL: [Self; 7] = [
        Self::Metadata,
        Self::Issues,
        Self::PullRequests,
        Self::Tree,
        Self::Readme,
        Self::Commits,
        Self::Contributors,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Metadata => "Metadata",
            Self::Issues => "Issues",
            Self::PullRequests => "Pull requests",
            Self::Tree => "Files",
            Self::Readme => "README",
            Self::Commits => "Commits",
            Self::Contributors => "Contributors",
        }
    }
}

/// A repository's facts. `None` means not known, which differs from zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repo {
    /// `owner/name` as GitHub now spells it, or a folder's whole path.
    pub full_name: Option<String>,
    pub description: Option<String>,
    pub language: Option<String>,
    pub stargazers_count: Option<u64>,
    pub forks_count: Option<u64>,
    /// Its open issues, without pull requests.
    pub open_issues_count: Option<u64>,
    pub open_prs_count: Option<u64>,
    /// Its default branch, or the one that a folder has checked out.
    pub default_branch: Option<String>,
    /// For a folder, `owner/name` of its remote on GitHub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
    /// Whether a folder has only its latest commits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_shallow: bool,
}

/// An issue or a pull request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub number: u64,
    pub title: String,
}

/// A file or folder at the top of the repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeEntry {
    pub path: String,
    #[serde(rename = "type")]
    pub kind: EntryKind,
}

/// A folder or a file. Folders sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// A folder or a submodule.
    #[serde(alias = "commit")]
    Tree,
    /// Anything else.
    #[serde(other)]
    Blob,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// The first seven digits of its hash.
    pub sha: String,
    /// The first line of its message.
    pub message: String,
}

impl Commit {
    /// A commit from its whole hash and message.
    pub fn new(sha: &str, message: &str) -> Self {
        Self {
            sha: first_characters(sha, 7).to_owned(),
            message: message.lines().next().unwrap_or_default().to_owned(),
        }
    }
}

/// Someone who made commits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contributor {
    /// Their GitHub name, or their name in git.
    pub login: String,
    /// Their number of commits.
    pub contributions: u64,
}

/// One piece of news from an exploration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub enum Finding {
    Metadata(Repo),
    /// The most recently updated open issues.
    Issues(Vec<Item>),
    /// The most recently updated open pull requests.
    PullRequests(Vec<Item>),
    /// The totals, which take several calls to work out.
    Counts {
        open_issues: Option<u64>,
        open_prs: Option<u64>,
    },
    /// The top level of the files.
    Tree(Vec<TreeEntry>),
    /// The folder of a README that is not at the top. It comes before that README.
    ReadmeFolder(String),
    /// The README, if there is one.
    Readme(Option<String>),
    /// The latest commits.
    Commits(Vec<Commit>),
    /// Those with the most commits.
    Contributors(Vec<Contributor>),
    /// It comes after all phases.
    Briefing(Briefing),
    /// This source does not have that phase, and why.
    Unavailable(Phase, String),
    /// One phase failed. The others go on.
    PhaseFailed(Phase, String),
    /// The whole exploration failed. Nothing follows.
    Failed(String),
    /// Nothing follows.
    Done,
}

impl Finding {
    /// The phase that this settles.
    pub fn phase(&self) -> Option<Phase> {
        Some(match self {
            Self::Metadata(_) => Phase::Metadata,
            Self::Issues(_) => Phase::Issues,
            Self::PullRequests(_) => Phase::PullRequests,
            Self::Tree(_) => Phase::Tree,
            Self::Readme(_) => Phase::Readme,
            Self::Commits(_) => Phase::Commits,
            Self::Contributors(_) => Phase::Contributors,
            Self::Unavailable(phase, _) | Self::PhaseFailed(phase, _) => *phase,
            Self::Counts { .. }
            | Self::ReadmeFolder(_)
            | Self::Briefing(_)
            | Self::Failed(_)
            | Self::Done => return None,
        })
    }

    /// Whether nothing follows.
    pub fn is_last(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Done)
    }
}

/// The reply of `GET /api/github/explore`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exploration {
    pub repo: Option<Repo>,
    /// Up to ten open issues.
    #[serde(deserialize_with = "or_default")]
    pub issues: Vec<Item>,
    /// Up to ten open pull requests.
    #[serde(deserialize_with = "or_default")]
    pub pull_requests: Vec<Item>,
    /// The top level of the files, folders first.
    #[serde(deserialize_with = "or_default")]
    pub tree: Vec<TreeEntry>,
    /// The start of the README.
    pub readme_excerpt: Option<String>,
    /// Up to five commits.
    #[serde(deserialize_with = "or_default")]
    pub commits: Vec<Commit>,
    /// Up to five contributors.
    #[serde(deserialize_with = "or_default")]
    pub contributors: Vec<Contributor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub briefing: Option<Briefing>,
    /// Why the whole exploration failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The phases that failed, with the cause.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub failed: BTreeMap<Phase, String>,
    /// The phases that this source does not have, with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unavailable: BTreeMap<Phase, String>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl Exploration {
    pub fn absorb(&mut self, finding: Finding) {
        match finding {
            Finding::Metadata(repo) => self.repo = Some(repo),
            Finding::Issues(items) => self.issues = items,
            Finding::PullRequests(items) => self.pull_requests = items,
            Finding::Counts { open_issues, open_prs } => {
                if let Some(repo) = &mut self.repo {
                    repo.open_issues_count = open_issues;
                    repo.open_prs_count = open_prs;
                }
            }
            Finding::Tree(mut entries) => {
                entries.sort_by_cached_key(|entry| (entry.kind, entry.path.to_lowercase()));
                self.tree = entries;
            }
            Finding::Readme(text) => {
                self.readme_excerpt = text.map(|text| first_characters(&text, EXCERPT_LENGTH).to_owned())
            }
            Finding::Commits(commits) => self.commits = commits,
            Finding::Contributors(contributors) => self.contributors = contributors,
            Finding::Briefing(briefing) => self.briefing = Some(briefing),
            Finding::Unavailable(phase, reason) => {
                self.unavailable.insert(phase, reason);
            }
            Finding::PhaseFailed(phase, error) => {
                self.failed.insert(phase, error);
            }
            Finding::Failed(error) => self.error = Some(error),
            Finding::ReadmeFolder(_) | Finding::Done => {}
        }
    }

    /// The findings in an Autopilot worker's one reply.
    pub fn into_worker_findings(self) -> Vec<Finding> {
        let Some(repo) = self.repo else {
            let cause = self.error.unwrap_or_else(|| "it gave no reason".to_owned());
            let remedy = "Check the name, and that your GitHub account can see it.";
            return vec![Finding::Failed(format!(
                "The worker cannot explore this repository: {}. {remedy}",
                cause.trim_end_matches('.')
            ))];
        };
        // The worker never fetches contributors, so its empty list does not mean "none".
        let contributors = if self.contributors.is_empty() {
            Finding::Unavailable(
                Phase::Contributors,
                "Contributors are not available from this worker.".to_owned(),
            )
        } else {
            Finding::Contributors(self.contributors)
        };
        vec![
            Finding::Metadata(repo),
            Finding::Issues(self.issues),
            Finding::PullRequests(self.pull_requests),
            Finding::Tree(self.tree),
            Finding::Readme(self.readme_excerpt),
            Finding::Commits(self.commits),
            contributors,
            Finding::Done,
        ]
    }
}

/// One of the user's repositories, from `GET /api/repos`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OwnRepo {
    /// `owner/name`.
    pub full_name: String,
    #[serde(default)]
    pub description: Option<String>,
    #[serde(default)]
    pub private: bool,
}

/// The reply of `GET /api/local/places`: what the start view offers without asking GitHub.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RepoSuggestions {
    /// The git repository around the current folder.
    pub current: Option<Target>,
    /// What was explored before, latest first.
    pub recent: Vec<Target>,
}
