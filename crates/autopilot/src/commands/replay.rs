//! Recordings and exports.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use autopilot_backends::recording;
use autopilot_model::Opening;
use autopilot_model::replay::Replay;
use autopilot_protocol::client::RecordingSource;
use autopilot_protocol::recording::Masking;

use crate::output;

/// A smaller file is read before the window opens, so that a wrong one is refused in the terminal.
const READ_AT_ONCE: u64 = 4 << 20;
const FILE_LIMIT: u64 = 1 << 30;

pub(crate) fn masking(shows_original: bool) -> Masking {
    if shows_original { Masking::Off } else { Masking::On }
}

pub(crate) fn opening(file: &Path, masking: Masking) -> Result<Opening> {
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let source = RecordingSource::File(file.to_owned());
    match file.metadata().map(|metadata| metadata.len()) {
        Ok(READ_AT_ONCE..=FILE_LIMIT) if masking == Masking::On => Ok(Opening::Recording(name, source)),
        _ => {
            let mut replay = read(file, masking)?;
            replay.name = name;
            replay.masking = masking;
            // A pipe cannot be read twice.
            replay.source = file.is_file().then_some(source);
            Ok(Opening::Replay(Box::new(replay)))
        }
    }
}

pub(crate) fn print(file: &Path, masking: Masking) -> Result<()> {
    output::json(format_args!("{:#}", read(file, masking)?.to_json()))
}

fn read(path: &Path, masking: Masking) -> Result<Replay> {
    let unreadable = || format!("cannot read {path:?}");
    let too_large =
        || format!("{path:?} is larger than 1 GiB, the most that can be replayed. Split it by lines");
    let file = File::open(path).with_context(unreadable)?;
    ensure!(file.metadata().with_context(unreadable)?.len() <= FILE_LIMIT, too_large());
    // A pipe has no length to check beforehand.
    let mut bytes = Vec::new();
    file.take(FILE_LIMIT + 1).read_to_end(&mut bytes).with_context(unreadable)?;
    ensure!(bytes.len() as u64 <= FILE_LIMIT, too_large());
    let replay =
        Replay::from(recording::read(&bytes, masking).with_context(|| format!("cannot replay {path:?}"))?);
    for warning in &replay.warnings {
        output::note(format_args!("autopilot: {warning}"));
    }
    Ok(replay)
}
