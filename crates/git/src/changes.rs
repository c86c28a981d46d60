//! Which files differ between two trees.

use std::collections::HashMap;

use autopilot_domain::patch::has_generated_name;
use autopilot_protocol::review::{Entry, EntryKind, FileChange, LineCount, ObjectId, Span};

use crate::checkout::Checkout;
use crate::error::{Error, Result, refuse};
use crate::index::IndexEdits;
use crate::invocation::parse_id;
use crate::path::{GitPath, fields, null_terminated};

/// In bytes, of one file that is read whole.
const FILE_LIMIT: usize = 10 * 1024 * 1024;

/// One path that differs. At least one side has it.
pub(crate) struct TreeChange {
    pub path: GitPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl TreeChange {
    pub(crate) fn is_submodule(&self) -> bool {
        self.old.iter().chain(&self.new).any(|entry| entry.kind == EntryKind::Submodule)
    }
}

/// The edits that make these changes to an index.
pub(crate) fn edits<'a>(changes: impl IntoIterator<Item = &'a TreeChange>) -> IndexEdits {
    let mut edits = IndexEdits::default();
    for TreeChange { path, old, new } in changes {
        match (old, new) {
            (_, Some(new)) => edits.put(path, new),
            (Some(old), None) => edits.remove(path, old),
            (None, None) => {}
        }
    }
    edits
}

/// A rename is a removal and an addition here.
pub(crate) async fn tree_changes(checkout: &Checkout, span: &Span) -> Result<Vec<TreeChange>> {
    if span.from == span.to {
        return Ok(Vec::new());
    }
    let output = diff_tree(checkout, span, &["--no-renames"]).await?;
    let mut fields = fields(&output);
    let mut changes = Vec::new();
    while let Some(line) = fields.next() {
        changes.push(parse_raw(line, &mut fields)?.0);
    }
    Ok(changes)
}

/// A rename counts once, as it does in [`list_changes`].
pub(crate) async fn count_changes(checkout: &Checkout, span: &Span) -> Result<u64> {
    let names = checkout.git(&[
        "diff-tree",
        "-r",
        "-z",
        "--name-only",
        "--find-renames",
        span.from.as_str(),
        span.to.as_str(),
    ]);
    Ok(fields(&names.args(checkout.scope_arguments()).bytes().await?).count() as u64)
}

pub async fn changed_paths(checkout: &Checkout, span: &Span) -> Result<Vec<String>> {
    Ok(tree_changes(checkout, span).await?.iter().map(|change| change.path.to_string()).collect())
}

pub async fn list_changes(checkout: &Checkout, span: &Span) -> Result<Vec<FileChange>> {
    // Counting lines takes by far the longest, so the attributes are looked up meanwhile.
    let counted = diff_tree(checkout, span, &["--find-renames", "--numstat"]);
    let (output, marked) = tokio::try_join!(counted, marked_as_generated(checkout, span))?;
    let mut fields = fields(&output).peekable();
    let mut files = Vec::new();
    while let Some(line) = fields.next_if(|line| line.starts_with(b":")) {
        let (TreeChange { path, old, new }, old_path) = parse_raw(line, &mut fields)?;
        files.push(FileChange {
            is_generated: marked.get(&path).copied().unwrap_or_else(|| has_generated_name(path.as_bytes())),
            path: path.to_string(),
            old_path: old_path.map(|path| path.to_string()),
            old,
            new,
            lines: None,
        });
    }
    for file in &mut files {
        file.lines = parse_counts(fields.next().ok_or(Error::Unreadable)?);
        if file.old_path.is_some() {
            fields.nth(1);
        }
    }
    Ok(files)
}

async fn diff_tree(checkout: &Checkout, span: &Span, options: &[&str]) -> Result<Vec<u8>> {
    let command = checkout.git(&["diff-tree", "-r", "-z", "--raw"]).args(options);
    command.args([span.from.as_str(), span.to.as_str()]).args(checkout.scope_arguments()).bytes().await
}

/// Reads a line such as `:100644 100755 OLD NEW R90` and the paths after it. A rename also gives its old path.
fn parse_raw<'a>(
    line: &[u8],
    paths: &mut impl Iterator<Item = &'a [u8]>,
) -> Result<(TreeChange, Option<GitPath>)> {
    let words: Vec<_> = line.strip_prefix(b":").unwrap_or_default().split(|byte| *byte == b' ').collect();
    let [old_mode, new_mode, old_id, new_id, status] = words[..] else { return Err(Error::Unreadable) };
    let mut next_path = || paths.next().map(GitPath::new).ok_or(Error::Unreadable);
    let old_path = if status.starts_with(b"R") { Some(next_path()?) } else { None };
    Ok((
        TreeChange { path: next_path()?, old: entry(old_mode, old_id)?, new: entry(new_mode, new_id)? },
        old_path,
    ))
}

fn entry(mode: &[u8], id: &[u8]) -> Result<Option<Entry>> {
    let kind = match mode {
        b"000000" => return Ok(None),
        b"100755" => EntryKind::Executable,
        b"120000" => EntryKind::Link,
        b"160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    Ok(Some(Entry { kind, object: parse_id(id)? }))
}

/// A binary file has dashes for counts.
fn parse_counts(line: &[u8]) -> Option<LineCount> {
    let mut numbers = line.split(|byte| *byte == b'\t').map(|word| str::from_utf8(word).ok()?.parse().ok());
    Some(LineCount { added: numbers.next()??, removed: numbers.next()?? })
}

/// What the attribute that GitHub reads says of the changed files, where it says anything.
async fn marked_as_generated(checkout: &Checkout, span: &Span) -> Result<HashMap<GitPath, bool>> {
    let changes = tree_changes(checkout, span).await?;
    let question = checkout.git(&["check-attr", "-z", "--stdin", "linguist-generated"]);
    // A repository with no files has no attributes to read.
    let answer = question.input(null_terminated(changes.iter().map(|change| &change.path))).bytes().await;
    let answer = answer.unwrap_or_default();
    let fields: Vec<_> = fields(&answer).collect();
    let marks = fields.chunks_exact(3).filter(|mark| mark[2] != b"unspecified");
    Ok(marks.map(|mark| (GitPath::new(mark[0]), matches!(mark[2], b"set" | b"true"))).collect())
}

pub async fn read_file(checkout: &Checkout, tree: &ObjectId, path: &str) -> Result<Vec<u8>> {
    let name = checkout.path(path)?.argument(&format!("{tree}:"), "");
    match checkout.git(&["cat-file", "blob"]).args([name]).bytes_up_to(FILE_LIMIT).await? {
        (bytes, false) => Ok(bytes),
        (_, true) => refuse(format!("{path:?} is larger than {} MiB, which is the limit.", FILE_LIMIT >> 20)),
    }
}

/// The content that each tree has at its path, if it has a file or a link there.
pub(crate) async fn blobs_at(
    checkout: &Checkout,
    places: &[(&ObjectId, &GitPath)],
) -> Result<Vec<Option<ObjectId>>> {
    let mut question = Vec::new();
    for (tree, path) in places {
        question.extend([tree.as_str().as_bytes(), b":", path.as_bytes(), &[0]].concat());
    }
    let lookup = checkout.git(&["cat-file", "-z", "--batch-check=%(objecttype) %(objectname)"]);
    let answer = lookup.input(question).bytes().await?;
    let mut lines = answer.split(|byte| *byte == b'\n');
    let mut blobs = Vec::new();
    for (tree, path) in places {
        let line = lines.next().ok_or(Error::Unreadable)?;
        // For what is missing git repeats the question, with any line breaks that it has.
        if line.starts_with(tree.as_str().as_bytes()) {
            for _ in path.as_bytes().iter().filter(|byte| **byte == b'\n') {
                lines.next();
            }
        }
        blobs.push(line.strip_prefix(b"blob ").map(parse_id).transpose()?);
    }
    Ok(blobs)
}
