//! The entries of a worktree's index, and which of their files git can make again.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use autopilot_git::command::{self as git, git};

use super::error::Result;
use crate::file_tree::{self, remove_if_empty};

const SUBMODULE_MODE: &str = "160000";

pub(super) struct Entry {
    /// Whether git compares it with its file. It does not for one that is unmerged, or marked as unchanged.
    is_watched: bool,
    pub mode: String,
    pub object: String,
    pub stage: String,
    pub path: Vec<u8>,
}

impl Entry {
    /// Reads a line of `git ls-files -v --stage`.
    fn parse(line: &[u8]) -> Option<Self> {
        let tab = line.iter().position(|byte| *byte == b'\t')?;
        let mut fields = str::from_utf8(&line[..tab]).ok()?.split(' ').map(str::to_owned);
        Some(Self {
            is_watched: fields.next()? == "H",
            mode: fields.next()?,
            object: fields.next()?,
            stage: fields.next()?,
            path: line[tab + 1..].to_vec(),
        })
    }

    pub(super) fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }

    /// A name that is not UTF-8, or that leads out of the worktree, has none.
    pub(super) fn name(&self) -> Option<&str> {
        str::from_utf8(&self.path).ok().filter(|name| stays_inside(name))
    }
}

/// Git does not check the names in an index, and an agent can write one.
pub(super) fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// The items of an output that git ended each with a zero byte.
pub(super) fn items(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|item| !item.is_empty())
}

pub(super) async fn entries(worktree: &Path) -> Result<Vec<Entry>> {
    Ok(items(&git(worktree, &["ls-files", "-z", "-v", "--stage"]).await?).filter_map(Entry::parse).collect())
}

/// The changed files among those marked `assume-unchanged` or `skip-worktree`, which `git status` passes over.
pub(super) async fn hidden_edits(worktree: &Path) -> Result<Vec<u8>> {
    // A sparse checkout marks the files that it leaves out.
    let is_there = |entry: &Entry| entry.name().is_some_and(|name| file_tree::exists(&worktree.join(name)));
    let mut listing = Vec::new();
    for entry in entries(worktree).await? {
        if !entry.is_watched && entry.stage == "0" && is_there(&entry) {
            listing.extend(format!("{} {}\t", entry.mode, entry.object).bytes().chain(entry.path).chain([0]));
        }
    }
    if listing.is_empty() {
        return Ok(Vec::new());
    }
    // In an index of their own they have no marks.
    let folder = autopilot_git::confinement::temporary_folder(worktree, "autopilot-index-")?;
    let with_index = |arguments: &[&str]| {
        let mut command = git::in_folder(worktree);
        command.args(["-c", "core.splitIndex=false", "-c", "core.ignoreStat=false"]);
        command.args(arguments).env("GIT_INDEX_FILE", folder.path().join("index"));
        command
    };
    git::run(&mut with_index(&["update-index", "-z", "--index-info"]), &listing).await?;
    Ok(git::run(&mut with_index(&["ls-files", "-z", "--modified"]), &[]).await?)
}

/// A file that is just as `HEAD` has it.
pub(super) struct CleanFile {
    pub name: String,
    /// From before git looked at it, so that any later change shows.
    stamp: Stamp,
}

#[derive(PartialEq)]
struct Stamp(u64, web_time::SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.symlink_metadata().ok().filter(|metadata| !metadata.is_dir())?;
    Some(Stamp(metadata.len(), metadata.modified().ok()?))
}

/// The files that can be deleted with no loss. Wherever there is doubt, a file is not among them.
pub(super) async fn clean_files(worktree: &Path, entries: &[Entry]) -> Result<Vec<CleanFile>> {
    let names = entries.iter().filter(|entry| entry.is_watched && entry.stage == "0").filter_map(Entry::name);
    let names: Vec<_> = names.map(str::to_owned).collect();
    let root = worktree.to_owned();
    let stamping = move || {
        let stamped = |name: String| Some(CleanFile { stamp: stamp(&root.join(&name))?, name });
        Ok(names.into_iter().filter_map(stamped).collect::<Vec<_>>())
    };
    let mut files = file_tree::in_background(stamping).await?;
    let mut others = git(worktree, &["ls-files", "-z", "--modified"]).await?;
    others.extend(git(worktree, &["diff-index", "-z", "--cached", "--name-only", "HEAD", "--"]).await?);
    // A filter may drop part of a file on its way into git, as those for notebooks do.
    others.extend(git(worktree, &["ls-files", "-z", "--", ".", ":(exclude,attr:!filter)"]).await?);
    let others: HashSet<_> = items(&others).collect();
    files.retain(|file| !others.contains(file.name.as_bytes()));
    Ok(files)
}

/// Deletes those of `files` that have not changed since, and the folders that this empties. The others stay.
pub(super) fn delete_unchanged(root: &Path, files: &[CleanFile]) {
    let is_real = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
    for file in files {
        let path = root.join(&file.name);
        // Through a folder that was replaced by a link, the name would lead to some other file.
        let is_same = path.parent().is_some_and(is_real) && stamp(&path).as_ref() == Some(&file.stamp);
        if is_same && fs::remove_file(&path).is_ok() {
            path.ancestors().skip(1).take_while(|folder| *folder != root).all(remove_if_empty);
        }
    }
}

/// Writes the files with these names from the index, unless they are there.
pub(super) async fn check_out_missing(worktree: &Path, names: Vec<String>) -> Result<()> {
    let root = PathBuf::from(worktree);
    let listing = move || {
        let missing = names.into_iter().filter(|name| !file_tree::exists(&root.join(name)));
        Ok(missing.map(|name| name + "\0").collect::<String>())
    };
    let missing = file_tree::in_background(listing).await?;
    let mut command = git::in_folder(worktree);
    git::run(command.args(["checkout-index", "--index", "-z", "--stdin"]), missing.as_bytes()).await?;
    Ok(())
}
