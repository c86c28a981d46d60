//! Reviewing and shipping a task's changes, with real repositories.

mod agents;
mod changes;
mod checks;
mod comments;
mod conflicts;
mod elsewhere;
pub(crate) mod forge;
mod interruptions;
mod page;
pub(crate) mod pull_requests;
mod random_edits;
mod shipping;
pub(crate) mod support;
mod undo;
