//! Changes the content of a user's file, and nothing else about it.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use crate::data_dir::replace_file;

/// As many as Linux follows.
const LINK_LIMIT: usize = 40;

pub(super) fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let path = link_target(path)?;
    let permissions = writable_permissions(&path)?;
    if is_irreplaceable(&path) {
        return write_in_place(&path, text.as_bytes());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    replace_file(&path, text.as_bytes())?;
    permissions.map_or(Ok(()), |permissions| fs::set_permissions(&path, permissions))
}

/// A file that has another name too is emptied instead, so that its links stay and its content does not.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if path.is_symlink() || is_irreplaceable(path) {
        return overwrite(path, "");
    }
    writable_permissions(path)?;
    fs::remove_file(path)
}

/// Whether a new file in its place would lose its hard links, its owner or its group.
#[cfg(unix)]
fn is_irreplaceable(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let own = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    fs::metadata(path).is_ok_and(|file| file.nlink() > 1 || (file.uid(), file.gid()) != own)
}

#[cfg(not(unix))]
fn is_irreplaceable(_path: &Path) -> bool {
    false
}

/// The file is not emptied first, so on a full disk its old content still has room.
fn write_in_place(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::read(path)?;
    let mut file = File::options().write(true).open(path)?;
    let mut write = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    write(content).or_else(|error| write(&old).and(Err(error)))
}

/// A link is written through, even to a file that is not there yet, so that settings kept with the user's
/// dotfiles stay there.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..LINK_LIMIT {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// The permissions of a file that exists. It fails if the user has made the file read-only.
fn writable_permissions(path: &Path) -> io::Result<Option<fs::Permissions>> {
    match fs::metadata(path).map(|file| file.permissions()) {
        Ok(permissions) if permissions.readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        permissions => Ok(permissions.ok()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::{fs, overwrite, remove, replace_file};

    #[test]
    fn every_name_of_a_file_sees_it_changed_and_emptied() {
        for link in [fs::hard_link, std::os::unix::fs::symlink] {
            let folder = tempfile::tempdir().unwrap();
            let [kept, linked] = ["kept", "linked"].map(|name| folder.path().join(name));
            fs::write(&kept, "the old text").unwrap();
            link(kept.clone(), linked.clone()).unwrap();
            overwrite(&linked, "new").unwrap();
            assert_eq!(fs::read_to_string(&kept).unwrap(), "new");
            remove(&linked).unwrap();
            assert_eq!([kept, linked].map(|path| fs::read_to_string(path).unwrap()), ["", ""]);
        }
    }

    #[test]
    fn a_write_that_fails_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a folder");
        fs::create_dir(&path).unwrap();
        replace_file(&path, b"text").unwrap_err();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
