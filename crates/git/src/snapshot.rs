//! Puts a checkout's files into git's objects. The user's index, `HEAD`, stash and logs stay as they are.

use std::fs::{File, Metadata};

use autopilot_protocol::Timestamp;
use autopilot_protocol::checkout::{Snapshot, TakenCheckpoint};
use autopilot_protocol::review::{Entry, EntryKind, LeftOut, LeftOutReason, ObjectId, Span};
use web_time::UNIX_EPOCH;

use crate::changes::tree_changes;
use crate::checkout::Checkout;
use crate::error::Result;
use crate::index::{IndexEdits, ScratchIndex};
use crate::invocation::parse_id;
use crate::keep::Keeper;
use crate::path::{GitPath, null_terminated};
use crate::status::{self, FileStatus};

/// In bytes. A larger untracked file is most likely data or a build's output, and would stay in git's objects.
pub const LARGE_FILE: u64 = 8 * 1024 * 1024;

/// Takes a snapshot from which the files can be put back, and keeps it.
pub async fn checkpoint(
    checkout: &Checkout,
    keeper: &Keeper,
    previous: Option<ObjectId>,
) -> Result<TakenCheckpoint> {
    let snapshot = take(checkout).await?;
    let previous = checkout.or_empty(previous.or(snapshot.head.clone())).await?;
    let span = Span { from: previous.clone(), to: snapshot.tree.clone() };
    let trees = snapshot.trees();
    let (changes, ()) = tokio::try_join!(tree_changes(checkout, &span), keeper.keep(&trees))?;
    let last_change = changes.iter().filter_map(|change| changed_at(checkout, &change.path)).max();
    let quiet_ms = last_change.map(|time| Timestamp::now().since(time).as_millis() as u64);
    Ok(TakenCheckpoint { snapshot, previous, quiet_ms })
}

pub(crate) async fn take(checkout: &Checkout) -> Result<Snapshot> {
    // An agent works meanwhile, and git gives up on a file that goes away while it is read.
    match take_once(checkout).await {
        Err(_) => take_once(checkout).await,
        taken => taken,
    }
}

async fn take_once(checkout: &Checkout) -> Result<Snapshot> {
    let index = ScratchIndex::copy_of_users(checkout)?;
    let status = status::read(checkout, &index).await?;
    let Selection { to_update, to_copy, left_out, private } = select(checkout, status.files);
    let (tree, verbatim) =
        tokio::try_join!(write_files(&index, &to_update), write_verbatim(checkout, &to_copy))?;
    Ok(Snapshot { tree, verbatim, left_out, private, head: status.head })
}

#[derive(Default)]
struct Selection {
    /// What the index does not have as it is.
    to_update: Vec<GitPath>,
    /// The plain files that are not committed.
    to_copy: Vec<GitPath>,
    left_out: Vec<LeftOut>,
    private: Vec<String>,
}

fn select(checkout: &Checkout, files: Vec<(GitPath, FileStatus)>) -> Selection {
    let mut selection = Selection::default();
    // Where all is private, git makes new files so by itself.
    let is_public = checkout.top.metadata().is_ok_and(|metadata| !is_private(&metadata));
    for (path, status) in files {
        // Git refuses such a path. Adding the link takes it out of the index.
        if path.folders().any(|folder| checkout.file(&folder).is_symlink()) {
            continue;
        }
        let metadata = checkout.file(&path).symlink_metadata().ok();
        if let Some(metadata) = &metadata
            && let Some(reason) = reason_to_leave_out(checkout, &path, status, metadata)
        {
            let modified_at = modified_at(metadata);
            selection.left_out.push(LeftOut {
                path: path.to_string(),
                reason,
                size: metadata.len(),
                modified_at,
            });
            // The commit that a submodule is at still counts.
            if status != FileStatus::DirtySubmodule {
                continue;
            }
        }
        if let Some(metadata) = metadata.filter(|metadata| metadata.is_file() && metadata.len() <= LARGE_FILE)
        {
            if is_public && is_private(&metadata) {
                selection.private.push(path.to_string());
            }
            selection.to_copy.push(path.clone());
        }
        if status != FileStatus::Staged {
            selection.to_update.push(path);
        }
    }
    selection
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn is_private(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o044 == 0;
    #[cfg(not(unix))]
    return false;
}

fn reason_to_leave_out(
    checkout: &Checkout,
    path: &GitPath,
    status: FileStatus,
    metadata: &Metadata,
) -> Option<LeftOutReason> {
    match status {
        FileStatus::DirtySubmodule => Some(LeftOutReason::Submodule),
        FileStatus::Untracked if metadata.is_dir() => Some(LeftOutReason::Repository),
        FileStatus::Untracked if metadata.len() > LARGE_FILE => Some(LeftOutReason::Large),
        _ if metadata.is_file() && File::open(checkout.file(path)).is_err() => {
            Some(LeftOutReason::Unreadable)
        }
        _ => None,
    }
}

async fn write_files(index: &ScratchIndex<'_>, paths: &[GitPath]) -> Result<ObjectId> {
    if !paths.is_empty() {
        let update = index.git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        update.input(null_terminated(paths)).run().await?;
    }
    index.write_tree().await
}

async fn write_verbatim(checkout: &Checkout, paths: &[GitPath]) -> Result<Option<ObjectId>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let names: String = paths.iter().map(|path| path.quoted() + "\n").collect();
    let ids =
        checkout.git(&["hash-object", "-w", "--no-filters", "--stdin-paths"]).input(names).text().await?;
    let mut edits = IndexEdits::default();
    for (path, id) in paths.iter().zip(ids.lines()) {
        edits.put(path, &Entry { kind: EntryKind::File, object: parse_id(id.as_bytes())? });
    }
    let index = ScratchIndex::empty(checkout)?;
    index.set(&edits).await?;
    index.write_tree().await.map(Some)
}

/// For a file that is gone, this is when the nearest folder that is left last changed.
fn changed_at(checkout: &Checkout, path: &GitPath) -> Option<Timestamp> {
    let metadata = checkout.file(path).ancestors().find_map(|place| place.symlink_metadata().ok())?;
    // A rename or a new mode leaves the time of modification as it was.
    #[cfg(unix)]
    return {
        use std::os::unix::fs::MetadataExt;
        Some(Timestamp(metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000))
    };
    #[cfg(not(unix))]
    return modified_at(&metadata);
}

fn modified_at(metadata: &Metadata) -> Option<Timestamp> {
    Some(Timestamp::default() + metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?)
}
