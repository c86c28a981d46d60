//! A socket in the data folder.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tokio::net::UnixListener;
pub(crate) use tokio::net::UnixStream as Stream;

use crate::data_dir::DataDir;

const NAME: &str = "hooks.sock";

pub(crate) struct Listener(UnixListener);

impl Listener {
    pub(crate) fn bind(data_dir: &DataDir) -> io::Result<Self> {
        // This hub holds the folder's lock, so any socket there is a dead one's.
        let _ = fs::remove_file(data_dir.path().join(NAME));
        let listener = with_address(data_dir, |path| UnixListener::bind(path))?;
        fs::set_permissions(data_dir.path().join(NAME), fs::Permissions::from_mode(0o600))?;
        Ok(Self(listener))
    }

    pub(crate) async fn accept(&mut self) -> io::Result<Stream> {
        Ok(self.0.accept().await?.0)
    }
}

pub(crate) fn connect(data_dir: &DataDir) -> io::Result<std::os::unix::net::UnixStream> {
    with_address(data_dir, |path| std::os::unix::net::UnixStream::connect(path))
}

/// A socket's address holds only about a hundred bytes. Linux can name a longer one through its open folder.
fn with_address<T>(data_dir: &DataDir, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = data_dir.path().join(NAME);
    if path.as_os_str().len() < 100 || !cfg!(target_os = "linux") {
        return act(&path);
    }
    let folder = File::open(data_dir.path())?;
    act(&PathBuf::from(format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd())))
}
