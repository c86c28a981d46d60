//! Whether a checkout may have changed since it was last looked at.

use std::sync::Arc;

use autopilot_hub_core::TaskNumber;
use autopilot_protocol::checkout::Snapshot;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;

#[derive(Clone)]
pub(super) struct Disturbance {
    task: TaskNumber,
    state: Arc<Mutex<State>>,
    sender: UnboundedSender<TaskNumber>,
}

enum State {
    Unknown,
    Raised,
    /// The files are watched, and are still these.
    AtRest(Snapshot),
}

impl Disturbance {
    pub(super) fn new(task: TaskNumber, sender: UnboundedSender<TaskNumber>) -> Self {
        Self { task, state: Arc::new(Mutex::new(State::Unknown)), sender }
    }

    /// The task is sent once, until the disturbance is taken.
    pub(super) fn raise(&self) {
        if !matches!(std::mem::replace(&mut *self.state.lock(), State::Raised), State::Raised) {
            // Nobody listens once the hub is stopping.
            let _ = self.sender.send(self.task);
        }
    }

    pub(super) fn is_raised(&self) -> bool {
        matches!(*self.state.lock(), State::Raised)
    }

    pub(super) fn take(&self) -> bool {
        let mut state = self.state.lock();
        let is_raised = matches!(*state, State::Raised);
        if is_raised {
            *state = State::Unknown;
        }
        is_raised
    }

    /// Takes what a look found if the checkout is watched, or else `None`. A change during that look prevails.
    pub(super) fn rest_at(&self, files: Option<Snapshot>) {
        let mut state = self.state.lock();
        if !matches!(*state, State::Raised) {
            *state = files.map_or(State::Unknown, State::AtRest);
        }
    }

    pub(super) fn files_at_rest(&self) -> Option<Snapshot> {
        match &*self.state.lock() {
            State::AtRest(files) => Some(files.clone()),
            State::Unknown | State::Raised => None,
        }
    }
}
