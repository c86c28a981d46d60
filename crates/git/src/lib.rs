//! All that Autopilot does to a checkout's files and branches, through the `git` program.
//!
//! Reading and snapshots use git's plumbing and an index of their own, and run no hook. Commits, merges and
//! pushes go through the user's configuration and hooks. Whatever can be refused is worked out in git's
//! objects first, so a refusal changes nothing.
//!
//! This crate is internal to Autopilot, and its items may change in any release.

mod base;
mod changes;
mod checkout;
pub mod command;
mod commit;
pub mod confinement;
mod error;
pub mod history;
mod index;
mod invocation;
mod keep;
mod lines;
mod merge;
mod merge_commit;
mod merge_tree;
mod obstacles;
mod patch;
mod path;
mod push;
mod restore;
mod snapshot;
mod status;
mod undo;
mod watch;

pub use base::{BaseChoice, describe_move, observe};
pub use changes::{changed_paths, list_changes, read_file};
pub use checkout::Checkout;
pub use commit::commit;
pub use error::{Error, Result, name_some};
pub use keep::Keeper;
pub use lines::{follow_line, trace_hunk};
pub use merge::{merge_into_base, update_from_base};
pub use merge_tree::forecast;
pub use patch::{file_diff, find, patch};
pub use push::{describe_remote, push};
pub use restore::restore;
pub use snapshot::{LARGE_FILE, checkpoint};
pub use undo::{overwrites, plan_hunk_undo, plan_undo};
pub use watch::{Cover, Watch, Watcher};
