//! Makes text from outside safe to store and show: it masks secrets and interprets terminal escapes.
//! It also decodes Unicode and JSON Lines, cuts text and formats numbers.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod cut;
pub mod json_lines;
pub mod numbers;
pub mod plain;
pub mod redact;
pub mod unicode;
