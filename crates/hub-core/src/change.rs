//! What a transaction tells the world outside it.

use std::sync::Arc;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::task::TaskId;

use crate::ids::{AgentRef, Owner, RoomNumber, TaskNumber};

/// Something for listeners to learn once it is committed.
#[derive(Clone, Debug)]
pub enum Change {
    Record {
        room: RoomNumber,
        seq: u64,
        /// The task that the record is of.
        task: Option<TaskNumber>,
        /// Absent if it is large, or is not the same for all keys. A listener then reads the database.
        frame: Option<Arc<str>>,
    },
    RoomCreated(RoomNumber),
    RoomRenamed(RoomNumber),
    /// The room's summary changed, though it got no record.
    RoomRevised(RoomNumber),
    RoomDeleted {
        room: RoomNumber,
        id: String,
        owner: Owner,
    },
    /// The last rows of a deleted room are gone, its tasks among them.
    RoomPurged,
    /// A task changed, though it got no record.
    TaskChanged(TaskNumber),
    /// One of the task's turns began or ended.
    TurnChanged(TaskNumber),
    TaskDeleted {
        room: RoomNumber,
        id: TaskId,
    },
    KeysRevoked,
    /// A device began or ceased to get Web Push.
    PushDevicesChanged,
    CommandQueued(AgentRef),
    Settled {
        approval: String,
        /// Absent if the request was withdrawn.
        verdict: Option<Arc<Verdict>>,
    },
}

impl Change {
    /// The task that it changes, if that still exists.
    pub fn task(&self) -> Option<TaskNumber> {
        match self {
            Self::Record { task, .. } => *task,
            Self::TaskChanged(task) => Some(*task),
            _ => None,
        }
    }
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
