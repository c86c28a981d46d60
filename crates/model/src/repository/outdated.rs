//! The findings that stay because a refresh could not read them again.

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::Phase;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outdated {
    /// It is empty if the whole refresh failed.
    pub phases: Vec<Phase>,
    /// When the oldest of them was read.
    pub found_at: Timestamp,
    pub cause: String,
}

impl Outdated {
    pub(super) fn note(outdated: &mut Option<Self>, phase: Phase, found_at: Timestamp, cause: &str) {
        let all =
            outdated.get_or_insert_with(|| Self { phases: Vec::new(), found_at, cause: cause.to_owned() });
        all.found_at = all.found_at.min(found_at);
        all.phases.push(phase);
        all.phases.sort();
    }

    /// `clock` is [`Self::found_at`] in words.
    pub fn describe(&self, clock: &str) -> String {
        let names: Vec<_> = self.phases.iter().map(|phase| phase.title()).collect();
        let scope = if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
        format!("Not refreshed, and shown as of {clock}{scope}. {}", self.cause)
    }
}
