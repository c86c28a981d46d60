//! What a replayed file holds.

use std::borrow::Cow;

use autopilot_text::redact::redact;

use crate::Timestamp;
use crate::op::ThreadOp;

/// Whether a decoder masks secrets. It is off only to show users the original of their own file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Masking {
    #[default]
    On,
    Off,
}

impl Masking {
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::On => redact(text),
            Self::Off => Cow::Borrowed(text),
        }
    }
}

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
