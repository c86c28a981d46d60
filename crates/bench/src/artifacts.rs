//! The files that `scripts/bench` built, and room beside them.

use std::path::PathBuf;

use tempfile::TempDir;

use crate::Result;

/// `path` is relative to the release folder, in whose `examples` this program is.
pub(crate) fn artifact(path: &str) -> Result<PathBuf> {
    let file = std::env::current_exe()?.ancestors().nth(2).map(|release| release.join(path));
    Ok(file.filter(|file| file.exists()).ok_or_else(|| format!("run scripts/bench, which builds {path}"))?)
}

/// Not in the system's temporary folder, which may be in memory and make a sync free.
pub(crate) fn folder_on_disk() -> Result<TempDir> {
    Ok(tempfile::tempdir_in(std::env::current_exe()?.parent().ok_or("the program is in no folder")?)?)
}
