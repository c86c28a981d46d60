//! Runs a coding agent, and ties it to a hub through a tunnel.
//!
//! A driver ([`acp`] or [`relay`]) turns orders into the agent's own protocol and its doings into
//! reports. [`Tunnel`] carries both. The hub runs its own agents this way too, so there is one path.

pub mod acp;
mod permission_ceiling;
mod process;
pub mod relay;
mod tunnel;

pub use permission_ceiling::PermissionCeiling;
pub use process::{CLAUDE, CommandLine, UNDER_ACP};
pub use tunnel::{Line, News, Tunnel, TunnelError};
