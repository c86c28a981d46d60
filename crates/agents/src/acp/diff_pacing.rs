//! Which versions of a call's diffs are reported.
//!
//! Each report is stored. An agent that sends a growing diff a thousand times would so cost the square of its size.

use autopilot_protocol::op::Diff;

/// So many changes are reported at once. A later one waits until the diffs have doubled or the call moves on.
const UNPACED_CHANGES: u32 = 8;

#[derive(Default)]
pub(super) struct DiffPacing {
    changes: u32,
    reported_bytes: usize,
    is_behind: bool,
}

impl DiffPacing {
    /// Notes a change, and says whether to report it now.
    pub(super) fn admits(&mut self, diffs: &[Diff]) -> bool {
        let bytes = serde_json::to_vec(diffs).map_or(0, |json| json.len());
        self.changes += 1;
        self.is_behind = self.changes > UNPACED_CHANGES && bytes < 2 * self.reported_bytes;
        if !self.is_behind {
            self.reported_bytes = bytes;
        }
        !self.is_behind
    }

    /// Says whether a change was held back. The caller then reports the last.
    pub(super) fn catch_up(&mut self) -> bool {
        std::mem::take(&mut self.is_behind)
    }
}
