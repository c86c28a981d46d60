//! What a hook and the hub talk over: something that only the data folder's user can reach.
//!
//! A port would not do, since whoever took a dead hub's could answer "allow".

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(super) use unix::{Listener, Stream, connect};
#[cfg(windows)]
pub(super) use windows::{Listener, Stream, connect};
