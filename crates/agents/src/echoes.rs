//! Tells an echo from news, where two sources say the same things and either may come first.

use std::collections::VecDeque;

use autopilot_protocol::stable_hash;
use autopilot_text::redact::redact;
use serde::{Deserialize, Serialize};

/// An echo follows closely or never.
const REMEMBERED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    First,
    Second,
}

/// Hashes of what one source has said and the other has not.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Echoes(VecDeque<(Source, u64)>);

impl Echoes {
    /// Whether `text` is more than the echo of what the other source said.
    pub(crate) fn is_news(&mut self, source: Source, text: &str) -> bool {
        // One of the two may have been through the spool, which redacts.
        let hash = stable_hash(redact(text).trim());
        let said = self.0.iter().position(|said| said.0 != source && said.1 == hash);
        if said.and_then(|index| self.0.remove(index)).is_some() {
            return false;
        }
        self.0.truncate(REMEMBERED);
        self.0.push_front((source, hash));
        true
    }
}
