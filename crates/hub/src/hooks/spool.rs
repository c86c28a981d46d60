//! Where payloads wait while no hub runs: one file, of one envelope a line.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::time::Duration;

use super::envelope::Envelope;
use crate::data_dir::{DataDir, private};

const FILE: &str = "spool.jsonl";
/// The spool while the hub takes it in. If the hub dies meanwhile, the next one starts it again.
const TAKEN: &str = "spool.taken.jsonl";
/// Present once something was dropped.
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

pub(super) fn append(data_dir: &DataDir, envelope: &Envelope) -> io::Result<()> {
    // It starts a line of its own, in case the last hook was killed in the middle of one.
    let line = format!("\n{}\n", serde_json::to_string(envelope)?);
    let mut file = open(data_dir)?;
    if file.metadata()?.len() + line.len() as u64 > LIMIT {
        return private().open(data_dir.path().join(OVERFLOWED)).map(drop);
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

/// Removes what was taken, and says whether anything had been dropped for want of room.
pub(super) fn finish(data_dir: &DataDir) -> io::Result<bool> {
    fs::remove_file(data_dir.path().join(TAKEN))?;
    Ok(fs::remove_file(data_dir.path().join(OVERFLOWED)).is_ok())
}
