//! Decodes what each coding agent says into one vocabulary of updates, with no I/O.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod acp;
mod claude;
pub mod hooks;
mod json;
mod plan;
pub mod relay;
mod speech;
pub mod transcript;
