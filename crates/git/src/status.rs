//! Which files differ from the index and from `HEAD`.

use autopilot_protocol::review::ObjectId;

use crate::checkout::Checkout;
use crate::error::{Error, Result};
use crate::index::ScratchIndex;
use crate::invocation::parse_id;
use crate::path::{GitPath, fields};

const UNTRACKED: [&str; 4] = ["ls-files", "-z", "--others", "--exclude-standard"];
const TRACKED: [&str; 8] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=no",
    "--ignore-submodules=none",
];

#[derive(Default)]
pub(crate) struct Status {
    /// `None` before the first commit.
    pub head: Option<ObjectId>,
    pub files: Vec<(GitPath, FileStatus)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileStatus {
    /// The index has it as it is.
    Staged,
    /// It differs from the index, is gone, or is in conflict.
    Changed,
    Untracked,
    /// It is a submodule with uncommitted changes of its own.
    DirtySubmodule,
}

pub(crate) async fn read(checkout: &Checkout, index: &ScratchIndex<'_>) -> Result<Status> {
    // One `git status` would do these one after the other, and each takes half of its time.
    let list = |arguments: &[&str]| index.git(arguments).args(checkout.scope_arguments()).bytes();
    let (tracked, untracked, filtered) =
        tokio::try_join!(list(&TRACKED), list(&UNTRACKED), filtered_files(checkout, index))?;
    let mut status = Status::default();
    for line in fields(&tracked) {
        let (fields_before_path, file) = match line {
            [b'1', b' ', _, _, b' ', b'S', _, b'M', ..] | [b'1', b' ', _, _, b' ', b'S', _, _, b'U', ..] => {
                (8, FileStatus::DirtySubmodule)
            }
            [b'1', b' ', _, b'.', ..] => (8, FileStatus::Staged),
            [b'1', ..] => (8, FileStatus::Changed),
            [b'u', ..] => (10, FileStatus::Changed),
            _ => {
                if let Some(id) = line.strip_prefix(b"# branch.oid ") {
                    status.head = parse_id(id).ok();
                }
                continue;
            }
        };
        let path = line.splitn(fields_before_path + 1, |byte| *byte == b' ').nth(fields_before_path);
        status.files.push((GitPath::new(path.ok_or(Error::Unreadable)?), file));
    }
    status.files.extend(fields(&untracked).map(|path| (GitPath::new(path), FileStatus::Untracked)));
    status.files.extend(filtered.into_iter().map(|path| (path, FileStatus::Staged)));
    Ok(status)
}

/// The tracked files of which a clean filter may keep only a part, as one that strips a notebook's output does.
async fn filtered_files(checkout: &Checkout, index: &ScratchIndex<'_>) -> Result<Vec<GitPath>> {
    let question = checkout.git(&["config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$"]);
    let settings = question.optional_text().await?.unwrap_or_default();
    let names =
        settings.lines().filter_map(|setting| Some(setting.strip_prefix("filter.")?.rsplit_once('.')?.0));
    let is_plain =
        |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    // Git LFS gives every byte back.
    let pathspecs: Vec<_> = names
        .filter(|name| *name != "lfs" && is_plain(name))
        .map(|name| format!(":(attr:filter={name})"))
        .collect();
    if pathspecs.is_empty() {
        return Ok(Vec::new());
    }
    let listing = index.git(&["ls-files", "-z", "--"]).args(pathspecs).bytes().await?;
    Ok(fields(&listing).map(GitPath::new).filter(|path| path.is_in(&checkout.scope)).collect())
}
