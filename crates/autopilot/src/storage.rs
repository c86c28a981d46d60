//! The desktop client's stored values: one file for each key, written off the interface's thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::{fs, io};

use anyhow::{Context, Result};
use autopilot_hub::home::{Home, replace_file};
use url::form_urlencoded;

const EXTENSION: &str = ".json";

type Change = (String, Option<String>);

pub(crate) struct Storage(PathBuf);

impl Storage {
    pub(crate) fn open(home: &Home) -> Result<Self> {
        let folder = home.path().join("client");
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {folder:?}"))?;
        Ok(Self(folder))
    }

    pub(crate) fn load(&self) -> Result<Vec<(String, String)>> {
        let files = fs::read_dir(&self.0).with_context(|| format!("cannot read {:?}", self.0))?;
        let read = |file: fs::DirEntry| {
            let name = file.file_name();
            let (key, _) =
                form_urlencoded::parse(name.to_str()?.strip_suffix(EXTENSION)?.as_bytes()).next()?;
            Some((key.into_owned(), fs::read_to_string(file.path()).ok()?))
        };
        Ok(files.flatten().filter_map(read).collect())
    }

    pub(crate) fn into_writer(self) -> Writer {
        let (changes, waiting) = mpsc::channel::<Change>();
        let thread = std::thread::spawn(move || {
            while let Ok(first) = waiting.recv() {
                // Of all that is waiting for one key, only the last counts.
                let latest: BTreeMap<_, _> = [first].into_iter().chain(waiting.try_iter()).collect();
                // Backwards, so that a sent message is stored before its draft is cleared.
                for (key, value) in latest.into_iter().rev() {
                    if let Err(error) = write(&self.0, &key, value) {
                        tracing::warn!(%error, key, "a setting or draft was not stored");
                    }
                }
            }
        });
        Writer { changes: Some(changes), thread: Some(thread) }
    }
}

/// Keys hold ids that a backend chose, so they are escaped.
fn file_name(key: &str) -> String {
    form_urlencoded::byte_serialize(key.as_bytes()).collect()
}

fn write(folder: &Path, key: &str, value: Option<String>) -> io::Result<()> {
    let path = folder.join(file_name(key) + EXTENSION);
    match value {
        Some(value) => replace_file(&path, value.as_bytes()),
        None => fs::remove_file(path)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }),
    }
}

/// Dropping it waits until everything is on disk.
pub(crate) struct Writer {
    changes: Option<mpsc::Sender<Change>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub(crate) fn store(&self, key: String, value: Option<String>) {
        if self.changes.as_ref().is_none_or(|changes| changes.send((key, value)).is_err()) {
            tracing::warn!("settings and drafts are no longer being stored");
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.changes = None;
        self.thread.take().map(JoinHandle::join);
    }
}
