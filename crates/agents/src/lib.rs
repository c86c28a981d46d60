//! What Autopilot knows about each coding agent: how to start it, hook into it, decode it and answer it.
//!
//! [`program`] has the traits, and [`programs`] has one folder for each agent. Nothing here does I/O. A
//! program describes what to run, read or write, and the hub and the connector do it.
//!
//! A browser installs no hooks and runs none, so its module is built without what only those need.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod acp;
mod echoes;
mod environment;
pub mod file_changes;
pub mod guessed_end;
#[cfg(not(target_arch = "wasm32"))]
mod hooked;
mod images;
#[cfg(not(target_arch = "wasm32"))]
pub mod install;
mod json;
mod patch;
mod plan;
pub mod program;
pub mod programs;
pub mod relay;
#[cfg(not(target_arch = "wasm32"))]
pub mod remote;
mod reports;
pub mod schema;
mod text_stream;
pub mod title;
mod unified_diff;
