//! Views of a room's past.

mod digest;
mod snapshot;
mod time;

pub use digest::{digest, last_seq_before};
pub use snapshot::snapshot;
