//! Every measured target, in one run.
//!
//! `scripts/bench` builds and runs this, and docs/performance.md has the method.
//! It is internal to the workspace, and promises no stable interface.
// A browser runs only the workloads.
#![cfg_attr(target_arch = "wasm32", expect(dead_code))]

#[cfg(not(target_arch = "wasm32"))]
mod artifacts;
#[cfg(not(target_arch = "wasm32"))]
mod changes;
mod error;
#[cfg(not(target_arch = "wasm32"))]
mod frames;
#[cfg(not(target_arch = "wasm32"))]
mod history;
#[cfg(not(target_arch = "wasm32"))]
mod hub;
#[cfg(not(target_arch = "wasm32"))]
mod launch;
mod measured;
#[cfg(not(target_arch = "wasm32"))]
mod mentions;
#[cfg(not(target_arch = "wasm32"))]
mod sandbox;
#[cfg(not(target_arch = "wasm32"))]
mod suite;
#[cfg(not(target_arch = "wasm32"))]
mod tasks;
#[cfg(not(target_arch = "wasm32"))]
mod team;
#[cfg(not(target_arch = "wasm32"))]
mod timeline;
#[cfg(not(target_arch = "wasm32"))]
mod transcript;
mod workloads;

pub use error::Error;
use error::Result;

#[cfg(not(target_arch = "wasm32"))]
pub use suite::run;
pub use workloads::{AfterFrame, mean_frames};
