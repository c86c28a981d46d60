//! Changes the files on disk from one tree to another. The index and `HEAD` stay as they are.
//!
//! Only what the first tree holds is overwritten or removed, so with that tree kept, nothing is lost.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};

use autopilot_protocol::checkout::{Restored, Snapshot};
use autopilot_protocol::review::{Entry, EntryKind, ObjectId, Span};
use tempfile::NamedTempFile;

use crate::changes::{TreeChange, blobs_at, edits, tree_changes};
use crate::checkout::Checkout;
use crate::error::Result;
use crate::index::ScratchIndex;
use crate::obstacles;
use crate::path::{GitPath, fields, null_terminated};

/// The files must be those of `span.from`. A file gets its exact bytes from the first of `sources` that has it.
pub async fn restore(checkout: &Checkout, span: &Span, sources: &[Snapshot]) -> Result<Restored> {
    obstacles::require_none(checkout)?;
    let changes = tree_changes(checkout, span).await?;
    let is_submodule = |entry: &Entry| entry.kind == EntryKind::Submodule;
    let files = changes.iter().filter(|change| !change.old.iter().chain(&change.new).any(is_submodule));
    // The rules for ignoring come first, as they decide which files are not ours to remove.
    let (rules, others): (Vec<_>, Vec<_>) = files
        .partition(|change| change.path.file_name() == b".gitignore" && !is_in_the_way(checkout, change));
    let mut done = apply(checkout, &rules, sources, &HashSet::new()).await?;
    let removed = others.iter().filter(|change| change.new.is_none()).map(|change| &change.path);
    done.extend(apply(checkout, &others, sources, &ignored(checkout, removed.collect()).await?).await?);
    let mut restored = Restored::default();
    for TreeChange { path, .. } in &changes {
        let list = if done.contains(path) { &mut restored.changed } else { &mut restored.untouched };
        list.push(path.to_string());
    }
    Ok(restored)
}

/// Returns the paths that it changed.
async fn apply<'a>(
    checkout: &Checkout,
    changes: &[&'a TreeChange],
    sources: &[Snapshot],
    ignored: &HashSet<GitPath>,
) -> Result<HashSet<&'a GitPath>> {
    let (removals, mut writes): (Vec<&TreeChange>, Vec<_>) =
        changes.iter().partition(|change| change.new.is_none());
    let mut done = HashSet::new();
    for TreeChange { path, .. } in removals.into_iter().filter(|change| !ignored.contains(&change.path)) {
        remove(checkout, path)?;
        done.insert(path);
    }
    writes.retain(|change| !is_in_the_way(checkout, change));
    if !writes.is_empty() {
        write(checkout, &writes, sources).await?;
    }
    done.extend(writes.iter().map(|change| &change.path));
    Ok(done)
}

/// Those of `paths` that are untracked and ignored. Such a file may have been there all along, unseen.
async fn ignored(checkout: &Checkout, paths: Vec<&GitPath>) -> Result<HashSet<GitPath>> {
    if paths.is_empty() {
        return Ok(HashSet::new());
    }
    // This command takes no literal pathspec, and a name that starts with a colon would be read as a magic one.
    let paths: Vec<_> = paths.iter().map(|path| GitPath::new(&[b"./", path.as_bytes()].concat())).collect();
    let question = checkout.git(&["check-ignore", "-z", "--stdin"]).input(null_terminated(&paths));
    let (_, answer) = question.verdict().await?;
    Ok(fields(&answer).filter_map(|path| path.strip_prefix(b"./")).map(GitPath::new).collect())
}

fn remove(checkout: &Checkout, path: &GitPath) -> Result<()> {
    match fs::remove_file(checkout.file(path)) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        _ => {}
    }
    // As git does, remove the folders that this leaves empty.
    for folder in path.folders().rev().take_while(|folder| *folder != checkout.scope) {
        if fs::remove_dir(checkout.file(&folder)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Whether writing the file would destroy something that no snapshot holds.
fn is_in_the_way(checkout: &Checkout, change: &TreeChange) -> bool {
    let kind =
        |path: &GitPath| checkout.file(path).symlink_metadata().ok().map(|metadata| metadata.file_type());
    let is_taken = match kind(&change.path) {
        Some(kind) if kind.is_dir() => !holds_no_file(&checkout.file(&change.path)),
        Some(_) => change.old.is_none(),
        None => false,
    };
    is_taken || change.path.folders().any(|folder| kind(&folder).is_some_and(|kind| !kind.is_dir()))
}

fn holds_no_file(folder: &std::path::Path) -> bool {
    let is_empty = |entry: fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && holds_no_file(&entry.path())
    };
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_empty)))
}

async fn write(checkout: &Checkout, changes: &[&TreeChange], sources: &[Snapshot]) -> Result<()> {
    let permissions: Vec<_> =
        changes.iter().filter_map(|change| kept_permissions(checkout, change)).collect();
    let index = ScratchIndex::empty(checkout)?;
    index.set(&edits(changes.iter().copied())).await?;
    index.git(&["checkout-index", "--force", "--all"]).run().await?;
    for (path, blob) in verbatim_contents(checkout, changes, sources).await? {
        let content = checkout.git(&["cat-file", "blob", blob.as_str()]).bytes().await?;
        overwrite(checkout, path, &content)?;
    }
    for (path, permissions) in permissions {
        fs::set_permissions(checkout.file(path), permissions)?;
    }
    Ok(())
}

/// Git would make a private file readable for everyone.
fn kept_permissions<'a>(checkout: &Checkout, change: &'a TreeChange) -> Option<(&'a GitPath, Permissions)> {
    let kind = change.old.as_ref()?.kind;
    if kind == EntryKind::Link || kind != change.new.as_ref()?.kind {
        return None;
    }
    Some((&change.path, checkout.file(&change.path).symlink_metadata().ok()?.permissions()))
}

/// The files that git has just written with other bytes than they had, and those bytes.
async fn verbatim_contents<'a>(
    checkout: &Checkout,
    changes: &[&'a TreeChange],
    sources: &[Snapshot],
) -> Result<Vec<(&'a GitPath, ObjectId)>> {
    let mut open: Vec<_> = changes
        .iter()
        .filter_map(|change| {
            Some((&change.path, change.new.as_ref().filter(|entry| entry.kind != EntryKind::Link)?))
        })
        .collect();
    let mut found = Vec::new();
    for source in sources {
        let verbatim = source.verbatim.as_ref().unwrap_or(&source.tree);
        let places: Vec<_> =
            open.iter().flat_map(|(path, _)| [(&source.tree, *path), (verbatim, *path)]).collect();
        let blobs = blobs_at(checkout, &places).await?;
        let mut pairs = blobs.chunks(2);
        open.retain(|(path, entry)| match pairs.next() {
            Some([Some(committed), exact]) if *committed == entry.object => {
                if let Some(exact) = exact.as_ref().filter(|_| source.verbatim.is_some()) {
                    found.push((*path, exact.clone()));
                }
                false
            }
            _ => true,
        });
    }
    if found.is_empty() {
        return Ok(found);
    }
    let names: String = found.iter().map(|(path, _)| path.quoted() + "\n").collect();
    let written = checkout.git(&["hash-object", "--no-filters", "--stdin-paths"]).input(names).text().await?;
    let mut written = written.lines();
    found.retain(|(_, exact)| written.next() != Some(exact.as_str()));
    Ok(found)
}

fn overwrite(checkout: &Checkout, path: &GitPath, content: &[u8]) -> Result<()> {
    let file = checkout.file(path);
    let mut replacement = NamedTempFile::new_in(file.parent().unwrap_or(&checkout.top))?;
    replacement.write_all(content)?;
    replacement.as_file().set_permissions(file.metadata()?.permissions())?;
    replacement.persist(file).map_err(|failure| failure.error)?;
    Ok(())
}
