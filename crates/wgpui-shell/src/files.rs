//! Files that the user gives to an application.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;

#[cfg(target_arch = "wasm32")]
use browser::choose;
#[cfg(target_arch = "wasm32")]
pub(crate) use browser::read_all;
#[cfg(not(target_arch = "wasm32"))]
use desktop::choose;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use desktop::read;
#[cfg(not(target_arch = "wasm32"))]
use std::marker::Send as MaybeSend;
#[cfg(target_arch = "wasm32")]
use std::marker::Sized as MaybeSend;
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

/// Opens the platform's dialog for choosing files with these extensions. It gives none if the user cancels.
///
/// Call it in [`Host::run`](crate::Host::run): a browser opens the dialog only while it handles the user's click,
/// and macOS only from the main thread.
pub fn pick(extensions: &[&str]) -> impl Future<Output = Result<Vec<File>, NoDialog>> + MaybeSend + use<> {
    choose(extensions)
}

/// Fails for a file that is too large to hold in memory.
fn check_size(bytes: u64) -> Result<(), String> {
    if bytes <= 256 << 20 {
        Ok(())
    } else {
        Err("it is larger than 256 MiB, the most that can be dropped".to_owned())
    }
}
