//! What a replayed file holds.

use crate::Timestamp;
use crate::op::ThreadOp;

/// The conversations in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// In the order in which the file first mentions them.
    pub threads: Vec<RecordedThread>,
    /// The time of its last event.
    pub ended_at: Timestamp,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// One conversation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedThread {
    pub id: String,
    pub title: String,
    /// What happened, in order.
    pub ops: Vec<ThreadOp>,
}
