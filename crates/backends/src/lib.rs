//! Decodes other backends' traffic, live or recorded, into the same thread ops as the hub's. It does no I/O.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod recording;
pub mod supervisor;
pub mod worker;
