//! Drives processes, a display and a browser, for the tests and the benchmarks. Any failure panics.
//!
//! It is internal to the workspace, and promises no stable interface.
#![expect(clippy::unwrap_used, reason = "a failure here is a failed test")]

pub mod browser;
pub mod history;
mod process;
mod server;
mod wait;

pub use process::Running;
pub use server::serve;
pub use wait::{PATIENCE, eventually};
