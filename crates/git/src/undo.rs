//! Works out what the files would be with some changes taken back. It is a merge, so later edits stay.

use std::collections::{BTreeSet, HashSet};

use autopilot_protocol::checkout::{PlanUndo, UndoPlan, UndoStep};
use autopilot_protocol::review::{Entry, EntryKind, HunkRef, Lines, ObjectId, Span};

use crate::changes::{TreeChange, edits, read_file, tree_changes};
use crate::checkout::Checkout;
use crate::error::{Result, name_some, refuse};
use crate::index::IndexEdits;
use crate::merge_tree::{TreeMerge, apply_span};
use crate::path::GitPath;

const NO_SUCH_HUNK: &str = "The file has no such hunk. Open the changes again.";

pub async fn plan_undo(checkout: &Checkout, plan: &PlanUndo) -> Result<UndoPlan> {
    let chosen: Option<HashSet<_>> = match &plan.paths {
        Some(paths) => Some(paths.iter().map(|path| checkout.path(path)).collect::<Result<_>>()?),
        None => None,
    };
    let mut conflicts = BTreeSet::new();
    loop {
        let takes = |path: &GitPath| {
            chosen.as_ref().is_none_or(|chosen| chosen.contains(path))
                && !conflicts.contains(&path.to_string())
        };
        match take_back(checkout, plan, takes).await? {
            TreeMerge::Clean(tree) => {
                return Ok(UndoPlan { tree, conflicts: conflicts.into_iter().collect() });
            }
            // Leaving a file out does not help if the conflict is under the name that it was given later.
            TreeMerge::Conflicts(paths) if paths.iter().all(|path| conflicts.contains(path)) => {
                return overwrites(&paths);
            }
            TreeMerge::Conflicts(paths) => conflicts.extend(paths),
        }
    }
}

async fn take_back(
    checkout: &Checkout,
    plan: &PlanUndo,
    takes: impl Fn(&GitPath) -> bool,
) -> Result<TreeMerge> {
    let mut tree = plan.current.clone();
    for UndoStep { before, after } in &plan.steps {
        let mut changes =
            tree_changes(checkout, &Span { from: after.clone(), to: before.tree.clone() }).await?;
        // What was left out before was there, so it is not the step's to remove.
        let left_out: Vec<_> =
            before.left_out.iter().map(|file| GitPath::parse(&file.path)).collect::<Result<_>>()?;
        changes
            .retain(|TreeChange { path, .. }| takes(path) && !left_out.iter().any(|file| path.is_in(file)));
        if changes.is_empty() {
            continue;
        }
        match apply(checkout, &tree, after, &edits(&changes)).await? {
            TreeMerge::Clean(next) => tree = next,
            conflicts => return Ok(conflicts),
        }
    }
    Ok(TreeMerge::Clean(tree))
}

pub async fn plan_hunk_undo(checkout: &Checkout, current: &ObjectId, hunk: &HunkRef) -> Result<ObjectId> {
    let path = checkout.path(&hunk.path)?;
    let backwards = Span { from: hunk.span.to.clone(), to: hunk.span.from.clone() };
    let changes = tree_changes(checkout, &backwards).await?;
    let Some(change) = changes.iter().find(|change| change.path == path) else { return refuse(NO_SUCH_HUNK) };
    let is_plain = |entry: &Entry| matches!(entry.kind, EntryKind::File | EntryKind::Executable);
    let had_lines = hunk.old_path.is_some() || change.new.as_ref().is_some_and(is_plain);
    let edits = match change.old.as_ref().filter(|entry| had_lines && is_plain(entry)) {
        Some(entry) => {
            let content = without_hunk(checkout, hunk).await?;
            let object = checkout.git(&["hash-object", "-w", "--stdin"]).input(content).id().await?;
            let mut edits = IndexEdits::default();
            edits.put(&path, &Entry { kind: entry.kind, object });
            edits
        }
        // The hunk of a file that came, went or became a link is all of its change.
        None => edits([change]),
    };
    match apply(checkout, current, &hunk.span.to, &edits).await? {
        TreeMerge::Clean(tree) => Ok(tree),
        TreeMerge::Conflicts(paths) => overwrites(&paths),
    }
}

/// The file's new content, with the hunk's lines as they were.
async fn without_hunk(checkout: &Checkout, hunk: &HunkRef) -> Result<Vec<u8>> {
    let (old, new) = tokio::try_join!(
        read_file(checkout, &hunk.span.from, hunk.old_path.as_ref().unwrap_or(&hunk.path)),
        read_file(checkout, &hunk.span.to, &hunk.path),
    )?;
    match (split(&old, hunk.old), split(&new, hunk.new)) {
        (Some([_, old_lines, _]), Some([above, _, below])) => Ok([above, old_lines, below].concat()),
        _ => refuse(NO_SUCH_HUNK),
    }
}

/// What is above `lines`, they themselves, and what is below.
fn split(content: &[u8], lines: Lines) -> Option<[&[u8]; 3]> {
    let mut lengths = content.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::len);
    let mut take = |count: u32| (0..count).map(|_| lengths.next()).sum::<Option<usize>>();
    let (above, rest) = content.split_at(take(lines.start.checked_sub(1)?)?);
    let (own, below) = rest.split_at(take(lines.count)?);
    Some([above, own, below])
}

/// Makes to `current` the change that `edits` make to `tree`.
async fn apply(
    checkout: &Checkout,
    current: &ObjectId,
    tree: &ObjectId,
    edits: &IndexEdits,
) -> Result<TreeMerge> {
    let span = Span { from: tree.clone(), to: edits.graft_onto(checkout, tree).await? };
    apply_span(checkout, current, &span).await
}

/// The refusal of an undo that conflicts with later edits.
pub fn overwrites<T>(paths: &[String]) -> Result<T> {
    refuse(format!(
        "Nothing was put back, since that would overwrite later edits to {}. Undo those first, or leave those files out.",
        name_some(paths)
    ))
}
