//! An index of our own, in which trees are built without touching the user's.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use autopilot_protocol::review::{Entry, ObjectId};
use tempfile::TempDir;

use crate::checkout::Checkout;
use crate::confinement;
use crate::error::Result;
use crate::invocation::Invocation;
use crate::path::GitPath;

/// A split index would leave files in the repository, and the checksum is most of the time that a write takes.
const SETTINGS: [&str; 4] = ["-c", "core.splitIndex=false", "-c", "index.skipHash=true"];

pub(crate) struct ScratchIndex<'a> {
    checkout: &'a Checkout,
    folder: TempDir,
}

impl<'a> ScratchIndex<'a> {
    pub(crate) fn empty(checkout: &'a Checkout) -> Result<Self> {
        Ok(Self { checkout, folder: confinement::temporary_folder(&checkout.top, "autopilot-index-")? })
    }

    /// The copy knows which files have not changed, so git need not read those.
    pub(crate) fn copy_of_users(checkout: &'a Checkout) -> Result<Self> {
        let index = Self::empty(checkout)?;
        let mut original = match open_index(checkout, &checkout.git_folder.join("index")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(index),
            opened => opened?,
        };
        copy_index(&mut original, &mut File::create_new(index.path())?)?;
        Ok(index)
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> Invocation {
        self.checkout.git(&SETTINGS).args(arguments).env("GIT_INDEX_FILE", self.path())
    }

    pub(crate) async fn read_tree(&self, tree: &ObjectId) -> Result<()> {
        self.git(&["read-tree", "--reset", tree.as_str()]).run().await
    }

    pub(crate) async fn set(&self, edits: &IndexEdits) -> Result<()> {
        edits.apply(self.git(&[])).await
    }

    pub(crate) async fn write_tree(&self) -> Result<ObjectId> {
        self.git(&["write-tree"]).id().await
    }
}

/// A sandboxed agent could put a link there, and have a file copied that it may not read.
pub(crate) fn open_index(checkout: &Checkout, path: &Path) -> io::Result<File> {
    if !checkout.is_confined() {
        return File::open(path);
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.read(true).open(path)
}

pub(crate) fn copy_index(original: &mut File, copy: &mut File) -> io::Result<()> {
    io::copy(original, copy)?;
    // Git distrusts the entries that are as new as the index. In a newer copy it would miss their changes.
    copy.set_modified(original.metadata()?.modified()?)
}

/// Entries to put into an index or to take out of it.
#[derive(Default)]
pub(crate) struct IndexEdits {
    removals: Vec<u8>,
    additions: Vec<u8>,
}

impl IndexEdits {
    pub(crate) fn put(&mut self, path: &GitPath, entry: &Entry) {
        push_line(&mut self.additions, entry.kind.mode(), &entry.object, path);
    }

    /// Git wants an id here too, and ignores it.
    pub(crate) fn remove(&mut self, path: &GitPath, entry: &Entry) {
        push_line(&mut self.removals, "0", &entry.object, path);
    }

    /// Removals go first, since a file may take the place of a folder.
    pub(crate) async fn apply(&self, git: Invocation) -> Result<()> {
        let input = [self.removals.as_slice(), &self.additions].concat();
        git.args(["update-index", "-z", "--index-info"]).input(input).run().await
    }

    /// The tree that `tree` is with these edits.
    pub(crate) async fn graft_onto(&self, checkout: &Checkout, tree: &ObjectId) -> Result<ObjectId> {
        let index = ScratchIndex::empty(checkout)?;
        index.read_tree(tree).await?;
        index.set(self).await?;
        index.write_tree().await
    }
}

fn push_line(lines: &mut Vec<u8>, mode: &str, object: &ObjectId, path: &GitPath) {
    lines.extend(format!("{mode} {object}\t").bytes());
    lines.extend(path.as_bytes());
    lines.push(0);
}
