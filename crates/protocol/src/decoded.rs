//! What a backend's frames mean to a client.

use crate::op::ThreadOp;
use crate::room::Activity;

/// What some frames came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decoded {
    /// For the conversation and the state of its agents.
    pub ops: Vec<ThreadOp>,
    /// For the activity panel.
    pub activity: Vec<Activity>,
}

impl Extend<Self> for Decoded {
    fn extend<More: IntoIterator<Item = Self>>(&mut self, more: More) {
        for Self { ops, activity } in more {
            self.ops.extend(ops);
            self.activity.extend(activity);
        }
    }
}

impl From<Vec<ThreadOp>> for Decoded {
    fn from(ops: Vec<ThreadOp>) -> Self {
        Self { ops, activity: Vec::new() }
    }
}
