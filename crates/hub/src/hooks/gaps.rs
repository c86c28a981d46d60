//! Notes that a session has lost a payload, because the spool or the disk was full.
//!
//! Each session has a file of its own. Its name is enough to tell the session, since a full disk can often
//! still make an empty file.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::envelope::Envelope;
use crate::data_dir::{DataDir, private};

const PREFIX: &str = "spool.lost.";

pub(super) struct Gap {
    pub session: String,
    /// Absent if the disk had no room for it.
    pub first_lost: Option<Envelope<LostPayload>>,
}

/// What it takes to show a session of which nothing else has arrived.
#[derive(Serialize, Deserialize)]
pub(super) struct LostPayload {
    pub folder: Option<String>,
}

fn path(data_dir: &DataDir, session: &str) -> PathBuf {
    data_dir.path().join(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(session)))
}

pub(super) fn exists(data_dir: &DataDir, session: &str) -> bool {
    path(data_dir, session).exists()
}

/// It fails if the session has a note already, which then stands.
pub(super) fn add(data_dir: &DataDir, session: &str, lost: &Envelope<LostPayload>) -> io::Result<()> {
    private().create_new(true).open(path(data_dir, session))?.write_all(&serde_json::to_vec(lost)?)
}

pub(super) fn remove(data_dir: &DataDir, session: &str) -> io::Result<()> {
    match fs::remove_file(path(data_dir, session)) {
        // A hook and the hub may both have passed it on.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

pub(super) fn list(data_dir: &DataDir) -> io::Result<Vec<Gap>> {
    let read = |entry: fs::DirEntry| {
        let name = URL_SAFE_NO_PAD.decode(entry.file_name().to_str()?.strip_prefix(PREFIX)?).ok()?;
        let first_lost = fs::read(entry.path()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Some(Gap { session: String::from_utf8(name).ok()?, first_lost })
    };
    Ok(fs::read_dir(data_dir.path())?.flatten().filter_map(read).collect())
}
