//! Reads a repository's commits, and its files as they were at one.

use autopilot_protocol::Timestamp;
use autopilot_protocol::browse::{Change, Entry, ItemId, ListItem, NodeKind};
use autopilot_protocol::review::{Changes, ObjectId, Span};

use crate::changes::list_changes;
use crate::checkout::Checkout;
use crate::error::{Error, Result, refuse};
use crate::invocation::parse_id;
use crate::path::{GitPath, fields};

/// The id, the author, the time and the message, each on a line.
const FORMAT: [&str; 4] = ["--format=%H%n%aN%n%ct%n%B", "-z", "--encoding=UTF-8", "--no-show-signature"];

/// What a commit has at a path.
pub enum Stored {
    Folder(Vec<Entry>),
    /// With its size in bytes.
    File(u64),
    Link,
    Submodule(ObjectId),
}

struct Logged {
    id: String,
    author: String,
    at: Timestamp,
    title: String,
    body: String,
}

impl Logged {
    fn parse(entry: &[u8]) -> Option<Self> {
        let entry = String::from_utf8_lossy(entry);
        let mut lines = entry.splitn(5, '\n');
        Some(Self {
            id: lines.next()?.to_owned(),
            author: lines.next()?.to_owned(),
            at: Timestamp(lines.next()?.parse::<i64>().ok()?.saturating_mul(1000)),
            title: lines.next()?.to_owned(),
            body: lines.next().unwrap_or_default().trim().to_owned(),
        })
    }
}

/// The commit that a branch, a tag or the start of a hash names.
pub async fn resolve(repository: &Checkout, revision: &str) -> Result<ObjectId> {
    match repository.commit_of(revision).await? {
        Some(commit) => Ok(commit),
        None => refuse(format!(
            "This repository has no branch or commit {revision:?}. It may have been deleted, or not fetched."
        )),
    }
}

/// The commits of `HEAD` whose messages hold every word of `filter`, latest first.
pub async fn log(repository: &Checkout, filter: &str, skipped: usize, limit: usize) -> Result<Vec<ListItem>> {
    let Some(head) = repository.commit_of("HEAD").await? else { return Ok(Vec::new()) };
    let output = repository
        .git(&["log", "--fixed-strings", "--regexp-ignore-case", "--all-match"])
        .args(FORMAT)
        .args(filter.split_whitespace().map(|word| format!("--grep={word}")))
        .args([
            format!("--skip={skipped}"),
            format!("--max-count={limit}"),
            head.to_string(),
            "--".to_owned(),
        ]);
    let item = |Logged { id, author, at, title, .. }| ListItem {
        id: ItemId::Commit(id),
        title,
        author: Some(author),
        at: Some(at),
        state: None,
        labels: Vec::new(),
    };
    Ok(fields(&output.bytes().await?).filter_map(Logged::parse).map(item).collect())
}

/// What a commit changed since its first parent.
pub async fn show(repository: &Checkout, revision: &str) -> Result<Change> {
    let commit = resolve(repository, revision).await?;
    let entry = repository.git(&["log", "--max-count=1"]).args(FORMAT).args([commit.as_str(), "--"]);
    let logged = fields(&entry.bytes().await?).find_map(Logged::parse).ok_or(Error::Unreadable)?;
    // The commit's own text names its parents even where a shallow clone lacks them.
    let text = repository.git(&["cat-file", "commit", commit.as_str()]).text().await?;
    let header = text.lines().take_while(|line| !line.is_empty());
    let parents: Vec<_> = header.filter_map(|line| line.strip_prefix("parent ")).collect();
    let parent = match parents.first() {
        Some(parent) => repository.commit_of(parent).await?,
        None => None,
    };
    let remark = match (parents.len(), &parent) {
        (1.., None) => Some("This clone lacks the commit before this one, so every file shows as new."),
        (2.., _) => Some("This is a merge. It shows what changed since its first parent."),
        _ => None,
    };
    let span = Span { from: repository.or_empty(parent).await?, to: commit };
    let files = list_changes(repository, &span).await?;
    Ok(Change {
        title: logged.title,
        body: logged.body,
        author: Some(logged.author),
        at: Some(logged.at),
        changes: Changes { span, files, unrelated: Vec::new(), remark: remark.map(str::to_owned) },
        diffs: None,
    })
}

/// The empty `path` is the top.
pub async fn stored_at(repository: &Checkout, tree: &ObjectId, path: &str) -> Result<Option<Stored>> {
    if path.is_empty() {
        return Ok(Some(Stored::Folder(entries(repository, tree).await?)));
    }
    let question = repository.git(&["ls-tree", "--long", "-z", tree.as_str(), "--"]);
    let answer = question.args([repository.path(path)?.pathspec()]).text().await?;
    let facts = answer.split('\t').next().unwrap_or_default();
    Ok(Some(match facts.split_whitespace().collect::<Vec<_>>()[..] {
        [] => return Ok(None),
        ["120000", ..] => Stored::Link,
        [_, "tree", id, _] => Stored::Folder(entries(repository, &parse_id(id.as_bytes())?).await?),
        [_, "commit", id, _] => Stored::Submodule(parse_id(id.as_bytes())?),
        [_, _, _, size] => Stored::File(size.parse().map_err(|_| Error::Unreadable)?),
        _ => return Err(Error::Unreadable),
    }))
}

async fn entries(repository: &Checkout, tree: &ObjectId) -> Result<Vec<Entry>> {
    let output = repository.git(&["ls-tree", "-z", tree.as_str()]).bytes().await?;
    let entry = |line: &[u8]| {
        let (facts, name) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
        let is_file = facts.split(|byte| *byte == b' ').nth(1)? == b"blob";
        let kind = if is_file { NodeKind::File } else { NodeKind::Folder };
        Some(Entry { name: GitPath::new(&name[1..]).to_string(), kind })
    };
    Ok(fields(&output).filter_map(entry).collect())
}
