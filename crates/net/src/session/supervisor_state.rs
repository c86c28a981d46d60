//! What is known of each Supervisor, shared by the requests that talk to it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use autopilot_backends::supervisor::Decoder;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::op::ThreadOp;

/// Each Supervisor's conversation, by room. It outlives the view of it, as its runs do.
#[derive(Clone, Default)]
pub(super) struct Supervisors(Arc<Mutex<HashMap<RoomId, Arc<Conversation>>>>);

#[derive(Default)]
pub(super) struct Conversation {
    state: Mutex<State>,
    /// Held for the length of a run, since the server would accept overlapping ones.
    pub turn: futures::lock::Mutex<()>,
}

#[derive(Default)]
pub(super) struct State {
    pub decoder: Decoder,
    /// All ops so far, for a view that opens later.
    pub log: Vec<ThreadOp>,
    pub active_run: Option<u64>,
    pub has_history: bool,
}

impl Supervisors {
    pub(super) fn conversation(&self, room: &RoomId) -> Arc<Conversation> {
        Arc::clone(lock(&self.0).entry(room.clone()).or_default())
    }
}

impl Conversation {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
