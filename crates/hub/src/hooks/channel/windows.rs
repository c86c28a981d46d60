//! A named pipe. Only its maker's user may write to one, but anybody may take a name that is free. So the
//! name is random, and a hook trusts it only while a hub holds the file that has it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::time::Duration;

pub(crate) use tokio::net::windows::named_pipe::NamedPipeServer as Stream;
use tokio::net::windows::named_pipe::ServerOptions;

use crate::data_dir::DataDir;

const NAME_FILE: &str = "hooks.pipe";
const FILE_SHARE_READ: u32 = 1;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_PIPE_BUSY: i32 = 231;
const BUSY_PAUSE: Duration = Duration::from_millis(2);
const PROBE_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Listener {
    name: String,
    /// The instance that the next hook connects to.
    next: Stream,
    /// Nobody else can write it while it is open, which is until the process ends, however that is.
    _name_file: File,
}

impl Listener {
    pub(crate) fn bind(data_dir: &DataDir) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\autopilot-hooks-{}", uuid::Uuid::new_v4());
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        let mut options = File::options();
        options.write(true).create(true).truncate(true).share_mode(FILE_SHARE_READ);
        let open = || options.open(data_dir.path().join(NAME_FILE));
        // A hook that looks for a hub has the file open for a moment.
        let mut name_file = open().or_else(|_| {
            std::thread::sleep(PROBE_PAUSE);
            open()
        })?;
        name_file.write_all(name.as_bytes())?;
        Ok(Self { name, next, _name_file: name_file })
    }

    pub(crate) async fn accept(&mut self) -> io::Result<Stream> {
        let connected = self.next.connect().await;
        let stream = std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?);
        connected.map(|()| stream)
    }
}

/// It waits for as long as other hooks keep the pipe busy.
pub(crate) fn connect(data_dir: &DataDir) -> io::Result<File> {
    let name_file = data_dir.path().join(NAME_FILE);
    let refusal = File::options().write(true).open(&name_file).err();
    if refusal.and_then(|error| error.raw_os_error()) != Some(ERROR_SHARING_VIOLATION) {
        return Err(io::ErrorKind::NotConnected.into());
    }
    let name = fs::read_to_string(name_file)?;
    loop {
        match File::options().read(true).write(true).open(&name) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => std::thread::sleep(BUSY_PAUSE),
            opened => return opened,
        }
    }
}
