use autopilot_protocol::Timestamp;

use crate::tables::costs::Account;
use crate::tables::imported::{Kept, Limits};

/// Where a session goes.
#[derive(Clone, Debug)]
pub struct Destination {
    pub is_new: bool,
    pub(super) conversation: String,
    pub(super) known_since: Timestamp,
    pub(super) account: Account,
    pub(super) room_id: String,
    /// `None` if the hub saw all of the thread live, so that only its requests are wanted.
    pub(super) thread: Option<ThreadPlace>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ThreadPlace {
    pub(super) agent: String,
    pub(super) limits: Option<Limits>,
    pub(super) kept: Option<Kept>,
}
