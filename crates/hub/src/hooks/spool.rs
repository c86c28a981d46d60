//! Where payloads wait while no hub runs: one file, of one envelope a line.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::time::Duration;

use super::envelope::Envelope;
use super::gaps::{self, LostPayload};
use crate::data_dir::{DataDir, private};

const FILE: &str = "spool.jsonl";
/// The spool while the hub takes it in. If the hub dies meanwhile, the next one starts it again.
const TAKEN: &str = "spool.taken.jsonl";
/// What release 0.1.0 left once it had dropped something. It does not say whose that was.
const OVERFLOWED: &str = "spool.full";
const LIMIT: u64 = 64 * 1024 * 1024;
const LOCK_TRIES: u32 = 20;

/// The spool, which the hub does not take away while this is held.
fn open(data_dir: &DataDir) -> io::Result<File> {
    let path = data_dir.path().join(FILE);
    for _ in 0..LOCK_TRIES {
        let file = private().append(true).open(&path)?;
        // The hub may have taken this very file between the opening and the lock.
        if file.try_lock().is_ok() && fs::metadata(&path).is_ok_and(|current| is_same(&current, &file)) {
            return Ok(file);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    private().append(true).open(&path)
}

#[cfg(unix)]
fn is_same(current: &fs::Metadata, file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|opened| opened.ino() == current.ino())
}

#[cfg(not(unix))]
fn is_same(current: &fs::Metadata, file: &File) -> bool {
    file.metadata().is_ok_and(|opened| opened.len() == current.len())
}

/// Spools the payload, or else notes that its session has lost it.
pub(super) fn add(data_dir: &DataDir, mut envelope: Envelope) -> io::Result<()> {
    let event = envelope.identify().ok_or(io::ErrorKind::InvalidData)?.event;
    let session = event.session.to_owned();
    let folder = event.folder.map(str::to_owned);
    // A small payload may fit where a large one did not, and the hub must learn of the gap before it.
    envelope.follows_gap = gaps::exists(data_dir, &session);
    match append(data_dir, &envelope) {
        Ok(()) if envelope.follows_gap => gaps::remove(data_dir, &session),
        Ok(()) => Ok(()),
        Err(_) => gaps::add(data_dir, &session, &envelope.with_payload(LostPayload { folder })),
    }
}

fn append(data_dir: &DataDir, envelope: &Envelope) -> io::Result<()> {
    // It starts a line of its own, in case the last hook was killed in the middle of one.
    let line = format!("\n{}\n", serde_json::to_string(envelope)?);
    let mut file = open(data_dir)?;
    if file.metadata()?.len() + line.len() as u64 > LIMIT {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    file.write_all(line.as_bytes())
}

/// The envelopes that wait, oldest first, unless there are none. Call [`finish`] once they are stored.
pub(super) fn take(data_dir: &DataDir) -> io::Result<Option<impl Iterator<Item = Envelope> + use<>>> {
    let path = data_dir.path().join(FILE);
    let taken = data_dir.path().join(TAKEN);
    if !taken.exists() {
        if !path.exists() {
            return Ok(None);
        }
        let _lock = open(data_dir)?;
        fs::rename(path, &taken)?;
    }
    let lines = BufReader::new(File::open(taken)?).split(b'\n').map_while(Result::ok);
    Ok(Some(lines.filter_map(|line| serde_json::from_slice(&line).ok())))
}

/// Removes what was taken, and says whether a hook of release 0.1.0 had dropped anything.
pub(super) fn finish(data_dir: &DataDir) -> io::Result<bool> {
    fs::remove_file(data_dir.path().join(TAKEN))?;
    Ok(fs::remove_file(data_dir.path().join(OVERFLOWED)).is_ok())
}
