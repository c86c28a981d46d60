//! Copies, moves and removes a file or a folder with all that is in it. No link is followed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Runs work on files away from the threads that serve requests.
pub(crate) async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)?
}

/// Unlike [`Path::exists`], this is true of a link to nothing.
pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// What is at `to` already stays as it is. Sockets and pipes are left out.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let kind = from.symlink_metadata()?.file_type();
    match to.symlink_metadata() {
        Ok(there) if !(there.is_dir() && kind.is_dir()) => return Ok(()),
        Err(_) if kind.is_dir() => fs::create_dir(to)?,
        Err(_) if kind.is_symlink() => return copy_link(from, to),
        Err(_) if kind.is_file() => return fs::copy(from, to).map(drop),
        Err(_) => return Ok(()),
        Ok(_) => {}
    }
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

#[cfg(unix)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(from)?, to)
}

#[cfg(not(unix))]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop)
}

/// Moves a folder, to another file system too. Under either name it is whole or absent, at any moment.
pub(crate) fn move_folder(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
        renamed => return renamed,
    }
    let arriving = to.with_added_extension("part");
    let leaving = from.with_added_extension("part");
    remove_folder(&arriving)?;
    if let Err(error) = copy(from, &arriving) {
        return remove_folder(&arriving).and(Err(error));
    }
    fs::rename(arriving, to)?;
    fs::rename(from, &leaving)?;
    remove_folder(&leaving)
}

/// A folder that is not there counts as removed.
pub(crate) fn remove_folder(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Removes the folder if it is empty, and says whether it did.
pub(crate) fn remove_if_empty(path: &Path) -> bool {
    fs::remove_dir(path).is_ok()
}
