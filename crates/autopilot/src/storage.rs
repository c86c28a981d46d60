//! The desktop client's stored values: one file for each key, written off the interface's thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::{fs, io};

use anyhow::{Context, Result};
use autopilot_host::Alarm;
use autopilot_hub::data_dir::{DataDir, replace_file};
use autopilot_model::bulletin::Bulletin;
use autopilot_protocol::Timestamp;
use autopilot_text::unicode;
use serde_json::value::RawValue;
use url::form_urlencoded;

const EXTENSION: &str = ".json";

type Change = (String, Option<String>);

pub(crate) struct Storage {
    folder: PathBuf,
    set_aside: Option<PathBuf>,
}

impl Storage {
    pub(crate) fn open(home: &DataDir) -> Result<Self> {
        let folder = home.path().join("client");
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {folder:?}"))?;
        Ok(Self { folder, set_aside: None })
    }

    /// A damaged file gets another name, since the next change would overwrite it.
    pub(crate) fn load(&mut self) -> Result<Vec<(String, String)>> {
        let mut values = Vec::new();
        for file in
            fs::read_dir(&self.folder).with_context(|| format!("cannot read {:?}", self.folder))?.flatten()
        {
            let name = file.file_name();
            let path = file.path();
            let stem = name.to_str().and_then(|name| name.strip_suffix(EXTENSION));
            let Some((key, _)) = stem.and_then(|stem| form_urlencoded::parse(stem.as_bytes()).next()) else {
                continue;
            };
            match fs::read(&path).map(|bytes| unicode::decode(&bytes)) {
                Ok(json) if serde_json::from_str::<&RawValue>(&json).is_ok() => {
                    values.push((key.into_owned(), json))
                }
                // Another window has just removed it.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                _ => {
                    let aside = path.with_added_extension(format!("{}.damaged", Timestamp::now().0));
                    fs::rename(&path, &aside)
                        .with_context(|| format!("cannot read {path:?}, or move it away"))?;
                    self.set_aside = Some(aside);
                }
            }
        }
        Ok(values)
    }

    pub(crate) fn into_writer(self, alarm: Alarm) -> Writer {
        if let Some(file) = &self.set_aside {
            alarm.raise(Bulletin::SetAside(file.display().to_string()));
        }
        let (changes, waiting) = mpsc::channel::<Change>();
        let thread = std::thread::spawn(move || {
            let mut is_failing = false;
            while let Ok(first) = waiting.recv() {
                // Of all that is waiting for one key, only the last counts.
                let latest: BTreeMap<_, _> = [first].into_iter().chain(waiting.try_iter()).collect();
                // Backwards, so that a sent message or a newer draft is stored before the older draft is removed.
                for (key, value) in latest.into_iter().rev() {
                    // What is removed has mostly been replaced by the write before, and must stay if that failed.
                    if value.is_none() && is_failing {
                        continue;
                    }
                    let outcome = write(&self.folder, &key, value);
                    is_failing = outcome.is_err();
                    if let Err(error) = outcome {
                        alarm.raise(Bulletin::StorageFailed(error.to_string()));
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
        None => match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        },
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
        if let Some(thread) = self.thread.take() {
            // A panic of the thread has already been printed.
            let _ = thread.join();
        }
    }
}
