//! What a hub does with rooms, agents and tasks, apart from how it is reached and where it runs.
//!
//! Nothing here does I/O, reads a clock or starts a thread. The embedder supplies a [`sql::Database`] and a
//! [`Host`], passes the time in, runs each write as a [`Transaction`], and announces its [`Change`]s once
//! they are durable.
//!
//! The private `tables` module holds all SQL and makes no decisions. The modules above it decide, and a
//! transaction of theirs writes to one room. What crosses rooms is in [`fleet`].
//!
//! This crate is internal to Autopilot, and its items may change in any release.

pub mod agents;
pub mod approvals;
pub mod archive;
mod call_index;
mod caller;
mod calls;
mod change;
mod commands;
pub mod deliveries;
mod error;
pub mod fleet;
pub mod held_asks;
pub mod history;
mod host;
mod ids;
pub mod images;
pub mod imports;
pub mod inbox;
pub mod keys;
pub mod ledger;
mod log;
mod messages;
pub mod migrations;
pub mod mirror;
pub mod orders;
pub mod originals;
mod paths;
pub mod posts;
pub mod prices;
pub mod publishers;
pub mod publishing;
pub mod purge;
pub mod push;
pub mod queue;
pub mod recent;
pub mod reports;
pub mod resumption;
pub mod retention;
pub mod review;
pub mod rooms;
pub mod rules;
pub mod runners;
pub mod search;
pub mod sessions;
pub mod signing;
pub mod sql;
pub mod steering;
mod tables;
pub mod tasks;
mod terminal_answers;
pub mod terminals;
mod test_commands;
#[cfg(test)]
mod tests;
mod transaction;
pub mod tunnels;
mod working_folder;

pub use caller::{Caller, SecretHash};
pub use change::{Change, FileEdit};
pub use error::{Error, Result};
pub use host::{Host, PermissionRequest, RuleMatch};
pub use ids::{AgentRef, Channel, Owner, RoomNumber, TaskNumber};
pub use transaction::{Effects, Transaction};
