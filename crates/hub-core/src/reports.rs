//! Views of a room's past.

mod digest;
mod snapshot;
mod time;

pub use digest::digest;
pub use snapshot::snapshot;
