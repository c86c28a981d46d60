//! The worktrees that the hub makes for tasks. Nothing here touches the database or the user's own checkout.
//!
//! Names and revisions that a user gave reach git only after `--end-of-options`, or once they are checked.

mod archive;
mod contents;
mod create;
mod error;
mod manifest;
mod names;
mod pin;
mod places;
mod removal;
mod source;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod tracked;

pub(crate) use archive::{Restored, archive, restore};
pub(crate) use contents::has_empty_submodules;
pub(crate) use create::{Plan, create, free_ports, make_root, root};
pub(crate) use places::Places;
pub(crate) use removal::{assess, delete};
pub(crate) use source::Source;
