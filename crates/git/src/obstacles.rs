//! What git is in the middle of, which nothing here may disturb.

use std::fs;
use std::path::Path;

use crate::checkout::Checkout;
use crate::error::{Result, refuse};

const REBASE_FOLDERS: [&str; 2] = ["rebase-merge", "rebase-apply"];
const MARKS: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

pub(crate) fn require_none(checkout: &Checkout) -> Result<()> {
    let Checkout { top, git_folder, .. } = checkout;
    if let Some((_, name)) = MARKS.iter().find(|(mark, _)| git_folder.join(mark).exists()) {
        return refuse(format!(
            "Nothing was changed, since a {name} is in progress in {top:?}. Finish it, or run `git {name} --abort` there."
        ));
    }
    let lock = git_folder.join("index.lock");
    if lock.exists() {
        return refuse(format!(
            "Nothing was changed, since git's index is locked. Wait for the other git to end, or if none runs, delete {lock:?}."
        ));
    }
    Ok(())
}

/// A worktree that rebases a branch is on none meanwhile, so git's list of worktrees does not show it.
pub(crate) fn require_no_rebase_of(checkout: &Checkout, branch: &str) -> Result<()> {
    let is_rebasing = |git_folder: &Path| {
        let mut names = REBASE_FOLDERS
            .iter()
            .map(|name| git_folder.join(name).join("head-name"))
            .filter(|file| file.is_file())
            .flat_map(fs::read_to_string);
        names.any(|name| name.trim_end().strip_prefix("refs/heads/") == Some(branch))
    };
    let mut linked = fs::read_dir(checkout.common_folder.join("worktrees")).into_iter().flatten().flatten();
    if is_rebasing(&checkout.common_folder) || linked.any(|entry| is_rebasing(&entry.path())) {
        return refuse(format!(
            "Nothing was changed, since a rebase of {branch} is in progress. Finish it, or abort it."
        ));
    }
    Ok(())
}
