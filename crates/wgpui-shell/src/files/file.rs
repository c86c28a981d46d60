//! What both platforms give for a file.

use wgpui::{Event, Input};

/// A file that the user chose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its name, without its folder.
    pub name: String,
    /// Its bytes, or why they were not read.
    pub content: Result<Vec<u8>, String>,
}

impl From<File> for Input {
    fn from(file: File) -> Self {
        Self::Event(Event::File(file.name, file.content))
    }
}

/// The desktop has no program that could show a dialog for files.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("no dialog for files opened; install xdg-desktop-portal or zenity")]
#[non_exhaustive]
pub struct NoDialog;

/// Fails for a file that is too large to hold in memory.
pub(super) fn check_size(bytes: u64) -> Result<(), String> {
    if bytes <= 256 << 20 {
        Ok(())
    } else {
        Err("it is larger than 256 MiB, the most that can be dropped".to_owned())
    }
}
