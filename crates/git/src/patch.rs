//! The lines that differ between two trees.

mod parse;

use autopilot_protocol::review::{
    DiffLine, DiffQuery, Entry, EntryKind, FileDiff, Hunk, LineKind, Match, Matches, ObjectId, Side, Span,
};

use crate::changes::tree_changes;
use crate::checkout::Checkout;
use crate::error::{Result, refuse};
use crate::invocation::Invocation;
use crate::path::GitPath;

/// In bytes, of a patch that is read whole.
const PATCH_LIMIT: usize = 180 * 1024 * 1024;
/// In bytes, of the part of a patch that is searched.
const SEARCH_LIMIT: usize = 64 * 1024 * 1024;

fn diff_tree(checkout: &Checkout, span: &Span, options: &[&str]) -> Invocation {
    let command = checkout.git(&["diff-tree", "-r", "--patch", "--find-renames"]).args(options);
    command.args([span.from.as_str(), span.to.as_str()])
}

/// What `git apply` takes, binary files included.
pub async fn patch(checkout: &Checkout, span: &Span) -> Result<Vec<u8>> {
    // `git apply` cannot rename a link and put a folder in its place.
    let is_link = |entry: &Entry| entry.kind == EntryKind::Link;
    let moves_link =
        tree_changes(checkout, span).await?.iter().any(|change| change.old.as_ref().is_some_and(is_link));
    let options: &[&str] = if moves_link { &["--binary", "--no-renames"] } else { &["--binary"] };
    let command = diff_tree(checkout, span, options).args(checkout.scope_arguments());
    match command.bytes_up_to(PATCH_LIMIT).await? {
        (patch, false) => Ok(patch),
        (_, true) => refuse(format!(
            "The patch is larger than {} MiB, which is the limit. In the checkout, run: git diff --binary {} {}",
            PATCH_LIMIT >> 20,
            span.from,
            span.to
        )),
    }
}

pub async fn file_diff(checkout: &Checkout, query: &DiffQuery) -> Result<FileDiff> {
    let context = format!("--unified={}", query.context.min(FileDiff::LINE_LIMIT as u32));
    let paths: Vec<_> = [&query.path]
        .into_iter()
        .chain(&query.old_path)
        .map(|path| checkout.path(path))
        .collect::<Result<_>>()?;
    let command = diff_tree(checkout, &query.span, &[&context]).args(["--"]);
    let (output, is_cut) =
        command.args(paths.iter().map(GitPath::pathspec)).bytes_up_to(FileDiff::BYTE_LIMIT).await?;
    // A pathspec also takes in a folder that has the file's name on the other side.
    let files = parse::files(&output).into_iter().filter(|file| paths.contains(&file.path));
    let mut diff =
        FileDiff { hunks: files.flat_map(|file| file.hunks).collect(), is_cut, ..FileDiff::default() };
    let mut room = FileDiff::LINE_LIMIT;
    for hunk in &mut diff.hunks {
        diff.is_cut |= hunk.lines.len() > room;
        hunk.lines.truncate(room);
        room -= hunk.lines.len();
    }
    diff.hunks.retain(|hunk| !hunk.lines.is_empty());
    diff.has_only_line_ends = !diff.is_cut && differ_only_in_ends(&diff.hunks);
    Ok(diff)
}

fn differ_only_in_ends(hunks: &[Hunk]) -> bool {
    let side = |left_out| {
        let lines = hunks.iter().flat_map(|hunk| &hunk.lines);
        lines.filter(move |line| line.kind != left_out)
    };
    let (old, new) = (|| side(LineKind::Added), || side(LineKind::Removed));
    old().map(|line| &line.text).eq(new().map(|line| &line.text))
        && old().map(|line| line.end).ne(new().map(|line| line.end))
}

/// The hunks between two contents, with no context.
pub(crate) async fn bare_hunks(checkout: &Checkout, old: &ObjectId, new: &ObjectId) -> Result<Vec<Hunk>> {
    // Only the command for people compares two contents, so all that they can configure is overridden.
    let options =
        ["--no-ext-diff", "--no-textconv", "--no-color", "--inter-hunk-context=0", "--diff-algorithm=myers"];
    let command =
        checkout.git(&["diff", "--unified=0", "--text"]).args(options).args([old.as_str(), new.as_str()]);
    Ok(parse::files(&command.bytes().await?).into_iter().flat_map(|file| file.hunks).collect())
}

pub async fn find(checkout: &Checkout, span: &Span, text: &str) -> Result<Matches> {
    let command = diff_tree(checkout, span, &["--unified=3"]).args(checkout.scope_arguments());
    let (output, is_cut) = command.bytes_up_to(SEARCH_LIMIT).await?;
    let wanted = text.to_lowercase();
    let mut matches = Matches { lines: Vec::new(), is_cut };
    for file in parse::files(&output) {
        for (side, number, line) in file.hunks.iter().flat_map(numbered) {
            if !line.text.to_lowercase().contains(&wanted) {
                continue;
            }
            if matches.lines.len() == Matches::LIMIT {
                return Ok(Matches { is_cut: true, ..matches });
            }
            matches.lines.push(Match { path: file.path.to_string(), side, line: number });
        }
    }
    Ok(matches)
}

fn numbered(hunk: &Hunk) -> impl Iterator<Item = (Side, u32, &DiffLine)> {
    let (mut old, mut new) = (hunk.old.start, hunk.new.start);
    hunk.lines.iter().map(move |line| {
        let place =
            if line.kind == LineKind::Removed { (Side::Old, old, line) } else { (Side::New, new, line) };
        old += u32::from(line.kind != LineKind::Added);
        new += u32::from(line.kind != LineKind::Removed);
        place
    })
}
