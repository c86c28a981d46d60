//! The routes that the native hub and the team hub share. `docs/api.md` describes them.
//!
//! Each group of [`routes`] is generic over a trait of [`hosts`], which says what it needs from where it runs.
//! Nothing here needs a runtime, so it builds for wasm32.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod askers;
pub mod challenges;
pub mod error;
pub mod extract;
pub mod headers;
pub mod hosts;
pub mod push;
pub mod queries;
pub mod rate;
mod record_pages;
pub mod relay;
pub mod replies;
pub mod routes;
pub mod runner_orders;
pub mod sockets;
pub mod steering;
pub mod task_messages;
pub mod tickets;
pub mod tunnels;

/// How long a route waits for something to happen. Proxies and clients give up on a request that is silent much longer.
pub const WAIT_LIMIT: std::time::Duration = std::time::Duration::from_secs(20);
