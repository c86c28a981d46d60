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
    "--ignore-submodules=dirty",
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
}

pub(crate) async fn read(checkout: &Checkout, index: &ScratchIndex<'_>) -> Result<Status> {
    // One `git status` would do these one after the other, and each takes half of its time.
    let list = |arguments: &[&str]| index.git(arguments).args(checkout.scope_arguments()).bytes();
    let (tracked, untracked) = tokio::try_join!(list(&TRACKED), list(&UNTRACKED))?;
    let mut status = Status::default();
    for line in fields(&tracked) {
        let (fields_before_path, file) = match line {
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
    Ok(status)
}
