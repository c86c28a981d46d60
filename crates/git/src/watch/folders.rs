//! Which folders to watch for one checkout. Ignored ones, such as a build's, are left out.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use autopilot_protocol::review::ObjectId;

use crate::checkout::Checkout;
use crate::error::Result;
use crate::path::{GitPath, fields};

/// The system's watches are shared with all the user's programs.
pub(super) const FOLDER_LIMIT: usize = 10_000;

/// What in a folder matters.
pub(super) enum Interest {
    Files,
    /// It is one of git's own, where most changes concern other branches or nothing at all.
    Only(Vec<PathBuf>),
}

impl Interest {
    pub(super) fn covers(&self, path: &Path) -> bool {
        match self {
            Self::Files => !path.ends_with(".git"),
            Self::Only(files) => files.iter().any(|file| file == path),
        }
    }
}

pub(super) async fn of(
    checkout: &Checkout,
    tree: &ObjectId,
    branches: &[&str],
) -> Result<HashMap<PathBuf, Interest>> {
    let list = |arguments: &[&str]| checkout.git(arguments).args(checkout.scope_arguments()).bytes();
    let in_tree = list(&["ls-tree", "-r", "-d", "-z", "--name-only", tree.as_str()]);
    let untracked = list(&["ls-files", "-z", "--others", "--directory", "--exclude-standard"]);
    let (in_tree, untracked) = tokio::try_join!(in_tree, untracked)?;
    let in_tree = fields(&in_tree).map(GitPath::new).filter(|path| path.is_in(&checkout.scope));
    let mut folders: HashSet<_> = in_tree.take(FOLDER_LIMIT).map(|path| checkout.file(&path)).collect();
    folders.insert(checkout.folder());
    // No tree has a folder before it holds a file.
    let mut open: Vec<_> = fields(&untracked)
        .filter(|path| path.ends_with(b"/"))
        .map(|path| checkout.file(&GitPath::new(path)))
        .collect();
    while let Some(folder) = open.pop().filter(|_| folders.len() < FOLDER_LIMIT) {
        let is_unignored = |inner: &PathBuf| folders.contains(inner) || subfolders(inner).1;
        open.extend(subfolders(&folder).0.into_iter().filter(is_unignored));
        folders.insert(folder);
    }

    let mut interests: HashMap<_, _> = folders.into_iter().map(|folder| (folder, Interest::Files)).collect();
    let common = &checkout.common_folder;
    let references = branches
        .iter()
        .flat_map(|branch| ["refs/heads", "refs/remotes"].map(|kind| common.join(kind).join(branch)));
    for file in references.chain([checkout.git_folder.join("HEAD"), common.join("reftable/tables.list")]) {
        let folder = file.parent().unwrap_or(common).to_owned();
        if let Interest::Only(files) = interests.entry(folder).or_insert(Interest::Only(Vec::new())) {
            files.push(file);
        }
    }
    interests.retain(|folder, _| folder.is_dir());
    Ok(interests)
}

/// The folders in `folder`, and whether it holds nothing else.
fn subfolders(folder: &Path) -> (Vec<PathBuf>, bool) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let (folders, others): (Vec<_>, Vec<_>) =
        entries.partition(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    (folders.iter().map(fs::DirEntry::path).collect(), others.is_empty())
}
