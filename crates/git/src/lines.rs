//! Follows lines from one snapshot to another.

use std::collections::BTreeSet;
use std::ops::Range;

use autopilot_protocol::checkout::LinePlace;
use autopilot_protocol::review::{Hunk, HunkRef, Lines, ObjectId, Side, Span};

use crate::changes::{blobs_at, list_changes};
use crate::checkout::Checkout;
use crate::error::Result;
use crate::patch::bare_hunks;

/// Of a file that was added or deleted. A request may claim any number of lines.
const TRACED_LINES: usize = 100_000;

/// Where a line is in `tree`, if it is still there unchanged. Its file may have been renamed.
pub async fn follow_line(
    checkout: &Checkout,
    place: &LinePlace,
    tree: &ObjectId,
) -> Result<Option<LinePlace>> {
    if place.tree == *tree {
        return Ok(Some(place.clone()));
    }
    let path = checkout.path(&place.path)?;
    let [Some(old), new] = &blobs_at(checkout, &[(&place.tree, &path), (tree, &path)]).await?[..] else {
        return Ok(None);
    };
    let (path, new) = match new {
        Some(new) => (place.path.clone(), new.clone()),
        None => {
            let files = list_changes(checkout, &Span { from: place.tree.clone(), to: tree.clone() }).await?;
            let renamed = files.into_iter().find(|file| file.old_path.as_ref() == Some(&place.path));
            let Some((path, entry)) = renamed.and_then(|file| Some((file.path, file.new?))) else {
                return Ok(None);
            };
            (path, entry.object)
        }
    };
    let hunks = if *old == new { Vec::new() } else { bare_hunks(checkout, old, &new).await? };
    Ok(carry(&hunks, Side::Old, place.line).map(|line| LinePlace { tree: tree.clone(), path, line }))
}

/// The indices of those of `spans` that added the lines which the hunk adds, or removed those that it removes.
pub async fn trace_hunk(checkout: &Checkout, hunk: &HunkRef, spans: &[Span]) -> Result<Vec<usize>> {
    let mut trees = vec![&hunk.span.from];
    trees.extend(spans.iter().flat_map(|span| [&span.from, &span.to]));
    trees.push(&hunk.span.to);
    let versions = versions(checkout, hunk, &trees).await?;
    let (removed, added): (Vec<_>, Vec<_>) = match (&versions[0], &versions[trees.len() - 1]) {
        (Some(old), Some(new)) => {
            let changes = bare_hunks(checkout, old, new).await?;
            let changed = |side, within: Range<u32>| {
                let lines = changes.iter().flat_map(|change| numbers(lines_of(change, side)));
                lines.filter(|line| within.contains(line)).collect()
            };
            (changed(Side::Old, numbers(hunk.old)), changed(Side::New, numbers(hunk.new)))
        }
        _ => (numbers(hunk.old).take(TRACED_LINES).collect(), numbers(hunk.new).take(TRACED_LINES).collect()),
    };
    let steps = 0..trees.len() - 1;
    let mut found = ends_of(checkout, &versions, steps.clone(), Side::Old, removed).await?;
    found.extend(ends_of(checkout, &versions, steps.rev(), Side::New, added).await?);
    // The even steps lie between the spans.
    Ok(found.into_iter().filter(|step| step % 2 == 1).map(|step| step / 2).collect())
}

/// The file's content in each tree, under either of its names.
async fn versions(checkout: &Checkout, hunk: &HunkRef, trees: &[&ObjectId]) -> Result<Vec<Option<ObjectId>>> {
    let path = checkout.path(&hunk.path)?;
    let old_path = checkout.path(hunk.old_path.as_ref().unwrap_or(&hunk.path))?;
    let places: Vec<_> = trees.iter().flat_map(|tree| [(*tree, &path), (*tree, &old_path)]).collect();
    let blobs = blobs_at(checkout, &places).await?;
    Ok(blobs.chunks(2).map(|pair| pair.iter().flatten().next().cloned()).collect())
}

/// Carries `lines` from the given side of each step to its other side, and returns the steps at which any end.
async fn ends_of(
    checkout: &Checkout,
    versions: &[Option<ObjectId>],
    steps: impl Iterator<Item = usize>,
    side: Side,
    mut lines: Vec<u32>,
) -> Result<BTreeSet<usize>> {
    let mut ends = BTreeSet::new();
    for step in steps {
        let count = lines.len();
        match (&versions[step], &versions[step + 1]) {
            _ if lines.is_empty() => break,
            (old, new) if old == new => {}
            (Some(old), Some(new)) => {
                let hunks = bare_hunks(checkout, old, new).await?;
                lines = lines.into_iter().filter_map(|line| carry(&hunks, side, line)).collect();
            }
            _ => lines.clear(),
        }
        if lines.len() < count {
            ends.insert(step);
        }
    }
    Ok(ends)
}

/// The number that a line of one side has on the other, given hunks with no context.
fn carry(hunks: &[Hunk], side: Side, line: u32) -> Option<u32> {
    let before = hunks.partition_point(|hunk| lines_of(hunk, side).start <= line);
    let Some(hunk) = hunks[..before].last() else { return Some(line) };
    let other = if side == Side::Old { hunk.new } else { hunk.old };
    let past_hunk = line.checked_sub(numbers(lines_of(hunk, side)).end)?;
    numbers(other).end.checked_add(past_hunk)
}

fn lines_of(hunk: &Hunk, side: Side) -> Lines {
    match side {
        Side::Old => hunk.old,
        Side::New => hunk.new,
    }
}

fn numbers(lines: Lines) -> Range<u32> {
    lines.start..lines.start.saturating_add(lines.count)
}
