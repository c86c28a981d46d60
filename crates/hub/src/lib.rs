//! The embedded backend: routes, storage and repository exploration.
//!
//! The rules of rooms (validation, redaction, status) live in `autopilot-protocol`.
//! This crate gives them HTTP and SQLite.

mod connections;
pub mod data_dir;
mod error;
pub mod explore;
mod fonts;
pub mod hooks;
mod listener;
mod programs;
mod rate;
mod routes;
mod sample;
mod server;
mod store;
mod web;

pub use connections::Saved;
pub use server::{Config, DEFAULT_EVENT_RATE, Hub, Listen, StartError, check_files};
pub use web::{WebClient, WebFile};
