//! Reviewing and shipping a task's changes, with real repositories.

mod agents;
mod changes;
mod checks;
mod comments;
mod conflicts;
mod elsewhere;
mod forge;
mod interruptions;
mod page;
mod pull_requests;
mod random_edits;
mod shipping;
mod support;
mod undo;
