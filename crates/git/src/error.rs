//! Why something was not done to a checkout.

use std::fmt::Display;
use std::io;

use crate::command::GitError;

/// How many of a list of files a message names.
const NAMED_FILES: usize = 10;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(
        "A file cannot be read or written ({0}). Check the disk's free space and the checkout's permissions."
    )]
    Io(#[from] io::Error),
    #[error("Git's answer cannot be read. Autopilot needs git 2.38 or later.")]
    Unreadable,
    /// The text has the cause and the remedy.
    #[error("{0}")]
    Refused(String),
}

pub(crate) fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Refused(cause.into()))
}

/// The first few of `files`, for a sentence.
pub fn name_some(files: &[impl Display]) -> String {
    let named: Vec<_> =
        files.iter().take(NAMED_FILES).map(|file| format!("{:?}", file.to_string())).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
