//! Why the data folder cannot be used.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum DataDirError {
    #[error("there is no home folder to keep data in. Set AUTOPILOT_HOME")]
    Unknown,
    /// Making it private would lock others out of their own files.
    #[error("{0:?} is shared with other programs. Set AUTOPILOT_HOME to a folder of its own")]
    Shared(PathBuf),
    #[error("cannot use {0:?} ({1}). Check its permissions and the disk, or set AUTOPILOT_HOME")]
    Io(PathBuf, io::Error),
    #[error("cannot read {0:?} ({1}). Correct the file or remove it")]
    Damaged(PathBuf, String),
    #[error("{0:?} has a field {1:?}, which means nothing to Autopilot. Correct its spelling, or remove it")]
    UnknownField(PathBuf, String),
    #[error("rule {1} in {0:?} never matches: {2}")]
    Flagged(PathBuf, usize, String),
    #[error("cannot use the connection {0:?} in connections.json. {1}")]
    Connection(String, autopilot_net::Error),
    #[error("cannot read {0:?}, which a newer Autopilot wrote. Update this one")]
    TooNew(PathBuf),
}

impl From<DataDirError> for autopilot_hub_core::Error {
    fn from(error: DataDirError) -> Self {
        Self::DataDir(error.to_string())
    }
}
