//! What an archive says of itself.

use std::fs;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::error::Result;
use super::places::Places;
use crate::data_dir::replace_file;

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub version: u32,
    /// The commit that was checked out. A branch that has none yet is the only case without one.
    pub head: Option<String>,
    /// `None` for a detached `HEAD`.
    pub branch: Option<String>,
    pub uncommitted_files: u64,
    /// Those that only the worktree's own submodules and other nested repositories have.
    #[serde(alias = "submodule_commits")]
    pub nested_commits: u64,
    /// The last commit of the branch that the hub made, if that was still the task's.
    pub own_tip: Option<String>,
    /// The files that were deleted since the index has them.
    pub clean_files: Vec<String>,
}

fn path(places: &Places) -> PathBuf {
    places.archive.join("archive.json")
}

impl Manifest {
    pub(super) fn read(places: &Places) -> Result<Option<Self>> {
        let bytes = match fs::read(path(places)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        let manifest: Self = serde_json::from_slice(&bytes).map_err(io::Error::from)?;
        if manifest.version > VERSION {
            return Err(io::Error::other("a newer Autopilot archived them").into());
        }
        Ok(Some(manifest))
    }

    pub(super) fn write(&self, places: &Places) -> Result<()> {
        Ok(replace_file(&path(places), &serde_json::to_vec(self).map_err(io::Error::from)?)?)
    }
}
