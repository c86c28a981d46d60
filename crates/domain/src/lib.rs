//! What an agent's records mean: the state of each call, the agent's status, what needs the user, and what
//! was spent.
//!
//! Each of those has one pure reducer here, which the hub, replay and the client all call, so they cannot
//! disagree. Nothing here reads a clock or does I/O.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod activity;
pub mod attention;
pub mod bulk;
pub mod call;
pub mod event;
pub mod journal;
pub mod mask;
pub mod patch;
pub mod post;
pub mod raw_json;
pub mod status;
pub mod thread;
pub mod update;
pub mod usage;
