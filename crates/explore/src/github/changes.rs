//! What a commit or a pull request changes.

use std::collections::BTreeMap;

use autopilot_domain::patch;
use autopilot_protocol::browse::Change;
use autopilot_protocol::repo::RepoName;
use autopilot_protocol::review::{
    Changes, Entry, EntryKind, FileChange, FileDiff, LineCount, LineKind, ObjectId, Span,
};
use autopilot_text::numbers::grouped;
use serde::Deserialize;

use super::GitHub;
use super::error::GitHubError;
use super::shapes::{Commit, Ends, Issue, login};

/// Of 100 files each.
const FILE_PAGES: usize = 10;
const EMPTY_FILE: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const NO_LINES: &str =
    "GitHub sends no lines for a binary file or a very large one, and does not say which it is.";

#[derive(Deserialize)]
struct CommitFiles {
    parents: Vec<Parent>,
    #[serde(default)]
    files: Vec<File>,
}

#[derive(Deserialize)]
struct Comparison {
    merge_base_commit: Parent,
}

#[derive(Deserialize)]
struct Parent {
    sha: ObjectId,
}

#[derive(Deserialize)]
struct File {
    filename: String,
    previous_filename: Option<String>,
    status: Status,
    sha: Option<ObjectId>,
    additions: u64,
    deletions: u64,
    patch: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Added,
    Removed,
    Renamed,
    #[serde(other)]
    Modified,
}

impl GitHub {
    pub async fn commit(&self, name: &RepoName, revision: &str) -> Result<Change, GitHubError> {
        let first = self.get_in_repository(name, &["commits", revision], &[("per_page", "100")]).await;
        let missing = || format!("{name} has no branch or commit {revision:?}. It may have been deleted.");
        let mut response = first.map_err(|error| error.or_missing(missing))?;
        let commit: Commit = response.json()?;
        let CommitFiles { parents, mut files } = response.json()?;
        for _ in 1..FILE_PAGES {
            let Some(next) = response.link("next") else { break };
            response = self.get(next).await?;
            files.extend(response.json::<CommitFiles>()?.files);
        }
        let mut remarks = Vec::new();
        if parents.len() > 1 {
            remarks.push("This is a merge. It shows what changed since its first parent.".to_owned());
        }
        if response.link("next").is_some() {
            remarks.push(format!("These are only its first {} files.", grouped(files.len() as u64)));
        }
        // A first commit has only new files, so nothing is ever read from its old side.
        let from = parents.first().map_or(&commit.sha, |parent| &parent.sha).clone();
        let (changes, diffs) = changes(Span { from, to: commit.sha.clone() }, files, remarks);
        Ok(Change {
            title: commit.title(),
            body: commit.body(),
            author: commit.author(),
            at: commit.committed_at(),
            changes,
            diffs: Some(diffs),
        })
    }

    pub async fn pull_changes(&self, name: &RepoName, number: u32) -> Result<Change, GitHubError> {
        let number = number.to_string();
        let missing = || format!("{name} has no pull request {number}.");
        let response = self.get_in_repository(name, &["pulls", &number], &[]).await;
        let response = response.map_err(|error| error.or_missing(missing))?;
        let (pull, ends): (Issue, Ends) = (response.json()?, response.json()?);
        let url = self.repository_url(name, &["pulls", &number, "files"], &[("per_page", "100")])?;
        let (files, _) = self.get_pages::<File>(url, FILE_PAGES).await?;
        let cut = (files.len() < ends.changed_files).then(|| {
            let (listed, all) = (grouped(files.len() as u64), grouped(ends.changed_files as u64));
            format!("These are only the first {listed} of its {all} files.")
        });
        let (changes, diffs) = changes(
            Span { from: self.merge_base(name, &ends).await?, to: ends.head.sha },
            files,
            Vec::from_iter(cut),
        );
        Ok(Change {
            title: pull.title,
            body: String::new(),
            author: Some(login(pull.user)),
            at: pull.updated_at,
            changes,
            diffs: Some(diffs),
        })
    }

    /// A pull request's patches start from this, and not from where its base branch is now.
    async fn merge_base(&self, name: &RepoName, ends: &Ends) -> Result<ObjectId, GitHubError> {
        let range = format!("{}...{}", ends.base.sha, ends.head.sha);
        // Only the first page lists the files, which can be large.
        let response =
            self.get_in_repository(name, &["compare", &range], &[("per_page", "1"), ("page", "2")]).await;
        match response {
            // An old pull request's commits may be gone, and its patches still show.
            Err(GitHubError::Refused { status: 404 | 422, .. }) => Ok(ends.base.sha.clone()),
            response => Ok(response?.json::<Comparison>()?.merge_base_commit.sha),
        }
    }
}

fn changes(span: Span, files: Vec<File>, mut remarks: Vec<String>) -> (Changes, BTreeMap<String, FileDiff>) {
    let diffs = files.iter().filter_map(|file| Some((file.filename.clone(), file.diff()?))).collect();
    let files: Vec<_> = files.into_iter().map(|file| file.into_change(&span)).collect();
    if files.iter().any(|file| file.lines.is_none()) {
        remarks.push(NO_LINES.to_owned());
    }
    let remark = (!remarks.is_empty()).then(|| remarks.join(" "));
    (Changes { span, files, unrelated: Vec::new(), remark }, diffs)
}

impl File {
    /// A patch that has fewer lines than GitHub counted was cut short.
    fn diff(&self) -> Option<FileDiff> {
        let hunks = patch::hunks(self.patch.as_deref()?);
        let changed = hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind != LineKind::Context);
        let is_cut = (changed.count() as u64) < self.additions.saturating_add(self.deletions);
        Some(FileDiff { hunks, is_cut, has_only_line_ends: false })
    }

    /// GitHub names neither a file's mode nor its old content, so the commit stands in for that.
    fn into_change(self, span: &Span) -> FileChange {
        let lines = LineCount { added: self.additions, removed: self.deletions };
        let has_lines = lines != LineCount::default();
        let is_empty = self.sha.as_ref().is_some_and(|sha| sha.as_str() == EMPTY_FILE);
        let is_only_moved = self.status == Status::Renamed && !has_lines;
        let new = self.sha.unwrap_or_else(|| span.to.clone());
        let old = if is_only_moved { new.clone() } else { span.from.clone() };
        let entry = |object| Entry { kind: EntryKind::File, object };
        FileChange {
            is_generated: patch::has_generated_name(self.filename.as_bytes()),
            path: self.filename,
            old_path: self.previous_filename,
            old: (self.status != Status::Added).then(|| entry(old)),
            new: (self.status != Status::Removed).then(|| entry(new)),
            lines: (has_lines || is_empty || is_only_moved).then_some(lines),
        }
    }
}
