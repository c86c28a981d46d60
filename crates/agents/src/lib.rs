//! What Autopilot knows about each coding agent: how to start it, hook into it, decode it and answer it.
//!
//! [`program`] has the traits, and [`programs`] has one folder for each agent. Nothing here does I/O. A
//! program describes what to run, read or write, and the hub and the connector do it.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod acp;
pub mod file_changes;
mod json;
mod json_hooks;
mod plan;
pub mod program;
pub mod programs;
pub mod relay;
pub mod schema;
mod text_stream;
