//! Reads recordings and exports, through the same decoders as live traffic.

mod acp;
mod error;
mod journal;
mod reader;
mod rooms;
mod supervisor;
mod terminal;
mod traffic;

use autopilot_protocol::recording::{Masking, Recording};

pub use error::RecordingError;
pub use reader::Reader;

/// Reads a file. Its format is told from its content.
pub fn read(bytes: &[u8], masking: Masking) -> Result<Recording, RecordingError> {
    let mut reader = Reader::new(masking);
    let mut recording = reader.feed(bytes)?;
    let Recording { threads, ended_at, warnings } = reader.finish()?;
    for thread in threads {
        match recording.threads.iter_mut().find(|known| known.id == thread.id) {
            Some(known) => {
                known.title = thread.title;
                known.ops.extend(thread.ops);
            }
            None => recording.threads.push(thread),
        }
    }
    Ok(Recording { ended_at, warnings, ..recording })
}
