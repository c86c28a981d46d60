//! What a transaction tells the world outside it.

use std::sync::Arc;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::fleet::CallSummary;

use crate::ids::{AgentRef, Owner, RoomNumber};

/// Something for listeners to learn once it is committed.
#[derive(Clone, Debug)]
pub enum Change {
    Record {
        room: RoomNumber,
        seq: u64,
        /// Absent if it is large, or is not the same for all keys. A listener then reads the database.
        frame: Option<Arc<str>>,
    },
    RoomCreated(RoomNumber),
    RoomRenamed(RoomNumber),
    InboxMarked(RoomNumber),
    RoomDeleted {
        room: RoomNumber,
        id: String,
        owner: Owner,
    },
    KeysRevoked,
    CommandQueued(AgentRef),
    Settled {
        approval: String,
        /// Absent if the request was withdrawn.
        verdict: Option<Arc<Verdict>>,
    },
}

/// News of a call that edits files, for [`fleet::collisions`](crate::fleet::collisions).
#[derive(Clone, Debug)]
pub struct FileEdit {
    pub agent: AgentRef,
    pub call: CallSummary,
    /// Joined to the agent's folder, where that is known.
    pub paths: Vec<String>,
    pub at: Timestamp,
}
