//! Runs a coding agent, and ties it to a hub through a tunnel.
//!
//! A driver ([`acp`] or [`relay`]) turns the hub's commands into the agent's own protocol, and what the agent
//! does into updates. [`Tunnel`] carries both. The hub runs its own agents this way too, so there is one path.
//! A [`CheckoutService`] answers for the agent's checkout, in the hub's process or at the far end of a tunnel.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod acp;
mod checkout;
mod enclosure;
mod files;
pub mod hub_keys;
mod process;
pub mod relay;
pub mod repository_file;
mod sandbox;
pub mod script;
pub mod search_path;
mod tunnel;

pub use checkout::{CheckoutConfig, CheckoutService, Owner};
pub use enclosure::Enclosure;
pub use files::compare_with_files;
pub use process::{CommandLine, Surroundings, UNDER_ACP};
pub use sandbox::{Mount, Sandbox};
pub use tunnel::{HubChannel, Tunnel, TunnelError, TunnelEvent};
