//! The parts of GitHub's replies that several routes share.

use autopilot_protocol::Timestamp;
use autopilot_protocol::browse::State;
use autopilot_protocol::review::ObjectId;
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Account {
    pub login: String,
}

/// GitHub's own name for an account that was deleted.
pub(super) fn login(account: Option<Account>) -> String {
    account.map_or_else(|| "ghost".to_owned(), |account| account.login)
}

/// An issue or a pull request. The routes of issues give both.
#[derive(Deserialize)]
pub(super) struct Issue {
    pub number: u32,
    pub title: String,
    pub html_url: String,
    pub body: Option<String>,
    pub user: Option<Account>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    /// Present if the routes of issues give a pull request.
    pub pull_request: Option<Merge>,
    #[serde(default)]
    labels: Vec<Label>,
    state: Openness,
    draft: Option<bool>,
    merged_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub(super) struct Merge {
    merged_at: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Name(String),
    Described { name: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Openness {
    Open,
    Closed,
}

impl Issue {
    pub(super) fn state(&self) -> State {
        let merged_at = self.merged_at.or(self.pull_request.as_ref().and_then(|merge| merge.merged_at));
        match self.state {
            Openness::Open if self.draft == Some(true) => State::Draft,
            Openness::Open => State::Open,
            Openness::Closed if merged_at.is_some() => State::Merged,
            Openness::Closed => State::Closed,
        }
    }

    pub(super) fn labels(&self) -> Vec<String> {
        self.labels.iter().map(|(Label::Name(name) | Label::Described { name })| name.clone()).collect()
    }
}

/// The two ends of a pull request.
#[derive(Deserialize)]
pub(super) struct Ends {
    pub head: End,
    pub base: End,
    pub changed_files: usize,
}

#[derive(Deserialize)]
pub(super) struct End {
    pub sha: ObjectId,
    #[serde(rename = "ref")]
    pub branch: String,
    /// `None` if the fork was deleted.
    pub repo: Option<Repository>,
}

impl End {
    /// Its branch, after its repository if that is another than `base`'s.
    pub(super) fn name_beside(&self, base: &Self) -> String {
        match (&self.repo, &base.repo) {
            (Some(own), Some(other)) if own.full_name != other.full_name => {
                format!("{}:{}", own.full_name, self.branch)
            }
            _ => self.branch.clone(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Repository {
    pub full_name: String,
}

#[derive(Deserialize)]
pub(super) struct Commit {
    pub sha: ObjectId,
    commit: GitCommit,
}

#[derive(Deserialize)]
struct GitCommit {
    message: String,
    author: Option<Signature>,
    committer: Option<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    name: Option<String>,
    date: Option<Timestamp>,
}

impl Commit {
    pub(super) fn title(&self) -> String {
        self.commit.message.lines().next().unwrap_or_default().to_owned()
    }

    pub(super) fn body(&self) -> String {
        self.commit.message.split_once('\n').map_or("", |(_, rest)| rest.trim()).to_owned()
    }

    pub(super) fn author(&self) -> Option<String> {
        self.commit.author.as_ref()?.name.clone()
    }

    pub(super) fn committed_at(&self) -> Option<Timestamp> {
        self.commit.committer.as_ref()?.date
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::End;

    #[test]
    fn only_a_forks_branch_is_named_with_its_repository() {
        let end = |name: &str| -> End {
            serde_json::from_value(json!({"sha": "a".repeat(40), "ref": "main", "repo": {"full_name": name}}))
                .unwrap()
        };
        let base = end("octo/widgets");
        assert_eq!(
            [end("bob/widgets").name_beside(&base), base.name_beside(&base)],
            ["bob/widgets:main", "main"]
        );
    }
}
