//! The files that `scripts/bench` built.

use std::path::PathBuf;

use crate::Result;

/// `path` is relative to the release folder, in whose `examples` this program is.
pub(crate) fn artifact(path: &str) -> Result<PathBuf> {
    let file = std::env::current_exe()?.ancestors().nth(2).map(|release| release.join(path));
    Ok(file.filter(|file| file.exists()).ok_or_else(|| format!("run scripts/bench, which builds {path}"))?)
}
